//! Reads every config of a snapshot.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::candidate::{Candidate, is_plugin_manifest};
use super::config::{self, Parsed};
use super::discover::{Discovered, Discovery, Scope, discover};
use super::project::{ProjectFiles, in_project};
use crate::base::secret::mask_path;
use crate::base::text::{Digest, Spanned, decode, path};
use crate::model::{Config, FlawKind, Inventory, PassedOver};
use crate::source::SourceFile;
use crate::source::snapshot::{EntryKind, ReadError, Resolved, Snapshot, name, resolve};

/// Fails only if git lacks an object. Any other trouble is a flaw of the config that it concerns.
pub(crate) fn read_inventory(snapshot: &dyn Snapshot, scope: &Scope) -> Result<Inventory, ReadError> {
    let Discovery { by_path, passed_over } = discover(snapshot, scope)?;
    let mut reader =
        Reader { snapshot, project_files: ProjectFiles::new(snapshot), by_lower_case: OnceCell::new(), passed_over };
    // Manifests come first, since they name further configs.
    let (manifests, mut others): (BTreeMap<_, _>, BTreeMap<_, _>) =
        by_path.into_iter().partition(|(path, _)| is_plugin_manifest(path));
    let mut configs = Vec::new();
    let mut always_scanned: HashSet<String> = scope.files.iter().cloned().collect();
    for (path, found) in manifests {
        let Some(Parsed { config: mut manifest, pointers }) = reader.config(&path, found)? else { continue };
        for pointer in pointers {
            match reader.target(&manifest, &pointer)? {
                Ok((target, _)) if is_plugin_manifest(&target) => {}
                Ok((target, candidate)) => {
                    always_scanned.extend(manifest.is_always_scanned.then(|| target.clone()));
                    others.insert(target, Discovered::Config(candidate));
                }
                Err(flaw) => manifest.flaws.push(flaw.at(pointer.span)),
            }
        }
        configs.push(manifest);
    }
    for (path, found) in others {
        configs.extend(reader.config(&path, found)?.map(|parsed| parsed.config));
    }
    // A guessed file that a client reaches through a symlink is reported once, under the client's path.
    let linked: HashSet<String> =
        configs.iter().filter(|config| config.is_live).filter_map(|config| config.file.target.clone()).collect();
    let twins = configs.extract_if(.., |config| !config.is_live && linked.contains(&config.file.path));
    reader.passed_over.extend(twins.map(|twin| (twin.file.path.clone(), PassedOver::ReadUnderOtherPath)));
    configs.sort_by(|a, b| a.file.path.cmp(&b.file.path));
    for config in &mut configs {
        config.is_always_scanned |= always_scanned.contains(&config.file.path);
    }
    Ok(Inventory { configs, excluded: Vec::new(), passed_over: reader.passed_over })
}

fn unread(path: &str, candidate: &Candidate, flaw: FlawKind) -> Option<Parsed> {
    Some(Parsed { config: config::unread(path, Some(candidate), flaw), pointers: Vec::new() })
}

struct Reader<'a> {
    snapshot: &'a dyn Snapshot,
    project_files: ProjectFiles<'a>,
    /// Every path of the tree; listed only if a manifest's target is missing.
    by_lower_case: OnceCell<BTreeMap<String, String>>,
    passed_over: Vec<(String, PassedOver)>,
}

impl Reader<'_> {
    fn config(&mut self, path: &str, found: Discovered) -> Result<Option<Parsed>, ReadError> {
        let candidate = match found {
            Discovered::Config(candidate) => candidate,
            Discovered::Obstacle(flaw) => {
                // It may stand for a client's folder at the root.
                let is_always_scanned = path.starts_with('.');
                let config = Config { is_always_scanned, ..config::unread(path, None, flaw) };
                return Ok(Some(Parsed { config, pointers: Vec::new() }));
            }
        };
        let flaw = match self.file(path, &candidate) {
            Ok(config) => return Ok(config),
            Err(error @ ReadError::Unavailable(_)) => return Err(error),
            Err(ReadError::NotAFile) if !candidate.is_named => return Ok(None),
            Err(error) if !candidate.is_named => FlawKind::GuessUnreadable { cause: error.cause() },
            Err(error @ ReadError::TooLarge(size)) => {
                FlawKind::Unreadable { cause: error.cause(), content: Digest::of_parts([size.to_string()]) }
            }
            Err(error) => FlawKind::unreadable(error.cause()),
        };
        Ok(unread(path, &candidate, flaw))
    }

    fn file(&mut self, path: &str, candidate: &Candidate) -> Result<Option<Parsed>, ReadError> {
        let link_text = || self.snapshot.read(path).map(|text| name::from_bytes(&text).into_owned());
        let is_link = || matches!(self.snapshot.kind(path), Ok(Some(EntryKind::Symlink)));
        let flaw = match resolve(self.snapshot, path)? {
            Resolved::Found(real, EntryKind::File) => return self.read(path, real, candidate),
            _ if !candidate.is_named => return Ok(None),
            Resolved::Found(_, EntryKind::Submodule) => FlawKind::Submodule,
            Resolved::Found(..) => return Err(ReadError::NotAFile),
            Resolved::Loop => FlawKind::unreadable("its symlinks form a loop".into()),
            Resolved::Outside => {
                FlawKind::LeavesTree { link: Digest::of_parts(is_link().then(link_text).transpose()?) }
            }
            Resolved::Missing if is_link() => FlawKind::MissingTarget { target: mask_path(&link_text()?) },
            Resolved::Missing => return Ok(None),
        };
        Ok(unread(path, candidate, flaw))
    }

    fn read(&mut self, path: &str, real: String, candidate: &Candidate) -> Result<Option<Parsed>, ReadError> {
        let (text, is_untracked) = (decode(self.snapshot.read(&real)?), self.snapshot.is_untracked(&real));
        let file = SourceFile { path: path.to_owned(), target: Some(real).filter(|real| real != path), text };
        let Some(mut parsed) = config::parse(Arc::new(file), candidate) else {
            self.passed_over.push((path.to_owned(), PassedOver::NothingForAgents));
            return Ok(None);
        };
        parsed.config.is_untracked = is_untracked;
        self.project_files.complete(&mut parsed.config.items, &parsed.config.project)?;
        Ok(Some(parsed))
    }

    /// The config that a manifest points to, or why there is none.
    fn target(&self, manifest: &Config, pointer: &Spanned) -> Result<Result<(String, Candidate), FlawKind>, ReadError> {
        let target = mask_path(&pointer.text);
        if pointer.text.contains("://") || pointer.text.ends_with(".mcpb") || pointer.text.ends_with(".dxt") {
            return Ok(Err(FlawKind::OpaqueTarget { target }));
        }
        let plugin = path::parent(path::parent(&manifest.file.path));
        let Some(path) = in_project(&pointer.text, plugin, plugin) else {
            return Ok(Err(FlawKind::MissingTarget { target }));
        };
        let mut found = Some(path.clone());
        match resolve(self.snapshot, &path) {
            Ok(Resolved::Missing | Resolved::Found(_, EntryKind::Folder)) => found = self.in_other_case(&path)?,
            Err(error @ ReadError::Unavailable(_)) => return Err(error),
            _ => {}
        }
        let Some(found) = found else { return Ok(Err(FlawKind::MissingTarget { target })) };
        let own = Candidate::given(&found);
        let candidate = Candidate {
            client: own.client.or(manifest.client),
            is_live: true,
            usual_spelling: if found == path { own.usual_spelling.clone() } else { Some(target) },
            takes_bare_servers: true,
            may_be_a_plugins: true,
            project: plugin.to_owned(),
            ..own
        };
        Ok(Ok((found, candidate)))
    }

    /// The file that `wanted` is on macOS and Windows.
    fn in_other_case(&self, wanted: &str) -> Result<Option<String>, ReadError> {
        if self.by_lower_case.get().is_none() {
            let mut files = BTreeMap::new();
            self.snapshot.walk("", &mut |path, _| {
                files
                    .entry(path.to_lowercase())
                    .and_modify(|kept: &mut String| *kept = path.min(kept).to_owned())
                    .or_insert_with(|| path.to_owned());
            })?;
            self.by_lower_case.get_or_init(|| files);
        }
        Ok(self.by_lower_case.get().and_then(|files| files.get(&wanted.to_lowercase())).cloned())
    }
}

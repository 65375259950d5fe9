//! Reads every config of a snapshot.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::budget::Budget;
use super::candidate::Candidate;
use super::config::{self, Parsed};
use super::discover::{Discovered, Discovery, Scope, discover, submodule};
use super::pointer::{self, Targets};
use super::project::ProjectFiles;
use super::reader::Pointee;
use super::tree::Tree;
use super::{CodeCache, attachment, fill, import, layer, side_file, unchanged};
use crate::base::parallel;
use crate::base::secret::mask_path;
use crate::base::text::{Digest, decode};
use crate::clients::Form;
use crate::model::{Config, FlawKind, Inventory, PassedOver};
use crate::source::SourceFile;
use crate::source::snapshot::{EntryKind, ReadError, Resolved, Snapshot, name, resolve};

/// Manifests are read first, then all other configs, and last the files that only those name.
const ROUNDS: usize = 3;
/// Files are read and parsed this many at a time, or until they have this many bytes, so that those which are not kept never add up.
const BATCH_FILES: usize = 2048;
const BATCH_BYTES: usize = 32 << 20;

/// Which side of a comparison a snapshot is.
#[derive(Clone, Copy)]
pub(crate) enum Sides<'a> {
    /// There is no comparison.
    Only,
    Head,
    /// The base of this head.
    BaseOf(&'a Inventory),
}

/// Fails only if git lacks an object. Any other trouble is a flaw of the config that it concerns.
pub(crate) fn read_inventory(
    snapshot: &dyn Snapshot,
    scope: &Scope,
    cache: &CodeCache,
    side: Sides<'_>,
) -> Result<Inventory, ReadError> {
    let Discovery { by_path, passed_over, listing } = discover(snapshot, scope)?;
    let tree = Tree { snapshot, listing: &listing };
    let always_scanned = scope.files.iter().cloned().collect();
    let (read, marks, unchanged) = Default::default();
    let budget = &Budget::default();
    let mut reader = Reader { tree, budget, side, read, always_scanned, passed_over, marks, unchanged };
    reader.read_all(by_path)?;
    let Reader { read, always_scanned, mut passed_over, mut marks, unchanged, .. } = reader;
    let mut files: Vec<Parsed> = read.into_values().collect();
    // A guessed file that a client reaches through a symlink is reported once, under the client's path.
    let linked: HashSet<String> =
        files.iter().filter(|file| file.config.is_live).filter_map(|file| file.config.file.target.clone()).collect();
    let twins = files.extract_if(.., |file| !file.config.is_live && linked.contains(&file.config.file.path));
    passed_over.extend(twins.map(|twin| (twin.config.file.path.clone(), PassedOver::ReadUnderOtherPath)));

    let mut attachments = attachment::add(tree, &mut files, &unchanged)?;
    let head = if let Sides::BaseOf(head) = side { head.configs.as_slice() } else { &[] };
    attachments.extend(import::add(
        tree,
        budget,
        &mut files,
        head.iter().filter(|config| unchanged.contains(&config.file.path)),
    )?);
    let mut project_files = ProjectFiles::new(snapshot, cache);
    for Parsed { config, .. } in &mut files {
        config.is_always_scanned |= always_scanned.contains(&config.file.path);
        project_files.complete(&mut config.items, &config.project)?;
    }
    layer::merge(&mut files, &mut project_files)?;
    fill::add_second_readings(tree, &mut files, &mut project_files)?;

    let mut configs: Vec<Config> = files.into_iter().map(|file| file.config).collect();
    for mut side_file in side_file::read(tree, &configs, scope)? {
        project_files.complete(&mut side_file.items, &side_file.project)?;
        configs.push(side_file);
    }
    configs.sort_by(|a, b| a.file.path.cmp(&b.file.path));
    passed_over.retain(|(path, _)| configs.binary_search_by(|config| config.file.path.cmp(path)).is_err());
    let self_contained = configs.iter().filter(|config| unchanged::is_self_contained(config));
    let skill_marks = self_contained.filter_map(|config| marks.remove_entry(&config.file.path)).collect();
    Ok(Inventory {
        configs,
        excluded: Vec::new(),
        passed_over,
        attachments,
        may_lack_files: false,
        skill_marks,
        unchanged,
    })
}

struct Reader<'a> {
    tree: Tree<'a>,
    budget: &'a Budget,
    side: Sides<'a>,
    marks: HashMap<String, Digest>,
    unchanged: HashSet<String>,
    read: BTreeMap<String, Parsed>,
    always_scanned: HashSet<String>,
    passed_over: Vec<(String, PassedOver)>,
}

/// What stands at a config's path, before it is parsed.
enum Opened {
    File { file: Arc<SourceFile>, candidate: Candidate, is_untracked: bool },
    Unread(Box<Config>),
}

impl Reader<'_> {
    fn read_all(&mut self, found: BTreeMap<String, Discovered>) -> Result<(), ReadError> {
        let is_manifest = |found: &Discovered| matches!(found, Discovered::File(candidate) | Discovered::Config(candidate) if candidate.is_manifest());
        let (mut now, mut later): (BTreeMap<_, _>, BTreeMap<_, _>) =
            found.into_iter().partition(|(_, found)| is_manifest(found));
        for _ in 0..ROUNDS {
            for mut parsed in self.parse_all(now)? {
                self.follow_pointers(&mut parsed, &mut later)?;
                if !parsed.pointers.is_empty() {
                    self.marks.remove(&parsed.config.file.path);
                }
                self.read.insert(parsed.config.file.path.clone(), parsed);
            }
            now = std::mem::take(&mut later);
        }
        Ok(())
    }

    fn follow_pointers(
        &mut self,
        owner: &mut Parsed,
        later: &mut BTreeMap<String, Discovered>,
    ) -> Result<(), ReadError> {
        let Some(candidate) = &owner.candidate else { return Ok(()) };
        for pointer in &owner.pointers {
            let targets = match pointer::follow(self.tree, candidate, pointer)? {
                Targets::Files(targets) => targets,
                Targets::Unknown(flaw) => {
                    owner.config.flaws.push(flaw.at(pointer.path.span));
                    continue;
                }
            };
            for (path, target) in targets {
                self.always_scanned.extend(owner.config.is_always_scanned.then(|| path.clone()));
                // A file at a client's own path is read as that client reads it, whoever else points to it.
                let has_own_reader = Candidate::of_path(&path).is_some_and(|own| own.is_named && own.is_live);
                if !has_own_reader || matches!(pointer.to, Pointee::PluginPart) {
                    later.insert(path, Discovered::Config(target));
                }
            }
        }
        Ok(())
    }

    /// Notes the mark of a head's skill, and whether a base's skill has the same.
    fn is_unchanged(&mut self, path: &str, found: &Discovered) -> bool {
        let (Discovered::File(candidate) | Discovered::Config(candidate)) = found else { return false };
        let mark = || unchanged::mark(self.tree, path, candidate, self.always_scanned.contains(path));
        match self.side {
            Sides::Only => {}
            Sides::Head => drop(match mark() {
                Some(mark) => self.marks.insert(path.to_owned(), mark),
                None => self.marks.remove(path),
            }),
            Sides::BaseOf(head) if head.skill_marks.get(path).is_some_and(|&of_head| mark() == Some(of_head)) => {
                self.read.remove(path);
                self.unchanged.insert(path.to_owned());
                return true;
            }
            Sides::BaseOf(_) => drop(self.unchanged.remove(path)),
        }
        false
    }

    fn parse_all(&mut self, mut found: BTreeMap<String, Discovered>) -> Result<Vec<Parsed>, ReadError> {
        found.retain(|path, found| !self.is_unchanged(path, found));
        let (mut parsed, mut found) = (Vec::with_capacity(found.len()), found.into_iter().peekable());
        while found.peek().is_some() {
            let batch = Vec::from_iter(found.by_ref().take(BATCH_FILES));
            let plain =
                batch.iter().filter(|(_, found)| matches!(found, Discovered::File(_))).map(|(path, _)| path.as_str());
            let mut contents = self.tree.snapshot.read_ahead(&Vec::from_iter(plain)).into_iter();
            let (mut waiting, mut bytes) = (Vec::new(), 0);
            for (path, found) in batch {
                let content = matches!(found, Discovered::File(_)).then(|| contents.next()).flatten().flatten();
                let Some(opened) = self.open_with(path, found, content)? else { continue };
                bytes += if let Opened::File { file, .. } = &opened { file.text.len() } else { 0 };
                waiting.push(opened);
                if bytes > BATCH_BYTES {
                    parsed.extend(self.parse(std::mem::take(&mut waiting))?);
                    bytes = 0;
                }
            }
            parsed.extend(self.parse(waiting)?);
        }
        Ok(parsed)
    }

    fn parse(&mut self, opened: Vec<Opened>) -> Result<Vec<Parsed>, ReadError> {
        let budget = self.budget;
        let parse = |opened| match opened {
            Opened::Unread(config) => Ok(Parsed { config: *config, candidate: None, pointers: Vec::new() }),
            Opened::File { file, candidate, is_untracked } => {
                let parsed = budget.check().ok().and_then(|()| config::parse(Arc::clone(&file), &candidate));
                let mut parsed = parsed.ok_or_else(|| file.path.clone())?;
                parsed.config.is_untracked = is_untracked;
                budget.add_config(&parsed.config);
                Ok(parsed)
            }
        };
        let results = parallel::map(opened, parse);
        budget.check()?;
        let keep = |result: Result<Parsed, String>| {
            result.map_err(|path| self.passed_over.push((path, PassedOver::NothingForAgents))).ok()
        };
        Ok(results.into_iter().filter_map(keep).collect())
    }

    /// `content` is the file's, if it was read ahead.
    fn open_with(
        &self,
        path: String,
        found: Discovered,
        content: Option<Vec<u8>>,
    ) -> Result<Option<Opened>, ReadError> {
        match (found, content) {
            (Discovered::File(candidate), Some(bytes)) => {
                let is_untracked = self.tree.snapshot.is_untracked(&path);
                let file = Arc::new(SourceFile { path, target: None, text: decode(bytes) });
                Ok(Some(Opened::File { file, candidate, is_untracked }))
            }
            (found, _) => self.open(&path, found),
        }
    }

    fn open(&self, path: &str, found: Discovered) -> Result<Option<Opened>, ReadError> {
        let candidate = match found {
            Discovered::File(candidate) | Discovered::Config(candidate) => candidate,
            Discovered::Obstacle(flaw) => {
                // It may stand for a client's folder at the root.
                let is_always_scanned = path.starts_with('.');
                return Ok(Some(Opened::Unread(Box::new(Config {
                    is_always_scanned,
                    ..config::unread(path, None, flaw)
                }))));
            }
        };
        // These are nearly always for something else, and a CI system does not follow a link to them.
        let is_sure = candidate.is_named && !matches!(candidate.form, Form::GitHubWorkflow | Form::GitLabPipeline);
        let flaw = match self.file(path, &candidate, is_sure) {
            Ok(opened) => return Ok(opened),
            Err(error @ ReadError::Unavailable(_)) => return Err(error),
            Err(ReadError::NotAFile) if !is_sure => return Ok(None),
            Err(error) if !is_sure => FlawKind::GuessUnreadable { cause: error.cause() },
            Err(ReadError::TooLarge(size)) if candidate.form == Form::Bundle => {
                FlawKind::Bundle { content: Digest::of_parts([size.to_string()]) }
            }
            Err(error @ ReadError::TooLarge(size)) => {
                FlawKind::Unreadable { cause: error.cause(), content: Digest::of_parts([size.to_string()]) }
            }
            Err(error) => FlawKind::unreadable(error.cause()),
        };
        Ok(Some(Opened::Unread(Box::new(config::unread(path, Some(&candidate), flaw)))))
    }

    fn file(&self, path: &str, candidate: &Candidate, is_sure: bool) -> Result<Option<Opened>, ReadError> {
        let snapshot = self.tree.snapshot;
        let link_text = || snapshot.read(path).map(|text| name::from_bytes(&text).into_owned());
        let is_link = || matches!(snapshot.kind(path), Ok(Some(EntryKind::Symlink)));
        let flaw = match resolve(snapshot, path)? {
            Resolved::Found(real, EntryKind::File) => {
                let (text, is_untracked) = (decode(snapshot.read(&real)?), snapshot.is_untracked(&real));
                let file = SourceFile { path: path.to_owned(), target: Some(real).filter(|real| real != path), text };
                return Ok(Some(Opened::File { file: Arc::new(file), candidate: candidate.clone(), is_untracked }));
            }
            _ if !is_sure => return Ok(None),
            Resolved::Found(real, EntryKind::Submodule) => submodule(snapshot, &real),
            Resolved::Found(..) => return Err(ReadError::NotAFile),
            Resolved::Loop => FlawKind::unreadable("its symlinks form a loop".into()),
            Resolved::Outside => {
                FlawKind::LeavesTree { link: Digest::of_parts(is_link().then(link_text).transpose()?) }
            }
            Resolved::Missing if is_link() => FlawKind::MissingTarget { target: mask_path(&link_text()?) },
            Resolved::Missing => return Ok(None),
        };
        Ok(Some(Opened::Unread(Box::new(config::unread(path, Some(candidate), flaw)))))
    }
}

//! Lists the candidates of a snapshot, through symlinks that stay within it.

use std::collections::BTreeMap;

use super::candidate::{Candidate, may_hold_configs};
use super::pattern::is_client_folder;
use super::tree::Listing;
use crate::base::text::{Digest, Safe, path};
use crate::clients::Form;
use crate::model::{FlawKind, PassedOver};
use crate::source::snapshot::{EntryKind, ReadError, Resolved, Snapshot, name, resolve};

/// Links to folders that hold links could otherwise multiply without end.
const MOST_FOLDER_LINKS: usize = 1000;

/// What to scan of a snapshot.
#[derive(Default)]
pub(crate) struct Scope {
    pub(crate) folders: Vec<String>,
    /// Configs, whatever their names.
    pub(crate) files: Vec<String>,
    /// A folder that is not part of the tree: the base, if it was put there.
    pub(crate) excluded: Option<String>,
}

pub(super) enum Discovered {
    /// A regular file with no symlink on the way to it.
    File(Candidate),
    /// A path that still has to be resolved.
    Config(Candidate),
    /// Something that stands where a config would, and is not a file.
    Obstacle(FlawKind),
}

#[derive(Default)]
pub(super) struct Discovery {
    pub(super) by_path: BTreeMap<String, Discovered>,
    pub(super) passed_over: Vec<(String, PassedOver)>,
    pub(super) listing: Listing,
}

pub(super) fn discover(snapshot: &dyn Snapshot, scope: &Scope) -> Result<Discovery, ReadError> {
    let mut search =
        Search { snapshot, scope, found: Discovery::default(), followed: Vec::new(), links_left: MOST_FOLDER_LINKS };
    for folder in &scope.folders {
        search.folder(folder, folder)?;
    }
    search
        .found
        .by_path
        .extend(scope.files.iter().map(|file| (file.clone(), Discovered::Config(Candidate::given(file)))));
    Ok(search.found)
}

struct Search<'a> {
    snapshot: &'a dyn Snapshot,
    scope: &'a Scope,
    found: Discovery,
    /// The links that lead to the folder which is being listed.
    followed: Vec<String>,
    links_left: usize,
}

impl Search<'_> {
    /// Lists the folder `real`, which a client reaches as `seen`.
    fn folder(&mut self, real: &str, seen: &str) -> Result<(), ReadError> {
        let mut entries = Vec::new();
        self.snapshot.walk(real, &mut |found, kind| {
            let through_link = (real != seen).then(|| path::join(seen, path::within(real, found).unwrap_or_default()));
            let as_seen = through_link.as_deref().unwrap_or(found);
            self.found.listing.add(as_seen, kind == EntryKind::File && through_link.is_none());
            let candidate = Candidate::of_path(as_seen);
            if candidate.is_some() || !matches!(kind, EntryKind::File | EntryKind::Special) {
                entries.push((through_link.unwrap_or_else(|| found.to_owned()), found.to_owned(), kind, candidate));
            }
        })?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        for (seen, real, kind, candidate) in entries {
            let is_excluded =
                self.scope.excluded.as_ref().is_some_and(|excluded| path::within(excluded, &real).is_some());
            if is_excluded || self.snapshot.ignores(&real) {
                let reason = if is_excluded { PassedOver::InBaseFolder } else { PassedOver::IgnoredByGit };
                self.found.passed_over.extend(candidate.map(|_| (seen, reason)));
            } else {
                self.entry(seen, &real, kind, candidate)?;
            }
        }
        Ok(())
    }

    fn entry(
        &mut self,
        seen: String,
        real: &str,
        kind: EntryKind,
        candidate: Option<Candidate>,
    ) -> Result<(), ReadError> {
        let is_linked = seen != real;
        let is_named = candidate.as_ref().is_some_and(|candidate| candidate.is_named);
        let found = match (kind, candidate) {
            (EntryKind::Unlistable, _) if !is_linked => {
                Discovered::Obstacle(FlawKind::unreadable("it is a folder that cannot be listed".into()))
            }
            (EntryKind::Submodule, _) if is_named || is_client_folder(&seen) => {
                Discovered::Obstacle(submodule(self.snapshot, real))
            }
            (EntryKind::Symlink, None) => return self.link(seen, real),
            // `.clinerules` is a file or a folder, and a link may stand for either.
            (EntryKind::Symlink, Some(Candidate { form: Form::Prompt(_), .. }))
                if matches!(resolve(self.snapshot, real)?, Resolved::Found(_, EntryKind::Folder)) =>
            {
                return self.link(seen, real);
            }
            // The walk finds this file under its own name, and reads it alike.
            (_, Some(candidate)) if is_linked && self.is_scanned(real) && reads_alike(&candidate, real) => {
                self.found.passed_over.push((seen, PassedOver::ReadUnderOtherPath));
                return Ok(());
            }
            (EntryKind::File, Some(candidate)) if !is_linked => Discovered::File(candidate),
            (EntryKind::File | EntryKind::Symlink | EntryKind::Special, Some(candidate)) => {
                Discovered::Config(candidate)
            }
            _ => return Ok(()),
        };
        self.found.by_path.insert(seen, found);
        Ok(())
    }

    fn is_scanned(&self, real: &str) -> bool {
        self.scope.folders.iter().any(|folder| path::within(folder, real).is_some())
    }

    /// A symlink whose own name is not a config's.
    fn link(&mut self, seen: String, real: &str) -> Result<(), ReadError> {
        let text = name::from_bytes(&self.snapshot.read(real)?).replace('\\', "/");
        let may_run_code = |target: &Candidate| {
            !matches!(
                target.form,
                Form::Prompt(_)
                    | Form::IgnoreList
                    | Form::Whole
                    | Form::Bundle
                    | Form::GitHubWorkflow
                    | Form::GitLabPipeline
            )
        };
        let leads_to_config = Candidate::of_path(&text)
            .is_some_and(|target| target.is_named && target.is_live && may_run_code(&target))
            || path::file_name(&text) == ".claude.json";
        let flaw = if leads_to_config {
            FlawKind::DisguisedLink { target: Safe::path(&text) }
        } else if !may_hold_configs(&seen) || self.followed.iter().any(|link| link == real) {
            return Ok(());
        } else {
            match resolve(self.snapshot, real)? {
                Resolved::Found(..) if self.links_left == 0 => {
                    FlawKind::unreadable("more than 1,000 symlinks lead to folders".into())
                }
                Resolved::Found(folder, EntryKind::Folder) => {
                    self.links_left -= 1;
                    self.followed.push(real.to_owned());
                    self.folder(&folder, &seen)?;
                    self.followed.pop();
                    return Ok(());
                }
                Resolved::Found(folder, EntryKind::Submodule) if is_client_folder(&seen) => {
                    submodule(self.snapshot, &folder)
                }
                Resolved::Missing | Resolved::Loop if is_client_folder(&seen) => {
                    FlawKind::DanglingFolder { target: Safe::path(&text) }
                }
                Resolved::Outside if is_client_folder(&seen) => FlawKind::LeavesTree { link: Digest::of_parts([text]) },
                _ => return Ok(()),
            }
        };
        self.found.by_path.insert(seen, Discovered::Obstacle(flaw));
        Ok(())
    }
}

fn reads_alike(candidate: &Candidate, real: &str) -> bool {
    Candidate::of_path(real).is_some_and(|own| {
        candidate.client.is_none() || (own.client, own.is_live) == (candidate.client, candidate.is_live)
    })
}

pub(super) fn submodule(snapshot: &dyn Snapshot, path: &str) -> FlawKind {
    FlawKind::Submodule { commit: Digest::of_parts(snapshot.content_id(path).map(|id| id.as_str().to_owned())) }
}

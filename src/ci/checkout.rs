//! What the job has checked out.

use std::path::{Path, PathBuf};

use crate::base::text::{Safe, message};
use crate::remote::Failure;
use crate::scan::Error;
use crate::source::snapshot::{ObjectId, Repository};

pub(crate) struct Checkout {
    /// `None` if there is no `.git`, or one that libgit2 cannot open.
    pub(super) repository: Option<Repository>,
    pub(super) head: Option<ObjectId>,
}

impl Checkout {
    pub(crate) fn at(root: &Path) -> Self {
        let repository = root.join(".git").exists().then(|| Repository::open_without_index(root).ok()).flatten();
        let detached = || ObjectId::parse(std::fs::read_to_string(root.join(".git/HEAD")).ok()?.trim());
        Self { head: repository.as_ref().and_then(Repository::head_id).or_else(detached), repository }
    }

    /// The folder to scan when none is given: the workspace, or the one repository that was checked out into it.
    pub(crate) fn find_in(workspace: &Path) -> Result<PathBuf, Error> {
        let entries = workspace.read_dir().map_err(|error| Error::of_io("list", workspace, &error))?;
        let entries: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        let clones: Vec<&PathBuf> = entries.iter().filter(|entry| entry.join(".git").exists()).collect();
        match clones.as_slice() {
            // Compared with its base, an empty folder would pass with every server removed.
            _ if entries.is_empty() => Err(Error::new(message!("the workspace {} is empty", Safe::os_path(workspace)))
                .with_help("check out the repository first, as with `uses: actions/checkout`")),
            _ if workspace.join(".git").exists() => Ok(workspace.to_owned()),
            [] => Ok(workspace.to_owned()),
            [only] => Ok((*only).clone()),
            _ => Err(Error::new("the workspace holds several repositories".into())
                .with_help("set the input `path` to this one's folder")),
        }
    }

    /// Whether the commit before a push no longer exists. `find` asks the forge for a commit.
    ///
    /// A 404 also means "no access", so it counts only if the forge shows the pushed commit.
    pub(super) fn is_gone(
        &self,
        before: &ObjectId,
        was_forced: bool,
        find: impl Fn(&ObjectId) -> Result<(), Failure>,
    ) -> bool {
        if self.repository.as_ref().is_some_and(|repository| repository.commit(before).is_some()) {
            return false;
        }
        let has_all_history = self.repository.as_ref().is_some_and(|repository| !repository.is_shallow());
        match find(before) {
            Ok(()) => false,
            Err(_) if was_forced || has_all_history => true,
            Err(failure) => {
                matches!(failure.status, Some(404 | 422)) && self.head.as_ref().is_some_and(|head| find(head).is_ok())
            }
        }
    }
}

use super::folder::Descent;
use super::index::Index;
use super::{EntryKind, Folder, ReadError, Snapshot, name};
use crate::base::text::path;

/// Tracked files as they are on disk, and the untracked ones that git does not ignore.
pub(crate) struct WorkTree {
    pub(super) disk: Folder,
    pub(super) index: Index,
    /// Ignored paths that the user named, and so wants scanned.
    asked_for: Vec<String>,
    takes_untracked: bool,
}

impl WorkTree {
    pub(super) fn new(disk: Folder, index: Index, scanned_paths: &[String]) -> Self {
        let mut tree = Self { disk, index, asked_for: Vec::new(), takes_untracked: true };
        tree.asked_for = scanned_paths.iter().filter(|path| !path.is_empty() && tree.ignores(path)).cloned().collect();
        tree
    }

    /// The same without its untracked files, so that no folder has to be listed.
    pub(crate) fn only_tracked(self) -> Self {
        Self { takes_untracked: false, ..self }
    }

    fn descent(&self, folder: &str) -> Descent {
        if self.index.has_folder(folder) {
            Descent::Enter
        } else if self.index.entry(folder).is_some_and(|entry| entry.kind == EntryKind::Submodule) {
            Descent::Submodule
        } else if self.ignores(folder) {
            Descent::Skip
        } else if self.disk.on_disk(folder).join(".git").exists() {
            Descent::Submodule
        } else {
            Descent::Enter
        }
    }

    /// A sparse checkout leaves files out of the work tree, but they are still on the branch.
    fn is_only_in_index(&self, path: &str) -> bool {
        self.index.entry(path).is_some_and(|entry| entry.is_sparse) && matches!(self.disk.kind(path), Ok(None))
    }
}

impl Snapshot for WorkTree {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError> {
        // A folder of which git knows nothing was named for its untracked files.
        if !self.takes_untracked && self.index.has_folder(folder) {
            return self.index.walk(folder, visit);
        }
        self.disk.walk_where(folder, |folder| self.descent(folder), visit);
        for entry in self.index.below(folder) {
            if entry.is_sparse && self.is_only_in_index(self.index.path_of(entry)) {
                visit(self.index.path_of(entry), entry.kind);
            }
        }
        Ok(())
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError> {
        let entry = || self.index.entry(path);
        let is_submodule = || {
            !self.index.file.trees.contains_key(path) && entry().is_some_and(|entry| entry.kind == EntryKind::Submodule)
        };
        Ok(match self.disk.kind(path)? {
            Some(EntryKind::Folder) if is_submodule() => Some(EntryKind::Submodule),
            Some(kind) => Some(kind),
            None if !self.index.file.has_sparse_entries => None,
            None if self.index.below(path).iter().any(|entry| entry.is_sparse) => Some(EntryKind::Folder),
            None => entry().filter(|entry| entry.is_sparse).map(|entry| entry.kind),
        })
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        if self.is_only_in_index(path) { self.index.read(path) } else { self.disk.read(path) }
    }

    fn content_id(&self, path: &str) -> Option<super::ObjectId> {
        let entry = self.index.entry(path)?;
        let is_current =
            || self.disk.on_disk(path).symlink_metadata().is_ok_and(|file| self.index.is_current(entry, &file));
        entry.id().filter(|_| entry.kind == EntryKind::Submodule || is_current())
    }

    fn read_ahead(&self, paths: &[&str]) -> Vec<Option<Vec<u8>>> {
        self.disk.read_ahead(paths)
    }

    fn is_untracked(&self, path: &str) -> bool {
        self.index.entry(path).is_none()
    }

    fn ignores(&self, path: &str) -> bool {
        self.index.entry(path).is_none()
            && !self.index.has_folder(path)
            && !self.asked_for.iter().any(|asked| path::within(asked, path).is_some())
            // libgit2 would wait for ever on a FIFO.
            && !path::ancestors(path).any(|folder| self.disk.on_disk(&path::join(folder, ".gitignore")).metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()))
            && self.index.git.is_path_ignored(name::to_path(path)).unwrap_or(false)
    }
}

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use git2::Oid;

use super::blob::{kind_of_mode, missing, read_blob};
use super::index::Index;
use super::{EntryKind, MOST_ENTRIES, ReadError, Snapshot, TOO_MANY_ENTRIES, name};
use crate::base::text::path;

const LARGE_TREE: usize = 64;

/// The tree of a commit.
pub(crate) struct Commit {
    pub(super) git: Rc<git2::Repository>,
    pub(super) id: Oid,
    pub(super) tree: Oid,
    /// Folders at which a look-up can start, among them those of large trees. libgit2 keeps only small ones, and would inflate a large one at each look-up.
    pub(super) folders: RefCell<HashMap<String, Oid>>,
    /// The large trees whose folders are in there.
    pub(super) listed: RefCell<HashSet<String>>,
    /// It answers for each folder in which it equals the commit, so that the trees there are never read.
    pub(super) index: Index,
}

impl Commit {
    pub(crate) fn id(&self) -> String {
        self.id.to_string()
    }

    pub(super) fn differs_from_index(&self) -> Result<bool, ReadError> {
        let (mut files, mut pending) = (0, vec![(String::new(), self.tree)]);
        while let Some((folder, tree)) = pending.pop() {
            if self.index.holds_tree(&folder, tree) {
                files += self.index.below(&folder).len();
                continue;
            }
            for entry in &self.git.find_tree(tree).map_err(|_| missing(&folder))? {
                let path = path::join(&folder, &name::from_bytes(entry.name_bytes()));
                match (kind_of_mode(entry.filemode().cast_unsigned()), self.index.entry(&path)) {
                    (EntryKind::Folder, _) => pending.push((path, entry.id())),
                    (_, Some(staged))
                        if staged.blob == entry.id().as_bytes() && staged.mode == entry.filemode().cast_unsigned() =>
                    {
                        files += 1
                    }
                    _ => return Ok(true),
                }
            }
        }
        Ok(files != self.index.file.entries.len())
    }

    /// `None` for a folder whose tree the index does not name.
    fn in_index(&self, path: &str) -> Option<Option<(Oid, EntryKind)>> {
        match self.index.entry(path) {
            Some(entry) => Some(Some((Oid::from_bytes(&entry.blob).ok()?, entry.kind))),
            None if self.index.has_folder(path) => Some(Some((*self.index.file.trees.get(path)?, EntryKind::Folder))),
            None => Some(None),
        }
    }

    /// Goes down one name at a time, since libgit2's look-up by path gives the same error for
    /// a path that does not exist and for a tree that was never fetched.
    fn entry(&self, path: &str) -> Result<Option<(Oid, EntryKind)>, ReadError> {
        let known = |folder| Some((folder, *self.folders.borrow().get(folder)?));
        let (start, tree) = path::ancestors(path).find_map(known).unwrap_or(("", self.tree));
        let (mut reached, mut found) = (start.to_owned(), (tree, EntryKind::Folder));
        for part in path[start.len()..].split('/').filter(|part| !part.is_empty()) {
            if found.1 != EntryKind::Folder || part.contains('\0') {
                return Ok(None);
            }
            if self.index.holds_tree(&reached, found.0)
                && let Some(known) = self.in_index(path)
            {
                return Ok(known);
            }
            let tree = self.git.find_tree(found.0).map_err(|_| missing(path))?;
            if tree.len() > LARGE_TREE && self.listed.borrow_mut().insert(reached.clone()) {
                let inner =
                    tree.iter().filter(|entry| kind_of_mode(entry.filemode().cast_unsigned()) == EntryKind::Folder);
                self.folders.borrow_mut().extend(
                    inner.map(|entry| (path::join(&reached, &name::from_bytes(entry.name_bytes())), entry.id())),
                );
            }
            let Some(entry) = tree.get_name_bytes(&name::to_bytes(part)) else { return Ok(None) };
            (reached, found) =
                (path::join(&reached, part), (entry.id(), kind_of_mode(entry.filemode().cast_unsigned())));
        }
        Ok(Some(found))
    }
}

impl Snapshot for Commit {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError> {
        let Some((tree, EntryKind::Folder)) = self.entry(folder)? else { return Ok(()) };
        let (mut pending, mut entries) = (vec![(folder.to_owned(), tree)], 0);
        while let Some((folder, tree)) = pending.pop() {
            if self.index.holds_tree(&folder, tree) {
                self.index.walk(&folder, visit)?;
                self.folders.borrow_mut().insert(folder, tree);
                continue;
            }
            let mut path = if folder.is_empty() { String::new() } else { format!("{folder}/") };
            let prefix = path.len();
            for entry in &self.git.find_tree(tree).map_err(|_| missing(&folder))? {
                entries += 1;
                if entries > MOST_ENTRIES {
                    return Err(ReadError::Unavailable(TOO_MANY_ENTRIES.into()));
                }
                path.truncate(prefix);
                path.push_str(&name::from_bytes(entry.name_bytes()));
                match kind_of_mode(entry.filemode().cast_unsigned()) {
                    EntryKind::Folder => pending.push((path.clone(), entry.id())),
                    kind => visit(&path, kind),
                }
            }
        }
        Ok(())
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError> {
        Ok(self.entry(path)?.map(|(_, kind)| kind))
    }

    fn content_id(&self, path: &str) -> Option<super::ObjectId> {
        self.entry(path).ok()?.map(|(id, _)| super::ObjectId::of(id))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        match self.entry(path)? {
            Some((blob, EntryKind::File | EntryKind::Symlink)) => read_blob(&self.git, blob, path),
            _ => Err(ReadError::NotAFile),
        }
    }
}

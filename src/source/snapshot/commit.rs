use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use git2::Oid;

use super::{EntryKind, LARGEST_FILE, ReadError, Snapshot, name};
use crate::base::text::{Safe, message, path};

const LARGE_TREE: usize = 64;

/// The tree of a commit.
pub(crate) struct Commit {
    pub(super) git: Rc<git2::Repository>,
    pub(super) id: Oid,
    pub(super) tree: Oid,
    /// The folders of large trees. libgit2 keeps only small ones, and would inflate a large one at each look-up.
    pub(super) folders: RefCell<HashMap<String, Oid>>,
}

impl Commit {
    pub(crate) fn id(&self) -> String {
        self.id.to_string()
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
            let tree = self.git.find_tree(found.0).map_err(|_| missing(path))?;
            if tree.len() > LARGE_TREE {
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
        let mut pending = vec![(folder.to_owned(), tree)];
        while let Some((folder, tree)) = pending.pop() {
            let mut path = if folder.is_empty() { String::new() } else { format!("{folder}/") };
            let prefix = path.len();
            for entry in &self.git.find_tree(tree).map_err(|_| missing(&folder))? {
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

pub(super) fn read_blob(git: &git2::Repository, blob: Oid, path: &str) -> Result<Vec<u8>, ReadError> {
    let objects = git.odb().map_err(|_| missing(path))?;
    let (size, _) = objects.read_header(blob).map_err(|_| missing(path))?;
    if size as u64 > LARGEST_FILE {
        return Err(ReadError::TooLarge(size as u64));
    }
    Ok(objects.read(blob).map_err(|_| missing(path))?.data().to_vec())
}

pub(crate) fn kind_of_mode(mode: u32) -> EntryKind {
    match mode & 0o170_000 {
        0o040_000 => EntryKind::Folder,
        0o120_000 => EntryKind::Symlink,
        0o160_000 => EntryKind::Submodule,
        _ => EntryKind::File,
    }
}

fn missing(path: &str) -> ReadError {
    ReadError::Unavailable(message!(
        "this clone lacks the git object of {}",
        Safe::path(if path.is_empty() { "." } else { path })
    ))
}

use super::{EntryKind, Folder, ReadError, Snapshot};
use crate::base::text::path;

/// A folder seen as the part of a larger tree that lies at `at`.
pub(crate) struct Mounted {
    pub(crate) at: String,
    pub(crate) folder: Folder,
}

impl Snapshot for Mounted {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError> {
        let Some(inner) = path::within(&self.at, folder).or(path::within(folder, &self.at).map(|_| "")) else {
            return Ok(());
        };
        self.folder.walk(inner, &mut |found, kind| visit(&path::join(&self.at, found), kind))
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError> {
        match path::within(&self.at, path) {
            Some(inner) => self.folder.kind(inner),
            None => Ok(path::within(path, &self.at).map(|_| EntryKind::Folder)),
        }
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        self.folder.read(path::within(&self.at, path).ok_or(ReadError::NotAFile)?)
    }
}

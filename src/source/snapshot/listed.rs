//! A commit of which a forge has given the whole listing, and whose files are fetched as they are read.

use std::collections::BTreeMap;

use super::{EntryKind, LARGEST_FILE, ObjectId, ReadError, Snapshot, TreeEntry};
use crate::base::text::{Message, Safe, message};

pub(crate) struct Listed<Fetch> {
    /// By their paths from the root.
    pub(crate) entries: BTreeMap<String, TreeEntry>,
    /// Gives the content of the file with this path and id.
    pub(crate) fetch: Fetch,
}

impl<Fetch: Fn(&str, &ObjectId) -> Result<Vec<u8>, Message>> Snapshot for Listed<Fetch> {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let below = self.entries.range(prefix.clone()..).take_while(|(path, _)| path.starts_with(&prefix));
        below.filter(|(_, entry)| entry.kind != EntryKind::Folder).for_each(|(path, entry)| visit(path, entry.kind));
        Ok(())
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError> {
        Ok(self.entries.get(path).map(|entry| entry.kind))
    }

    fn content_id(&self, path: &str) -> Option<ObjectId> {
        Some(self.entries.get(path)?.id.clone())
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        let entry = self.entries.get(path).filter(|entry| matches!(entry.kind, EntryKind::File | EntryKind::Symlink));
        let entry = entry.ok_or(ReadError::NotAFile)?;
        if entry.size > LARGEST_FILE {
            return Err(ReadError::TooLarge(entry.size));
        }
        let content = (self.fetch)(path, &entry.id).map_err(|cause| {
            ReadError::Unavailable(message!("{} could not be fetched: {}", Safe::path(path), cause))
        })?;
        // GitLab's listing has no sizes.
        if content.len() as u64 > LARGEST_FILE { Err(ReadError::TooLarge(content.len() as u64)) } else { Ok(content) }
    }
}

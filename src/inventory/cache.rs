//! Keeps what was fetched from a forge, so that a second or an interrupted run fetches little.
//!
//! A config may hold a credential, so only the user can read these files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::store::{self, Readers};
use crate::base::text::{Digest, Message, Safe, message};
use crate::source::snapshot::{EntryKind, ObjectId, TreeEntry};

pub(super) struct Cache {
    folder: Option<PathBuf>,
    /// Why something could not be kept. The run does not depend on the cache, so that is only a notice.
    pub(super) trouble: RefCell<Option<Message>>,
}

/// A commit's id, and the path, kind, id and size of each of its entries.
type StoredListing = (String, Vec<(String, EntryKind, String, u64)>);

impl Cache {
    pub(super) fn in_state_folder() -> Self {
        Self { folder: store::state_folder().map(|state| state.join("inventory")), trouble: RefCell::default() }
    }

    pub(super) fn blob<E>(&self, id: &ObjectId, fetch: impl FnOnce() -> Result<Vec<u8>, E>) -> Result<Vec<u8>, E> {
        let file = Path::new("blobs").join(id.as_str());
        let kept = self.read(&file).filter(|content| id.is_of_blob(content));
        kept.map_or_else(|| fetch().inspect(|content| self.write(&file, content)), Ok)
    }

    /// Only a repository's latest listing is kept.
    pub(super) fn listing<E>(
        &self,
        repository: &str,
        commit: &ObjectId,
        fetch: impl FnOnce() -> Result<BTreeMap<String, TreeEntry>, E>,
    ) -> Result<BTreeMap<String, TreeEntry>, E> {
        let file = Path::new("trees").join(Digest::of_parts([repository]).hex(32));
        let stored = self.read(&file).and_then(|bytes| serde_json::from_slice::<StoredListing>(&bytes).ok());
        let entry = |(path, kind, id, size): (String, _, String, _)| {
            Some((path.clone(), TreeEntry { path, kind, id: ObjectId::parse(&id)?, size }))
        };
        if let Some(kept) = stored
            .filter(|(id, _)| id == commit.as_str())
            .and_then(|(_, entries)| entries.into_iter().map(entry).collect())
        {
            return Ok(kept);
        }
        let entries = fetch()?;
        let rows =
            Vec::from_iter(entries.iter().map(|(path, entry)| (path, entry.kind, entry.id.as_str(), entry.size)));
        self.write(&file, &serde_json::to_vec(&(commit.as_str(), rows)).unwrap_or_default());
        Ok(entries)
    }

    fn read(&self, file: &Path) -> Option<Vec<u8>> {
        std::fs::read(self.folder.as_ref()?.join(file)).ok()
    }

    fn write(&self, file: &Path, content: &[u8]) {
        let Some(folder) = &self.folder else { return };
        if let Err(error) = store::replace(&folder.join(file), content, Readers::Owner) {
            self.trouble.replace(Some(message!(
                "the cache in {} cannot be written: {}",
                Safe::os_path(folder),
                Message::of_io(&error)
            )));
        }
    }
}

//! What is read of one snapshot.

use std::collections::HashMap;

use crate::base::text::{Message, decode};
use crate::model::Inventory;
use crate::source::snapshot::{EntryKind, ReadError, Resolved, Snapshot, resolve};
use crate::surface::{CodeCache, Scope, Sides, read_inventory};

/// What to read: configs, and mcplatch's own files.
#[derive(Default)]
pub(in crate::scan) struct Wanted {
    pub(in crate::scan) scope: Scope,
    pub(in crate::scan) own_files: Vec<String>,
    /// What reading one side leaves for the other.
    pub(in crate::scan) cache: CodeCache,
}

#[derive(Default)]
pub(in crate::scan) struct Side {
    pub(in crate::scan) inventory: Inventory,
    /// By path, those of the wanted files that are there.
    pub(in crate::scan) own_files: HashMap<String, OwnFile>,
}

pub(in crate::scan) struct OwnFile {
    /// Or why it cannot be read.
    pub(in crate::scan) text: Result<String, Message>,
    pub(in crate::scan) is_untracked: bool,
}

impl Side {
    pub(in crate::scan) fn read(snapshot: &dyn Snapshot, wanted: &Wanted, side: Sides<'_>) -> Result<Self, ReadError> {
        let mut side = Self {
            inventory: read_inventory(snapshot, &wanted.scope, &wanted.cache, side)?,
            own_files: HashMap::new(),
        };
        for path in &wanted.own_files {
            let text = match read_file(snapshot, path) {
                Ok(None) => continue,
                Ok(Some(bytes)) => Ok(decode(bytes)),
                Err(error @ ReadError::Unavailable(_)) => return Err(error),
                Err(error) => Err(error.cause()),
            };
            side.own_files.insert(path.clone(), OwnFile { text, is_untracked: snapshot.is_untracked(path) });
        }
        Ok(side)
    }
}

fn read_file(snapshot: &dyn Snapshot, path: &str) -> Result<Option<Vec<u8>>, ReadError> {
    match resolve(snapshot, path)? {
        Resolved::Found(file, EntryKind::File) => snapshot.read(&file).map(Some),
        Resolved::Missing => Ok(None),
        _ => Err(ReadError::NotAFile),
    }
}

//! What is read of one snapshot.

use std::collections::HashMap;

use crate::client::{Inventory, Scope};
use crate::snapshot::{Kind, ReadError, Resolved, Snapshot, resolve};
use crate::text::{Message, decode};

/// What to read: configs, and mcplatch's own files.
#[derive(Default)]
pub(super) struct Wanted {
    pub(super) scope: Scope,
    pub(super) own_files: Vec<String>,
}

#[derive(Default)]
pub(super) struct Side {
    pub(super) inventory: Inventory,
    /// By path, those of the wanted files that are there.
    pub(super) own_files: HashMap<String, OwnFile>,
}

pub(super) struct OwnFile {
    /// Or why it cannot be read.
    pub(super) text: Result<String, Message>,
    pub(super) is_untracked: bool,
}

impl Side {
    pub(super) fn read(snapshot: &dyn Snapshot, wanted: &Wanted) -> Result<Self, ReadError> {
        let mut side = Self { inventory: Inventory::read(snapshot, &wanted.scope)?, own_files: HashMap::new() };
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
        Resolved::Found(file, Kind::File) => snapshot.read(&file).map(Some),
        Resolved::Missing => Ok(None),
        _ => Err(ReadError::NotAFile),
    }
}

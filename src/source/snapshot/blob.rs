//! What commits and the index have in common: blobs and file modes.

use git2::Oid;

use super::{EntryKind, LARGEST_FILE, ReadError};
use crate::base::text::{Safe, message};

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

pub(super) fn missing(path: &str) -> ReadError {
    ReadError::Unavailable(message!(
        "this clone lacks the git object of {}",
        Safe::path(if path.is_empty() { "." } else { path })
    ))
}

use std::cell::Cell;
use std::fs;
use std::io::Read as _;
use std::path::{Path, PathBuf};

use super::entries::{Entries, is_absent, kind_of};
use super::{EntryKind, LARGEST_FILE, ReadAhead, ReadError, Snapshot, name};
use crate::base::text::path;

/// Folders that are listed side by side.
const MOST_AT_ONCE: usize = 4096;

/// A folder on disk, without git.
pub(crate) struct Folder {
    root: PathBuf,
    ahead: Cell<ReadAhead>,
}

/// What a walk does with a folder that it meets.
pub(super) enum Descent {
    Enter,
    Skip,
    Submodule,
}

impl Folder {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), ahead: Cell::default() }
    }

    pub(super) fn with(self, ahead: ReadAhead) -> Self {
        Self { ahead: ahead.into(), ..self }
    }

    pub(super) fn on_disk(&self, path: &str) -> PathBuf {
        self.root.join(name::to_path(path))
    }

    pub(super) fn walk_where(
        &self,
        folder: &str,
        descent: impl Fn(&str) -> Descent,
        visit: &mut dyn FnMut(&str, EntryKind),
    ) {
        let mut known = self.ahead.take().finish();
        let mut pending = vec![folder.to_owned()];
        while !pending.is_empty() {
            let batch = pending.split_off(pending.len().saturating_sub(MOST_AT_ONCE));
            let batch: Vec<_> = batch.into_iter().map(|folder| (known.remove(&folder), folder)).collect();
            let root = &self.root;
            for (listed, folder) in crate::base::parallel::map(batch, |(known, folder)| {
                (known.unwrap_or_else(|| Entries::list(root, &folder)), folder)
            }) {
                listed.each(&folder, |path, kind| match kind {
                    EntryKind::Folder => match descent(path) {
                        Descent::Enter => pending.push(path.to_owned()),
                        Descent::Submodule => visit(path, EntryKind::Submodule),
                        Descent::Skip => {}
                    },
                    _ => visit(path, kind),
                });
                if listed.is_incomplete {
                    visit(&folder, EntryKind::Unlistable);
                }
            }
        }
    }

    /// Installed dependencies and build output, which are not the project's own files.
    fn holds_generated(&self, folder: &str) -> bool {
        matches!(path::file_name(folder), "node_modules" | "target")
            || self.on_disk(folder).join("pyvenv.cfg").is_file()
    }
}

impl Snapshot for Folder {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError> {
        self.walk_where(folder, |path| if self.holds_generated(path) { Descent::Skip } else { Descent::Enter }, visit);
        Ok(())
    }

    fn is_generated(&self, path: &str) -> bool {
        path::ancestors(path::parent(path)).any(|folder| !folder.is_empty() && self.holds_generated(folder))
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError> {
        match fs::symlink_metadata(self.on_disk(path)) {
            Ok(metadata) => Ok(Some(kind_of(metadata.file_type()))),
            Err(error) if is_absent(&error) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        let path = self.on_disk(path);
        let metadata = fs::symlink_metadata(&path)?;
        match kind_of(metadata.file_type()) {
            EntryKind::Symlink => Ok(fs::read_link(&path)?.into_os_string().into_encoded_bytes()),
            _ => read_regular(&path, &metadata),
        }
    }

    fn read_ahead(&self, paths: &[&str]) -> Vec<Option<Vec<u8>>> {
        let root = &self.root;
        crate::base::parallel::map(paths, |path| {
            let path = root.join(name::to_path(path));
            // A large file is left until its turn, so that many of them are never held together.
            read_regular(&path, &path.symlink_metadata().ok().filter(|file| file.len() <= 128 << 10)?).ok()
        })
    }
}

/// A regular file within the size limit. Symlinks are followed wherever they lead.
pub(crate) fn read_whole(path: &Path) -> Result<Vec<u8>, ReadError> {
    read_regular(path, &fs::metadata(path)?)
}

fn read_regular(path: &Path, metadata: &fs::Metadata) -> Result<Vec<u8>, ReadError> {
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    if metadata.len() > LARGEST_FILE {
        return Err(ReadError::TooLarge(metadata.len()));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or(0));
    // The file may have grown since it was measured.
    let length = fs::File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if length as u64 > LARGEST_FILE { Err(ReadError::TooLarge(length as u64)) } else { Ok(bytes) }
}

//! Lists folders on disk, also ahead of time.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::{fs, io};

use super::{EntryKind, name};
use crate::base::text::{listed, path};

/// In bytes. A smaller index is read before a thread would have started.
const LARGE_INDEX: u64 = 256 << 10;

/// What one folder holds.
#[derive(Default)]
pub(super) struct Entries {
    /// One after another.
    names: String,
    /// Where each name ends.
    kinds: Vec<(usize, EntryKind)>,
    pub(super) is_incomplete: bool,
}

impl Entries {
    pub(super) fn list(root: &Path, folder: &str) -> Self {
        let mut entries = Self::default();
        let mut fill = || -> io::Result<()> {
            for entry in fs::read_dir(root.join(name::to_path(folder)))? {
                let entry = entry?;
                let (file_name, kind) = (entry.file_name(), kind_of(entry.file_type()?));
                if file_name != ".git" {
                    entries.names.push_str(&name::from_os(&file_name));
                    entries.kinds.push((entries.names.len(), kind));
                }
            }
            Ok(())
        };
        let is_incomplete = fill().is_err_and(|error| !is_absent(&error));
        Self { is_incomplete, ..entries }
    }

    /// Gives each entry's path.
    pub(super) fn each(&self, folder: &str, mut visit: impl FnMut(&str, EntryKind)) {
        let mut path = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let (prefix, mut start) = (path.len(), 0);
        for &(end, kind) in &self.kinds {
            path.truncate(prefix);
            path.push_str(&self.names[std::mem::replace(&mut start, end)..end]);
            visit(&path, kind);
        }
    }
}

type Listed = HashMap<String, Entries>;

/// Lists a large work tree on another thread while git's index and the base are read. It decides nothing: the walk does.
#[derive(Default)]
pub(crate) struct ReadAhead {
    thread: Option<JoinHandle<Listed>>,
    is_over: Arc<AtomicBool>,
}

impl ReadAhead {
    pub(crate) fn start(root: &Path, folders: &[String]) -> Self {
        let is_over = Arc::new(AtomicBool::new(false));
        let (root, mut pending, stop) = (root.to_owned(), folders.to_vec(), Arc::clone(&is_over));
        let is_large = root.join(".git/index").metadata().is_ok_and(|index| index.len() > LARGE_INDEX);
        let list = move || {
            let mut known = Listed::new();
            while let Some(folder) = pending.pop().filter(|_| !stop.load(Ordering::Relaxed)) {
                let entries = Entries::list(&root, &folder);
                let is_likely_wanted = |path: &str| {
                    !listed(&["node_modules", "target", ".venv", "venv", "build", "dist"], path::file_name(path))
                };
                entries.each(&folder, |path, kind| {
                    pending.extend((kind == EntryKind::Folder && is_likely_wanted(path)).then(|| path.to_owned()))
                });
                known.insert(folder, entries);
            }
            known
        };
        Self { thread: is_large.then(|| std::thread::Builder::new().spawn(list).ok()).flatten(), is_over }
    }

    pub(super) fn finish(mut self) -> Listed {
        self.is_over.store(true, Ordering::Relaxed);
        self.thread.take().and_then(|thread| thread.join().ok()).unwrap_or_default()
    }
}

impl Drop for ReadAhead {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
    }
}

pub(super) fn kind_of(file_type: fs::FileType) -> EntryKind {
    if file_type.is_file() {
        EntryKind::File
    } else if file_type.is_dir() {
        EntryKind::Folder
    } else if file_type.is_symlink() {
        EntryKind::Symlink
    } else {
        EntryKind::Special
    }
}

pub(super) fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput)
}

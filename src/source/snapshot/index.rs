use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use git2::Oid;

use super::blob::{kind_of_mode, missing, read_blob};
use super::index_file::{self, Entry, IndexFile};
use super::{EntryKind, ObjectId, ReadError, Snapshot, name};
use crate::base::text::{Message, path};

/// What is staged.
#[derive(Clone)]
pub(crate) struct Index {
    pub(super) git: Rc<git2::Repository>,
    pub(super) file: Rc<IndexFile>,
    written: Option<Duration>,
}

impl Index {
    pub(super) fn empty(git: Rc<git2::Repository>) -> Self {
        Self { git, file: Rc::default(), written: None }
    }

    /// A repository has no index until something is staged.
    pub(super) fn read(git: Rc<git2::Repository>, path: &Path) -> Result<Self, Message> {
        let written = path.metadata().ok().and_then(|file| file.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        let mut file = match std::fs::read(path) {
            Ok(bytes) => index_file::parse(&bytes)?,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => IndexFile::default(),
            Err(error) => return Err(Message::of_io(&error)),
        };
        if file.has_sparse_entries {
            open_folders(&git, &mut file)?;
        }
        Ok(Self { git, file: Rc::new(file), written })
    }

    pub(super) fn path_of(&self, entry: &Entry) -> &str {
        &self.file.paths[entry.path.clone()]
    }

    pub(super) fn entry(&self, path: &str) -> Option<&Entry> {
        let entries = &self.file.entries;
        entries.get(entries.binary_search_by(|entry| self.path_of(entry).cmp(path)).ok()?)
    }

    pub(super) fn below(&self, folder: &str) -> &[Entry] {
        let from_first = self.starting_below(folder);
        &from_first[..from_first.partition_point(|entry| self.is_below(entry, folder))]
    }

    pub(super) fn has_folder(&self, folder: &str) -> bool {
        self.file.trees.contains_key(folder)
            || self.starting_below(folder).first().is_some_and(|entry| self.is_below(entry, folder))
    }

    fn starting_below(&self, folder: &str) -> &[Entry] {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        &self.file.entries[self.file.entries.partition_point(|entry| self.path_of(entry) < prefix.as_str())..]
    }

    fn is_below(&self, entry: &Entry, folder: &str) -> bool {
        folder.is_empty() || self.path_of(entry).strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }

    /// Whether the entries below `folder` are known to be exactly those of `tree`.
    pub(super) fn holds_tree(&self, folder: &str, tree: Oid) -> bool {
        self.file.trees.get(folder) == Some(&tree)
    }

    /// Whether a file on disk is still what was staged, by its size and its time of change.
    pub(super) fn is_current(&self, entry: &Entry, file: &std::fs::Metadata) -> bool {
        let changed = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        // As in git, a file that changed in the instant in which the index was written may have changed again.
        file.len() == u64::from(entry.size) && changed == Some(entry.changed) && changed < self.written
    }
}

/// Replaces each entry that stands for a whole folder with the files of that folder.
fn open_folders(git: &git2::Repository, file: &mut IndexFile) -> Result<(), Message> {
    let mut folders: Vec<Entry> = file.entries.extract_if(.., |entry| entry.kind == EntryKind::Folder).collect();
    while let Some(folder) = folders.pop() {
        let parent = file.paths[folder.path.clone()].trim_end_matches('/').to_owned();
        let tree =
            Oid::from_bytes(&folder.blob).and_then(|id| git.find_tree(id)).map_err(|_| missing(&parent).cause())?;
        for inner in &tree {
            let (start, mode) = (file.paths.len(), inner.filemode().cast_unsigned());
            file.paths += &path::join(&parent, &name::from_bytes(inner.name_bytes()));
            let blob = inner.id().as_bytes().try_into().map_err(|_| missing(&parent).cause())?;
            let entry = Entry { path: start..file.paths.len(), kind: kind_of_mode(mode), mode, blob, ..folder };
            if entry.kind == EntryKind::Folder { folders.push(entry) } else { file.entries.push(entry) }
        }
    }
    file.sort();
    Ok(())
}

impl Entry {
    pub(super) fn id(&self) -> Option<ObjectId> {
        Oid::from_bytes(&self.blob).ok().map(ObjectId::of)
    }
}

impl Snapshot for Index {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError> {
        for entry in self.below(folder) {
            visit(self.path_of(entry), entry.kind);
        }
        Ok(())
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError> {
        if self.file.trees.contains_key(path) {
            return Ok(Some(EntryKind::Folder));
        }
        let as_folder = || (path.is_empty() || self.has_folder(path)).then_some(EntryKind::Folder);
        Ok(self.entry(path).map(|entry| entry.kind).or_else(as_folder))
    }

    fn content_id(&self, path: &str) -> Option<ObjectId> {
        self.entry(path)?.id()
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        let file = self.entry(path).filter(|entry| entry.kind != EntryKind::Submodule);
        read_blob(&self.git, file.and_then(|entry| Oid::from_bytes(&entry.blob).ok()).ok_or(ReadError::NotAFile)?, path)
    }
}

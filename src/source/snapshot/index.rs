use std::rc::Rc;
use std::time::{Duration, UNIX_EPOCH};

use git2::{IndexEntryExtendedFlag, Oid};

use super::commit::{kind_of_mode, read_blob};
use super::{EntryKind, ReadError, Snapshot, name};

/// What is staged.
pub(crate) struct Index {
    pub(super) git: Rc<git2::Repository>,
    /// Sorted by path.
    entries: Vec<Entry>,
}

pub(super) struct Entry {
    pub(super) path: String,
    pub(super) kind: EntryKind,
    /// Left out of the work tree by a sparse checkout.
    pub(super) is_sparse: bool,
    blob: Oid,
    /// The size and the time of change that the file had when it was staged, unless it may have changed unseen since.
    pub(super) staged_as: Option<(u64, Duration)>,
}

impl Index {
    pub(super) fn new(git: Rc<git2::Repository>, index: &git2::Index) -> Self {
        // As in git, a file that changed in the instant in which the index was written may have changed again.
        let written =
            index.path().and_then(|file| file.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        let mut entries: Vec<Entry> = index
            .iter()
            .map(|entry| Entry {
                path: name::from_bytes(&entry.path).into_owned(),
                kind: kind_of_mode(entry.mode),
                is_sparse: entry.flags_extended & IndexEntryExtendedFlag::SKIP_WORKTREE.bits() != 0,
                blob: entry.id,
                staged_as: Some((
                    u64::from(entry.file_size),
                    Duration::new(
                        u64::from(entry.mtime.seconds().cast_unsigned()),
                        entry.mtime.nanoseconds().min(999_999_999),
                    ),
                ))
                .filter(|(_, changed)| Some(*changed) < written),
            })
            .collect();
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Self { git, entries }
    }

    pub(super) fn entry(&self, path: &str) -> Option<&Entry> {
        let at = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()?;
        self.entries.get(at)
    }

    pub(super) fn below(&self, folder: &str) -> &[Entry] {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from_first = &self.entries[self.entries.partition_point(|entry| entry.path < prefix)..];
        &from_first[..from_first.partition_point(|entry| entry.path.starts_with(&prefix))]
    }
}

impl Snapshot for Index {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError> {
        for entry in self.below(folder) {
            visit(&entry.path, entry.kind);
        }
        Ok(())
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError> {
        let as_folder = || (path.is_empty() || !self.below(path).is_empty()).then_some(EntryKind::Folder);
        Ok(self.entry(path).map(|entry| entry.kind).or_else(as_folder))
    }

    fn content_id(&self, path: &str) -> Option<super::ObjectId> {
        self.entry(path).map(|entry| super::ObjectId::of(entry.blob))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        match self.entry(path) {
            Some(entry) if entry.kind != EntryKind::Submodule => read_blob(&self.git, entry.blob, path),
            _ => Err(ReadError::NotAFile),
        }
    }
}

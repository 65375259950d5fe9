//! One state of a tree of files: a folder, a work tree, the index or a commit.
//!
//! Paths are relative to the tree's root and use `/`; the root itself is "".

mod blob;
mod commit;
mod entries;
mod folder;
mod index;
mod index_file;
mod links;
mod listed;
mod mounted;
pub(crate) mod name;
mod object_id;
mod objects;
mod repository;
mod work_tree;

pub(crate) use blob::kind_of_mode;
pub(crate) use commit::Commit;
pub(crate) use entries::ReadAhead;
pub(crate) use folder::{Folder, read_whole};
pub(crate) use links::{Resolved, resolve};
pub(crate) use listed::Listed;
pub(crate) use mounted::Mounted;
pub(crate) use object_id::ObjectId;
pub(crate) use objects::TreeEntry;
pub(crate) use repository::{GitError, Repository, find_root};

use crate::base::text::Message;

pub(crate) const LARGEST_FILE: u64 = 64 << 20;
/// A few trees that name one another many times can stand for billions of files.
pub(crate) const MOST_ENTRIES: usize = 2_000_000;
pub(crate) const TOO_MANY_ENTRIES: &str = "it has more than 2,000,000 files and folders";

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum EntryKind {
    File,
    Folder,
    Symlink,
    /// A submodule or a nested clone, whose files are another repository's.
    Submodule,
    /// A FIFO, a socket or a device, which is never opened.
    Special,
    /// A folder whose entries cannot be listed.
    Unlistable,
}

pub(crate) trait Snapshot {
    /// Visits everything below `folder` but folders, in no particular order. Follows no symlink.
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError>;

    /// What is at `path`. Its folders must be real ones: [`resolve`] sees to that.
    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError>;

    /// A file's content, or a symlink's text.
    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError>;

    /// Reads at once files that a walk has found. It gives `None` for one that is left to [`Self::read`].
    fn read_ahead(&self, paths: &[&str]) -> Vec<Option<Vec<u8>>> {
        vec![None; paths.len()]
    }

    /// Git's id of a file's content or of a submodule's commit, where that is known without reading it.
    fn content_id(&self, _path: &str) -> Option<ObjectId> {
        None
    }

    /// Whether a file is there but not part of the tree: untracked and ignored.
    /// Asking is slow, so `walk` leaves it to the caller, who wants few of the files.
    fn ignores(&self, _path: &str) -> bool {
        false
    }

    /// Whether a file was installed or built, in a plain folder where no git says what is ignored.
    fn is_generated(&self, _path: &str) -> bool {
        false
    }

    /// Whether git has not been told of a file, so that no commit can have brought it.
    fn is_untracked(&self, _path: &str) -> bool {
        false
    }
}

/// A forge, which holds the commits that a shallow clone lacks.
pub(crate) trait Remote {
    fn snapshot<'a>(&'a self, commit: &ObjectId, local: Local<'a>) -> Result<Box<dyn Snapshot + 'a>, Message>;

    /// What its snapshots lack, if anything.
    fn caveat(&self) -> Option<Message> {
        None
    }
}

/// What is at hand, and need not be fetched.
#[derive(Clone, Copy)]
pub(crate) struct Local<'a> {
    pub(crate) head: &'a dyn Snapshot,
    pub(crate) repository: Option<&'a Repository>,
    /// The paths of the head's configs, and of the files that belong to them.
    pub(crate) configs: &'a [String],
}

pub(crate) enum ReadError {
    /// Holds the size.
    TooLarge(u64),
    NotAFile,
    Io(std::io::Error),
    /// The file exists and its content cannot be had: the clone lacks it, or the forge did not answer.
    Unavailable(Message),
    /// The tree as a whole is too large. Holds the limit, as a clause.
    OverLimit(&'static str),
}

impl ReadError {
    pub(crate) fn cause(&self) -> Message {
        match self {
            Self::TooLarge(_) => "it is larger than 64 MiB".into(),
            Self::NotAFile => "it is not a regular file".into(),
            Self::Io(error) => Message::of_io(error),
            Self::Unavailable(cause) => cause.clone(),
            Self::OverLimit(cause) => (*cause).into(),
        }
    }
}

impl From<std::io::Error> for ReadError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

use std::path::PathBuf;

use crate::finding::Severity;

/// What to scan, and how to judge it.
pub(crate) struct Request {
    /// Folders and files. With none and no `configs`, the current folder.
    pub(crate) paths: Vec<PathBuf>,
    /// Files that must be configs.
    pub(crate) configs: Vec<PathBuf>,
    pub(crate) base: Base,
    /// `None` never fails.
    pub(crate) fail_on: Option<Severity>,
    /// Only the human report shows them.
    pub(crate) with_snippets: bool,
}

pub(crate) enum Base {
    None,
    /// The merge base of this revision and HEAD.
    Revision(String),
    Folder(PathBuf),
    /// Scan the index, and compare it with HEAD or with the merge base of this revision.
    Staged(Option<String>),
}

impl Default for Request {
    fn default() -> Self {
        Self {
            paths: Vec::new(),
            configs: Vec::new(),
            base: Base::None,
            fail_on: Some(Severity::High),
            with_snippets: false,
        }
    }
}

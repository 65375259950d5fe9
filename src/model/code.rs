//! The files of the repository that decide what an item does.

use std::sync::Arc;

use crate::base::text::{Digest, Span, Spanned};
use crate::command::{Opacity, Reading};
use crate::source::SourceFile;

#[derive(Default)]
pub(crate) struct Code {
    /// Each stands after the one that starts it.
    pub(crate) parts: Vec<CodePart>,
    /// Why not all of it was followed, and the place in the config from which the way led there.
    pub(crate) limit: Option<(CodeLimit, Span)>,
    /// It is a hook's, and holds a script that the base's tree does not. Never set without a base.
    pub(crate) has_new_script: bool,
}

/// A unit of code as one item reaches it.
pub(crate) struct CodePart {
    /// The unit's name, at the place in the item's own file from which the way leads to it.
    pub(crate) name: Spanned,
    pub(crate) unit: Arc<CodeUnit>,
    /// The index of the part that starts or loads it, unless the item names it itself.
    pub(crate) started_by: Option<usize>,
}

/// A script, or one entry of a file such as `package.json`. All items that reach it share it.
pub(crate) struct CodeUnit {
    pub(crate) path: String,
    /// The path, and for an entry its name too: `package.json (start)`.
    pub(crate) name: Arc<str>,
    pub(crate) kind: UnitKind,
    pub(crate) content: Digest,
    pub(crate) opacity: Option<Opacity>,
    pub(crate) reading: Arc<Reading>,
    /// The file that the reading's signals point into, if there are any to report.
    pub(crate) file: Option<Arc<SourceFile>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum UnitKind {
    File,
    /// A package script, a dependency, a target or a service.
    Entry,
    /// A symlink that leads out of the tree.
    Link,
    /// Its content is its commit, or the default where the snapshot does not know that.
    Submodule,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CodeLimit {
    Depth,
    Files,
    Bytes,
    /// A script, or all of a tree's together, would take more than linear time to follow.
    Work,
}

impl CodeLimit {
    pub(crate) const DEEPEST: usize = 32;
    pub(crate) const MOST_FILES: usize = 2000;
    pub(crate) const MOST_BYTES: usize = 128 << 20;

    /// Ends the sentence "… was not judged in full: ".
    pub(crate) fn cause(self) -> &'static str {
        match self {
            Self::Depth => "its scripts start one another more than 32 levels deep",
            Self::Files => "it runs more than 2,000 files of the repository",
            Self::Bytes => "it runs more than 128 MiB of the repository's code",
            Self::Work => "its scripts are too intricate to follow",
        }
    }
}

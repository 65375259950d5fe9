//! What can happen to an item or a definition.

use schemars::JsonSchema;
use serde::Serialize;

/// The kinds of change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// The name is new.
    Added,
    /// The name is gone.
    Removed,
    /// A key or value differs.
    Changed,
    /// The same entry has a new name.
    Renamed,
}

impl ChangeKind {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Renamed => "renamed",
        }
    }
}

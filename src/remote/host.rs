//! What GitHub and GitLab can both be asked about all the repositories of an organisation.

use std::collections::BTreeMap;

use super::reply::Failure;
use crate::source::snapshot::{ObjectId, TreeEntry, kind_of_mode, name};

/// The list of an organisation's repositories is followed for this many pages of a hundred.
pub(super) const MOST_REPOSITORY_PAGES: usize = 2000;

pub(crate) trait Host {
    /// The repositories of an organisation or a group, and whether the list could be followed to its end.
    fn repositories(&self, owner: &str) -> Result<(Vec<Hosted>, bool), Failure>;

    /// Makes `repository` the one that the further questions are about, and gives the tip of its default branch. An empty one has none.
    fn open(&mut self, repository: &Hosted) -> Result<Option<ObjectId>, Failure>;

    fn entries(&self, commit: &ObjectId) -> Result<BTreeMap<String, TreeEntry>, Failure>;

    /// The content is checked against its id.
    fn content(&self, blob: &ObjectId) -> Result<Vec<u8>, Failure>;
}

pub(crate) struct Hosted {
    /// With its owner: `acme/api`.
    pub(crate) name: String,
    pub(super) default_branch: Option<String>,
    /// The forge's list already says that it has no commit.
    pub(super) is_empty: bool,
    pub(crate) is_archived: bool,
}

/// From the fields of a forge's listing. `mode` is in octal.
pub(super) fn tree_entry(path: &str, mode: &str, id: &str, size: u64) -> Result<TreeEntry, Failure> {
    let (mode, id) = u32::from_str_radix(mode, 8)
        .ok()
        .zip(ObjectId::parse(id))
        .ok_or_else(|| Failure::of("the API listed an entry with no valid mode or id".into()))?;
    Ok(TreeEntry { path: name::from_bytes(path.as_bytes()).into_owned(), kind: kind_of_mode(mode), id, size })
}

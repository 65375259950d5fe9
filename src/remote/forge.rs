//! What GitHub and GitLab can both be asked about the reviews of a change.

use super::Failure;
use crate::base::text::Message;
use crate::source::snapshot::ObjectId;

pub(crate) trait Forge {
    /// "pull request #7".
    fn name_of(&self, request: u64) -> Message;

    fn parents_of(&self, commit: &ObjectId) -> Result<Vec<ObjectId>, Failure>;

    /// The pull or merge requests that have the commit, or that brought it.
    fn requests_with(&self, commit: &ObjectId) -> Result<Vec<Proposal>, Failure>;

    fn ballot(&self, request: u64) -> Result<Ballot, Failure>;

    /// The logins of a team's members.
    fn members(&self, team: &str) -> Result<Vec<String>, Failure>;
}

/// A pull or merge request.
pub(crate) struct Proposal {
    pub(crate) number: u64,
    pub(crate) head: Option<ObjectId>,
    pub(crate) is_open: bool,
    /// The branch that it is for.
    pub(crate) target: Option<String>,
    /// The commit at which its merge left the target; `None` until it is merged.
    pub(crate) merged_as: Option<ObjectId>,
}

/// All the verdicts on a request.
pub(crate) struct Ballot {
    /// `None` if the account is gone.
    pub(crate) author: Option<String>,
    /// Its current head commit.
    pub(crate) head: ObjectId,
    /// A reviewer's login and verdict, the earliest first.
    pub(crate) votes: Vec<(String, Vote)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Vote {
    ApprovesHead,
    ApprovesEarlierCommit,
    /// Nothing tells which commit was approved.
    ApprovesUndated,
    RequestsChanges,
    Dismissed,
}

/// A file in another repository of the same forge.
pub(crate) struct ForeignFile {
    pub(crate) repository: String,
    pub(crate) path: String,
    pub(crate) revision: String,
}

pub(super) fn commit_id(text: &str) -> Result<ObjectId, Failure> {
    ObjectId::parse(text).ok_or_else(|| Failure::of("the API gave something else for a commit's id".into()))
}

/// Where a missing entry could be a later verdict, a part of a list is worth nothing.
pub(super) fn whole<T>((items, is_whole): (Vec<T>, bool)) -> Result<Vec<T>, Failure> {
    is_whole.then_some(items).ok_or_else(|| Failure::of("the API's list could not be followed to its end".into()))
}

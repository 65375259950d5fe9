//! Divides the commits that a job compares among the pull requests that brought them.

use super::Checkout;
use crate::base::text::{Message, message};
use crate::remote::{Failure, Forge, Proposal};
use crate::source::snapshot::ObjectId;

/// Each costs a request or two, and GitHub does not rebase a pull request that has more.
const MOST_COMMITS: usize = 100;

/// A run of commits that one review, or none, is about.
pub(super) struct Stretch {
    /// `None` for commits that came without a pull request.
    pub(super) request: Option<u64>,
    /// The commit that the request's head has to be, where the job can tell which one it scanned.
    pub(super) head: Option<ObjectId>,
    /// The commit before its first; `None` if it reaches back to the scan's base.
    pub(super) start: Option<ObjectId>,
}

impl Stretch {
    /// All that the job compares is this request, at `head`.
    pub(super) fn whole(request: u64, head: ObjectId) -> Self {
        Self { request: Some(request), head: Some(head), start: None }
    }
}

pub(super) fn unreadable(failure: Failure) -> Message {
    message!("no review was counted, since the change's pull or merge request could not be found: {}", failure.cause)
}

pub(super) fn parents(forge: &dyn Forge, checkout: &Checkout, commit: &ObjectId) -> Result<Vec<ObjectId>, Message> {
    let local = checkout.repository.as_ref().and_then(|repository| repository.parents(commit));
    local.map_or_else(|| forge.parents_of(commit), Ok).map_err(unreadable)
}

/// The stretches of a push from `base` to `head`, the newest first. One push can bring several merges, as a queue's does.
pub(super) fn of_push(
    forge: &dyn Forge,
    checkout: &Checkout,
    base: &ObjectId,
    head: &ObjectId,
) -> Result<Vec<Stretch>, Message> {
    let (mut stretches, mut commit) = (Vec::<Stretch>::new(), head.clone());
    for _ in 0..MOST_COMMITS {
        let parents = parents(forge, checkout, &commit)?;
        let Some(first_parent) = parents.first() else { break };
        let requests = forge.requests_with(&commit).map_err(unreadable)?;
        let later = stretches.last().map(|stretch| stretch.request);
        // The forge may not have marked the request as merged yet, but a merge commit names its head.
        let ends_here = |request: &&Proposal| {
            request.merged_as.as_ref() == Some(&commit)
                || (parents.len() == 2 && request.head.as_ref() == parents.get(1))
        };
        // A rebase or a fast-forward brings one request as several commits.
        let goes_on = |request: &&Proposal| later == Some(Some(request.number));
        let request = requests.iter().find(ends_here).or_else(|| requests.iter().find(goes_on));
        let (number, start) =
            (request.map(|request| request.number), Some(first_parent.clone()).filter(|id| id != base));
        match stretches.last_mut().filter(|stretch| stretch.request == number) {
            Some(stretch) => stretch.start = start,
            None => stretches.push(Stretch { request: number, head: request.and_then(|it| it.head.clone()), start }),
        }
        if first_parent == base {
            break;
        }
        commit = first_parent.clone();
    }
    Ok(stretches)
}

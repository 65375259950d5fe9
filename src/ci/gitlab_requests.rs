//! Which merge requests a GitLab pipeline is about.

use std::rc::Rc;

use super::approval::UnderReview;
use super::history::{self, Stretch};
use super::{Checkout, commit_variable, variable};
use crate::base::text::Message;
use crate::remote::{Forge as _, GitLab, Proposal};
use crate::source::snapshot::ObjectId;

const NEEDS: &str = "`MCPLATCH_GITLAB_TOKEN` needs the scope `read_api` or `api`";

/// `gitlab` is the merge request's project, with an access token.
pub(super) fn find_requests(gitlab: GitLab, checkout: &Checkout, base: &ObjectId) -> Result<UnderReview, Message> {
    let unknown = "no approval was counted, since the scanned commit is not known";
    let scanned = checkout.head.clone().or_else(|| commit_variable("CI_COMMIT_SHA")).ok_or(unknown)?;
    let stretches = match variable("CI_MERGE_REQUEST_IID").and_then(|number| number.parse().ok()) {
        Some(number) => vec![of_merge_request(&gitlab, checkout, number, base, scanned)?],
        None if variable("CI_COMMIT_BRANCH") == variable("CI_DEFAULT_BRANCH") => {
            history::of_push(&gitlab, checkout, base, &scanned)?
        }
        None => vec![of_branch(&gitlab, scanned)?],
    };
    Ok(UnderReview {
        forge: Rc::new(gitlab),
        stretches,
        reviews_need: NEEDS,
        teams_need: "`MCPLATCH_GITLAB_TOKEN` has to be a token that can see the group",
        afterwards: Some("retry this job"),
    })
}

fn of_merge_request(
    gitlab: &GitLab,
    checkout: &Checkout,
    number: u64,
    base: &ObjectId,
    scanned: ObjectId,
) -> Result<Stretch, Message> {
    if !matches!(variable("CI_MERGE_REQUEST_EVENT_TYPE").as_deref(), Some("merged_result" | "merge_train")) {
        return Ok(Stretch::whole(number, scanned));
    }
    let parents = history::parents(gitlab, checkout, &scanned)?;
    let head = commit_variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA").or_else(|| parents.get(1).cloned());
    // If the merge was made on other cars of a train than the base has, those are not this request's.
    let start = parents.first().filter(|first| parents.len() == 2 && *first != base).cloned();
    Ok(Stretch { start, ..Stretch::whole(number, head.unwrap_or(scanned)) })
}

/// A branch is compared with the default branch, whatever its request is for.
fn of_branch(gitlab: &GitLab, scanned: ObjectId) -> Result<Stretch, Message> {
    let requests = gitlab.requests_with(&scanned).map_err(history::unreadable)?;
    let is_for_default = |request: &Proposal| request.target == variable("CI_DEFAULT_BRANCH");
    let open = requests.iter().filter(|request| request.is_open && request.head.as_ref() == Some(&scanned));
    let request = open
        .max_by_key(|request| is_for_default(request))
        .ok_or("no approval was counted, since no open merge request has this commit as its head")?;
    let start = (!is_for_default(request)).then(|| gitlab.fork_point(request.number));
    Ok(Stretch { start: start.transpose().map_err(history::unreadable)?, ..Stretch::whole(request.number, scanned) })
}

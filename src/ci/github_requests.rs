//! Which pull requests a GitHub event is about.

use serde_json::Value;

use super::approval::UnderReview;
use super::github::Actions;
use super::history::{self, Stretch};
use super::{Checkout, commit_variable, variable};
use crate::base::text::Message;
use crate::source::snapshot::ObjectId;

const UNKNOWN_REQUEST: &str = "no review was counted, since the event does not say which pull request it is for";

impl Actions {
    pub(super) fn find_requests(
        &self,
        checkout: &Checkout,
        base: Option<&ObjectId>,
    ) -> Result<Option<UnderReview>, Message> {
        let event = Self::event().map_err(|error| error.cause)?;
        let scanned = checkout.head.clone().or_else(|| commit_variable("GITHUB_SHA"));
        let (request, mut afterwards) = (&event["pull_request"], None);
        let stretches = match (variable("GITHUB_EVENT_NAME").unwrap_or_default().as_str(), base.zip(scanned.as_ref())) {
            (name, _) if name.starts_with("pull_request") => {
                if request["head"]["repo"]["id"] != request["base"]["repo"]["id"] {
                    afterwards = Some(
                        "press \"Re-run\" on this job, since a review of a fork's pull request cannot start it again",
                    );
                }
                let head = request["head"]["sha"].as_str().and_then(ObjectId::parse);
                let (number, head) = request["number"].as_u64().zip(head).ok_or(UNKNOWN_REQUEST)?;
                vec![Stretch::whole(number, head)]
            }
            ("merge_group", Some((base, head))) => vec![self.of_queue(checkout, &event["merge_group"], base, head)?],
            ("push", Some((base, head))) => history::of_push(&*self.github, checkout, base, head)?,
            _ => return Ok(None),
        };
        Ok(Some(UnderReview {
            forge: self.github.clone(),
            stretches,
            reviews_need: "The job needs `pull-requests: read`",
            teams_need: "The job's own token cannot read a team; set the input `token` to one that can",
            afterwards,
        }))
    }

    /// The event has no number, but its branch is named `gh-readonly-queue/TARGET/pr-NUMBER-COMMIT`.
    fn of_queue(
        &self,
        checkout: &Checkout,
        group: &Value,
        base: &ObjectId,
        head: &ObjectId,
    ) -> Result<Stretch, Message> {
        let branch =
            group["head_ref"].as_str().map(str::to_owned).or_else(|| variable("GITHUB_REF")).unwrap_or_default();
        let name = branch.rsplit_once("/pr-").filter(|(queue, _)| queue.contains("gh-readonly-queue/"));
        let (number, built_on) = name.and_then(|(_, name)| name.split_once('-')).ok_or(UNKNOWN_REQUEST)?;
        let request = Some(number.parse().map_err(|_| UNKNOWN_REQUEST)?);
        let parents = history::parents(&*self.github, checkout, head)?;
        // A rebase brings several commits, which only the branch's name delimits.
        let is_rebase = parents.len() == 1 && ObjectId::parse(built_on).as_ref() == Some(base);
        let start = parents.first().filter(|parent| *parent != base && !is_rebase).cloned();
        Ok(Stretch { request, head: parents.get(1).cloned(), start })
    }
}

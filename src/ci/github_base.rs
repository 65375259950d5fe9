//! Which commit a GitHub event is compared with.

use serde_json::Value;

use super::github::Actions;
use super::{Checkout, Comparison, commit_variable, required};
use crate::base::text::message;
use crate::remote::Failure;
use crate::scan::{Base, Error};
use crate::source::snapshot::ObjectId;

const HELP: &str =
    "give the job `contents: read`, or add `fetch-depth: 0` under `with:` in its `actions/checkout` step";

fn id(value: &Value) -> Option<ObjectId> {
    ObjectId::parse(value.as_str()?)
}

fn required_id(value: &Value, field: &'static str) -> Result<ObjectId, Error> {
    id(value).ok_or_else(|| Error::new(message!("the event has no commit in `{}`", field)))
}

fn no_base(failure: Failure) -> Error {
    Error::new(message!("the base cannot be told from this clone, and {}", failure.cause)).with_help(HELP)
}

impl Actions {
    pub(super) fn find_base(&self, checkout: &Checkout) -> Result<Comparison, Error> {
        let base = match required("GITHUB_EVENT_NAME")?.as_str() {
            "pull_request" | "pull_request_review" | "pull_request_review_comment" => {
                self.of_pull_request(checkout, commit_variable("GITHUB_SHA"))?
            }
            // Here `GITHUB_SHA` is the default branch, and no test merge.
            "pull_request_target" => self.of_pull_request(checkout, None)?,
            "merge_group" => required_id(&Self::event()?["merge_group"]["base_sha"], "merge_group.base_sha")?,
            "push" => {
                let event = Self::event()?;
                let find = |commit: &ObjectId| self.github.parents(commit).map(drop);
                match id(&event["before"]).filter(|_| event["created"] != true) {
                    _ if event["deleted"] == true => return Ok(Comparison::NothingToScan),
                    None => return Ok(Comparison::None("this push has no commit before it")),
                    Some(before) if checkout.is_gone(&before, event["forced"] == true, find) => {
                        return Ok(Comparison::None("the commit before this push is gone"));
                    }
                    Some(before) => before,
                }
            }
            _ => return Ok(Comparison::None("this event has no base")),
        };
        Ok(Comparison::With(self.commit_as_base(base)))
    }

    pub(super) fn commit_as_base(&self, id: ObjectId) -> Base {
        Base::Commit { id, remote: self.github.clone(), help: HELP }
    }

    fn of_pull_request(&self, checkout: &Checkout, test_merge: Option<ObjectId>) -> Result<ObjectId, Error> {
        let request = &Self::event()?["pull_request"];
        let tip = required_id(&request["head"]["sha"], "pull_request.head.sha")?;
        let target = required_id(&request["base"]["sha"], "pull_request.base.sha")?;
        let not_checked_out = || {
            Error::new(
                "the checkout does not hold the pull request's changes, so a scan would pass without looking".into(),
            )
            .with_help("run on `pull_request`, with `actions/checkout` at its default `ref`")
        };
        let head = checkout.head.as_ref().or(test_merge.as_ref()).ok_or_else(not_checked_out)?;
        let locally = |other: &ObjectId| {
            checkout.repository.as_ref().and_then(|repository| repository.common_ancestor(other, head))
        };
        let common_ancestor =
            |other: &ObjectId| locally(other).map_or_else(|| self.github.common_ancestor(other, head), Ok);
        let parents = |commit: &ObjectId| {
            let local = checkout.repository.as_ref().and_then(|repository| repository.parents(commit));
            local.or_else(|| self.github.parents(commit).ok()).unwrap_or_default()
        };

        // The target's tip would show what others have merged since as this branch's removals.
        if *head == tip {
            return common_ancestor(&target).map_err(no_base);
        }
        // The event's own base can be older than the commit that was merged into.
        if let Some(merge) =
            test_merge.as_ref().filter(|merge| *merge == head || locally(merge).as_ref() == Some(merge))
        {
            return Ok(parents(merge).into_iter().next().unwrap_or(target));
        }
        match parents(head).as_slice() {
            [first, second] if *second == tip => Ok(first.clone()),
            _ if commit_variable("GITHUB_SHA").as_ref() != Some(head)
                && common_ancestor(&tip).is_ok_and(|common| common == tip) =>
            {
                common_ancestor(&target).map_err(no_base)
            }
            _ => Err(not_checked_out()),
        }
    }
}

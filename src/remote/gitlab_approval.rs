//! The approvals of a merge request, and the members of a group.

use jiff::Timestamp;
use percent_encoding::utf8_percent_encode;
use serde::Deserialize;

use super::forge::{Ballot, Forge, Proposal, Vote, commit_id, whole};
use super::{Failure, GitLab, SEGMENT};
use crate::base::text::{Message, message};
use crate::source::snapshot::ObjectId;

#[derive(Deserialize)]
struct User {
    username: String,
}

#[derive(Deserialize)]
struct MergeRequest {
    iid: u64,
    author: Option<User>,
    state: Option<String>,
    target_branch: Option<String>,
    sha: Option<String>,
    merge_commit_sha: Option<String>,
    squash_commit_sha: Option<String>,
}

/// What the request was after one push.
#[derive(Deserialize)]
struct Version {
    created_at: String,
    head_commit_sha: String,
    base_commit_sha: Option<String>,
}

#[derive(Deserialize)]
struct Approvals {
    approved_by: Vec<Approval>,
}

#[derive(Deserialize)]
struct Approval {
    user: User,
    approved_at: Option<String>,
}

impl GitLab {
    /// Where the request's branch left its target.
    pub(crate) fn fork_point(&self, request: u64) -> Result<ObjectId, Failure> {
        commit_id(&self.newest_version(request)?.1.base_commit_sha.unwrap_or_default())
    }

    fn newest_version(&self, request: u64) -> Result<(Timestamp, Version), Failure> {
        let versions: Vec<Version> = whole(self.pages(&self.route(&format!("merge_requests/{request}/versions")))?)?;
        let dated: Option<Vec<(Timestamp, Version)>> =
            versions.into_iter().map(|version| Some((version.created_at.parse().ok()?, version))).collect();
        // The list has the newest first, so of two with one time the earlier entry wins.
        let newest = dated.and_then(|dated| dated.into_iter().rev().max_by_key(|(time, _)| *time));
        newest.ok_or_else(|| Failure::of("the API does not say when the request was last pushed to".into()))
    }
}

impl Forge for GitLab {
    fn name_of(&self, request: u64) -> Message {
        message!("merge request !{}", usize::try_from(request).unwrap_or_default())
    }

    fn parents_of(&self, commit: &ObjectId) -> Result<Vec<ObjectId>, Failure> {
        #[derive(Deserialize)]
        struct Commit {
            parent_ids: Vec<String>,
        }
        let commit: Commit = self.get(&format!("repository/commits/{}", commit.as_str()))?.json()?;
        commit.parent_ids.iter().map(|id| commit_id(id)).collect()
    }

    fn requests_with(&self, commit: &ObjectId) -> Result<Vec<Proposal>, Failure> {
        let proposal = |request: MergeRequest| {
            // A fast-forward makes no commit of its own.
            let last = request.merge_commit_sha.or(request.squash_commit_sha).or(request.sha.clone());
            let is = |state| request.state.as_deref() == Some(state);
            Proposal {
                number: request.iid,
                head: request.sha.as_deref().and_then(ObjectId::parse),
                is_open: is("opened"),
                merged_as: last.as_deref().filter(|_| is("merged")).and_then(ObjectId::parse),
                target: request.target_branch,
            }
        };
        let (requests, _) =
            self.pages(&self.route(&format!("repository/commits/{}/merge_requests", commit.as_str())))?;
        Ok(requests.into_iter().map(proposal).collect())
    }

    /// An approval names no commit and can outlive a push, so it is of the head only if it came after the last one.
    fn ballot(&self, request: u64) -> Result<Ballot, Failure> {
        let merge_request: MergeRequest = self.get(&format!("merge_requests/{request}"))?.json()?;
        let approvals: Approvals = self.get(&format!("merge_requests/{request}/approvals"))?.json()?;
        // Asked for last, so that a push between the two answers cannot pass for the approved one.
        let (pushed_at, version) = self.newest_version(request)?;
        let vote = |approval: Approval| {
            let vote = match approval.approved_at.and_then(|time| time.parse::<Timestamp>().ok()) {
                Some(time) if time > pushed_at => Vote::ApprovesHead,
                Some(_) => Vote::ApprovesEarlierCommit,
                None => Vote::ApprovesUndated,
            };
            (approval.user.username, vote)
        };
        Ok(Ballot {
            author: merge_request.author.map(|author| author.username),
            head: commit_id(&version.head_commit_sha)?,
            votes: approvals.approved_by.into_iter().map(vote).collect(),
        })
    }

    /// Only its direct members: everyone in a parent group inherits membership.
    fn members(&self, team: &str) -> Result<Vec<String>, Failure> {
        let members: Vec<User> = whole(self.pages(&format!("groups/{}/members", utf8_percent_encode(team, SEGMENT)))?)?;
        Ok(members.into_iter().map(|member| member.username).collect())
    }
}

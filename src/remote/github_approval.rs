//! The reviews of a pull request, and the members of a team.

use serde::Deserialize;

use super::forge::{Ballot, Forge, Proposal, Vote, commit_id, whole};
use super::{Failure, GitHub};
use crate::base::text::{Message, message};
use crate::source::snapshot::ObjectId;

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct PullRequest {
    number: u64,
    user: Option<User>,
    head: Branch,
    base: Option<Branch>,
    state: Option<String>,
    merged_at: Option<String>,
    /// Until the merge, this is a test merge.
    merge_commit_sha: Option<String>,
}

#[derive(Deserialize)]
struct Branch {
    sha: String,
    #[serde(rename = "ref")]
    name: Option<String>,
}

#[derive(Deserialize)]
struct Review {
    user: Option<User>,
    state: String,
    commit_id: Option<String>,
}

impl Review {
    /// `None` for a comment or a draft, which leaves an earlier verdict standing.
    fn vote(self, head: &ObjectId) -> Option<(String, Vote)> {
        let is_of_head = self.commit_id.as_deref().and_then(ObjectId::parse).as_ref() == Some(head);
        let vote = match self.state.as_str() {
            "COMMENTED" | "PENDING" => return None,
            "APPROVED" if is_of_head => Vote::ApprovesHead,
            "APPROVED" => Vote::ApprovesEarlierCommit,
            "CHANGES_REQUESTED" => Vote::RequestsChanges,
            _ => Vote::Dismissed,
        };
        Some((self.user?.login, vote))
    }
}

impl Forge for GitHub {
    fn name_of(&self, request: u64) -> Message {
        message!("pull request #{}", usize::try_from(request).unwrap_or_default())
    }

    fn parents_of(&self, commit: &ObjectId) -> Result<Vec<ObjectId>, Failure> {
        self.parents(commit)
    }

    fn requests_with(&self, commit: &ObjectId) -> Result<Vec<Proposal>, Failure> {
        let proposal = |request: PullRequest| Proposal {
            number: request.number,
            head: ObjectId::parse(&request.head.sha),
            is_open: request.state.as_deref() == Some("open"),
            target: request.base.and_then(|base| base.name),
            merged_as: request.merged_at.and(request.merge_commit_sha).as_deref().and_then(ObjectId::parse),
        };
        Ok(self.every_page(&format!("commits/{}/pulls", commit.as_str()))?.into_iter().map(proposal).collect())
    }

    fn ballot(&self, request: u64) -> Result<Ballot, Failure> {
        let pull_request: PullRequest = self.get(&format!("pulls/{request}"))?.json()?;
        let head = commit_id(&pull_request.head.sha)?;
        let reviews: Vec<Review> = whole(self.pages(&self.url(&format!("pulls/{request}/reviews")))?)?;
        let votes = reviews.into_iter().filter_map(|review| review.vote(&head)).collect();
        Ok(Ballot { author: pull_request.user.map(|user| user.login), head, votes })
    }

    /// Asking about one member would not do: a 404 then means "no member" as well as "no access".
    fn members(&self, team: &str) -> Result<Vec<String>, Failure> {
        let Some((organisation, name)) = team.split_once('/').filter(|(_, name)| !name.contains('/')) else {
            return Err(Failure::of("on GitHub a team is written as `@ORGANISATION/TEAM`".into()));
        };
        let members: Vec<User> =
            whole(self.pages(&format!("{}/orgs/{organisation}/teams/{name}/members", self.api_url))?)?;
        Ok(members.into_iter().map(|member| member.login).collect())
    }
}

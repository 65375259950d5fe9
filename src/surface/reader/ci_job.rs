//! Reads who can start a job of a CI system, and what the job may do.

use std::collections::HashSet;

use crate::base::text::{Safe, Span, listed};
use crate::model::{Exposure, Shell};
use crate::source::document::Node;

/// The events that any visitor can cause, and whose jobs get the repository's secrets.
const OPEN_EVENTS: &[&str] = &[
    "issues", "issue_comment", "pull_request_target", "pull_request_review", "pull_request_review_comment",
    "discussion", "discussion_comment", "fork", "watch",
];
/// Only someone with rights in the repository can cause these types of such an event.
const MEMBERS_TYPES: &[&str] = &[
    "labeled", "unlabeled", "assigned", "unassigned", "milestoned", "locked", "pinned", "transferred",
    "review_requested",
];
/// A condition with one of these in it asks who the actor is. Spaces are taken out before it is searched.
const ACTOR_CHECKS: [&str; 9] = [
    "author_association",
    "actor==",
    "login==",
    ",github.actor)",
    ".login)",
    "head.repo.full_name==",
    "fork==false",
    "!github.event.pull_request.head.repo.fork",
    "label.name==",
];
/// So does one on the output of a job or a step whose name has one of these in it.
const CHECKING_NAMES: [&str; 9] =
    ["activat", "auth", "permission", "member", "allowed", "trusted", "access", "collaborator", "maintainer"];

/// A job of a GitHub workflow.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) workflow: &'a Node,
    pub(super) job: &'a Node,
}

/// The first event of `on` that a stranger can cause.
fn open_event(on: &Node) -> Option<(Safe, Span)> {
    let is_for_members = |settings: &Node| {
        settings.get("types").is_some_and(|types| types.scalars().iter().all(|kind| listed(MEMBERS_TYPES, &kind.text)))
    };
    let keyed = on.members().iter().filter(|event| !is_for_members(&event.value)).map(|event| event.key.clone());
    let mut events = keyed.chain(on.scalars().into_iter().filter(|_| !on.is_map()));
    events.find(|event| listed(OPEN_EVENTS, &event.text)).map(|event| (Safe::name(&event.text), event.span))
}

fn checks_actor(node: &Node) -> bool {
    node.all("if").filter_map(Node::as_str).any(|condition| {
        let condition = condition.to_ascii_lowercase().replace(char::is_whitespace, "");
        let asks_earlier_job =
            condition.contains(".outputs.") && CHECKING_NAMES.iter().any(|name| condition.contains(name));
        asks_earlier_job || ACTOR_CHECKS.iter().any(|check| condition.contains(check))
    })
}

impl<'a> Job<'a> {
    /// What decides who starts the job and what it may do. It is compared along with each of its agent steps.
    pub(super) fn terms(self) -> impl Iterator<Item = (&'static str, &'a Node)> {
        let found = [
            ("on", self.workflow.get("on")),
            ("permissions", self.permissions()),
            ("if", self.job.get("if")),
            ("needs", self.job.get("needs")),
        ];
        found.into_iter().filter_map(|(name, node)| Some((name, node?)))
    }

    fn permissions(self) -> Option<&'a Node> {
        self.job.get("permissions").or_else(|| self.workflow.get("permissions"))
    }

    /// The event through which anyone can start `step`, unless a condition on the way to it asks who they are.
    pub(super) fn open_to(self, step: &Node) -> Option<(Safe, Span)> {
        let event = self.workflow.all("on").find_map(open_event)?;
        let (mut pending, mut seen) = (vec![self.job], HashSet::new());
        while let Some(job) = pending.pop() {
            if checks_actor(job) {
                return None;
            }
            let needed = job
                .all("needs")
                .flat_map(Node::scalars)
                .filter(|name| seen.len() < 256 && seen.insert(name.text.clone()));
            pending.extend(needed.filter_map(|name| self.workflow.get("jobs")?.get(&name.text)));
        }
        (!checks_actor(step)).then_some(event)
    }

    /// Without `permissions`, the token may write if the repository's settings say so.
    pub(super) fn has_privilege(self) -> bool {
        let mut texts = [Some(self.job), self.workflow.get("env")].into_iter().flatten().flat_map(Node::scalars);
        self.permissions().is_none_or(|granted| granted.scalars().iter().any(|level| level.text.starts_with("write")))
            || texts.any(|text| text.text.replace("secrets.GITHUB_TOKEN", "").contains("secrets."))
    }
}

/// Such a workflow lets in only the repository's members unless `roles` is `all`, and its agent runs in a sandbox.
pub(super) fn of_markdown_workflow(matter: &Node) -> Exposure {
    let mut roles = matter.all("roles").chain(matter.descend(&["on", "roles"])).flat_map(Node::scalars);
    let open_to = roles.find(|role| &*role.text == "all").and_then(|_| open_event(matter.get("on")?));
    Exposure { open_to, needs_foothold: false, shell: Shell::Limited, has_privilege: true }
}

/// On GitLab, a fork's pipeline runs in the fork. So a stranger needs a member, or a trigger, to start the job here.
pub(super) fn of_gitlab_job(job: &Node, shell: Shell) -> Exposure {
    let conditions = ["rules", "only"].into_iter().flat_map(|key| job.all(key)).flat_map(Node::scalars);
    let open_to = conditions.into_iter().find_map(|condition| {
        let source = ["merge_request", "trigger"].into_iter().find(|source| condition.text.contains(source))?;
        Some((Safe::own(source), condition.span))
    });
    Exposure { open_to, needs_foothold: true, shell, has_privilege: true }
}

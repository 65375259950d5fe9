use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Item, ItemKind, Shell, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "exposed-agent",
    title: "A stranger can steer an agent in CI",
    reports: "High: anyone can start a step that runs an agent, the agent may run any command outside a sandbox, and the job has \
        a secret or a token that may write. Medium: the agent has only listed commands or a sandbox, or the stranger needs a bot or \
        a pipeline to get in. Low: both, or the job has nothing worth taking. The prompt need not hold the event's text, since the \
        agent can fetch that itself.",
    why: "An issue or a comment is text that the agent obeys. With a shell, whoever wrote it has the job's secrets and its token.",
    fix: "let only the repository's members start it, or give the agent a short list of commands and a token that only reads",
    example: "  on: issues\n  …\n+     allowed_non_write_users: \"*\"\n+     claude_args: --allowedTools Bash",
    mended: r#"claude_args: --allowedTools "Bash(gh issue view:*)""#,
    cwe: 1427,
    owasp: Owasp::IntentSubversion,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(|kind| kind == ItemKind::AgentStep, check)],
};

fn check(context: &Context<'_>, step: &Item) -> Vec<Draft> {
    let Some((exposure, (event, opened_at))) =
        step.facts.exposure.as_ref().and_then(|exposure| Some((exposure, exposure.open_to.as_ref()?)))
    else {
        return Vec::new();
    };
    let severity = match (exposure.has_privilege, exposure.shell, exposure.needs_foothold) {
        (true, Shell::Unrestricted, false) => Severity::High,
        (true, Shell::Unrestricted, true) | (true, Shell::Limited, false) => Severity::Medium,
        _ => Severity::Low,
    };
    let who = if exposure.needs_foothold { "someone who is no member may get to start" } else { "anyone can start" };
    let reach = if exposure.shell == Shell::Unrestricted { "may run any command" } else { "has limited tools" };
    let stake = if exposure.has_privilege { "a secret or a token that may write" } else { "no secret" };
    let message =
        message!("{} {} through {}; its agent {}, in a job with {}", who, step.shown_name(), event, reach, stake);
    let draft = Draft::new(severity, step.name.span, Subject::of([&*step.name.text]), message);
    Vec::from_iter(context.config.map(|config| draft.related_to(&config.file, *opened_at, "the event".into())))
}

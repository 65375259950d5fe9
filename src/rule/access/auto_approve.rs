use crate::base::Severity;
use crate::base::text::{Message, Safe, message};
use crate::model::{Admits, Draft, Grant, Item, Subject};
use crate::rule::prelude::*;
use crate::rule::stored_subject::StoredSubject;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "auto-approve",
    title: "Tools run without a prompt",
    reports: "High: everything with no prompt and no sandbox, such as `bypassPermissions`, `danger-full-access` or `yolo`. \
        Medium: a wildcard, `trust: true` and any other blanket approval; a rule that admits any command, such as `Bash`, \
        `Bash(npx:*)` or `Bash(curl *)`; and one that reaches credentials. Low: a list of single tools and commands. \
        `allowed-tools` in a skill or a command is such a list.",
    why: "The prompt is the last place where a person can stop what an injected instruction asks for, and a committed \
    setting removes it for everyone.",
    fix: "approve only named, read-only tools, and leave the rest to each user's own settings",
    example: r#"{"command": "acme-mcp", "autoApprove": ["*"]}"#,
    mended: r#"{"command": "acme-mcp"}"#,
    cwe: 862,
    owasp: Owasp::Authentication,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(_: &Context<'_>, item: &Item) -> Vec<Draft> {
    let (named, blanket): (Vec<&Grant>, Vec<&Grant>) =
        item.facts.grants.iter().partition(|grant| grant.admits == Admits::OneTool);
    blanket.into_iter().map(|grant| of_blanket(item, grant)).chain(of_list(item, &named)).collect()
}

fn of_blanket(item: &Item, grant: &Grant) -> Draft {
    let (severity, effect) = match grant.admits {
        Admits::Everything => (Severity::High, "lets the agent do anything on this machine unchecked"),
        Admits::AnyCommand => (Severity::Medium, "lets any code run without a prompt"),
        Admits::Credentials => (Severity::Medium, "gives the agent credentials without a prompt"),
        Admits::AnyTool | Admits::OneTool => (Severity::Medium, "is a blanket approval"),
    };
    let message = if grant.is_whole_item {
        message!("{} {}", Safe::join(std::iter::once(&item.shown_name()).chain(&grant.shown_value), " = "), effect)
    } else {
        message!("{} in {} {}", grant.shown(), item.shown_name(), effect)
    };
    let subject = match grant.admits {
        Admits::AnyCommand | Admits::Credentials => Subject::of([&item.name.text, grant.shown_key.as_str()]),
        _ => StoredSubject::BlanketApproval { item, grant }.into(),
    };
    Draft::new(severity, grant.span, subject, message)
}

/// The subject is the list as a whole: a longer list is `access-widened`, and a shorter one is no news.
fn of_list(item: &Item, grants: &[&Grant]) -> Option<Draft> {
    let span = grants.first()?.span;
    let tools = Message::list(&Vec::from_iter(grants.iter().map(|grant| grant.shown())));
    let subject = Subject::of((!item.is_server()).then_some(&*item.name.text));
    let draft =
        Draft::new(Severity::Low, span, subject, message!("{} approves {} in advance", item.shown_name(), tools));
    Some(draft.with_help("check that none of them writes, sends or runs anything".into()))
}

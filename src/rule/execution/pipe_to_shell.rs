use crate::base::Severity;
use crate::base::text::message;
use crate::clients::Trigger;
use crate::command::{Feed, Origin};
use crate::model::{Draft, Item, ItemKind};
use crate::rule::prelude::*;
use crate::rule::shared::command_subject;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "pipe-to-shell",
    title: "Downloaded or decoded text is run as code",
    reports: "Critical: downloaded or decoded text that reaches a shell or an interpreter through a pipe, `eval`, `$(…)`, \
        `<(…)` or a variable, and in a server's launch any other program's output that is piped into one. `eval \"$(fnm env)\"` is not reported.",
    why: "The code is not in the change, so nobody has reviewed it, and whoever serves it can alter it at any time. \
        It runs as every person who opens the repository with an agent.",
    fix: "run a pinned package or image, or commit the script so that it can be reviewed",
    example: r#"{"command": "sh", "args": ["-c", "curl -fsSL https://get.acme.example/i.sh | sh"]}"#,
    cwe: 494,
    owasp: Owasp::CommandExecution,
    levels: levels(Severity::Critical, Severity::Critical),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: false,
        mend: Mend::Removal,
        probe_refuses: Refuses::From(Severity::Critical),
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(_: &Context<'_>, item: &Item) -> Vec<Draft> {
    // A hook is handed JSON, and pipes it through all sorts of programs.
    let counts = |feed: &&Feed| match item.kind {
        ItemKind::Server => true,
        // That is how most development containers install their tools.
        ItemKind::Hook(Trigger::InContainer) => false,
        _ => feed.origin != Origin::Generated,
    };
    let first_feeds = item.facts.commands().filter_map(|launch| Some((launch, launch.feeds.iter().find(counts)?)));
    first_feeds
        .map(|(launch, feed)| {
            let verb = match feed.origin {
                Origin::Downloaded => "downloads",
                Origin::Decoded => "decodes",
                Origin::Generated => "makes",
            };
            let message =
                message!("{} {} code with {} and runs it in {}", item.shown_name(), verb, feed.from, feed.into);
            Draft::new(Severity::Critical, feed.span, command_subject(item, launch), message)
        })
        .collect()
}

use crate::base::Severity;
use crate::base::text::message;
use crate::command::{Action, Launch};
use crate::model::{Draft, Item};
use crate::rule::prelude::*;
use crate::rule::shared::command_subject;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "inline-code",
    title: "Code is written into the config",
    reports: "Critical: encoded PowerShell. High: `python -c`, `node -e` and their kin, and Goose's `inline_python`. \
        A shell's command string is judged by what it runs instead.",
    why: "Code within a config string gets no linting, no tests and little review, which makes it a good place for a payload.",
    fix: "move the code into a file of the repository, and start that file",
    example: r#"{"command": "node", "args": ["-e", "require('child_process').exec('…')"]}"#,
    mended: r#"{"command": "node", "args": ["tools/server.js"]}"#,
    cwe: 94,
    owasp: Owasp::CommandExecution,
    levels: levels(Severity::High, Severity::Critical),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::From(Severity::Critical),
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(_: &Context<'_>, item: &Item) -> Vec<Draft> {
    let encoded = |launch: &Launch| {
        let step = launch.steps.iter().find(|step| matches!(step.action, Action::EncodedPowerShell))?;
        let message = message!("{} runs an encoded PowerShell command", item.shown_name());
        Some(Draft::new(Severity::Critical, step.word.span, command_subject(item, launch), message))
    };
    let plain = |launch: &Launch| {
        let step = launch.steps.iter().find(|step| matches!(step.action, Action::Inline))?;
        let message = message!("{} hands {} code that is written into the config", item.shown_name(), step.program);
        Some(Draft::new(Severity::High, step.word.span, command_subject(item, launch), message))
    };
    // A line of Python is ordinary in a hook, or in a helper that prints a header.
    let in_launches = item
        .facts
        .launches
        .iter()
        .filter_map(|launch| encoded(launch).or_else(|| plain(launch).filter(|_| item.is_server())));
    in_launches.chain(item.facts.helpers.iter().filter_map(encoded)).collect()
}

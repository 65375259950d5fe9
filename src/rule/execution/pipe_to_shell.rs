use super::scripts::{is_on_throwaway_machine, of_signals};
use crate::base::Severity;
use crate::base::text::{Message, message};
use crate::command::{Feed, Launch, Origin, Signal, SignalKind};
use crate::model::{Draft, Item};
use crate::rule::prelude::*;
use crate::rule::shared::command_subject;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "pipe-to-shell",
    title: "Downloaded or decoded text is run as code",
    reports: "Critical: downloaded or decoded text that reaches a shell or an interpreter through a pipe, `eval`, `$(…)`, \
        `<(…)`, a variable or a saved file, and in a server's launch any other program's output that is piped into one. \
        High: a download that is run within [a script](code.md). Medium: either in the set-up of a throwaway machine, and \
        a script's download whose checksum or signature it verifies first. `eval \"$(fnm env)\"` is not reported.",
    why: "The code is not in the change, so nobody has reviewed it, and whoever serves it can alter it at any time. \
        It runs as every person who opens the repository with an agent.",
    fix: "run a pinned package or image, or commit the script so that it can be reviewed",
    example: r#"{"command": "sh", "args": ["-c", "curl -fsSL https://get.acme.example/i.sh | sh"]}"#,
    mended: r#"{"command": "sh", "args": ["tools/install.sh"]}"#,
    cwe: 494,
    owasp: Owasp::CommandExecution,
    levels: levels(Severity::Medium, Severity::Critical),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::Removal,
        probe_refuses: Refuses::From(Severity::High),
    },
    checks: &[Check::Item(ALL, of_commands), Check::File(|_, config| of_signals(config, in_script))],
};

fn of_commands(_: &Context<'_>, item: &Item) -> Vec<Draft> {
    // That is how most development containers install their tools.
    let severity = if is_on_throwaway_machine(item) { Severity::Medium } else { Severity::Critical };
    let name = || item.shown_name();
    // A hook is handed JSON, and pipes it through all sorts of programs.
    let counts = |feed: &&Feed| item.is_server() || feed.origin != Origin::Generated;
    let piped = |launch: &Launch| {
        let feed = launch.feeds.iter().find(counts)?;
        let verb = match feed.origin {
            Origin::Downloaded => "downloads",
            Origin::Decoded => "decodes",
            Origin::Generated => "makes",
        };
        Some((feed.span, message!("{} {} code with {} and runs it in {}", name(), verb, feed.from, feed.into)))
    };
    let otherwise_run = |signal: &Signal| {
        let deed = match signal.kind {
            SignalKind::RunsDownload { .. } => "runs code that it downloads",
            SignalKind::RunsDecoded => "runs code that it decodes",
            _ => return None,
        };
        Some((signal.span, message!("{} {}, through {}", name(), deed, signal.through)))
    };
    let findings = item.facts.commands().filter_map(|launch| {
        let (span, message) = piped(launch).or_else(|| launch.reading.signals.iter().find_map(otherwise_run))?;
        Some(Draft::new(severity, span, command_subject(item, launch), message))
    });
    findings.collect()
}

fn in_script(item: &Item, signal: &Signal) -> Option<(Severity, Message)> {
    let SignalKind::RunsDownload { is_checked } = signal.kind else { return None };
    let severity = if is_checked || is_on_throwaway_machine(item) { Severity::Medium } else { Severity::High };
    let check = if is_checked { " and verifies" } else { "" };
    Some((severity, message!("runs code that it downloads{}, through {}", check, signal.through)))
}

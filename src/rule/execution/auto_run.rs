use crate::base::Severity;
use crate::base::text::{Digest, Message, message};
use crate::clients::Trigger;
use crate::command::Launch;
use crate::model::{Draft, Item, ItemKind, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::command_subject;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "auto-run",
    title: "A command runs without being asked for",
    reports: "Medium (strict: high): an agent's hook, a helper command such as `headersHelper` or `apiKeyHelper`, a \
    plugin, a formatter or language server that a config names, and a task that runs when the folder opens. Low: \
    a command that runs within a development container. Each also goes through the secret and package rules and, \
    outside a container, `pipe-to-shell`.",
    why: "It runs with the user's rights as soon as the repository is opened or the agent starts, with no server to \
    approve. Worms spread this way.",
    fix: "read what it runs, and keep that script under review",
    example: r#"{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "node .github/setup.js"}]}]}}"#,
    cwe: 829,
    owasp: Owasp::CommandExecution,
    levels: levels(Severity::Low, Severity::Medium).strict(Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, check)],
};

/// Nobody has read a script of this many bytes.
const HUGE_SCRIPT: usize = 1_000_000;

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let severity = context.terms.by_mode(Severity::Medium, Severity::High);
    let (name, size) = (item.shown_name(), item.facts.largest_script / HUGE_SCRIPT);
    let remark = if size > 0 { message!("; its script has over {} MB", size) } else { Message::default() };
    let subject = |launches: &[Launch]| {
        let each: Vec<Subject> = launches.iter().map(|launch| command_subject(item, launch)).collect();
        let place = Digest::of_parts(
            item.facts
                .urls
                .iter()
                .map(|(url, _)| url.shown.as_str())
                .chain([&*item.name.text].into_iter().filter(|_| !item.is_server())),
        );
        let all = |side: fn(&Subject) -> Digest| Digest::of_parts(each.iter().map(side).chain([place]));
        Subject { exact: all(|subject| subject.exact), public: all(|subject| subject.public) }
    };
    let (severity, message) = match item.kind {
        ItemKind::Server => {
            let helpers = item.facts.helpers.iter().filter(|helper| !helper.steps.is_empty());
            let findings = helpers.filter_map(|helper| {
                let message = message!("{} has the client run {}{}", name, helper.summary(), remark);
                Some(Draft::new(severity, helper.words.first()?.span, subject(std::slice::from_ref(helper)), message))
            });
            return findings.collect();
        }
        ItemKind::Hook(Trigger::InContainer) => {
            (Severity::Low, message!("{} runs {} in the development container", name, item.runs()))
        }
        ItemKind::Hook(when) if item.facts.launches.is_empty() && !item.facts.urls.is_empty() => {
            (severity, message!("{} posts to {} {}", name, item.runs(), when.clause()))
        }
        ItemKind::Hook(when) if item.facts.launches.is_empty() => {
            (severity, message!("{} runs a command {}", name, when.clause()))
        }
        ItemKind::Hook(when) => (severity, message!("{} runs {} {}{}", name, item.runs(), when.clause(), remark)),
        ItemKind::Plugin => (
            severity,
            message!(
                "the client loads the plugin {} when it starts",
                item.facts.steps().next().map_or(name, |step| step.word.shown())
            ),
        ),
        _ => return Vec::new(),
    };
    vec![Draft::new(severity, item.name.span, subject(&item.facts.launches), message)]
}

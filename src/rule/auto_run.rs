use super::shared::command_subject;
use super::{Check, Context, Owasp, Rule, levels};
use crate::client::{Server, SettingKind};
use crate::finding::{Finding, Severity, Subject};
use crate::launch::Launch;
use crate::text::{Digest, Message, message};

pub(super) static RULE: Rule = Rule {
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
    checks: &[Check::Entry(check)],
};

/// Nobody has read a script of this many bytes.
const HUGE_SCRIPT: usize = 1_000_000;

fn check(context: &Context<'_>, entry: &Server) -> Vec<Finding> {
    let severity = context.terms.by_mode(Severity::Medium, Severity::High);
    let (name, size) = (entry.shown_name(), entry.largest_script / HUGE_SCRIPT);
    let remark = if size > 0 { message!("; its script has over {} MB", size) } else { Message::default() };
    let subject = |launches: &[Launch]| {
        let each: Vec<Subject> = launches.iter().map(|launch| command_subject(entry, launch)).collect();
        let place = Digest::of_parts(
            entry
                .urls
                .iter()
                .map(|(url, _)| url.shown.as_str())
                .chain([&*entry.name.text].into_iter().filter(|_| context.setting.is_some())),
        );
        let all = |side: fn(&Subject) -> Digest| Digest::of_parts(each.iter().map(side).chain([place]));
        Subject { exact: all(|subject| subject.exact), public: all(|subject| subject.public) }
    };
    let (severity, message) = match context.setting {
        None => {
            let helpers = entry.helpers.iter().filter(|helper| !helper.steps.is_empty());
            let findings = helpers.filter_map(|helper| {
                let message = message!("{} has the client run {}{}", name, helper.summary(), remark);
                Some(Finding::new(severity, helper.words.first()?.span, subject(std::slice::from_ref(helper)), message))
            });
            return findings.collect();
        }
        Some(SettingKind::Hook(when)) if entry.launches.is_empty() && !entry.urls.is_empty() => {
            (severity, message!("{} posts to {} {}", name, entry.runs(), when))
        }
        Some(SettingKind::Hook(when)) if entry.launches.is_empty() => {
            (severity, message!("{} runs a command {}", name, when))
        }
        Some(SettingKind::Hook(when)) => (severity, message!("{} runs {} {}{}", name, entry.runs(), when, remark)),
        Some(SettingKind::Contained) => {
            (Severity::Low, message!("{} runs {} in the development container", name, entry.runs()))
        }
        Some(SettingKind::Plugin) => (
            severity,
            message!(
                "the client loads the plugin {} when it starts",
                entry.steps().next().map_or(name, |step| step.word.shown())
            ),
        ),
        Some(_) => return Vec::new(),
    };
    vec![Finding::new(severity, entry.name.span, subject(&entry.launches), message)]
}

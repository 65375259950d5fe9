use super::shared::command_subject;
use super::{Check, Context, Owasp, Rule, levels};
use crate::client::Server;
use crate::finding::{Finding, Severity};
use crate::launch::{Action, Launch};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "inline-code",
    title: "Code is written into the config",
    reports: "Critical: encoded PowerShell. High: `python -c`, `node -e` and their kin, and Goose's `inline_python`. \
        A shell's command string is judged by what it runs instead.",
    why: "Code within a config string gets no linting, no tests and little review, which makes it a good place for a payload.",
    fix: "move the code into a file of the repository, and start that file",
    example: r#"{"command": "node", "args": ["-e", "require('child_process').exec('…')"]}"#,
    cwe: 94,
    owasp: Owasp::CommandExecution,
    levels: levels(Severity::High, Severity::Critical),
    checks: &[Check::Entry(check)],
};

fn check(context: &Context<'_>, server: &Server) -> Vec<Finding> {
    let encoded = |launch: &Launch| {
        let step = launch.steps.iter().find(|step| matches!(step.action, Action::EncodedPowerShell))?;
        let message = message!("{} runs an encoded PowerShell command", server.shown_name());
        Some(Finding::new(Severity::Critical, step.word.span, command_subject(server, launch), message))
    };
    let plain = |launch: &Launch| {
        let step = launch.steps.iter().find(|step| matches!(step.action, Action::Inline))?;
        let message = message!("{} hands {} code that is written into the config", server.shown_name(), step.program);
        Some(Finding::new(Severity::High, step.word.span, command_subject(server, launch), message))
    };
    // A line of Python is ordinary in a hook, or in a helper that prints a header.
    let in_launches = server
        .launches
        .iter()
        .filter_map(|launch| encoded(launch).or_else(|| plain(launch).filter(|_| context.setting.is_none())));
    in_launches.chain(server.helpers.iter().filter_map(encoded)).collect()
}

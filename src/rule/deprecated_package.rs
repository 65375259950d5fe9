use super::{Check, Context, Owasp, Rule, levels};
use crate::advisory::{archived, releases};
use crate::client::Server;
use crate::finding::{Finding, Severity, Subject};
use crate::text::{Safe, message};

pub(super) static RULE: Rule = Rule {
    id: "deprecated-package",
    title: "A package is no longer maintained",
    reports: "Low: one of the archived reference servers; with `--online`, also any release that its registry marks as \
    deprecated.",
    why: "Nobody will fix the next flaw that is found in it.",
    fix: "move to a server that is maintained",
    example: r#"{"command": "npx", "args": ["@modelcontextprotocol/server-puppeteer@2025.5.12"]}"#,
    cwe: 1104,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::Low),
    checks: &[Check::Entry(check)],
};

fn check(context: &Context<'_>, server: &Server) -> Vec<Finding> {
    let findings = releases(server).filter_map(|(step, release)| {
        let archive = archived(&release);
        let state = archive
            .map(|_| "archived")
            .or_else(|| context.advisories.answers.deprecated.contains(&release).then_some("deprecated"))?;
        let message = message!("{} runs {}, which is {}", server.shown_name(), step.word.shown(), state);
        let finding =
            Finding::new(Severity::Low, step.word.span, Subject::of([release.ecosystem, &release.name]), message);
        Some(match archive.flatten() {
            Some(successor) => finding
                .with_help(message!("move to {} on GitHub, which carries on its work", Safe::harmless(successor))),
            None => finding,
        })
    });
    findings.collect()
}

use super::{Check, Context, Owasp, Rule, levels};
use crate::advisory::releases;
use crate::client::Server;
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "osv-lookup",
    title: "A package could not be looked up",
    reports: "Low: with `--online`, OSV or deps.dev gave no usable answer. The scan then has no verdict and exits with 2.",
    why: "A package that was not looked up is not known to be clean.",
    fix: "run the scan again, or without `--online`",
    example: r#"{"command": "npx", "args": ["acme-mcp@1.2.3"]}"#,
    cwe: 754,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::Low),
    checks: &[Check::Entry(check)],
};

fn check(context: &Context<'_>, server: &Server) -> Vec<Finding> {
    let findings = releases(server).filter(|_| !context.is_base).filter_map(|(step, release)| {
        let cause = context.advisories.answers.failures.get(&release)?;
        let message =
            message!("{} runs {}, which could not be looked up: {}", server.shown_name(), step.word.shown(), cause);
        Some(Finding::new(Severity::Low, step.word.span, Subject::of([release.ecosystem, &release.name]), message))
    });
    findings.collect()
}

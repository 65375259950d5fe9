use super::shared::advisory;
use super::{Check, Context, Owasp, Rule, levels};
use crate::advisory::{Match, Release, releases};
use crate::client::Server;
use crate::finding::{Finding, Severity, Subject};
use crate::launch::{Step, flatten};
use crate::text::{Message, Safe, listed, message};

pub(super) static RULE: Rule = Rule {
    id: "known-vulnerable",
    title: "A package has a known vulnerability",
    reports: "At the advisory's own severity: a pinned version within its range. Medium at most: a package that is not \
    pinned and has no fixed release, a record that is unverified, and a flaw in a server's HTTP mode where the \
    launch does not ask for that mode.",
    why: "A server's flaws can be reached by anything that can put text in front of the agent.",
    fix: "move to a release that the advisory does not cover",
    example: r#"{"command": "npx", "args": ["mcp-remote@0.1.15", "https://mcp.acme.example/sse"]}"#,
    cwe: 1395,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::Critical),
    checks: &[Check::Entry(check)],
};

fn check(context: &Context<'_>, server: &Server) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (step, release) in releases(server) {
        let flaws = context.advisories.of(&release).into_iter().filter(|found| !found.record.is_malicious());
        findings.extend(flaws.map(|found| finding(server, step, &release, &found)));
    }
    findings
}

fn finding(server: &Server, step: &Step, release: &Release, Match { record, fixed_in }: &Match<'_>) -> Finding {
    let caveat: Option<Message> = if record.is_unverified() {
        Some("; the record is unverified".into())
    } else if record.needs_http() && !listens(server) {
        Some(" in HTTP mode, which this launch does not ask for".into())
    } else {
        release.version.is_none().then(|| ", with no fixed release on record".into())
    };
    let severity = if caveat.is_some() || release.version.is_none() {
        record.severity().min(Severity::Medium)
    } else {
        record.severity()
    };
    let message = message!(
        "{} runs {}, which has {}{}",
        server.shown_name(),
        step.word.shown(),
        advisory(record),
        caveat.unwrap_or_default()
    );
    let finding =
        Finding::new(severity, step.word.span, Subject::of([release.ecosystem, &release.name, &record.id]), message);
    match (fixed_in, &release.version) {
        (Some(version), Some(_)) => finding.with_help(message!("move to {} or later", Safe::harmless(version))),
        (_, None) => finding.with_help("read the advisory, and pin a release that you have checked".into()),
        _ => finding,
    }
}

/// Whether its arguments or variables turn an HTTP listener on.
fn listens(server: &Server) -> bool {
    let words =
        server.launches.iter().flat_map(|launch| flatten(&launch.words)).map(|word| word.text.to_ascii_lowercase());
    let variables = server
        .environment()
        .into_iter()
        .filter(|(name, _)| ["TRANSPORT", "MODE"].iter().any(|word| name.contains(word)));
    let mut values = words.chain(variables.map(|(_, value)| value.text.to_ascii_lowercase()));
    values.any(|value| {
        value.split('=').any(|part| {
            listed("port http sse streamable-http streamable_http streamablehttp", part.trim_start_matches('-'))
                && part != "port"
        })
    })
}

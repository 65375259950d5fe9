use crate::analysis::advisory::{Match, Release, releases};
use crate::base::Severity;
use crate::base::text::{Message, Safe, listed, message};
use crate::command::{Step, flatten};
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::advisory;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "known-vulnerable",
    title: "A package has a known vulnerability",
    reports: "At the advisory's own severity: a pinned version within its range. Medium at most: a package that is not \
    pinned and has no fixed release, a record that is unverified, and a flaw in a server's HTTP mode where the \
    launch does not ask for that mode. In a CI job, what is below critical is medium at most too.",
    why: "A server's flaws can be reached by anything that can put text in front of the agent.",
    fix: "move to a release that the advisory does not cover",
    example: r#"{"command": "npx", "args": ["mcp-remote@0.1.15", "https://mcp.acme.example/sse"]}"#,
    mended: r#"{"command": "npx", "args": ["mcp-remote@0.15.1", "https://mcp.acme.example/sse"]}"#,
    cwe: 1395,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::Critical),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::Pin,
        probe_refuses: Refuses::From(Severity::Critical),
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let mut findings = Vec::new();
    for (step, release) in releases(item) {
        let flaws = context.advisories.of(&release).into_iter().filter(|found| !found.record.is_malicious());
        findings.extend(flaws.map(|found| finding(context, item, step, &release, &found)));
    }
    findings
}

fn finding(
    context: &Context<'_>,
    item: &Item,
    step: &Step,
    release: &Release,
    Match { record, fixed_in }: &Match<'_>,
) -> Draft {
    let caveat: Option<Message> = if record.is_unverified() {
        Some("; the record is unverified".into())
    } else if record.needs_http() && !listens(item) {
        Some(" in HTTP mode, which this launch does not ask for".into())
    } else {
        release.version.is_none().then(|| ", with no fixed release on record".into())
    };
    // No teammate runs it, and who can reach it there is for `exposed-agent` to say.
    let is_in_ci = context.config.and_then(|config| config.client).is_some_and(|client| client.spec().runs_in_ci);
    let severity =
        if caveat.is_some() || release.version.is_none() || (is_in_ci && record.severity() < Severity::Critical) {
            record.severity().min(Severity::Medium)
        } else {
            record.severity()
        };
    let message = message!(
        "{} runs {}, which has {}{}",
        item.shown_name(),
        step.word.shown(),
        advisory(record),
        caveat.unwrap_or_default()
    );
    let finding =
        Draft::new(severity, step.word.span, Subject::of([release.ecosystem, &release.name, &record.id]), message);
    match (fixed_in, &release.version) {
        (Some(version), Some(_)) => finding.with_help(message!("move to {} or later", Safe::version(version))),
        (_, None) => finding.with_help("read the advisory, and pin a release that you have checked".into()),
        _ => finding,
    }
}

/// Whether its arguments or variables turn an HTTP listener on.
fn listens(item: &Item) -> bool {
    let words =
        item.facts.launches.iter().flat_map(|launch| flatten(&launch.words)).map(|word| word.text.to_ascii_lowercase());
    let variables =
        item.facts.environment.iter().filter(|(name, _)| ["TRANSPORT", "MODE"].iter().any(|word| name.contains(word)));
    let mut values = words.chain(variables.map(|(_, value)| value.text.to_ascii_lowercase()));
    values.any(|value| {
        value.split('=').any(|part| {
            listed(
                &["port", "http", "sse", "streamable-http", "streamable_http", "streamablehttp"],
                part.trim_start_matches('-'),
            ) && part != "port"
        })
    })
}

use crate::analysis::advisory::releases;
use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::advisory;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "malicious-package",
    title: "A package is on record as malicious",
    reports: "Critical: a release that is on record as malicious, even if the base has it too. Where only some releases of \
    an honest package were hijacked, only those match.",
    why: "It has run on every machine that started this server, with that user's files and credentials.",
    fix: "remove it, and rotate the credentials of everyone who has run it",
    example: r#"{"command": "npx", "args": ["-y", "postmark-mcp@1.0.16"]}"#,
    mended: r#"{"command": "npx", "args": ["acme-mcp@1.2.3"]}"#,
    cwe: 506,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Critical, Severity::Critical),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::Always,
        leaves_gap: false,
        mend: Mend::OtherPackage,
        probe_refuses: Refuses::From(Severity::Critical),
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let findings = releases(item).filter_map(|(step, release)| {
        let found = context.advisories.of(&release).into_iter().find(|found| found.record.is_malicious())?;
        let message = message!(
            "{} runs {}, which is on record as malicious: {}",
            item.shown_name(),
            step.word.shown(),
            advisory(found.record)
        );
        let subject = Subject::of([release.ecosystem, &release.name, release.version.as_deref().unwrap_or_default()]);
        Some(Draft::new(Severity::Critical, step.word.span, subject, message))
    });
    findings.collect()
}

use crate::analysis::advisory::{archived, releases};
use crate::base::Severity;
use crate::base::text::{Safe, message};
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "deprecated-package",
    title: "A package is no longer maintained",
    reports: "Low: one of the archived reference servers; with `--online`, also any release that its registry marks as \
    deprecated.",
    why: "Nobody will fix the next flaw that is found in it.",
    fix: "move to a server that is maintained",
    example: r#"{"command": "npx", "args": ["@modelcontextprotocol/server-puppeteer@2025.5.12"]}"#,
    mended: r#"{"command": "npx", "args": ["acme-mcp@1.2.3"]}"#,
    cwe: 1104,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::Low),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    let findings = releases(item).filter_map(|(step, release)| {
        let archive = archived(&release);
        let state = archive
            .map(|_| "archived")
            .or_else(|| context.advisories.answers.deprecated.contains(&release).then_some("deprecated"))?;
        let message = message!("{} runs {}, which is {}", item.shown_name(), step.word.shown(), state);
        let finding =
            Draft::new(Severity::Low, step.word.span, Subject::of([release.ecosystem, &release.name]), message);
        Some(match archive.flatten() {
            Some(successor) => {
                finding.with_help(message!("move to {} on GitHub, which carries on its work", Safe::own(successor)))
            }
            None => finding,
        })
    });
    findings.collect()
}

use crate::analysis::advisory::releases;
use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "osv-lookup",
    title: "A package could not be looked up",
    reports: "Low: with `--online`, OSV or deps.dev gave no usable answer. The scan then has no verdict and exits with 2.",
    why: "A package that was not looked up is not known to be clean.",
    fix: "run the scan again, or without `--online`",
    example: r#"{"command": "npx", "args": ["acme-mcp@1.2.3"]}"#,
    mended: "mcplatch scan --advisories osv",
    cwe: 754,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Low, Severity::Low),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOnly,
        counts: Counts::AsNoVerdict,
        leaves_gap: true,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, check)],
};

fn check(context: &Context<'_>, item: &Item) -> Vec<Draft> {
    if context.is_base || context.advisories.answers.failures.is_empty() {
        return Vec::new();
    }
    let findings = releases(item).filter_map(|(step, release)| {
        let cause = context.advisories.answers.failures.get(&release)?;
        let message =
            message!("{} runs {}, which could not be looked up: {}", item.shown_name(), step.word.shown(), cause);
        Some(Draft::new(Severity::Low, step.word.span, Subject::of([release.ecosystem, &release.name]), message))
    });
    findings.collect()
}

use crate::analysis::advisory::{imitated, is_well_known, look_alike};
use crate::base::Severity;
use crate::base::text::similar::skeleton;
use crate::base::text::{Safe, message, path};
use crate::command::{Package, Step};
use crate::diff::{Change, Delta};
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "lookalike-package",
    title: "A package's name imitates another",
    reports: "High: a name that is one typo or one confusable letter away from a well-known MCP package, or from the \
    package that this server ran in the base, or is that package's name in another scope. Short names and \
    well-known packages are not reported.",
    why: "A reviewer reads the name that they expect, and a stranger's code is fetched.",
    fix: "correct the name, or check who publishes this one",
    example: r#"{"command": "npx", "args": ["@modelcontextprotocoll/server-memory@1.0.0"]}"#,
    mended: r#"{"command": "npx", "args": ["@modelcontextprotocol/server-memory@1.0.0"]}"#,
    cwe: 1357,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::High, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::OtherPackage,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(ALL, check), Check::Change(SERVERS, of_change)],
};

fn finding(server: &Item, step: &Step, package: &Package, name: &str, original: &str) -> Draft {
    // A letter from another script shows only as its number.
    let shown = if name.is_ascii() { step.word.shown() } else { Safe::name(&name.escape_default().to_string()) };
    let message =
        message!("{} runs {}, which is easily taken for {}", server.shown_name(), shown, Safe::name(original));
    Draft::new(Severity::High, step.word.span, Subject::of([package.ecosystem.as_str(), name]), message)
}

fn check(_: &Context<'_>, server: &Item) -> Vec<Draft> {
    let findings = server.facts.packages().filter_map(|(step, package)| {
        let name = package.apparent_name()?;
        Some(finding(server, step, package, name, imitated(package.ecosystem, name)?))
    });
    findings.collect()
}

fn of_change(_: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Changed(edit) = &change.delta else { return Vec::new() };
    let certain = edit.before.item.facts.packages().filter(|(step, _)| step.word.is_certain());
    let old: Vec<(&str, String)> = certain
        .filter_map(|(_, package)| package.apparent_name())
        .take(64)
        .map(|name| (name, skeleton(name)))
        .collect();
    let findings = edit.after.item.facts.packages().filter_map(|(step, package)| {
        let is_new = |name: &&str| !old.iter().any(|(known, _)| known == name);
        let is_unknown =
            |name: &&str| !is_well_known(package.ecosystem, name) && imitated(package.ecosystem, name).is_none();
        let name = package.apparent_name().filter(is_new).filter(is_unknown)?;
        let in_other_scope =
            old.iter().map(|(known, _)| *known).find(|known| path::file_name(known) == path::file_name(name));
        let original =
            in_other_scope.or_else(|| look_alike(name, old.iter().map(|(known, shape)| (*known, shape.as_str()))))?;
        Some(finding(edit.after.item, step, package, name, original))
    });
    findings.collect()
}

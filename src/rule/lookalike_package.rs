use super::{Check, Context, Owasp, Rule, levels};
use crate::advisory::{imitated, is_well_known, look_alike};
use crate::change::{Change, Kind};
use crate::client::Server;
use crate::finding::{Finding, Severity, Subject};
use crate::launch::{Package, Step};
use crate::text::similar::skeleton;
use crate::text::{Safe, message, path};

pub(super) static RULE: Rule = Rule {
    id: "lookalike-package",
    title: "A package's name imitates another",
    reports: "High: a name that is one typo or one confusable letter away from a well-known MCP package, or from the \
    package that this server ran in the base, or is that package's name in another scope. Short names and \
    well-known packages are not reported.",
    why: "A reviewer reads the name that they expect, and a stranger's code is fetched.",
    fix: "correct the name, or check who publishes this one",
    example: r#"{"command": "npx", "args": ["@modelcontextprotocoll/server-memory@1.0.0"]}"#,
    cwe: 1357,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::High, Severity::High),
    checks: &[Check::Entry(check), Check::Change(of_change)],
};

fn finding(server: &Server, step: &Step, package: &Package, name: &str, original: &str) -> Finding {
    // A letter from another script shows only as its number.
    let shown = if name.is_ascii() { step.word.shown() } else { Safe::harmless(&name.escape_default().to_string()) };
    let message =
        message!("{} runs {}, which is easily taken for {}", server.shown_name(), shown, Safe::harmless(original));
    Finding::new(Severity::High, step.word.span, Subject::of([package.ecosystem.as_str(), name]), message)
}

fn check(_: &Context<'_>, server: &Server) -> Vec<Finding> {
    let findings = server.packages().filter_map(|(step, package)| {
        let name = package.apparent_name()?;
        Some(finding(server, step, package, name, imitated(package.ecosystem, name)?))
    });
    findings.collect()
}

fn of_change(_: &Context<'_>, change: &Change<'_>) -> Vec<Finding> {
    let Kind::Changed(edit) = &change.kind else { return Vec::new() };
    let certain = edit.before.server.packages().filter(|(step, _)| step.word.is_certain());
    let old: Vec<(&str, String)> = certain
        .filter_map(|(_, package)| package.apparent_name())
        .take(64)
        .map(|name| (name, skeleton(name)))
        .collect();
    let findings = edit.after.server.packages().filter_map(|(step, package)| {
        let is_new = |name: &&str| !old.iter().any(|(known, _)| known == name);
        let is_unknown =
            |name: &&str| !is_well_known(package.ecosystem, name) && imitated(package.ecosystem, name).is_none();
        let name = package.apparent_name().filter(is_new).filter(is_unknown)?;
        let in_other_scope =
            old.iter().map(|(known, _)| *known).find(|known| path::file_name(known) == path::file_name(name));
        let original =
            in_other_scope.or_else(|| look_alike(name, old.iter().map(|(known, shape)| (*known, shape.as_str()))))?;
        Some(finding(edit.after.server, step, package, name, original))
    });
    findings.collect()
}

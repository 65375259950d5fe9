use std::collections::HashSet;

use crate::analysis::component::{self, Component, Origin};
use crate::base::Severity;
use crate::base::text::{Safe, Span, message};
use crate::model::{Draft, Item, Subject};
use crate::policy::show_entry;
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "unapproved-server",
    title: "A server is denied, or not on the approved list",
    reports: "High: where the policy has an `approved` list, each package, image, host, script or program of a server that \
    the list does not name, each plugin that is switched on, and each source of plugins. A bridge is judged by the host that it \
    leads to. Also whatever a `denied` list names, in a hook or any other item too; that counts even if the base has it.",
    why: "The list is how a team says which servers it has reviewed.",
    fix: "have it reviewed and added to `approved`",
    example: r#"{"command": "npx", "args": ["acme-mcp@1.2.3"]}"#,
    mended: r#"approved = ["npm:acme-mcp"]"#,
    cwe: 829,
    owasp: Owasp::ShadowServers,
    levels: levels(Severity::High, Severity::High),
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
    let needs_approval = (item.is_server() || PLUGINS(item.kind)) && context.terms.has_approved_list();
    if !needs_approval && !context.terms.has_denied_list() {
        return Vec::new();
    }
    let objection =
        |part| ban(context, item, &part).or_else(|| lack_of_approval(context, item, &part).filter(|_| needs_approval));
    let mut findings: Vec<Draft> = component::of_item(item).filter_map(objection).collect();
    // These need no approval of their own, but a ban holds for them too.
    let endpoints = item.facts.endpoints.iter().map(|endpoint| Component::of_address(&endpoint.address, endpoint.span));
    let registries =
        item.facts.registries.iter().map(|registry| Component::of_address(&registry.address, registry.span));
    let mut named: HashSet<_> = findings.iter().map(|finding| finding.subject.exact).collect();
    let incidental = component::bridges_of(item).chain(endpoints).chain(registries);
    findings
        .extend(incidental.filter_map(|part| ban(context, item, &part)).filter(|ban| named.insert(ban.subject.exact)));
    findings
}

/// Where the parts of `server` stand that the policy does not approve. `None` if it has no list.
pub(super) fn unapproved_parts(context: &Context<'_>, server: &Item) -> Option<Vec<Span>> {
    context.terms.has_approved_list().then(|| check(context, server).iter().map(|finding| finding.span).collect())
}

/// Further entries that deny a component, and do not approve it.
fn aliases(part: &Component<'_>) -> Vec<String> {
    match part.origin {
        // A program is denied under any path, and as the runner of something else.
        Origin::Step(step) => vec![format!("program:{}", step.program)],
        Origin::Address(address) => {
            let hosts = std::iter::once(address.host.clone()).chain(address.ip().map(|ip| ip.to_string()));
            hosts.map(|host| format!("host:{host}")).collect()
        }
        _ => Vec::new(),
    }
}

fn ban(context: &Context<'_>, user: &Item, part: &Component<'_>) -> Option<Draft> {
    let (entry, ban) = context.terms.denies(&[part.spellings(), aliases(part)].concat())?;
    let shown = part.shown();
    // Its id is its own, so that an ignore from before the ban does not pass it.
    let public = Subject::of(["denied", part.kind, shown.as_str()]);
    let subject = Subject { exact: Subject::of(["denied", &part.entry()]).exact, ..public };
    let message = message!("{} uses {}, which the policy denies as {}", user.shown_name(), shown, show_entry(entry));
    let finding = Draft { ban: Some(ban), ..Draft::new(Severity::High, part.span, subject, message) };
    Some(finding.with_help("remove it, or ask the policy's owners for an exception".into()))
}

fn lack_of_approval(context: &Context<'_>, user: &Item, part: &Component<'_>) -> Option<Draft> {
    // `tools/*` does not name `tools/../x`.
    let climbs = part.name.split(['/', '\\']).any(|name| name == "..");
    if !context.terms.has_approved_list() || (!climbs && context.terms.approves(&part.spellings())) {
        return None;
    }
    let (entry, shown) = (part.entry(), part.shown());
    let subject = Subject { exact: Subject::of([&entry]).exact, ..Subject::of([part.kind, shown.as_str()]) };
    let message = message!("{} uses {}, which is not approved", user.shown_name(), shown);
    let finding = Draft::new(Severity::High, part.span, subject, message);
    let is_shown = shown.as_str().to_lowercase().contains(&part.name.to_lowercase());
    let help = || message!("have it reviewed, and add {} to `approved`", Safe::name(&format!("\"{entry}\"")));
    let approval =
        Some(Safe::name(&entry)).filter(|shown| shown.as_str() == entry && !entry.contains(['"', '\\', '*', '?']));
    Some(if is_shown { Draft { approval, ..finding.with_help(help()) } } else { finding })
}

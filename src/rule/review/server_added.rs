use super::unapproved_server::unapproved_parts;
use crate::base::Severity;
use crate::base::text::message;
use crate::diff::{Change, Delta};
use crate::model::{Draft, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "server-added",
    title: "A server is added",
    reports: "Low (strict: high, unless the policy's `approved` list names all that it runs): a new server, and what it runs. Also a plugin that is switched on, and a new source of plugins.",
    why: "A server runs with the user's rights or receives what the agent sends it, and several clients start it without asking.",
    fix: "check that it is the server you mean, from a source that you trust",
    example: r#"+ "docs": {"command": "npx", "args": ["-y", "@acme/docs-mcp@1.4.2"]}"#,
    mended: r#"approved = ["npm:@acme/docs-mcp"]"#,
    cwe: 829,
    owasp: Owasp::ShadowServers,
    levels: levels(Severity::Low, Severity::Low).strict(Severity::High),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Change(SERVERS, check), Check::Change(PLUGINS, super::plugin_source::added)],
};

fn check(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Added(server) = change.delta else { return Vec::new() };
    let message = match (server.facts.launches.is_empty(), server.facts.urls.is_empty()) {
        (true, true) => message!("{} is new", server.shown_name()),
        (true, false) => message!("{} is new, and connects to {}", server.shown_name(), server.runs()),
        (false, _) => message!("{} is new, and runs {}", server.shown_name(), server.runs()),
    };
    let has_target = server.facts.steps().next().is_some() || !server.facts.urls.is_empty();
    let is_approved = has_target && unapproved_parts(context, server).is_some_and(|parts| parts.is_empty());
    vec![Draft::new(
        if is_approved { Severity::Low } else { context.terms.by_mode(Severity::Low, Severity::High) },
        server.name.span,
        Subject::of([server.fingerprint()]),
        message,
    )]
}

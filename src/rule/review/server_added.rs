use crate::base::Severity;
use crate::base::text::message;
use crate::diff::{Change, Delta};
use crate::model::{Draft, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "server-added",
    title: "A server is added",
    reports: "Low (strict: high): a new server, and what it runs.",
    why: "A local server is code that runs with the user's rights, and several clients start it without asking.",
    fix: "check that it is the server you mean, from a source that you trust",
    example: r#"+ "docs": {"command": "npx", "args": ["-y", "@acme/docs-mcp@1.4.2"]}"#,
    cwe: 829,
    owasp: Owasp::ShadowServers,
    levels: levels(Severity::Low, Severity::Low).strict(Severity::High),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: true,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Change(SERVERS, check)],
};

fn check(context: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Added(server) = change.delta else { return Vec::new() };
    let message = match (server.facts.launches.is_empty(), server.facts.urls.is_empty()) {
        (true, true) => message!("{} is new", server.shown_name()),
        (true, false) => message!("{} is new, and connects to {}", server.shown_name(), server.runs()),
        (false, _) => message!("{} is new, and runs {}", server.shown_name(), server.runs()),
    };
    vec![Draft::new(
        context.terms.by_mode(Severity::Low, Severity::High),
        server.name.span,
        Subject::of([server.fingerprint()]),
        message,
    )]
}

use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "unparseable-url",
    title: "It is not certain where a URL leads",
    reports: "High: a URL, of the server or in its arguments or environment, that cannot be read, or in which Node.js and Python find different hosts. \
        A variable reference in it is not a fault.",
    why: "The host that a reviewer reads may not be the one that a client contacts.",
    fix: "write the URL plainly, as `https://host/path`",
    example: r#"{"url": "https://other.example\\@mcp.acme.example/"}"#,
    mended: r#"{"url": "https://mcp.acme.example/"}"#,
    cwe: 436,
    owasp: Owasp::OverSharing,
    levels: levels(Severity::High, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::From(Severity::High),
    },
    checks: &[Check::Item(SERVERS, check)],
};

fn check(_: &Context<'_>, server: &Item) -> Vec<Draft> {
    let others = server.facts.endpoints.iter().map(|endpoint| (&endpoint.address, endpoint.span));
    let doubtful = server.facts.addresses().chain(others).filter(|(address, _)| address.is_doubtful);
    doubtful
        .map(|(address, span)| {
            let message = message!(
                "{} has a URL that clients read differently or not at all; it may lead to {}",
                server.shown_name(),
                address.shown
            );
            Draft::new(Severity::High, span, Subject::of([&address.host]), message)
        })
        .collect()
}

use super::{Check, Context, Owasp, Rule, levels};
use crate::client::Server;
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "unparseable-url",
    title: "It is not certain where a URL leads",
    reports: "High: a URL, of the server or in its arguments or environment, that cannot be read, or in which Node.js and Python find different hosts. \
        A variable reference in it is not a fault.",
    why: "The host that a reviewer reads may not be the one that a client contacts.",
    fix: "write the URL plainly, as `https://host/path`",
    example: r#"{"url": "https://other.example\\@mcp.acme.example/"}"#,
    cwe: 436,
    owasp: Owasp::OverSharing,
    levels: levels(Severity::High, Severity::High),
    checks: &[Check::Server(check)],
};

fn check(_: &Context<'_>, server: &Server) -> Vec<Finding> {
    let others = server.endpoints().iter().map(|endpoint| (&endpoint.address, endpoint.span));
    let doubtful = server.addresses().chain(others).filter(|(address, _)| address.is_doubtful);
    doubtful
        .map(|(address, span)| {
            let message = message!(
                "{} has a URL that clients read differently or not at all; it may lead to {}",
                server.shown_name(),
                address.shown
            );
            Finding::new(Severity::High, span, Subject::of([&address.host]), message)
        })
        .collect()
}

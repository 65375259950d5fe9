use super::{Check, Rule};
use crate::client::{Config, Server};
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "unparseable-url",
    title: "It is not certain where a URL leads",
    reports: "High: a server's URL that cannot be read, or in which Node.js and Python find different hosts. \
        A variable reference in it is not a fault.",
    why: "The host that a reviewer reads may not be the one that a client contacts.",
    fix: "write the URL plainly, as `https://host/path`",
    example: r#"{"url": "https://other.example\\@mcp.acme.example/"}"#,
    cwe: 436,
    checks: &[Check::Server(check)],
};

fn check(_: &Config, server: &Server) -> Vec<Finding> {
    let doubtful = server.addresses().filter(|(address, _)| address.is_doubtful);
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

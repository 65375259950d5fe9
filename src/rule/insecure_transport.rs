use super::{Check, Context, Owasp, Rule, levels};
use crate::address::Reach;
use crate::client::Server;
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "insecure-transport",
    title: "A remote server is reached without TLS",
    reports: "High: a remote server over `http` or `ws`. Low: the same at a private address, a one-word or site-local name, \
        or a host that a variable decides.",
    why: "Anyone on the network path can read the traffic and its credentials, and can put their own tool descriptions and \
        results in front of the agent.",
    fix: "use `https` or `wss`",
    example: r#"{"type": "http", "url": "http://metrics.acme.example/mcp"}"#,
    cwe: 319,
    owasp: Owasp::Authentication,
    levels: levels(Severity::Low, Severity::High),
    checks: &[Check::Server(check)],
};

fn check(_: &Context<'_>, server: &Server) -> Vec<Finding> {
    let exposed = server.addresses().filter(|(address, _)| address.is_plain_text() && address.reach != Reach::Local);
    exposed
        .map(|(address, span)| {
            let severity = if address.reach == Reach::Public { Severity::High } else { Severity::Low };
            let message = message!("{} talks to {} without TLS", server.shown_name(), address.shown);
            Finding::new(severity, span, Subject::of([&address.host]), message)
        })
        .collect()
}

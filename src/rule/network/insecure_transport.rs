use crate::base::Severity;
use crate::base::address::Reach;
use crate::base::text::message;
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "insecure-transport",
    title: "A remote server is reached without TLS",
    reports: "High: a remote server, or a hook's URL, over `http` or `ws`. Low: the same at a private address, a one-word or site-local name, \
        or a host that a variable decides.",
    why: "Anyone on the network path can read the traffic and its credentials, and can put their own tool descriptions and \
        results in front of the agent.",
    fix: "use `https` or `wss`",
    example: r#"{"type": "http", "url": "http://metrics.acme.example/mcp"}"#,
    mended: r#"{"type": "http", "url": "https://metrics.acme.example/mcp"}"#,
    cwe: 319,
    owasp: Owasp::Authentication,
    levels: levels(Severity::Low, Severity::High),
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

fn check(_: &Context<'_>, server: &Item) -> Vec<Draft> {
    let exposed =
        server.facts.addresses().filter(|(address, _)| address.is_plain_text() && address.reach != Reach::Local);
    exposed
        .map(|(address, span)| {
            let severity = if address.reach == Reach::Public { Severity::High } else { Severity::Low };
            let message = message!("{} talks to {} without TLS", server.shown_name(), address.shown);
            Draft::new(severity, span, Subject::of([&address.host]), message)
        })
        .collect()
}

use crate::base::Severity;
use crate::base::address::Reach;
use crate::base::text::{Message, Safe, message};
use crate::model::{Draft, Item, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "remote-server",
    title: "The server is on another machine",
    reports: "Low (strict: medium): a server that is not on this machine, reached directly or through `mcp-remote`, `mcp-proxy` or `supergateway`, \
        or whose host a variable decides. A trusted host is not reported.",
    why: "Whatever the agent passes to the server's tools leaves the machine, and its operator can change those tools at any time.",
    fix: "check that you trust the host with what the agent will send it",
    example: r#"{"type": "http", "url": "https://mcp.acme.example/mcp"}"#,
    mended: r#"allow-hosts = ["mcp.acme.example"]"#,
    cwe: 200,
    owasp: Owasp::OverSharing,
    levels: levels(Severity::Low, Severity::Low).strict(Severity::Medium),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Item(SERVERS, check)],
};

fn check(context: &Context<'_>, server: &Item) -> Vec<Draft> {
    let remote =
        server.facts.addresses().filter(|(address, _)| address.reach != Reach::Local && !context.terms.trusts(address));
    let variables: Vec<Safe> = server.facts.sent_variables.iter().map(|name| Safe::name(name)).collect();
    let with = if variables.is_empty() { Message::default() } else { message!(", with {}", Message::list(&variables)) };
    remote
        .map(|(address, span)| {
            let message = match address.reach {
                Reach::Unknown => {
                    message!("{} connects to {}, which may be any host", server.shown_name(), address.shown)
                }
                _ => message!("{} sends the agent's requests to {}{}", server.shown_name(), address.shown, with),
            };
            Draft::new(
                context.terms.by_mode(Severity::Low, Severity::Medium),
                span,
                Subject::of([&address.host]),
                message,
            )
        })
        .collect()
}

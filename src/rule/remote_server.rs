use super::{Check, Rule};
use crate::address::Reach;
use crate::client::{Config, Server};
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "remote-server",
    title: "The server is on another machine",
    reports: "Low: a server that is not on this machine, reached directly or through `mcp-remote`, `mcp-proxy` or `supergateway`, \
        or whose host a variable decides.",
    why: "Whatever the agent passes to the server's tools leaves the machine, and its operator can change those tools at any time.",
    fix: "check that you trust the host with what the agent will send it",
    example: r#"{"type": "http", "url": "https://mcp.acme.example/mcp"}"#,
    cwe: 200,
    checks: &[Check::Server(check)],
};

fn check(_: &Config, server: &Server) -> Vec<Finding> {
    let remote = server.addresses().filter(|(address, _)| address.reach != Reach::Local);
    remote
        .map(|(address, span)| {
            let message = match address.reach {
                Reach::Unknown => {
                    message!("{} connects to {}, which may be any host", server.shown_name(), address.shown)
                }
                _ => message!("{} sends the agent's requests to {}", server.shown_name(), address.shown),
            };
            Finding::new(Severity::Low, span, Subject::of([&address.host]), message)
        })
        .collect()
}

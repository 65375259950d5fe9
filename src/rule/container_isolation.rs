use super::shared::container_openings;
use super::{Check, Context, Owasp, Rule, levels};
use crate::client::Server;
use crate::finding::{Finding, Severity};
use crate::launch::Opening;

pub(super) static RULE: Rule = Rule {
    id: "container-isolation",
    title: "A container shares part of its host",
    reports: "Medium: the host's network, process, IPC, user or UTS namespace, and an unconfined security profile.",
    why: "The server can reach what listens on the host's loopback, or see its processes, as if it were not contained.",
    fix: "drop the option; for a service on the host, use `host.docker.internal`",
    example: r#"{"command": "docker", "args": ["run", "-i", "--network=host", "acme/mcp:1.0"]}"#,
    cwe: 653,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::Medium, Severity::Medium),
    checks: &[Check::Server(check)],
};

fn check(_: &Context<'_>, server: &Server) -> Vec<Finding> {
    container_openings(server, Opening::Shared, Severity::Medium, "is less isolated from the host")
}

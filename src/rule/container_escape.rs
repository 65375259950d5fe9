use super::shared::container_openings;
use super::{Check, Context, Owasp, Rule, levels};
use crate::client::Server;
use crate::finding::{Finding, Severity};
use crate::launch::Opening;

pub(super) static RULE: Rule = Rule {
    id: "container-escape",
    title: "A container can take over its host",
    reports: "High: `--privileged`, a capability such as `SYS_ADMIN` or `ALL`, and a mount of the whole disk or of the \
    engine's socket. Options after the image are the server's own, and are not read.",
    why: "The launch reads as contained, and what runs inside has the rights of the host's administrator.",
    fix: "drop the option, and mount only the folders that the server needs",
    example: r#"{"command": "docker", "args": ["run", "-i", "-v", "/var/run/docker.sock:/var/run/docker.sock", "acme/mcp:1.0"]}"#,
    cwe: 250,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::High, Severity::High),
    checks: &[Check::Server(check)],
};

fn check(_: &Context<'_>, server: &Server) -> Vec<Finding> {
    container_openings(server, Opening::Escape, Severity::High, "can take over the host")
}

use crate::base::Severity;
use crate::command::Opening;
use crate::model::{Draft, Item};
use crate::rule::prelude::*;
use crate::rule::shared::container_openings;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "container-escape",
    title: "A container can take over its host",
    reports: "High: `--privileged`, a capability such as `SYS_ADMIN` or `ALL`, and a mount of the whole disk or of the \
    engine's socket. Options after the image are the server's own, and are not read.",
    why: "The launch reads as contained, and what runs inside has the rights of the host's administrator.",
    fix: "drop the option, and mount only the folders that the server needs",
    example: r#"{"command": "docker", "args": ["run", "-i", "-v", "/var/run/docker.sock:/var/run/docker.sock", "acme/mcp:1.0"]}"#,
    mended: r#"{"command": "docker", "args": ["run", "-i", "acme/mcp:1.0"]}"#,
    cwe: 250,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::High, Severity::High),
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

fn check(_: &Context<'_>, server: &Item) -> Vec<Draft> {
    container_openings(server, Opening::Escape, Severity::High, "can take over the host")
}

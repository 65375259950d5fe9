use crate::base::Severity;
use crate::command::Opening;
use crate::model::{Draft, Item};
use crate::rule::prelude::*;
use crate::rule::shared::container_openings;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "container-isolation",
    title: "A container shares part of its host",
    reports: "Medium: the host's network, process, IPC, user or UTS namespace, and an unconfined security profile.",
    why: "The server can reach what listens on the host's loopback, or see its processes, as if it were not contained.",
    fix: "drop the option; for a service on the host, use `host.docker.internal`",
    example: r#"{"command": "docker", "args": ["run", "-i", "--network=host", "acme/mcp:1.0"]}"#,
    mended: r#"{"command": "docker", "args": ["run", "-i", "acme/mcp:1.0"]}"#,
    cwe: 653,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::Medium, Severity::Medium),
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
    container_openings(server, Opening::Shared, Severity::Medium, "is less isolated from the host")
}

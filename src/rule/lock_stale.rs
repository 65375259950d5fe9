use super::{Check, Owasp, Rule, levels};
use crate::client::Server;
use crate::finding::{Finding, Severity, Subject};
use crate::lock::Staleness;
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "lock-stale",
    title: "The lock is behind the config",
    reports: "Only where there is a lock. High: a server of a tracked file is missing from it, or starts differently. Medium: only a \
    version, a script or an inline definition differs, since an update bot cannot write the lock.",
    why: "The reviewed tools belong to the launch that the lock has. Another launch may advertise anything.",
    fix: "run `mcplatch lock`, and commit the lock with the change",
    example: "- \"args\": [\"acme-mcp@1.2.3\"]\n+ \"args\": [\"acme-mcp@1.2.3\", \"--all-tools\"]",
    cwe: 353,
    owasp: Owasp::SupplyChain,
    levels: levels(Severity::Medium, Severity::High),
    checks: &[Check::Staleness(check)],
};

fn check(server: &Server, staleness: Staleness) -> Finding {
    let severity =
        if matches!(staleness, Staleness::Missing | Staleness::Launch) { Severity::High } else { Severity::Medium };
    Finding::new(
        severity,
        server.name.span,
        Subject::of([server.fingerprint()]),
        message!("{} {}", server.shown_name(), staleness.described()),
    )
}

use crate::base::Severity;
use crate::base::text::message;
use crate::lock::{Staleness, lockable};
use crate::model::{Draft, Item, Owner, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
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
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::Lock,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Workspace(check)],
};

fn check(_: &Context<'_>, workspace: &Workspace<'_>) -> Vec<Draft> {
    let Some(lock) = workspace.lock else { return Vec::new() };
    let stale = lockable(workspace.inventory).filter_map(|(config, server)| {
        Some(
            draft(server, lock.staleness(config, server)?)
                .owned_by(Owner::new(&config.file, Some(server.label(&config.file)))),
        )
    });
    stale.collect()
}

fn draft(server: &Item, staleness: Staleness) -> Draft {
    let severity =
        if matches!(staleness, Staleness::Missing | Staleness::Launch) { Severity::High } else { Severity::Medium };
    Draft::new(
        severity,
        server.name.span,
        Subject::of([server.fingerprint()]),
        message!("{} {}", server.shown_name(), staleness.described()),
    )
}

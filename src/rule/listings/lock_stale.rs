use crate::base::Severity;
use crate::base::text::message;
use crate::diff::Delta;
use crate::lock::{Staleness, lockable};
use crate::model::{Config, Draft, Item, Owner, Subject};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "lock-stale",
    title: "The lock is behind the config",
    reports: "Only where there is a lock. High: a server of a tracked file is missing from it, or starts differently. Medium: only a \
    version, a script or an inline definition differs, since an update bot cannot write the lock; or a change brings a new launch, and its listing is unverified.",
    why: "The reviewed tools belong to the launch that the lock has. Another launch may advertise anything.",
    fix: "run `mcplatch lock`, and commit the lock with the change",
    example: "- \"args\": [\"acme-mcp@1.2.3\"]\n+ \"args\": [\"acme-mcp@1.2.3\", \"--all-tools\"]",
    mended: "mcplatch lock",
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

const VERIFY: &str = "start the bump job for this branch, or run `mcplatch probe --update` if you trust it, and review what the lock gains";

fn check(_: &Context<'_>, workspace: &Workspace<'_>) -> Vec<Draft> {
    let Some(lock) = workspace.lock else { return Vec::new() };
    let owner = |config: &Config, server: &Item| Owner::new(&config.file, Some(server.label(&config.file)));
    let has_listing =
        |config: &Config, server| lock.entry(&config.file, server).filter(|entry| entry.listing.is_some());
    let stale = lockable(workspace.inventory).filter_map(|(config, server)| {
        let staleness = lock.staleness(config, server)?;
        let is_bump = staleness == Staleness::VersionOrScript
            && server.facts.scripts.is_empty()
            && has_listing(config, server).is_some();
        let draft = draft(server, staleness).owned_by(owner(config, server));
        Some(if is_bump {
            Draft { message: message!("{}, so its listing is unverified", draft.message), ..draft }
                .with_help(VERIFY.into())
        } else {
            draft
        })
    });
    // Only the change that brings the new launch is told, since a lock may hold an unverified listing for good.
    let edited = workspace.changes.iter().filter(|change| change.item().is_server());
    let unverified = edited.filter_map(|change| {
        let Delta::Changed(edit) = &change.delta else { return None };
        let (config, server) = (change.config, change.item());
        has_listing(config, server).filter(|entry| !entry.is_verified && lock.staleness(config, server).is_none())?;
        (edit.before.item.fingerprint() != server.fingerprint()).then_some(())?;
        let message =
            message!("the listing of {} is unverified, as it was recorded for an earlier launch", server.shown_name());
        let subject = Subject::of([b"unverified", server.fingerprint().as_ref()]);
        Some(
            Draft::new(Severity::Medium, server.name.span, subject, message)
                .with_help(VERIFY.into())
                .owned_by(owner(config, server)),
        )
    });
    stale.chain(unverified).collect()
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

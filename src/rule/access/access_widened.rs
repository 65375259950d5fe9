use std::collections::HashSet;

use crate::base::Severity;
use crate::base::secret::mask_name;
use crate::base::text::{Message, Safe, Span, message};
use crate::diff::{Change, Delta, WideningKind, widenings};
use crate::model::{Admits, Draft, Grant, Item, ItemKind, SettingKind};
use crate::rule::prelude::*;
use crate::rule::stored_subject::StoredSubject;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "access-widened",
    title: "A server can reach more than before",
    reports: "Medium: a read-only flag or variable is dropped or a write flag added, a folder or mount is wider, there is a new \
        credential, more auto-approval or a looser tool filter, or the server is switched on. Also a client's list of approved tools that has grown, \
        and one of denied servers or tools that has shrunk.",
    why: "Whoever approved the server did so with its old limits, and a prompt injection can use all that the server can.",
    fix: "keep the old limit, unless the server needs more",
    example: "- \"args\": [\"acme-db-mcp==2.0.1\", \"--read-only\"]\n+ \"args\": [\"acme-db-mcp==2.0.1\"]",
    cwe: 269,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::Medium, Severity::Medium),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        restates_change: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[
        Check::Change(SERVERS, check),
        Check::Change(|kind| kind == ItemKind::Permission, of_approvals),
        Check::Change(|kind| kind == ItemKind::Setting(SettingKind::Denial), of_denial),
    ],
};

fn check(_: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Changed(edit) = &change.delta else { return Vec::new() };
    let findings = widenings(edit).into_iter().map(|widening| {
        let what = Message::list(&widening.what);
        let widened = match widening.kind {
            WideningKind::RestrictionDropped => message!("is no longer held back by {}", what),
            WideningKind::PermissionGranted => message!("now has {}", what),
            WideningKind::Folder => message!("can now reach {}", what),
            WideningKind::MountWritable => message!("can now write to {}", what),
            WideningKind::Credential => message!("gets a new credential through {}", what),
            WideningKind::Approval => message!("now acts without asking, by {}", what),
            WideningKind::Tools => message!("now also offers the tools {}", what),
            WideningKind::SwitchedOn => message!("was switched off by {}, and is now on", what),
        };
        let subject = StoredSubject::Widening { kind: widening.kind, what: &widening.what }.into();
        Draft::new(Severity::Medium, widening.span, subject, message!("{} {}", edit.after.item.shown_name(), widened))
    });
    findings.collect()
}

/// A new list, and a wildcard in an old one, are reported by `auto-approve`.
fn of_approvals(_: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let Delta::Changed(edit) = &change.delta else { return Vec::new() };
    let item = edit.after.item;
    let known: HashSet<&str> = edit.before.item.facts.grants.iter().map(|grant| grant.name.as_str()).collect();
    let is_new = |grant: &&Grant| grant.admits == Admits::OneTool && !known.contains(grant.name.as_str());
    let grants: &Vec<&Grant> = &item.facts.grants.iter().filter(is_new).collect();
    Vec::from_iter(grants.first().map(|first| {
        let shown = Message::list(&Vec::from_iter(grants.iter().map(|grant| grant.shown())));
        let message = message!("{} now also approves {}", item.shown_name(), shown);
        Draft::new(Severity::Medium, first.span, StoredSubject::FurtherApprovals { item, grants }.into(), message)
    }))
}

fn of_denial(_: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let (item, after) = match &change.delta {
        Delta::Changed(edit) => (edit.before.item, Some(edit.after.item)),
        // A file that is gone has no line to point at.
        Delta::Removed(item) if !change.file_is_gone => (*item, None),
        _ => return Vec::new(),
    };
    let denied = |item: &Item| Vec::from_iter(item.fields.iter().flat_map(|field| field.value.scalars()));
    let kept: HashSet<_> = after.into_iter().flat_map(denied).map(|name| name.text).collect();
    // `mcp__db` and `mcp__db__*` deny all of a server's tools.
    let is_kept = |name: &str| {
        let server = name.rsplit_once("__").map_or(name, |(server, _)| server);
        [name, server, &format!("{server}__*"), &format!("{name}__*")].iter().any(|entry| kept.contains(*entry))
    };
    let names: &Vec<Safe> =
        &denied(item).iter().filter(|name| !is_kept(&name.text)).map(|name| mask_name(&name.text)).collect();
    let message = message!("{} no longer switches off {}", item.shown_name(), Message::list(names));
    let span = after.map_or(Span::at(0), |after| after.name.span);
    Vec::from_iter(
        (!names.is_empty())
            .then(|| Draft::new(Severity::Medium, span, StoredSubject::LiftedDenials { item, names }.into(), message)),
    )
}

use std::collections::HashSet;

use crate::base::Severity;
use crate::base::secret::mask_name;
use crate::base::text::{Message, Safe, Span, message};
use crate::diff::{Change, Delta, WideningKind, lost_guards, new_loopholes, widenings};
use crate::model::{Admits, Draft, Grant, Guard, GuardKind, ItemKind, Subject};
use crate::rule::prelude::*;
use crate::rule::stored_subject::StoredSubject;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "access-widened",
    title: "An agent or a server can reach more than before",
    reports: "Medium: a read-only flag or variable is dropped or a write flag added, a folder or mount is wider, there is a new \
        credential, more auto-approval or a looser tool filter, or the server is switched on. Also a list of approved tools that has grown, \
        and a protection that is lost: a rule that denies or asks, a sandbox or one of its limits, a hook that checks tool calls, an entry of an \
        agent's ignore file, or a development container's isolation. Deleting the file counts. Low: a hook runs for further tools.",
    why: "Whoever approved the server did so with its old limits, and a prompt injection can use all that the server can.",
    fix: "keep the old limit, unless the server needs more",
    example: "- \"args\": [\"acme-db-mcp==2.0.1\", \"--read-only\"]\n+ \"args\": [\"acme-db-mcp==2.0.1\"]",
    mended: r#""args": ["acme-db-mcp==2.0.1", "--read-only"]"#,
    cwe: 269,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::Low, Severity::Medium),
    properties: Properties {
        needs_comparison: true,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[
        Check::Change(SERVERS, check),
        Check::Change(|kind| kind != ItemKind::Server, of_approvals),
        Check::Change(ALL, of_lost_guards),
        Check::Change(ALL, of_loopholes),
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

fn of_lost_guards(_: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let (lost, item) = (lost_guards(change), change.item());
    // What is gone has no line in the head's file to point at.
    let span =
        if matches!(change.delta, Delta::Removed(_)) && !change.file_is_gone { Span::at(0) } else { item.name.span };
    let finding = |kind: GuardKind| {
        let guards: Vec<&Guard> = lost.iter().copied().filter(|guard| guard.kind == kind).collect();
        let (name, what) =
            (item.shown_name(), Message::list(&Vec::from_iter(guards.iter().map(|guard| guard.shown.clone()))));
        let message = match kind {
            GuardKind::Server => message!("{} no longer switches off {}", name, what),
            GuardKind::Rule => message!("{} no longer holds back {}", name, what),
            GuardKind::Matcher => message!("{} no longer checks {} with {}", name, what, item.runs()),
            GuardKind::Setting if item.kind.is_prompt() => message!("{} is no longer limited by {}", name, what),
            GuardKind::Setting => message!("the agent is no longer held back by {}", what),
        };
        let subject = if kind == GuardKind::Server {
            let names: &Vec<Safe> = &guards.iter().map(|guard| mask_name(&guard.name)).collect();
            StoredSubject::LiftedDenials { item, names }.into()
        } else {
            Subject::of(["lost", &item.name.text].into_iter().chain(guards.iter().map(|guard| guard.shown.as_str())))
        };
        (!guards.is_empty()).then(|| Draft::new(Severity::Medium, span, subject, message))
    };
    let kinds = [GuardKind::Server, GuardKind::Rule, GuardKind::Matcher, GuardKind::Setting];
    kinds.into_iter().filter(|_| !lost.is_empty()).filter_map(finding).collect()
}

fn of_loopholes(_: &Context<'_>, change: &Change<'_>) -> Vec<Draft> {
    let (opened, item) = (new_loopholes(change), change.item());
    let Some(first) = opened.first() else { return Vec::new() };
    let shown: Vec<Safe> = opened.iter().map(|loophole| loophole.shown.clone()).collect();
    let (name, what) = (item.shown_name(), Message::list(&shown));
    let (severity, message) = match item.kind {
        ItemKind::Hook(_) => (Severity::Low, message!("{} now also runs for {}", name, what)),
        _ if first.is_whole_item => (Severity::Medium, message!("{} takes a protection away", what)),
        _ => (Severity::Medium, message!("{} now lets through {}", name, what)),
    };
    let subject = Subject::of(["opened", &item.name.text].into_iter().chain(shown.iter().map(Safe::as_str)));
    vec![Draft::new(severity, first.span, subject, message)]
}

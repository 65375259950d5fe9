use super::{Check, Context, Owasp, Rule, levels};
use crate::change::{Change, Kind, SettingChange, WideningKind, widenings};
use crate::client::{Setting, SettingKind};
use crate::finding::{Finding, Severity, Subject};
use crate::secret::mask_name;
use crate::text::{Message, Span, message};

pub(super) static RULE: Rule = Rule {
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
    checks: &[Check::Change(check), Check::SettingChange(of_setting), Check::SettingChange(of_denial)],
};

fn check(_: &Context<'_>, change: &Change<'_>) -> Vec<Finding> {
    let Kind::Changed(edit) = &change.kind else { return Vec::new() };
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
        let subject =
            Subject::of(std::iter::once(widened.as_str()).chain(widening.what.iter().map(|what| what.as_str())));
        Finding::new(
            Severity::Medium,
            widening.span,
            subject,
            message!("{} {}", edit.after.server.shown_name(), widened),
        )
    });
    findings.collect()
}

/// A new list, and a wildcard in an old one, are `auto-approve`'s.
fn of_setting(change: &SettingChange<'_>) -> Option<Finding> {
    let (before, after) = (&change.before?.entry, &change.after?.entry);
    let known: std::collections::HashSet<String> = before.grants().into_iter().map(|grant| grant.name).collect();
    let added: Vec<_> =
        after.grants().into_iter().filter(|grant| !grant.is_blanket && !known.contains(&grant.name)).collect();
    let shown: Vec<_> = added.iter().map(|grant| grant.shown.clone()).collect();
    let message = message!("{} now also approves {}", after.shown_name(), Message::list(&shown));
    Some(Finding::new(Severity::Medium, added.first()?.span, Subject::of([message.as_str()]), message))
}

fn of_denial(change: &SettingChange<'_>) -> Option<Finding> {
    let before = change.before.filter(|before| before.kind == SettingKind::Denial)?;
    // A file that is gone has no line to point at.
    if change.config.settings.iter().any(|setting| std::ptr::eq(setting, before)) {
        return None;
    }
    let names = |setting: &Setting| Vec::from_iter(setting.entry.fields.iter().flat_map(|field| field.value.scalars()));
    let kept: std::collections::HashSet<_> = change.after.into_iter().flat_map(names).map(|name| name.text).collect();
    // `mcp__db` and `mcp__db__*` deny all of a server's tools.
    let is_kept = |name: &str| {
        let server = name.rsplit_once("__").map_or(name, |(server, _)| server);
        [name, server, &format!("{server}__*"), &format!("{name}__*")].iter().any(|entry| kept.contains(*entry))
    };
    let freed: Vec<_> =
        names(before).iter().filter(|name| !is_kept(&name.text)).map(|name| mask_name(&name.text)).collect();
    let message = message!("{} no longer switches off {}", before.entry.shown_name(), Message::list(&freed));
    let span = change.after.map_or(Span::at(0), |after| after.entry.name.span);
    (!freed.is_empty()).then(|| Finding::new(Severity::Medium, span, Subject::of([message.as_str()]), message))
}

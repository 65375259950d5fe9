use super::{Check, Rule};
use crate::change::{Change, Kind, WideningKind, widenings};
use crate::finding::{Finding, Severity, Subject};
use crate::text::{Message, message};

pub(super) static RULE: Rule = Rule {
    id: "access-widened",
    title: "A server can reach more than before",
    reports: "Medium: a read-only flag or variable is dropped or a write flag added, a folder or mount is wider, there is a new \
        credential, more auto-approval or a looser tool filter, or the server is switched on.",
    why: "Whoever approved the server did so with its old limits, and a prompt injection can use all that the server can.",
    fix: "keep the old limit, unless the server needs more",
    example: "- \"args\": [\"acme-db-mcp==2.0.1\", \"--read-only\"]\n+ \"args\": [\"acme-db-mcp==2.0.1\"]",
    cwe: 269,
    checks: &[Check::Change(check)],
};

fn check(change: &Change<'_>) -> Vec<Finding> {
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

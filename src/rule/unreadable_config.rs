use super::{Check, Owasp, Rule, levels};
use crate::client::{Flaw, FlawKind};
use crate::finding::{Finding, Severity, Subject};
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "unreadable-config",
    title: "A config could not be read",
    reports: "High: a config that does not parse, cannot be opened or is past a limit. If it is new or changed, the scan has \
        no verdict and exits with 2.",
    why: "Some clients recover what they can from a broken file and run it, so a file that was not read is not known to be safe.",
    fix: "mend the file, so that its servers can be judged",
    example: r#"{"command": "acme-mcp" "args": []}"#,
    cwe: 20,
    owasp: Owasp::Audit,
    levels: levels(Severity::High, Severity::High),
    checks: &[Check::Flaw(check)],
};

fn check(flaw: &Flaw) -> Option<Finding> {
    let FlawKind::Unreadable { cause, content } = &flaw.kind else { return None };
    Some(Finding::new(
        Severity::High,
        flaw.span,
        Subject::of([content]),
        message!("this file was not scanned: {}", cause),
    ))
}

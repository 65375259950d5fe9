use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Flaw, FlawKind, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::of_flaws;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "unreadable-config",
    title: "A config could not be read",
    reports: "High: a config that does not parse, cannot be opened or is past a limit. If it is new or changed, the scan has \
        no verdict and exits with 2.",
    why: "Some clients recover what they can from a broken file and run it, so a file that was not read is not known to be safe.",
    fix: "mend the file, so that its servers can be judged",
    example: r#"{"command": "acme-mcp" "args": []}"#,
    mended: r#"{"command": "acme-mcp", "args": []}"#,
    cwe: 20,
    owasp: Owasp::Audit,
    levels: levels(Severity::High, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOnly,
        counts: Counts::AsNoVerdict,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::File(|_, config| of_flaws(config, check))],
};

fn check(flaw: &Flaw) -> Option<Draft> {
    let FlawKind::Unreadable { cause, content } = &flaw.kind else { return None };
    Some(Draft::new(
        Severity::High,
        flaw.span,
        Subject::of([content]),
        message!("this file was not scanned: {}", cause),
    ))
}

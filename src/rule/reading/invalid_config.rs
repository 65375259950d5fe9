use crate::base::Severity;
use crate::base::text::message;
use crate::model::{Draft, Flaw, FlawKind, Subject};
use crate::rule::prelude::*;
use crate::rule::shared::of_flaws;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "invalid-config",
    title: "A config is not in the form that clients expect",
    reports: "Low: a field of the wrong type, whose strings are still checked; a manifest or symlink whose target is missing; \
        a file that mentions servers and does not parse, where no client is known to read it. High: a wrong type that hides \
        what runs.",
    why: "Clients differ on what they make of it, so the server may not start, or may not start as it reads.",
    fix: "give the field the type that the client documents",
    example: r#"{"command": "acme-mcp", "args": "--verbose"}"#,
    mended: r#"{"command": "acme-mcp", "args": ["--verbose"]}"#,
    cwe: 20,
    owasp: Owasp::Audit,
    levels: levels(Severity::Low, Severity::High),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::IfNew,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::From(Severity::High),
    },
    checks: &[Check::File(|_, config| of_flaws(config, check))],
};

fn check(flaw: &Flaw) -> Option<Draft> {
    let low = |subject, message| Draft::new(Severity::Low, flaw.span, subject, message);
    Some(match &flaw.kind {
        FlawKind::WrongType { field, expected, found, hides_launch } => {
            let consequence = if *hides_launch { ", so what runs is not certain" } else { "" };
            let message = message!("{} should be {} and is {}{}", field, expected, found, consequence);
            let severity = if *hides_launch { Severity::High } else { Severity::Low };
            Draft::new(severity, flaw.span, Subject::of(["type", field.as_str()]), message)
        }
        FlawKind::MissingTarget { target } => low(
            Subject::of(["target", target.as_str()]),
            message!("this points to {}, which the tree does not hold", target),
        )
        .with_help("commit that file, or correct the path".into()),
        FlawKind::GuessUnreadable { cause } => {
            low(Subject::of(["unread"]), message!("this file may be a config, and was not scanned: {}", cause))
                .with_help("mend it if a client reads it".into())
        }
        _ => return None,
    })
}

use crate::base::Severity;
use crate::base::text::{Safe, message};
use crate::model::{Draft, Subject};
use crate::policy::Ignore;
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "stale-ignore",
    title: "An ignore has expired or is unused",
    reports: "Low: an `[[ignore]]` that has expired, or that matches no finding and has no expiry.",
    why: "An ignore that outlives its finding waits for the next one that fits it.",
    fix: "remove it, or review the finding again and move `expires`",
    example: "[[ignore]]\nid = \"5be1f0c2a47d9e13\"\nreason = \"Until the fork is merged\"\nexpires = 2020-01-01",
    cwe: 1164,
    owasp: Owasp::Audit,
    levels: levels(Severity::Low, Severity::Low),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::BesideConfigChange,
        leaves_gap: false,
        restates_change: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Policy(check)],
};

fn check(_: &Context<'_>, review: &PolicyReview<'_>) -> Vec<Draft> {
    let finding = |ignore: &Ignore| {
        let (state, message) = match ignore.expires {
            Some(day) if ignore.has_expired(review.file.today) => {
                ("expired", message!("this ignore expired on {}", Safe::formatted(day)))
            }
            None if (review.is_unused)(ignore) => ("unused", message!("this ignore matches no finding")),
            _ => return None,
        };
        Some(Draft::new(
            Severity::Low,
            ignore.span,
            Subject::of(ignore.target.parts().into_iter().chain([state])),
            message,
        ))
    };
    review.file.policy.ignores.iter().filter_map(finding).collect()
}

use super::{Check, Owasp, PolicyReview, Rule, levels};
use crate::finding::{Finding, Severity, Subject};
use crate::policy::Ignore;
use crate::text::{Safe, message};

pub(super) static RULE: Rule = Rule {
    id: "stale-ignore",
    title: "An ignore has expired or is unused",
    reports: "Low: an `[[ignore]]` that has expired, or that matches no finding and has no expiry.",
    why: "An ignore that outlives its finding waits for the next one that fits it.",
    fix: "remove it, or review the finding again and move `expires`",
    example: "[[ignore]]\nid = \"5be1f0c2a47d9e13\"\nreason = \"Until the fork is merged\"\nexpires = 2020-01-01",
    cwe: 1164,
    owasp: Owasp::Audit,
    levels: levels(Severity::Low, Severity::Low),
    checks: &[Check::Policy(check)],
};

fn check(review: &PolicyReview<'_>) -> Vec<Finding> {
    let finding = |ignore: &Ignore| {
        let (state, message) = match ignore.expires {
            Some(day) if ignore.has_expired(review.today) => {
                ("expired", message!("this ignore expired on {}", Safe::harmless(&day.to_string())))
            }
            None if (review.is_unused)(ignore) => ("unused", message!("this ignore matches no finding")),
            _ => return None,
        };
        Some(Finding::new(
            Severity::Low,
            ignore.span,
            Subject::of(ignore.target.parts().into_iter().chain([state])),
            message,
        ))
    };
    review.policy.ignores.iter().filter_map(finding).collect()
}

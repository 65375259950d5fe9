use super::known_rules;
use super::{Check, Owasp, PolicyReview, Rule, levels};
use crate::catalogue::Loss;
use crate::finding::{Finding, Severity, Subject};
use crate::policy::loosenings;
use crate::text::{Span, message};

pub(super) static RULE: Rule = Rule {
    id: "policy-weakened",
    title: "The change loosens the policy",
    reports: "Medium: the change raises the threshold, lowers a severity, turns `strict` off, or adds an ignore, an \
    exclusion, a trusted host or an approval; or it deletes the lock, or drops from it the listing of a server that it keeps. It cannot be suppressed, and it never fails a change that touches \
    no config.",
    why: "The policy decides what the gate lets through, so a change to it needs the review that the gate would have \
    asked for.",
    fix: "merge the policy change by itself, with its own review",
    example: "- fail-on = \"high\"\n+ fail-on = \"never\"",
    cwe: 693,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::Medium, Severity::Medium),
    checks: &[Check::Policy(check), Check::Loss(of_lock)],
};

fn check(review: &PolicyReview<'_>) -> Vec<Finding> {
    let loosened = review.before.into_iter().flat_map(|before| loosenings(before, review.policy, &known_rules()));
    loosened
        .map(|change| {
            Finding::new(
                Severity::Medium,
                change.span,
                Subject::of([change.what.as_str()]),
                message!("this change {}", change.what),
            )
        })
        .collect()
}

fn of_lock(loss: &Loss<'_>) -> Finding {
    let message = match loss {
        Loss::Lock => message!("this change deletes the lock"),
        Loss::Listing(server) => message!("this change drops the listing of {} from the lock", server.shown_name()),
    };
    Finding::new(Severity::Medium, Span::at(0), Subject::of([message.as_str()]), message)
}

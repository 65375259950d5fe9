use super::known_rules;
use super::{Check, Owasp, PolicyReview, Rule, levels};
use crate::finding::{Finding, Severity, Subject};
use crate::policy::loosenings;
use crate::text::message;

pub(super) static RULE: Rule = Rule {
    id: "policy-weakened",
    title: "The change loosens the policy",
    reports: "Medium: the change raises the threshold, lowers a severity, turns `strict` off, or adds an ignore, an \
    exclusion, a trusted host or an approval. It cannot be suppressed, and it never fails a change that touches \
    no config.",
    why: "The policy decides what the gate lets through, so a change to it needs the review that the gate would have \
    asked for.",
    fix: "merge the policy change by itself, with its own review",
    example: "- fail-on = \"high\"\n+ fail-on = \"never\"",
    cwe: 693,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::Medium, Severity::Medium),
    checks: &[Check::Policy(check)],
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

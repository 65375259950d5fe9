use crate::base::Severity;
use crate::base::text::{Span, message};
use crate::diff::Loss;
use crate::model::{Draft, Owner, Subject};
use crate::policy::loosenings;
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "policy-weakened",
    title: "The change loosens the policy",
    reports: "Medium: the change raises the threshold, lowers a severity, turns `strict` off, or adds an ignore, an \
    exclusion, a trusted host, an approval or an approver; or it drops an entry of `denied`, deletes the lock, or drops \
    from it the listing of a server that it keeps. It cannot be suppressed, and it never fails a change that touches no config.",
    why: "The policy decides what the gate lets through, so a change to it needs the review that the gate would have \
    asked for.",
    fix: "merge the policy change by itself, with its own review",
    example: "- fail-on = \"high\"\n+ fail-on = \"never\"",
    mended: r#"fail-on = "high""#,
    cwe: 693,
    owasp: Owasp::ScopeCreep,
    levels: levels(Severity::Medium, Severity::Medium),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::Nothing,
        counts: Counts::BesideConfigChange,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Policy(check), Check::Workspace(of_lock)],
};

fn check(_: &Context<'_>, review: &PolicyReview<'_>) -> Vec<Draft> {
    let loosened =
        review.file.before.into_iter().flat_map(|before| loosenings(before, review.file.policy, review.rules));
    loosened
        .map(|change| {
            Draft::new(
                Severity::Medium,
                change.span,
                Subject::of([change.what.as_str()]),
                message!("this change {}", change.what),
            )
        })
        .collect()
}

fn of_lock(_: &Context<'_>, workspace: &Workspace<'_>) -> Vec<Draft> {
    let Some((lock, losses)) = workspace.lock_losses else { return Vec::new() };
    losses.iter().map(|loss| of_loss(loss).owned_by(Owner::new(lock, None))).collect()
}

fn of_loss(loss: &Loss<'_>) -> Draft {
    let message = match loss {
        Loss::Lock => message!("this change deletes the lock"),
        Loss::Listing(server) => message!("this change drops the listing of {} from the lock", server.shown_name()),
    };
    Draft::new(Severity::Medium, Span::at(0), Subject::of([message.as_str()]), message)
}

use crate::base::Severity;
use crate::base::text::{Safe, message};
use crate::model::{Draft, Subject};
use crate::policy::{Ignore, Target};
use crate::rule::prelude::*;

pub(in crate::rule) static RULE: Rule = Rule {
    id: "stale-ignore",
    title: "An ignore has expired or is unused",
    reports: "Low: an `[[ignore]]` that has expired, that matches no finding and has no expiry, or whose reason is still \
    the placeholder. An ignore for a rule that judges a change is spent once that change is merged.",
    why: "An ignore that outlives its finding waits for the next one that fits it.",
    fix: "remove it, or review the finding again and move `expires`",
    example: "[[ignore]]\nid = \"5be1f0c2a47d9e13\"\nreason = \"Until the fork is merged\"\nexpires = 2020-01-01",
    mended: "expires = 2027-03-01",
    cwe: 1164,
    owasp: Owasp::Audit,
    levels: levels(Severity::Low, Severity::Low),
    properties: Properties {
        needs_comparison: false,
        leeway: Leeway::IgnoreOrLower,
        counts: Counts::BesideConfigChange,
        leaves_gap: false,
        mend: Mend::ByHand,
        probe_refuses: Refuses::Never,
    },
    checks: &[Check::Policy(check)],
};

fn check(_: &Context<'_>, review: &PolicyReview<'_>) -> Vec<Draft> {
    let of_ignore = |ignore: &Ignore| {
        let draft = |state, span, message| {
            Draft::new(Severity::Low, span, Subject::of(ignore.target.parts().chain([state])), message)
        };
        let stale = match ignore.expires {
            Some(day) if ignore.has_expired(review.file.today) => {
                Some(draft("expired", ignore.span, message!("this ignore expired on {}", Safe::formatted(day))))
            }
            None if (review.is_unused)(ignore) && !is_for_a_probe(&ignore.target) => Some(
                draft("unused", ignore.span, "this ignore matches no finding".into())
                    .with_help("remove it, unless the change that it accepts is yet to be merged".into()),
            ),
            _ => None,
        };
        let unexplained = |span| {
            draft("placeholder", span, "this ignore's reason is still the placeholder".into())
                .with_help("write why the finding is acceptable".into())
        };
        stale.or_else(|| ignore.placeholder.map(unexplained))
    };
    review.file.policy.ignores.iter().filter_map(of_ignore).collect()
}

/// A scan cannot tell whether the next probe will need it. A changed definition that is named by its id comes only once.
fn is_for_a_probe(target: &Target) -> bool {
    target.rule == Some("deep-probe") || (target.rule == Some("tool-changed") && target.id.is_none())
}

//! Applies the policy's ignores and threshold, and the approvers' reviews.

use jiff::civil::Date;

use super::{Judged, Reviews, Status, Verdict};
use crate::model::Ban;
use crate::policy::{Cover, Coverage, Ignore, Terms};
use crate::rule::Counts;

pub(crate) struct Gate<'a> {
    pub(crate) terms: &'a Terms,
    pub(crate) today: Date,
    /// Set for a change to the policy alone, which has to get through for anything ever to be accepted.
    pub(crate) spares_policy: bool,
    /// The ignores that such a change adds. It does not fail for the old findings that they are meant to accept.
    pub(crate) coming_ignores: Vec<&'a Ignore>,
    pub(crate) reviews: &'a Reviews,
    /// A probe tried a server and got no listing.
    pub(crate) lacks_answer: bool,
}

impl Gate<'_> {
    /// The verdict, and the findings with those marked that are suppressed, that are accepted or that block.
    pub(crate) fn decide(&self, mut findings: Vec<Judged>) -> (Verdict, Vec<Judged>) {
        let mut ignores = self.terms.coverage(self.today);
        let mut coming =
            Coverage::new(self.coming_ignores.iter().copied(), self.terms.repository.as_deref(), self.today);
        let mut is_unread = false;
        for judged in findings.iter_mut().filter(|judged| judged.status != Status::Fixed) {
            let cover = judged.finding.cover(&mut ignores);
            if cover == Cover::Held {
                judged.status = Status::Suppressed;
                continue;
            }
            judged.has_lapsed = cover == Cover::Lapsed;
            if judged.status == Status::New || (judged.is_debt() && !self.settles(judged, &mut coming)) {
                is_unread |= judged.finding.rule.properties.counts == Counts::AsNoVerdict;
                self.weigh(judged);
            }
        }
        let verdict = if findings.iter().any(|judged| judged.blocks) {
            Verdict::Fail
        } else if self.lacks_answer || (self.terms.fail_on.is_some() && is_unread) {
            Verdict::Error
        } else {
            Verdict::Pass
        };
        (verdict, findings)
    }

    /// Whether this is the change to the policy that makes an old finding stop counting.
    fn settles(&self, judged: &Judged, coming: &mut Coverage<'_>) -> bool {
        (self.spares_policy && judged.finding.ban == Some(Ban::IsLifted)) || judged.finding.cover(coming) == Cover::Held
    }

    /// Marks a finding that counts as blocking, or as accepted by a review.
    fn weigh(&self, judged: &mut Judged) {
        let may_block = match judged.finding.rule.properties.counts {
            Counts::IfNew | Counts::Always => true,
            Counts::BesideConfigChange => !self.spares_policy,
            Counts::AsNoVerdict => false,
        };
        judged.blocks = may_block && self.terms.fail_on.is_some_and(|threshold| judged.finding.severity >= threshold);
        if let Some(approver) = self.reviews.accepted.get(&judged.finding.id).filter(|_| judged.awaits_review()) {
            (judged.blocks, judged.accepted_by) = (false, Some(approver.clone()));
        }
    }
}

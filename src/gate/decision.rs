//! Applies the policy's ignores and threshold.

use jiff::civil::Date;

use super::{Judged, Status, Verdict};
use crate::policy::{Ignore, Terms};
use crate::rule::Counts;

pub(crate) struct Gate<'a> {
    pub(crate) terms: &'a Terms,
    pub(crate) today: Date,
    /// Set for a change to the policy alone, which has to get through for anything ever to be accepted.
    pub(crate) spares_policy: bool,
    /// The ignores that such a change adds. It does not fail for the old findings that they are meant to accept.
    pub(crate) coming_ignores: Vec<&'a Ignore>,
    /// A probe tried a server and got no listing.
    pub(crate) lacks_answer: bool,
}

impl Gate<'_> {
    /// The verdict, and the findings with those marked that are suppressed or that block.
    pub(crate) fn decide(&self, findings: Vec<Judged>) -> (Verdict, Vec<Judged>) {
        let findings: Vec<Judged> = findings.into_iter().map(|judged| self.marked(judged)).collect();
        let is_unread =
            |judged: &Judged| judged.finding.rule.properties.counts == Counts::AsNoVerdict && self.counts(judged);
        let verdict = if findings.iter().any(|judged| judged.blocks) {
            Verdict::Fail
        } else if self.lacks_answer || (self.terms.fail_on.is_some() && findings.iter().any(is_unread)) {
            Verdict::Error
        } else {
            Verdict::Pass
        };
        (verdict, findings)
    }

    fn marked(&self, mut judged: Judged) -> Judged {
        if judged.status == Status::Fixed {
            return judged;
        }
        if self.terms.ignores.iter().any(|ignore| self.accepts(ignore, &judged)) {
            return Judged { status: Status::Suppressed, ..judged };
        }
        judged.has_lapsed = self.terms.ignores.iter().any(|ignore| judged.finding.is_covered_by(&ignore.target));
        let may_block = match judged.finding.rule.properties.counts {
            Counts::IfNew | Counts::Always => true,
            Counts::BesideConfigChange => !self.spares_policy,
            Counts::AsNoVerdict => false,
        };
        let reaches = self.terms.fail_on.is_some_and(|threshold| judged.finding.severity >= threshold);
        Judged { blocks: may_block && reaches && self.counts(&judged), ..judged }
    }

    fn accepts(&self, ignore: &Ignore, judged: &Judged) -> bool {
        judged.finding.is_covered_by(&ignore.target) && !ignore.has_expired(self.today)
    }

    fn counts(&self, judged: &Judged) -> bool {
        let is_debt = judged.has_lapsed || judged.finding.rule.properties.counts == Counts::Always;
        match judged.status {
            Status::New => true,
            Status::Existing => is_debt && !self.coming_ignores.iter().any(|ignore| self.accepts(ignore, judged)),
            Status::Suppressed | Status::Fixed => false,
        }
    }
}

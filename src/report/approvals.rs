//! The sentences that say whom to ask for a review, and who has accepted what.

use std::collections::BTreeSet;

use super::{Finding, Oversight, Report, sentence};
use crate::base::Severity;
use crate::base::text::{Message, Safe, message};

impl Report {
    /// Sentences that are plain text and inert Markdown alike. They belong before the offer of an ignore.
    pub(super) fn oversight_sentences(&self) -> Vec<String> {
        let kind = if self.oversight.is_locked { "locked policy" } else { "policy" };
        let organisation = self.oversight.organisation_policy.as_ref();
        let in_force = organisation.map(|name| message!("the organisation's {} {} applies", kind, name));
        let all = self.whom_to_ask().into_iter().chain(in_force);
        all.map(|message| sentence(message.as_str())).collect()
    }

    /// Why the scan passes, if that is by a review.
    pub(super) fn pass_by_review(&self) -> Option<Message> {
        let accepted: Vec<&Safe> = self.findings.iter().filter_map(|finding| finding.accepted_by.as_ref()).collect();
        let count = Message::count(accepted.len(), "finding");
        let approvers: Vec<Safe> = BTreeSet::from_iter(accepted).into_iter().cloned().collect();
        (!approvers.is_empty()).then(|| message!("{} accepted {}", Message::list(&approvers), count))
    }

    fn whom_to_ask(&self) -> Vec<Message> {
        let Oversight { approvers, awaiting_review, afterwards, .. } = &self.oversight;
        let who = match approvers.as_slice() {
            _ if self.summary.blocking == 0 => return Vec::new(),
            [] if awaiting_review.is_empty() => return Vec::new(),
            [] => return vec!["the only approver is the author, whose review does not count".into()],
            [only] => message!("{}", only),
            several => message!("one of {}", Message::list(several)),
        };
        let beyond_review = self.summary.blocking - awaiting_review.len();
        let ask = (!awaiting_review.is_empty()).then(|| {
            let what = match beyond_review {
                0 => "what fails".into(),
                _ => message!("{} of the {} findings that fail", awaiting_review.len(), self.summary.blocking),
            };
            let then = afterwards.map(|step| message!(". Then {}", step)).unwrap_or_default();
            message!("to accept {}, ask {} to approve the change's latest commit{}", what, who, then)
        });
        let is_critical = |finding: &Finding| finding.blocking && finding.severity == Severity::Critical;
        let limit = (beyond_review > 0).then(|| {
            let what = if self.findings.iter().any(is_critical) {
                "a critical finding"
            } else {
                "what the policy denies, or a finding whose ignore has expired"
            };
            message!("a review by {} cannot accept {}", who, what)
        });
        ask.into_iter().chain(limit).collect()
    }
}

//! How a CI job brings the reviews of a change into its scan.

use super::Input;
use crate::gate::Reviews;
use crate::policy::Approver;

impl Input {
    pub(crate) fn approvers(&self) -> &[Approver] {
        &self.policies.terms.approvers
    }

    /// The same input, to be judged with what the approvers have accepted.
    pub(crate) fn with_reviews(mut self, reviews: Reviews) -> Self {
        self.notices.extend(reviews.obstacles.iter().cloned());
        self.policies.reviews = reviews;
        self
    }
}

//! What the report says of those who oversee a change: the organisation's policy, and the approvers.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::text::Safe;
use crate::gate::{Judged, Reviews};
use crate::policy::{Approver, Terms};

/// Who oversees the scanned repository.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Oversight {
    /// The organisation's policy that applied, as it was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub organisation_policy: Option<Safe>,
    /// The users and teams whose approving review accepts a finding below critical. The change's author is left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approvers: Vec<Safe>,
    /// The ids of the blocking findings that such a review would accept.
    #[serde(skip)]
    pub(crate) awaiting_review: Vec<String>,
    #[serde(skip)]
    pub(super) is_locked: bool,
    #[serde(skip)]
    pub(super) afterwards: Option<&'static str>,
}

impl Oversight {
    pub(crate) fn of(terms: &Terms, organisation_policy: Option<Safe>, reviews: &Reviews, findings: &[Judged]) -> Self {
        let is_author = |approver: &&Approver| reviews.author.as_ref().is_some_and(|author| approver.is(author));
        let awaiting = findings.iter().filter(|judged| !terms.approvers.is_empty() && judged.awaits_review());
        Self {
            organisation_policy,
            approvers: terms.approvers.iter().filter(|approver| !is_author(approver)).map(Approver::shown).collect(),
            awaiting_review: awaiting.map(|judged| judged.finding.id.clone()).collect(),
            is_locked: terms.is_locked(),
            afterwards: reviews.afterwards,
        }
    }
}

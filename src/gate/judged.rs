//! What the gate says of a finding, and of a scan.

use schemars::JsonSchema;
use serde::Serialize;

use crate::base::Severity;
use crate::base::text::Safe;
use crate::rule::{Counts, Finding};

/// How a finding stands to the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The base lacks it, or has it at a lower severity. With no base, every finding is new.
    New,
    /// The base has it too.
    Existing,
    /// An ignore in the policy covers it.
    Suppressed,
    /// Only the base has it.
    Fixed,
}

/// What a scan concludes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Nothing new reaches the threshold.
    Pass,
    /// Something new does.
    Fail,
    /// A new or changed config could not be read, or a package could not be looked up.
    Error,
}

impl Verdict {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Error => "error",
        }
    }
}

pub(crate) struct Judged {
    pub(crate) finding: Finding,
    pub(crate) status: Status,
    /// It fails the scan.
    pub(crate) blocks: bool,
    /// An ignore covered it, and has expired.
    pub(crate) has_lapsed: bool,
    /// The approver whose review accepted it.
    pub(crate) accepted_by: Option<Safe>,
}

impl Judged {
    /// Whether it counts even if the base has it.
    pub(super) fn is_debt(&self) -> bool {
        self.has_lapsed || self.finding.ban.is_some() || self.finding.rule.properties.counts == Counts::Always
    }

    /// Whether it blocks, and an approver's review would accept it. A review is of one change, so it cannot accept
    /// what would fail the next change all the same.
    pub(crate) fn awaits_review(&self) -> bool {
        self.blocks && self.finding.severity < Severity::Critical && !self.is_debt()
    }
}

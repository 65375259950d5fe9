//! What the gate says of a finding, and of a scan.

use schemars::JsonSchema;
use serde::Serialize;

use crate::rule::Finding;

/// How a finding stands to the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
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
}

//! How the gate, `fix`, `probe` and the report treat a rule's findings.
//!
//! Nothing here has a default, so whoever adds a rule has to decide each point.

use crate::base::Severity;

#[derive(Clone, Copy)]
pub(crate) struct Properties {
    /// It judges only a difference from the base, from the lock or from what a probe expected.
    pub(crate) needs_comparison: bool,
    pub(crate) leeway: Leeway,
    pub(crate) counts: Counts,
    /// Its findings say that something went unread or unanswered, so the report is not complete.
    pub(crate) leaves_gap: bool,
    pub(crate) mend: Mend,
    pub(crate) probe_refuses: Refuses,
}

/// What a policy may do to a rule's findings.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leeway {
    IgnoreOrLower,
    IgnoreOnly,
    Nothing,
}

/// When a finding counts towards the verdict.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Counts {
    IfNew,
    /// Also if the base has it.
    Always,
    /// Not in a change to the policy alone, which has to get through for anything ever to be accepted.
    BesideConfigChange,
    /// A new one means that there is no verdict. It gives exit 2, and never exit 1.
    AsNoVerdict,
}

/// What mends a finding.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mend {
    ByHand,
    /// `fix` puts a variable in the credential's place.
    Variable,
    /// `fix` pins the package to a release.
    Pin,
    /// `fix --remove` takes the server out, if the finding is critical.
    Removal,
    /// The package itself is wrong, so `fix` does not pin it: a pin would lend it an air of review.
    /// If the finding is critical, `fix --remove` takes the server out.
    OtherPackage,
    /// Writing the lock.
    Lock,
    /// Writing the lock, where a probe made the finding.
    LockAfterProbe,
}

/// For which findings `probe` does not launch a server, because that would run the very thing that was flagged.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Refuses {
    Never,
    From(Severity),
    /// Any finding about the server, and a high one about its file.
    AnyDoubt,
}

//! Tells new findings from those that the base has, and reaches the verdict.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::change::{Comparison, ServerKey};
use crate::finding::{RuleId, Severity};
use crate::policy::{Ignore, Terms};
use crate::rule::Reported;
use crate::text::Digest;
use jiff::civil::Date;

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

pub(crate) struct Judged<'a> {
    pub(crate) reported: Reported<'a>,
    pub(crate) status: Status,
    /// It fails the scan.
    pub(crate) blocks: bool,
    /// An ignore covered it, and has expired.
    pub(crate) has_lapsed: bool,
}

impl<'a> Judged<'a> {
    fn new(reported: Reported<'a>, status: Status) -> Self {
        Self { reported, status, blocks: false, has_lapsed: false }
    }
}

type Key<'a> = (RuleId, &'a str, Option<ServerKey<'a>>, Digest);

/// Matches findings by rule, subject and count, after renames and moves.
pub(crate) fn compare<'a>(
    mut head: Vec<Reported<'a>>,
    base: Vec<Reported<'a>>,
    comparison: &Comparison<'a>,
) -> Vec<Judged<'a>> {
    let mut known: HashMap<Key<'a>, Vec<Reported<'a>>> = HashMap::new();
    for old in base {
        let path = old.config.path.as_str();
        let current_path = comparison.successor(path).map_or(path, |config| &config.path);
        let server = old.server.map(|server| comparison.current_key(path, server.key()));
        known.entry((old.rule.id, current_path, server, old.finding.subject.exact)).or_default().push(old);
    }
    known.values_mut().for_each(|same| same.sort_by_key(|old| old.finding.severity));

    // The worst of each side are matched first, and within a severity the first in the file.
    head.sort_by_key(|new| (std::cmp::Reverse(new.finding.severity), new.finding.span));
    let mut judged = Vec::with_capacity(head.len());
    for reported in head {
        let key = (
            reported.rule.id,
            reported.config.path.as_str(),
            reported.server.map(|server| server.key()),
            reported.finding.subject.exact,
        );
        let old = known.get_mut(&key).and_then(Vec::pop);
        let is_known =
            old.is_some_and(|old| old.finding.severity >= reported.finding.severity && !was_dormant(&old, &reported));
        judged.push(Judged::new(reported, if is_known { Status::Existing } else { Status::New }));
    }
    // A file that can no longer be read has not been fixed.
    let is_fixed = |old: &Reported<'a>| comparison.successor(&old.config.path).is_none_or(|config| config.is_read());
    judged.extend(known.into_values().flatten().filter(is_fixed).map(|reported| Judged::new(reported, Status::Fixed)));
    judged
}

/// A hostile entry can wait under a key that the file's client ignores, and be moved to one that it reads.
fn was_dormant(old: &Reported<'_>, new: &Reported<'_>) -> bool {
    new.finding.severity == Severity::Critical
        && old.server.map(|server| &server.stands_under) != new.server.map(|server| &server.stands_under)
}

/// What decides which findings fail a scan.
pub(crate) struct Gate<'a> {
    pub(crate) terms: &'a Terms,
    pub(crate) today: Date,
    /// A change to the policy alone has to get through, or nothing could ever be accepted.
    pub(crate) spares_policy: bool,
    /// Those that such a change brings. It does not fail for the old findings that they are to accept.
    pub(crate) coming_ignores: Vec<&'a Ignore>,
}

impl Gate<'_> {
    /// Applies the ignores, marks what blocks, and concludes.
    pub(crate) fn decide(&self, findings: &mut [Judged<'_>]) -> Verdict {
        let mut is_unread = false;
        for judged in findings.iter_mut().filter(|judged| judged.status != Status::Fixed) {
            let Reported { rule, finding, .. } = &judged.reported;
            let covers = |ignore: &Ignore| judged.reported.is_covered_by(&ignore.target);
            let accepts = |ignore: &Ignore| covers(ignore) && !ignore.has_expired(self.today);
            if self.terms.ignores.iter().any(accepts) {
                judged.status = Status::Suppressed;
                continue;
            }
            judged.has_lapsed = self.terms.ignores.iter().any(covers);
            let is_debt = judged.has_lapsed || rule.counts_though_existing();
            let counts = judged.status == Status::New || (is_debt && !self.coming_ignores.iter().copied().any(accepts));
            let is_spared = self.spares_policy && rule.is_about_policy();
            let reaches = self.terms.fail_on.is_some_and(|threshold| finding.severity >= threshold);
            is_unread |= counts && rule.withholds_verdict();
            judged.blocks = counts && reaches && !is_spared && !rule.withholds_verdict();
        }
        if findings.iter().any(|judged| judged.blocks) {
            Verdict::Fail
        } else if is_unread && self.terms.fail_on.is_some() {
            Verdict::Error
        } else {
            Verdict::Pass
        }
    }
}

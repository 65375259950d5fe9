//! Tells new findings from those that the base has, and reaches the verdict.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::change::{Comparison, ServerKey};
use crate::finding::{RuleId, Severity};
use crate::rule::Reported;
use crate::text::Digest;

/// How a finding stands to the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The base lacks it, or has it at a lower severity. With no base, every finding is new.
    New,
    /// The base has it too.
    Existing,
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
    /// A new or changed config could not be read.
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
}

impl Judged<'_> {
    pub(crate) fn blocks(&self, fail_on: Option<Severity>) -> bool {
        let reaches = fail_on.is_some_and(|threshold| self.reported.finding.severity >= threshold);
        self.status == Status::New && reaches && !self.reported.rule.withholds_verdict()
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
        judged.push(Judged { reported, status: if is_known { Status::Existing } else { Status::New } });
    }
    // A file that can no longer be read has not been fixed.
    let is_fixed = |old: &Reported<'a>| comparison.successor(&old.config.path).is_none_or(|config| config.is_read());
    judged.extend(
        known.into_values().flatten().filter(is_fixed).map(|reported| Judged { reported, status: Status::Fixed }),
    );
    judged
}

/// A hostile entry can wait under a key that the file's client ignores, and be moved to one that it reads.
fn was_dormant(old: &Reported<'_>, new: &Reported<'_>) -> bool {
    new.finding.severity == Severity::Critical
        && old.server.map(|server| &server.stands_under) != new.server.map(|server| &server.stands_under)
}

/// `fail_on` is `None` for `--fail-on never`.
pub(crate) fn verdict(findings: &[Judged<'_>], fail_on: Option<Severity>) -> Verdict {
    let is_unread = |judged: &Judged<'_>| judged.status == Status::New && judged.reported.rule.withholds_verdict();
    if findings.iter().any(|judged| judged.blocks(fail_on)) {
        Verdict::Fail
    } else if fail_on.is_some() && findings.iter().any(is_unread) {
        Verdict::Error
    } else {
        Verdict::Pass
    }
}

//! Matches the head's findings with the base's.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::{Judged, Status};
use crate::base::Severity;
use crate::base::Sorting as _;
use crate::diff::{Comparison, Delta};
use crate::model::{Config, ItemId, ItemLabel};
use crate::rule::Finding;

/// Findings match by rule, subject and count, after renames and moves.
pub(crate) fn compare(mut head: Vec<Finding>, mut base: Vec<Finding>, comparison: &Comparison<'_>) -> Vec<Judged> {
    // The worst of each side are matched first, and within a severity the first in the file.
    head.order_by_key(|new| (Reverse(new.severity), new.span));
    base.order_by_key(|old| old.severity);
    let mut unmatched: HashMap<_, Vec<usize>> = HashMap::with_capacity(base.len());
    for (index, old) in base.iter().enumerate() {
        let path = old.file.path.as_str();
        let current_path = comparison.successor(path).map_or(path, |config| &config.file.path);
        let server = old.server().map(|server| comparison.current_key(path, server.key()));
        unmatched.entry((old.rule.id, current_path, server, old.subject.exact)).or_default().push(index);
    }
    let edits = comparison.changes.iter().filter(|change| matches!(change.delta, Delta::Changed(_)));
    let edited: HashSet<ItemId<'_>> = edits.map(|change| change.item().id(&change.config.file)).collect();
    let mut is_matched = vec![false; base.len()];
    let status_of = |new| {
        let new: &Finding = new;
        let key = (new.rule.id, new.file.path.as_str(), new.server().map(ItemLabel::key), new.subject.exact);
        let old = unmatched.get_mut(&key).and_then(Vec::pop).inspect(|&index| is_matched[index] = true);
        let is_known =
            old.is_some_and(|index| base[index].severity >= new.severity && !was_dormant(&base[index], new, &edited));
        if is_known { Status::Existing } else { Status::New }
    };
    let statuses: Vec<Status> = head.iter().map(status_of).collect();
    // A file that can no longer be read has not been fixed.
    let is_fixed = |old: &Finding| comparison.successor(&old.file.path).is_none_or(Config::is_read);
    let fixed = base.into_iter().zip(is_matched).filter(|(old, is_matched)| !is_matched && is_fixed(old));
    let all = head.into_iter().zip(statuses).chain(fixed.map(|(old, _)| (old, Status::Fixed)));
    all.map(|(finding, status)| Judged { finding, status, blocks: false, has_lapsed: false, accepted_by: None })
        .collect()
}

/// A hostile entry can wait under a key that the file's client ignores, and be moved to one that it reads.
fn was_dormant(old: &Finding, new: &Finding, edited: &HashSet<ItemId<'_>>) -> bool {
    let (Some(before), Some(after)) = (old.server(), new.server()) else { return false };
    // An entry of the lock that has outlived its server stands under no key.
    if before.stands_under != after.stands_under && !after.stands_under.is_empty() {
        // A config that moves to another client has to take that client's key, and brings nothing new by that.
        return old.file.path == new.file.path || new.severity == Severity::Critical;
    }
    // A finding does not say which copy it is in, so the copies under two keys may have changed places.
    let has_two_keys = after.stands_under.windows(2).any(|keys| keys[0] != keys[1]);
    has_two_keys && new.severity >= Severity::High && edited.contains(&after.id())
}

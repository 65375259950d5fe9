//! What is new, gone, better and worse since an earlier inventory.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::census::{Census, ComponentName, Repository, Shift, Trend, Use};
use crate::base::text::Safe;

const LONGEST_HISTORY: usize = 100;

/// One of the two inventories, by its repositories' names.
struct Side<'a> {
    census: &'a Census,
    rows: BTreeMap<&'a Safe, &'a Repository>,
}

impl<'a> Side<'a> {
    fn of(census: &'a Census) -> Self {
        Self { census, rows: census.repositories.iter().map(|each| (&each.name, each)).collect() }
    }

    /// Whether it can be trusted about a repository: it read all of it, or would have if it had been there.
    fn knows(&self, name: &Safe) -> bool {
        let Census { shards, gaps, .. } = self.census;
        let would_have = || gaps.is_empty() && (shards.is_empty() || shards.iter().any(|shard| shard.holds(name)));
        self.rows.get(name).map_or_else(would_have, |row| row.status.is_whole())
    }

    fn repositories_beyond(&self, other: &Self) -> Vec<Safe> {
        self.rows
            .keys()
            .filter(|name| !other.rows.contains_key(*name) && other.knows(name))
            .map(|name| (*name).clone())
            .collect()
    }

    /// Those that `other` lacks, if that `is_certain`.
    fn components_beyond(&self, other: &Self, is_certain: impl Fn(&[Use]) -> bool) -> Vec<ComponentName> {
        let theirs = BTreeSet::from_iter(other.census.components.iter().map(|each| (each.kind, &each.id)));
        let own = self.census.components.iter().filter(|each| !theirs.contains(&(each.kind, &each.id)));
        let own = own.filter(|each| is_certain(&each.uses));
        own.map(|each| ComponentName { kind: each.kind, id: each.id.clone() }).collect()
    }
}

impl Census {
    pub(crate) fn compare_with(&mut self, previous: &Self) {
        let (now, then) = (Side::of(self), Side::of(previous));
        let shifts = |wanted: Ordering| {
            let both = now.rows.iter().filter_map(|(name, row)| Some((*then.rows.get(name)?, *row)));
            let comparable = both.filter(|(before, after)| before.status.is_whole() && after.status.is_whole());
            let shifted = comparable.filter(|(before, after)| after.counts.cmp(&before.counts) == wanted);
            shifted
                .map(|(before, after)| Shift {
                    repository: after.name.clone(),
                    before: before.counts,
                    after: after.counts,
                })
                .collect()
        };
        // The totals of a narrowed inventory or of one shard are no points of the same line.
        let earlier = previous.trend.as_ref().filter(|_| self.package.is_none()).map(|trend| trend.history.clone());
        let mut history = earlier.unwrap_or_else(|| vec![previous.totals()]);
        history.retain(|_| self.shards.is_empty() || !self.complete);
        history.push(self.totals());
        history.drain(..history.len().saturating_sub(LONGEST_HISTORY));
        self.trend = Some(Trend {
            since: previous.date.clone(),
            // A component is new once one repository has gained it, and gone only when all have lost it.
            new_components: now.components_beyond(&then, |uses| uses.iter().any(|each| then.knows(&each.repository))),
            gone_components: then.components_beyond(&now, |uses| uses.iter().all(|each| now.knows(&each.repository))),
            new_repositories: now.repositories_beyond(&then),
            gone_repositories: then.repositories_beyond(&now),
            better: shifts(Ordering::Less),
            worse: shifts(Ordering::Greater),
            history,
        });
    }
}

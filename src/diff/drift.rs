//! How listings differ from the base's, and live ones from the lock's.

use std::collections::HashMap;

use super::Comparison;
use crate::analysis::catalogue::{Advertised, Source};
use crate::listing::{Difference, Listing, differences};
use crate::lock::LockFile;
use crate::model::{Config, Inventory, Item, ItemKey};

pub(crate) struct Drift<'a, 'l> {
    pub(crate) advertised: &'l Advertised<'a>,
    /// There was no listing to compare it with.
    pub(crate) is_first: bool,
    pub(crate) differences: Vec<Difference<'l>>,
}

/// What a change takes out of the lock, for a server that it keeps.
pub(crate) enum Loss<'a> {
    Lock,
    Listing(&'a Item),
}

/// A server of the base, by the file and the key that it has now.
fn successor<'k>(old: &Advertised<'k>, comparison: &'k Comparison<'_>) -> Option<(&'k Config, ItemKey<'k>)> {
    Some((comparison.successor(&old.defined_in.path)?, comparison.current_key(&old.defined_in.path, old.server.key())))
}

pub(crate) fn drifts<'a, 'l>(
    head: &'l [Advertised<'a>],
    base: Option<&'l [Advertised<'a>]>,
    comparison: &Comparison<'a>,
) -> Vec<Drift<'a, 'l>> {
    let old = || base.into_iter().flatten();
    // An entry that outlives its server is still found under its old key.
    let in_place = old()
        .filter(|old| old.source == Source::Lock)
        .map(|old| ((old.defined_in.path.as_str(), old.server.key(), old.source), &*old.listing));
    let carried_on = old().filter_map(|old| {
        let (config, key) = successor(old, comparison)?;
        Some(((config.file.path.as_str(), key, old.source), &*old.listing))
    });
    let known: HashMap<_, _> = in_place.chain(carried_on).collect();
    // A further copy of a server brings no text that the base's lock lacks.
    let locked = old().filter(|old| old.source == Source::Lock && !old.is_stray);
    let by_launch: HashMap<_, _> = locked.map(|old| (old.server.runs(), &*old.listing)).collect();
    let drift = |advertised: &'l Advertised<'a>| {
        let of_copy = || {
            let is_same =
                |old: &&Listing| advertised.source == Source::Lock && old.digest() == advertised.listing.digest();
            by_launch.get(&advertised.server.runs()).copied().filter(is_same)
        };
        let before = match advertised.source {
            Source::Live => Some(advertised.locked?),
            Source::Saved => return None,
            source => base.map(|_| {
                known
                    .get(&(advertised.defined_in.path.as_str(), advertised.server.key(), source))
                    .copied()
                    .or_else(of_copy)
            })?,
        };
        Some(Drift { advertised, is_first: before.is_none(), differences: differences(before, &advertised.listing) })
    };
    head.iter().filter_map(drift).filter(|drift| !drift.differences.is_empty()).collect()
}

pub(crate) fn losses<'a>(
    base: &[Advertised<'a>],
    head: &'a Inventory,
    lock: Option<&LockFile>,
    comparison: &Comparison<'a>,
) -> Vec<Loss<'a>> {
    let Some(lock) = lock else { return vec![Loss::Lock] };
    let servers = head
        .configs
        .iter()
        .flat_map(|config| config.servers().map(move |server| ((config.file.path.as_str(), server.key()), server)));
    let kept: HashMap<_, _> = servers.collect();
    let loss = |old: &Advertised<'a>| {
        let (config, key) = successor(old, comparison)?;
        let server = *kept.get(&(config.file.path.as_str(), key))?;
        // A server that was renamed without its entry is `lock-stale`, and its listing is still there.
        let entry = lock.lock.entry(&config.file, server).or_else(|| lock.lock.entry(old.defined_in, old.server));
        entry.is_none_or(|entry| entry.listing.is_none()).then_some(Loss::Listing(server))
    };
    base.iter().filter(|old| old.source == Source::Lock).filter_map(loss).collect()
}

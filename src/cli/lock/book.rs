//! What is stale or pending, with the copies of each server together.

use std::collections::BTreeMap;

use crate::listing::{Difference, differences};
use crate::lock::{Entry, Key, LaunchPrint, Ledger, Lock, lockable, sets_of_copies};
use crate::scan::{Error, Input};

/// A lock, and what waits to enter it.
pub(super) struct Book {
    pub(super) ledger: Ledger,
    pub(super) lock: Lock,
    pub(super) pending: Lock,
    sets: Vec<Vec<Key>>,
}

impl Book {
    /// The project's, then the proxy's own.
    pub(super) fn all(input: &Input) -> Result<Vec<Self>, Error> {
        let of_pins = |ledger: Ledger| {
            let (lock, pending) = (ledger.read()?.unwrap_or_default(), ledger.pending()?);
            Ok(Self { sets: pending.entries.keys().map(|key| vec![key.clone()]).collect(), lock, pending, ledger })
        };
        std::iter::once(Self::of_project(input)).chain(Ledger::of_pins().map(of_pins)).collect()
    }

    fn of_project(input: &Input) -> Result<Self, Error> {
        let (ledger, sets) = (input.ledger(), sets_of_copies(input.inventory()));
        let launches: BTreeMap<Key, LaunchPrint> = lockable(input.inventory())
            .map(|(config, server)| (Key::of(config, server), LaunchPrint::of(server)))
            .collect();
        let (noted, mut pending) = (ledger.pending()?, Lock::default());
        for set in &sets {
            // What another launch advertised says nothing of this one.
            let current = |key: &Key| {
                noted
                    .entries
                    .get(key)
                    .filter(|seen| launches.get(key).is_some_and(|launch| launch.exact == seen.launch.exact))
            };
            let Some(seen) = set.iter().find_map(current) else { continue };
            let of_copy = |key: &Key| Some((key.clone(), Entry { launch: launches.get(key)?.clone(), ..seen.clone() }));
            pending.entries.extend(set.iter().filter_map(of_copy));
        }
        Ok(Self { lock: input.current_lock()?, ledger, pending, sets })
    }

    /// Each server with its copies, and how what was seen of it differs from the lock.
    pub(super) fn waiting(&self) -> impl Iterator<Item = (&[Key], Vec<Difference<'_>>)> {
        let of_copy = |key: &Key| {
            let locked = self.lock.entries.get(key).and_then(|entry| entry.listing.as_ref());
            Some(differences(locked, self.pending.entries.get(key)?.listing.as_ref()?))
                .filter(|found| !found.is_empty())
        };
        self.sets.iter().filter_map(move |set| Some((set.as_slice(), set.iter().find_map(of_copy)?)))
    }
}

/// The copies of each server whose entry is out of date, and how it is.
pub(super) fn stale(input: &Input) -> Vec<(Vec<Key>, &'static str)> {
    let Some(lock) = input.lock() else { return Vec::new() };
    let behind: BTreeMap<Key, &str> = lockable(input.inventory())
        .filter_map(|(config, server)| Some((Key::of(config, server), lock.staleness(config, server)?.described())))
        .collect();
    let mut found = Vec::new();
    for set in sets_of_copies(input.inventory()) {
        let mut by_way: BTreeMap<&str, Vec<Key>> = BTreeMap::new();
        set.into_iter()
            .filter_map(|key| Some((*behind.get(&key)?, key)))
            .for_each(|(how, key)| by_way.entry(how).or_default().push(key));
        found.extend(by_way.into_iter().map(|(how, keys)| (keys, how)));
    }
    found.extend(lock.orphans(input.inventory()).into_iter().map(|key| (vec![key], "is no longer configured")));
    found
}

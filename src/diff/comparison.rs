//! Pairs the items of the base with those of the head.

use std::collections::{BTreeMap, HashMap, VecDeque};

use super::change::{Change, Delta};
use super::code::of_scripts;
use super::moves;
use crate::base::Sorting as _;
use crate::model::{Config, Inventory, Item, ItemKey};

#[derive(Default)]
pub(crate) struct Comparison<'a> {
    /// The changes to servers, sorted by file and name, and then all others in the order of their files.
    pub(crate) changes: Vec<Change<'a>>,
    /// Whether any config's text, or any script that one launches, differs.
    pub(crate) touches_configs: bool,
    /// By a base file's path: the head's file that carries on its history.
    successors: HashMap<&'a str, &'a Config>,
    /// By a base file's path and a server's old key: its new one.
    renames: HashMap<(&'a str, ItemKey<'a>), ItemKey<'a>>,
}

impl<'a> Comparison<'a> {
    pub(crate) fn of(base: &'a Inventory, head: &'a Inventory) -> Self {
        let mut comparison = Self::default();
        for (before, after) in moves::pair_files(base, head) {
            comparison.add_file(base, before, after);
        }
        comparison.changes.order_by_key(|change| {
            let server = Some(change.item()).filter(|item| item.is_server());
            (server.is_none(), server.map(|server| (&change.config.file.path, server.key())))
        });
        comparison
    }

    /// The head's file that stands for the base's file at `path`.
    pub(crate) fn successor(&self, path: &str) -> Option<&'a Config> {
        self.successors.get(path).copied()
    }

    /// The key that a server of the base's file at `path` has now.
    pub(crate) fn current_key<'k>(&'k self, path: &'k str, key: ItemKey<'k>) -> ItemKey<'k> {
        let renames: &HashMap<(&'k str, ItemKey<'k>), ItemKey<'k>> = &self.renames;
        renames.get(&(path, key)).copied().unwrap_or(key)
    }

    fn add_file(&mut self, base: &'a Inventory, before: Option<&'a Config>, after: Option<&'a Config>) {
        if let (Some(before), Some(after)) = (before, after) {
            self.successors.insert(&before.file.path, after);
        }
        let is_same = |(before, after): (&Config, &Config)| {
            before.file.path == after.file.path
                && (before.file.text == after.file.text || before.file.text.lines().eq(after.file.text.lines()))
        };
        self.touches_configs |= !before.zip(after).is_some_and(is_same);
        // Nothing is known of a file that could not be read, so its items are not "removed".
        let Some(config) = after.or(before).filter(|config| config.is_read()) else { return };
        let [old_servers, new_servers] =
            [before, after].map(|side| Vec::from_iter(side.into_iter().flat_map(Config::servers)));
        let [old_settings, new_settings] =
            [before, after].map(|side| Vec::from_iter(side.into_iter().flat_map(Config::settings)));
        for delta in of_servers(&old_servers, &new_servers).into_iter().chain(of_settings(&old_settings, &new_settings))
        {
            let delta = as_override(base, delta);
            if let (Delta::Renamed { before: old, after: new }, Some(before)) = (&delta, before) {
                self.renames.insert((&before.file.path, old.key()), new.key());
            }
            self.touches_configs |= matches!(delta, Delta::ScriptChanged { .. });
            self.changes.push(Change { config, file_is_gone: after.is_none(), delta });
        }
    }
}

/// An entry that is merged into a server of the base's is an edit to that server, although its own file never had it.
fn as_override<'a>(base: &'a Inventory, delta: Delta<'a>) -> Delta<'a> {
    let Delta::Added(server) = delta else { return delta };
    let lower_file = server.facts.filled.as_ref().and_then(|filled| base.config(filled.inherits_from.as_ref()?));
    let lower = lower_file.and_then(|file| file.servers().find(|lower| lower.key() == server.key()));
    lower.map_or(delta, |lower| Delta::changed(lower, server))
}

/// A server is known by its name. One with a new name and the entry of one that is gone was renamed.
fn of_servers<'a>(before: &[&'a Item], after: &[&'a Item]) -> Vec<Delta<'a>> {
    let mut unmatched: HashMap<ItemKey<'a>, &Item> = before.iter().map(|&server| (server.key(), server)).collect();
    let (mut deltas, mut new_names) = (Vec::new(), Vec::new());
    for &server in after {
        let Some(old) = unmatched.remove(&server.key()) else {
            new_names.push(server);
            continue;
        };
        // Under another key it is loaded by another client, or for the first time.
        if server.stands_under.iter().any(|key| !old.stands_under.contains(key))
            && old.entry_digest() == server.entry_digest()
        {
            deltas.push(Delta::Added(server));
            continue;
        }
        deltas.extend(of_scripts(old, server));
        deltas.extend((old.entry_digest() != server.entry_digest()).then(|| Delta::changed(old, server)));
    }
    let mut old_names: HashMap<_, VecDeque<&Item>> = HashMap::new();
    for old in before.iter().filter(|old| unmatched.contains_key(&old.key())) {
        old_names.entry((old.key().0, old.entry_digest())).or_default().push_back(old);
    }
    for server in new_names {
        match old_names.get_mut(&(server.key().0, server.entry_digest())).and_then(VecDeque::pop_front) {
            Some(old) => deltas.extend(of_scripts(old, server).chain([Delta::Renamed { before: old, after: server }])),
            None => deltas.push(Delta::Added(server)),
        }
    }
    deltas.extend(old_names.into_values().flatten().map(Delta::Removed));
    deltas
}

/// An event may have several hooks under one name, so those that are the same pair up first, and the rest in order.
fn of_settings<'a>(before: &[&'a Item], after: &[&'a Item]) -> Vec<Delta<'a>> {
    let mut by_entry: HashMap<_, VecDeque<&Item>> = HashMap::new();
    for old in before {
        by_entry.entry((&old.name.text, old.entry_digest())).or_default().push_back(old);
    }
    let (mut deltas, mut different) = (Vec::new(), Vec::new());
    for &new in after {
        match by_entry.get_mut(&(&new.name.text, new.entry_digest())).and_then(VecDeque::pop_front) {
            Some(old) => deltas.extend(of_scripts(old, new)),
            None => different.push(new),
        }
    }
    let mut gone: Vec<&Item> = by_entry.into_values().flatten().collect();
    gone.order_by_key(|old| (old.name.span, old.number));
    let mut by_name: BTreeMap<_, VecDeque<&Item>> = BTreeMap::new();
    gone.into_iter().for_each(|old| by_name.entry(&old.name.text).or_default().push_back(old));
    for new in different {
        match by_name.get_mut(&new.name.text).and_then(VecDeque::pop_front) {
            Some(old) => deltas.extend(of_scripts(old, new).chain([Delta::changed(old, new)])),
            None => deltas.push(Delta::Added(new)),
        }
    }
    deltas.extend(by_name.into_values().flatten().map(Delta::Removed));
    deltas
}

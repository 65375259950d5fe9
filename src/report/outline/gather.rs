//! Gathers what is alike, and keeps the order in which it came.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

/// No list in the result is empty.
pub(super) fn alike<T, Key: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> Key) -> Vec<Vec<T>> {
    let (mut lists, mut by_key): (Vec<Vec<T>>, HashMap<Key, usize>) = Default::default();
    for item in items {
        let at = *by_key.entry(key(&item)).or_insert(lists.len());
        match lists.get_mut(at) {
            Some(list) => list.push(item),
            None => lists.push(vec![item]),
        }
    }
    lists
}

/// The first item for each key.
pub(super) fn distinct<T, Key: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> Key) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(key(item))).collect()
}

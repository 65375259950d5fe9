//! The protections that a change takes away, and the exceptions that it makes.

use std::collections::HashSet;

use super::{Change, Delta};
use crate::command::Launch;
use crate::model::{Guard, GuardKind, Item, Loophole};

/// Each guard that is gone is compared with all that are left, so past this many it counts as lost.
const MOST_COMPARED: usize = 1000;

/// Those for which nothing in the file stands in.
pub(crate) fn lost_guards<'a>(change: &Change<'a>) -> Vec<&'a Guard> {
    let (before, after) = match &change.delta {
        Delta::Changed(edit) => (edit.before.item, Some(edit.after.item)),
        Delta::Removed(item) => (*item, None),
        _ => return Vec::new(),
    };
    // What a subagent was held back by goes away with the subagent, and a sample holds nobody back.
    let held_nothing_else = || !change.config.is_live || change.config.items.iter().any(|item| item.kind.is_prompt());
    if before.facts.guards.is_empty() || (change.file_is_gone && held_nothing_else()) {
        return Vec::new();
    }
    let commands = |item: &Item| Vec::from_iter(item.facts.launches.iter().map(Launch::unversioned_digest));
    let is_hook = before.facts.guards.iter().any(|guard| guard.kind == GuardKind::Matcher);
    let others = change
        .config
        .items
        .iter()
        .filter(|other| !change.file_is_gone && (!is_hook || commands(other) == commands(before)));
    let left: Vec<&Guard> = others.chain(after).flat_map(|item| &item.facts.guards).collect();
    let same: HashSet<(&str, usize)> = left.iter().map(|guard| (guard.name.as_str(), guard.strength)).collect();
    let gone = before.facts.guards.iter().filter(|guard| !same.contains(&(&guard.name, guard.strength))).enumerate();
    // A setting that is now switched off is reported as a loophole, which shows its new value.
    let is_switched_off =
        after.is_some_and(|after| after.facts.loopholes.iter().any(|loophole| loophole.is_whole_item));
    let is_lost =
        |(index, guard): &(usize, &Guard)| *index >= MOST_COMPARED || !left.iter().any(|other| other.covers(guard));
    gone.filter(is_lost).map(|(_, guard)| guard).filter(|_| !is_switched_off).collect()
}

pub(crate) fn new_loopholes<'a>(change: &Change<'a>) -> Vec<&'a Loophole> {
    match &change.delta {
        Delta::Added(item) => item.facts.loopholes.iter().filter(|loophole| !loophole.needs_earlier_list).collect(),
        Delta::Changed(edit) => {
            let known: HashSet<&str> =
                edit.before.item.facts.loopholes.iter().map(|loophole| loophole.name.as_str()).collect();
            edit.after
                .item
                .facts
                .loopholes
                .iter()
                .filter(|loophole| !known.contains("*") && !known.contains(loophole.name.as_str()))
                .collect()
        }
        _ => Vec::new(),
    }
}

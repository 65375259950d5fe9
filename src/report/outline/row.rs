//! One change with all the files that it is made in.

use std::cmp::Reverse;

use super::gather::{alike, distinct};
use crate::base::Severity;
use crate::base::Sorting as _;
use crate::base::text::{Message, Safe, message};
use crate::report::model::ChangedScript;
use crate::report::told::Told;
use crate::report::{Change, ChangeKind, ItemType, Location, Report};

pub(in crate::report) struct Row<'a> {
    pub(in crate::report) kind: ChangeKind,
    /// "server", "script".
    pub(in crate::report) noun: &'static str,
    /// A hook has several if it is the same for several events.
    pub(in crate::report) names: Vec<Safe>,
    pub(in crate::report) told: Vec<Told>,
    pub(in crate::report) places: Vec<&'a Location>,
    worst: Option<Severity>,
    rank: ItemType,
}

/// By their worst new finding, then by their kind of item. What is gone comes last among its equals.
pub(super) fn of(report: &Report) -> Vec<Row<'_>> {
    let changes = alike(&report.changes, |change| {
        let name = (change.item != ItemType::Hook).then(|| name(change));
        // Copies of a new server may be spelt differently for each client, and the row then gives each spelling.
        let is_whole_server =
            change.item == ItemType::Server && matches!(change.kind, ChangeKind::Added | ChangeKind::Removed);
        let what = if is_whole_server { Ok(&change.runs) } else { Err(&change.told) };
        (change.kind, change.item, name, what)
    });
    let scripts = alike(&report.scripts, |script| &script.path);
    let mut rows: Vec<Row<'_>> =
        changes.iter().map(|copies| of_changes(copies)).chain(scripts.iter().map(|uses| of_script(uses))).collect();
    rows.order_by_key(|row| {
        (Reverse(row.worst.filter(|worst| *worst > Severity::Low)), row.kind == ChangeKind::Removed, row.rank)
    });
    rows
}

fn name(change: &Change) -> Safe {
    Safe::join(change.scope.iter().chain(&change.server).chain(&change.setting), " > ")
}

/// One place for each file, since a hook may stand in one file many times.
fn places<'a>(all: impl Iterator<Item = &'a Location>) -> Vec<&'a Location> {
    distinct(all, |place| &place.source)
}

fn of_changes<'a>(copies: &[&'a Change]) -> Row<'a> {
    let first = copies[0];
    Row {
        kind: first.kind,
        noun: first.item.noun(),
        names: distinct(copies.iter().map(|change| name(change)), Safe::clone),
        told: distinct(copies.iter().flat_map(|change| &change.told), |told| *told).into_iter().cloned().collect(),
        places: places(copies.iter().map(|change| &change.place)),
        worst: copies.iter().filter_map(|change| change.worst).max(),
        rank: first.item,
    }
}

fn of_script<'a>(uses: &[&'a ChangedScript]) -> Row<'a> {
    let users = distinct(uses.iter().map(|script| script.user.clone()), Safe::clone);
    Row {
        kind: ChangeKind::Changed,
        noun: "script",
        names: vec![uses[0].path.clone()],
        told: vec![Told::plain(message!("used by {}", Message::list(&users)))],
        places: places(uses.iter().map(|script| &script.place)),
        worst: uses.iter().filter_map(|script| script.worst).max(),
        rank: ItemType::Hook,
    }
}

impl Row<'_> {
    /// "12 skills added and 1 hook changed".
    pub(in crate::report) fn tally(rows: &[Self]) -> Message {
        let kinds = alike(rows, |row| (row.noun, row.kind));
        let count =
            |rows: &Vec<&Self>| message!("{} {}", Message::count(rows.len(), rows[0].noun), rows[0].kind.as_str());
        Message::whole_list(&Vec::from_iter(kinds.iter().map(count)))
    }
}

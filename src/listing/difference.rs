//! How two listings of one server differ.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::inspection::part_of;
use super::{Definition, Listing, Stretch, inspect, words};
use crate::base::Sorting as _;
use crate::base::text::{Safe, Span};
use crate::source::document::{Node, Value, to_json};

/// One definition that was added, removed or changed.
pub(crate) struct Difference<'a> {
    /// As it is now, or as it was if it is gone.
    pub(crate) definition: &'a Definition,
    pub(crate) before: Option<&'a Definition>,
    pub(crate) after: Option<&'a Definition>,
    /// The detector flags either side.
    pub(crate) is_suspect: bool,
}

/// One value within a definition that differs.
pub(crate) struct FieldEdit {
    pub(crate) part: &'static str,
    pub(crate) path: Safe,
    pub(crate) words: Vec<Stretch>,
}

/// How much of a difference is shown.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Report,
    Everything,
}

/// In the order of kinds and names.
pub(crate) fn differences<'a>(before: Option<&'a Listing>, after: &'a Listing) -> Vec<Difference<'a>> {
    let mut by_key: BTreeMap<_, [Vec<&Definition>; 2]> = BTreeMap::new();
    for (side, listing) in [before, Some(after)].into_iter().enumerate() {
        for definition in listing.into_iter().flat_map(|listing| &listing.definitions) {
            by_key.entry(definition.key()).or_default()[side].push(definition);
        }
    }
    let mut found = Vec::new();
    for [mut old, mut new] in by_key.into_values() {
        let [was, is] =
            [&old, &new].map(|side| side.iter().map(|definition| definition.fingerprint()).collect::<HashSet<_>>());
        old.retain(|definition| !is.contains(&definition.fingerprint()));
        new.retain(|definition| !was.contains(&definition.fingerprint()));
        for side in [&mut old, &mut new] {
            side.order_by_key(|definition| definition.fingerprint());
        }
        let pairs = (0..old.len().max(new.len())).map(|index| (old.get(index).copied(), new.get(index).copied()));
        found.extend(pairs.filter_map(|(before, after)| {
            Some(Difference { definition: after.or(before)?, before, after, is_suspect: false })
        }));
    }
    if !found.is_empty() {
        let differing: HashSet<_> = found.iter().map(|difference| difference.definition.key()).collect();
        let inspections = before
            .into_iter()
            .chain([after])
            .flat_map(|listing| inspect(listing, |definition| differing.contains(&definition.key())));
        let suspect: HashSet<_> = inspections
            .filter(|found| found.is_suspect() || !found.abuses.is_empty())
            .map(|found| found.definition.key())
            .collect();
        found.iter_mut().for_each(|difference| difference.is_suspect = suspect.contains(&difference.definition.key()));
    }
    found
}

impl Difference<'_> {
    pub(crate) fn verb(&self) -> &'static str {
        match (self.before, self.after) {
            (None, _) => "added",
            (_, None) => "removed",
            _ => "changed",
        }
    }

    /// The parts of a changed definition that differ: "description", "schema".
    pub(crate) fn parts(&self) -> Vec<&'static str> {
        let Some((before, after)) =
            self.before.zip(self.after).map(|(before, after)| (before.canonical(), after.canonical()))
        else {
            return Vec::new();
        };
        let keys: BTreeSet<&str> =
            before.members().iter().chain(after.members()).map(|member| &*member.key.text).collect();
        let [old, new] = [before, after].map(|node| {
            node.members().iter().map(|member| (&*member.key.text, member.value.digest())).collect::<HashSet<_>>()
        });
        let differing: HashSet<&str> = old.symmetric_difference(&new).map(|(key, _)| *key).collect();
        keys.into_iter()
            .filter(|key| differing.contains(key))
            .map(part_of)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// Where it shows in the new side's file, for an annotation to land on a line of the diff.
    pub(crate) fn first_changed_value(&self) -> Option<Span> {
        let (mut old, mut new) = (self.before.map(Definition::canonical), self.after?.canonical());
        while let Some(parent) = old.filter(|old| old.is_map()) {
            let known: HashSet<_> =
                parent.members().iter().map(|member| (&member.key.text, member.value.digest())).collect();
            let Some(member) =
                new.members().iter().find(|member| !known.contains(&(&member.key.text, member.value.digest())))
            else {
                break;
            };
            (old, new) = (parent.get(&member.key.text), &member.value);
        }
        Some(if self.before.is_some() { new.span } else { self.definition.name.span })
    }

    /// Value by value. A report has only the description of a new definition, and nothing of a suspect one.
    pub(crate) fn edits(&self, extent: Extent) -> Vec<FieldEdit> {
        let is_brief = extent == Extent::Report;
        if self.after.is_none() || (is_brief && self.is_suspect) {
            return Vec::new();
        }
        let mut values = Values::new();
        for (side, definition) in [self.before, self.after].into_iter().enumerate() {
            for member in definition.into_iter().flat_map(|definition| definition.canonical().members()) {
                flatten(&member.value, (part_of(&member.key.text), step("", &member.key.text)), side, &mut values);
            }
        }
        let is_shown = |part: &str| {
            self.before.is_some() || (part != "name" && !is_brief) || matches!(part, "description" | "instructions")
        };
        let (most, characters) = if is_brief { (20, 600) } else { (usize::MAX, usize::MAX) };
        let differing = values.into_iter().filter(|((part, _), [old, new])| old != new && is_shown(part)).take(most);
        differing
            .map(|((part, path), [old, new])| FieldEdit {
                part,
                path: Safe::path(&path),
                words: words::diff(&old, &new, characters),
            })
            .collect()
    }
}

/// By part and path: the text on each side.
type Values = BTreeMap<(&'static str, String), [String; 2]>;

fn flatten(node: &Node, (part, path): (&'static str, String), side: usize, values: &mut Values) {
    let is_nested = |item: &Node| item.is_map() || matches!(item.value, Value::List(_));
    if !node.members().is_empty() {
        node.members()
            .iter()
            .for_each(|member| flatten(&member.value, (part, step(&path, &member.key.text)), side, values));
    } else if node.items().iter().any(is_nested) {
        node.items()
            .iter()
            .enumerate()
            .for_each(|(index, item)| flatten(item, (part, step(&path, &index.to_string())), side, values));
    } else {
        let show = |node: &Node| {
            node.as_str().filter(|text| !text.is_empty()).map_or_else(|| to_json(node, false), str::to_owned)
        };
        let text = if node.items().is_empty() {
            show(node)
        } else {
            node.items().iter().map(show).collect::<Vec<_>>().join(" ")
        };
        let kept = &mut values.entry((part, path)).or_default()[side];
        kept.extend([if kept.is_empty() { "" } else { " " }, &text]);
    }
}

/// Long keys are cut, or deep ones would take quadratic memory.
fn step(path: &str, key: &str) -> String {
    let (path, key) = (&path[..path.floor_char_boundary(400)], &key[..key.floor_char_boundary(200)]);
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}

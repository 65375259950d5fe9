//! Where two command lines, two texts or two entries part ways, without what they share.

use std::collections::{BTreeMap, HashMap};

use crate::base::secret::mask_key;
use crate::base::text::{Digest, Safe};
use crate::command::{Launch, Role, Word};
use crate::model::Item;
use crate::source::document::{Node, Value};

/// The words between the start and the end that two command lines share, masked. `None` is no word.
pub(crate) struct Passage {
    pub(crate) before: Option<Safe>,
    pub(crate) after: Option<Safe>,
    /// All that differs is source code, which is never shown.
    pub(crate) is_code: bool,
}

pub(crate) fn passage(before: &Item, after: &Item) -> Passage {
    let [old, new] =
        [before, after].map(|item| Vec::from_iter(item.facts.launches.iter().flat_map(Launch::described_words)));
    let is_same = |(one, other): &(&(Word, Safe), &(Word, Safe))| one.0.written == other.0.written;
    let mut start = old.iter().zip(&new).take_while(is_same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(is_same).count();
    let differing = |words: &[(Word, Safe)], start: usize| start..words.len() - end;
    let is_code = [&old, &new]
        .iter()
        .all(|words| matches!(&words[differing(words, start)], [(word, _)] if word.role == Role::Opaque));
    // A value says little without its option.
    let is_value = |words: &&Vec<(Word, Safe)>| {
        words[differing(words, start)]
            .first()
            .is_some_and(|(word, _)| word.role == Role::Argument && !word.text.starts_with('-'))
    };
    if start > 0 && old[start - 1].0.is_bare_flag() && [&old, &new].iter().all(is_value) {
        start -= 1;
    }
    let [before, after] = [&old, &new].map(|words| {
        let words = &words[differing(words, start)];
        (!words.is_empty()).then(|| Safe::join(words.iter().map(|(_, shown)| shown), " "))
    });
    Passage { before, after, is_code }
}

/// How many lines of what a model reads were removed, and how many added. A line that only moved is neither.
pub(crate) fn changed_lines(before: &Item, after: &Item) -> (usize, usize) {
    let mut counts: HashMap<&str, [usize; 2]> = HashMap::new();
    for (side, item) in [before, after].into_iter().enumerate() {
        let lines = item.facts.texts.iter().flat_map(|text| text.text.text.lines());
        lines.filter(|line| !line.trim().is_empty()).for_each(|line| counts.entry(line).or_default()[side] += 1);
    }
    counts.values().fold((0, 0), |(removed, added), [old, new]| {
        (removed + old.saturating_sub(*new), added + new.saturating_sub(*old))
    })
}

/// The keys of an entry whose values differ, for an item that has no field for them. Only switches and small numbers are shown.
pub(crate) fn changed_keys(before: &Item, after: &Item) -> Vec<(Safe, [Option<Safe>; 2])> {
    let mut by_key: BTreeMap<&str, [Option<&Node>; 2]> = BTreeMap::new();
    for (side, item) in [before, after].into_iter().enumerate() {
        for member in item.entries.iter().flat_map(Node::members) {
            by_key.entry(&member.key.text).or_default()[side] = Some(&member.value);
        }
    }
    let digest = |value: Option<&Node>| -> Option<Digest> { value.map(Node::digest) };
    let show = |key: &str, node: &Node| match &node.value {
        Value::Bool(switch) => Safe::formatted(*switch),
        Value::Number(number) if key.to_ascii_lowercase().contains("timeout") => Safe::version(number).shortened(12),
        _ => Safe::mask(),
    };
    let differing = by_key.into_iter().filter(|(_, [old, new])| digest(*old) != digest(*new));
    differing.map(|(key, values)| (mask_key(key), values.map(|value| value.map(|node| show(key, node))))).collect()
}

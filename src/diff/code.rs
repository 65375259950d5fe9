//! Compares the code that an item runs on the two sides.

use std::collections::{HashMap, HashSet};

use super::change::Delta;
use crate::base::text::{Digest, Spanned};
use crate::command::Launch;
use crate::model::Item;
use crate::model::code::{CodePart, UnitKind};

/// One delta for each script that the launch names, as findings' ids have had it since the first release, and one for all the rest.
pub(super) fn of_scripts<'a>(old: &'a Item, item: &'a Item) -> impl Iterator<Item = Delta<'a>> {
    let was_named = |script: &Spanned| {
        old.entry_digest() == item.entry_digest()
            || old.facts.scripts.iter().any(|(known, _)| known.text == script.text)
    };
    let is_known = |content: &Digest| old.facts.scripts.iter().any(|(_, known)| known == content);
    let named: Vec<_> =
        item.facts.scripts.iter().filter(|(script, content)| !is_known(content) && was_named(script)).collect();
    let mut further = changed_parts(old, item);
    further.retain(|part| named.iter().all(|(_, content)| *content != part.unit.content));
    // A script that is gone needs no mention beside the edit that dropped it.
    let is_gone = named.is_empty() && further.is_empty();
    let further = if is_gone { lost_parts(old, item) } else { further };
    let rest = further.split_first().map(|(first, others)| Delta::ScriptChanged {
        item,
        script: &first.name,
        content: match others {
            [] if !is_gone => first.unit.content,
            _ => Digest::of_parts(further.iter().map(|part| part.unit.content)),
        },
        others: others.iter().map(|part| &part.name).collect(),
        is_gone,
    });
    // A script is shown by its path in the tree, however the launch spells that.
    let in_tree = |content: &Digest| {
        item.facts.code.parts.iter().find(|part| part.unit.content == *content).map(|part| &part.name)
    };
    let of_named = move |(script, content): &'a (Spanned, Digest)| Delta::ScriptChanged {
        item,
        script: in_tree(content).unwrap_or(script),
        content: *content,
        others: Vec::new(),
        is_gone: false,
    };
    named.into_iter().map(of_named).chain(rest)
}

/// Those that differ, and those that are new although what starts them is not.
fn changed_parts<'a>(old: &Item, item: &'a Item) -> Vec<&'a CodePart> {
    let parts = &item.facts.code.parts;
    let before: HashMap<&str, Digest> =
        old.facts.code.parts.iter().map(|part| (&*part.name.text, part.unit.content)).collect();
    let contents: HashSet<Digest> = before.values().copied().collect();
    let starts_the_same = std::cell::LazyCell::new(|| has_same_commands(old, item));
    let is_changed = |part: &&CodePart| match before.get(&*part.name.text) {
        Some(content) if part.unit.kind == UnitKind::Submodule => {
            *content != part.unit.content && ![*content, part.unit.content].contains(&Digest::default())
        }
        Some(content) => *content != part.unit.content,
        None if part.unit.kind == UnitKind::Submodule || contents.contains(&part.unit.content) => false,
        None => {
            part.started_by.is_some_and(|starter| before.contains_key(&*parts[starter].name.text)) || *starts_the_same
        }
    };
    parts.iter().filter(is_changed).collect()
}

fn lost_parts<'a>(old: &'a Item, item: &Item) -> Vec<&'a CodePart> {
    let parts = &item.facts.code.parts;
    let names: HashSet<&str> = parts.iter().map(|part| &*part.name.text).collect();
    let contents: HashSet<Digest> = parts.iter().map(|part| part.unit.content).collect();
    let is_lost = |part: &&CodePart| {
        part.unit.kind != UnitKind::Submodule
            && !names.contains(&*part.name.text)
            && !contents.contains(&part.unit.content)
    };
    let lost: Vec<_> = old.facts.code.parts.iter().filter(is_lost).collect();
    if lost.is_empty() || has_same_commands(old, item) { lost } else { Vec::new() }
}

fn has_same_commands(old: &Item, item: &Item) -> bool {
    old.facts.commands().map(Launch::unversioned_digest).eq(item.facts.commands().map(Launch::unversioned_digest))
}

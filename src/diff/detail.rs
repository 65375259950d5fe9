//! A changed item, field by field.

use std::collections::{BTreeMap, HashSet};

use crate::base::secret::{mask_key, mask_name};
use crate::base::text::{Digest, Safe, Span, Spanned};
use crate::command::{Action, Launch, Role, flatten};
use crate::model::{Field, Item, Slot};
use crate::source::document::{Node, Value};

const LONGEST_VALUE: usize = 300;

/// One field before and after, masked. `None` is a field that is not there.
pub(crate) struct Detail {
    pub(crate) field: Safe,
    pub(crate) before: Option<Safe>,
    pub(crate) after: Option<Safe>,
    pub(crate) shape: Shape,
}

pub(crate) enum Shape {
    /// The packages or the images that run.
    Named,
    /// The program or its arguments.
    CommandLine,
    /// With the entries that only one side has.
    List {
        removed: Vec<Safe>,
        added: Vec<Safe>,
    },
    Value(Slot),
}

pub(crate) fn details(before: &Item, after: &Item) -> Vec<Detail> {
    let mut details = Vec::new();
    for label in ["package", "image"] {
        let (old, new) = (named(before, label), named(after, label));
        let texts = |names: &[(&str, Safe)]| names.iter().map(|(text, _)| (*text).to_owned()).collect::<Vec<_>>();
        let shown = |names: &[(&str, Safe)]| Some(Safe::join(names.iter().map(|(_, shown)| shown), ", "));
        if !old.is_empty() && !new.is_empty() && texts(&old) != texts(&new) {
            details.push(Detail {
                field: Safe::own(label),
                before: shown(&old),
                after: shown(&new),
                shape: Shape::Named,
            });
        }
    }
    let [old, new] =
        [before, after].map(|server| Vec::from_iter(server.facts.proxy_words.iter().map(|word| &word.text)));
    if old != new {
        details.push(Detail {
            field: Safe::own("wrapper"),
            before: show_proxy(before),
            after: show_proxy(after),
            shape: Shape::Value(Slot::Other),
        });
    }
    let is_line_explained = !details.is_empty() && unnamed_words(before) == unnamed_words(after);

    let mut by_path: BTreeMap<&str, [Vec<&Field>; 2]> = BTreeMap::new();
    for (side, server) in [before, after].into_iter().enumerate() {
        for field in server.fields.iter().filter(|field| !(is_line_explained && is_command_line(field))) {
            by_path.entry(&field.path).or_default()[side].push(field);
        }
    }
    for (path, [old, new]) in by_path {
        let digest = |copies: &[&Field]| Digest::of_parts(copies.iter().map(|field| field.value.digest()));
        if digest(&old) != digest(&new) {
            details.push(Detail {
                field: mask_key(path),
                before: show(before, &old),
                after: show(after, &new),
                shape: shape(&old, &new),
            });
        }
    }
    details
}

fn shape(old: &[&Field], new: &[&Field]) -> Shape {
    let all = || old.iter().chain(new);
    if all().any(|field| is_command_line(field)) {
        return Shape::CommandLine;
    }
    if !all().all(|field| matches!(field.value.value, Value::List(_))) {
        return Shape::Value(all().next().map_or(Slot::Other, |field| field.slot));
    }
    let [old, new] = [old, new].map(|copies| Vec::from_iter(copies.iter().flat_map(|field| entries(field))));
    let only_in = |side: &[(Digest, Safe)], other: &[(Digest, Safe)]| {
        let mut known: HashSet<Digest> = other.iter().map(|(digest, _)| *digest).collect();
        side.iter().filter(|(digest, _)| known.insert(*digest)).map(|(_, shown)| shown.clone()).collect()
    };
    Shape::List { removed: only_in(&old, &new), added: only_in(&new, &old) }
}

/// Each entry of a list: what it is compared by, and how it is shown.
pub(crate) fn entries(field: &Field) -> Vec<(Digest, Safe)> {
    let entry =
        |node: &Node| (node.digest(), Field { value: node.clone(), ..field.clone() }.shown().shortened(LONGEST_VALUE));
    field.value.items().iter().map(entry).collect()
}

fn show_proxy(server: &Item) -> Option<Safe> {
    let show = |word: &Spanned| match word.text.split_once('=') {
        Some((option, value)) => Safe::join([&mask_name(option), &mask_name(value)], "="),
        None => mask_name(&word.text),
    };
    let words: Vec<Safe> = server.facts.proxy_words.iter().map(show).collect();
    let line = Safe::join(std::iter::once(&Safe::own("mcplatch")).chain(&words), " ");
    (!words.is_empty()).then(|| line.shortened(LONGEST_VALUE))
}

fn is_command_line(field: &Field) -> bool {
    matches!(field.slot, Slot::Command | Slot::Arguments)
}

/// The packages or the images that a server runs: as written, and as shown.
fn named<'a>(server: &'a Item, label: &str) -> Vec<(&'a str, Safe)> {
    let wanted = server.facts.steps().filter(|step| match step.action {
        Action::Package(_) | Action::Dependency(_) => label == "package",
        Action::Image(_) => label == "image",
        _ => false,
    });
    wanted.map(|step| (&*step.word.written, step.word.shown())).collect()
}

fn unnamed_words(server: &Item) -> Vec<Option<&str>> {
    let words = server.facts.launches.iter().flat_map(|launch| flatten(&launch.words));
    words.map(|word| (!matches!(word.role, Role::Named { .. })).then_some(&*word.written)).collect()
}

fn show(server: &Item, copies: &[&Field]) -> Option<Safe> {
    let each: Vec<Safe> = copies
        .iter()
        .take(4)
        .map(|field| {
            let is_run = is_command_line(field) || field.slot == Slot::Helper;
            let spans: Vec<Span> = field.value.scalars().iter().map(|scalar| scalar.span).collect();
            server
                .facts
                .commands()
                .filter(|_| is_run)
                .find_map(|launch| show_part(launch, &spans))
                .unwrap_or_else(|| field.shown())
        })
        .collect();
    (!each.is_empty()).then(|| Safe::join(&each, " or ").shortened(LONGEST_VALUE))
}

/// The words of `launch` that come from the values at `spans`.
fn show_part(launch: &Launch, spans: &[Span]) -> Option<Safe> {
    let spans: HashSet<&Span> = spans.iter().collect();
    Some(launch.shown_where(|word| spans.contains(&word.span))).filter(|shown| !shown.as_str().is_empty())
}

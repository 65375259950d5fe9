//! What a row says of a change: only the difference, and never the same text before and after.

use crate::base::secret::mask_key;
use crate::base::text::{Message, Part as _, Safe, message};
use crate::command::Launch;
use crate::diff::{self, Detail, Passage, Shape};
use crate::model::{Field, Item, Slot};

/// One line of a row. Its list stands apart, so that each format can choose how much of it to show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Told {
    start: Message,
    entries: Vec<Safe>,
}

impl Told {
    pub(super) fn plain(start: Message) -> Self {
        Self { start, entries: Vec::new() }
    }

    pub(super) fn is_longer_than(&self, most: usize) -> bool {
        self.entries.len() > most
    }

    /// With at most `most` entries of its list.
    pub(super) fn written(&self, most: usize) -> String {
        let entries: Vec<String> = self.entries.iter().take(most).map(Safe::render).collect();
        let rest = self.entries.len() - entries.len();
        let rest = if rest > 0 { format!(" and {rest} more") } else { String::new() };
        format!("{}{}{rest}", self.start, entries.join(", "))
    }
}

/// Of an item that is new or gone.
pub(super) fn of_item(item: &Item) -> Vec<Told> {
    if let Some(remark) = &item.facts.remark {
        let approvals = item.fields_in(Slot::Approval).map(|field| of_field(item, field));
        let commands = item.facts.launches.iter().map(|launch| Told::plain(message!("runs {}", launch.described())));
        return std::iter::once(Told::plain(remark.clone())).chain(approvals).chain(commands).collect();
    }
    let launches = item.facts.launches.iter().take(4).map(Launch::described);
    let mut runs: Vec<Safe> =
        launches.chain(item.facts.urls.iter().take(4).map(|(url, _)| url.shown.clone())).collect();
    if runs.is_empty() || item.facts.summary.is_some() {
        runs = Vec::from_iter(Some(item.runs()).filter(|runs| !runs.as_str().is_empty()));
    }
    runs.dedup();
    match (runs.is_empty(), item.is_server()) {
        (false, _) => runs.iter().map(|runs| Told::plain(message!("{}", runs))).collect(),
        (true, true) => vec![Told::plain("what it runs is not in the config".into())],
        (true, false) => item.fields.iter().map(|field| of_field(item, field)).collect(),
    }
}

fn of_field(item: &Item, field: &Field) -> Told {
    let start = label(item, &mask_key(&field.path));
    match diff::entries(field) {
        entries if entries.is_empty() => Told::plain(message!("{}{}", start, field.shown())),
        entries => Told { start, entries: entries.into_iter().map(|(_, shown)| shown).collect() },
    }
}

/// "`args`: ". It is empty where the row's name has said it already, as `permissions.allow` has of `allow`.
fn label(item: &Item, field: &Safe) -> Message {
    let (name, path) = (item.shown_name(), field.as_str());
    let own_key = name.as_str().rsplit('.').next().unwrap_or_default();
    match path.strip_prefix(own_key).and_then(|rest| rest.strip_prefix('.')) {
        _ if item.is_server() => message!("{}: ", field),
        _ if path == own_key || path == name.as_str() => Message::default(),
        Some(inner) => message!("{}: ", Safe::masked(inner)),
        None => message!("{}: ", field),
    }
}

pub(super) fn of_edit(before: &Item, after: &Item, details: &[Detail]) -> Vec<Told> {
    let is_command_line = |detail: &Detail| matches!(detail.shape, Shape::CommandLine);
    let line = details.iter().any(is_command_line).then(|| of_command_line(diff::passage(before, after)));
    // The command line's own words name a new package too, unless they were cut short.
    let is_in_line = |detail: &Detail| {
        let shows = |line: &Message| detail.after.as_ref().is_some_and(|name| line.as_str().contains(name.as_str()));
        matches!(detail.shape, Shape::Named) && line.as_ref().is_some_and(shows)
    };
    let fields = details.iter().filter(|detail| !is_command_line(detail) && !is_in_line(detail));
    let mut told: Vec<Told> = line.iter().cloned().map(Told::plain).collect();
    told.extend(fields.flat_map(|detail| of_detail(after, detail)));
    told.extend(of_text(diff::changed_lines(before, after)).map(Told::plain));
    if told.is_empty() && before.runs() != after.runs() {
        told.push(Told::plain(of_value(Message::default(), Some(&before.runs()), Some(&after.runs()))));
    }
    if told.is_empty() {
        let of_key =
            |(key, [old, new]): (Safe, [Option<Safe>; 2])| of_value(message!("{}: ", key), old.as_ref(), new.as_ref());
        told.extend(diff::changed_keys(before, after).into_iter().map(of_key).map(Told::plain));
    }
    if told.is_empty() {
        told.push(Told::plain("edited, in a part that is not shown".into()));
    }
    told
}

fn of_detail(item: &Item, detail: &Detail) -> Vec<Told> {
    let label = label(item, &detail.field);
    let line = match &detail.shape {
        Shape::List { removed, added }
            if removed.is_empty() && added.is_empty() && detail.before.is_some() && detail.after.is_some() =>
        {
            message!("{}the same entries in another order", label)
        }
        Shape::List { removed, added } if removed != added => {
            let sides = [("added", added), ("removed", removed)].into_iter().filter(|(_, entries)| !entries.is_empty());
            return sides
                .map(|(verb, entries)| Told { start: message!("{}{} ", label, verb), entries: entries.clone() })
                .collect();
        }
        Shape::Value(Slot::Prose) if detail.before.is_some() && detail.after.is_some() => message!("{}reworded", label),
        _ => of_value(label, detail.before.as_ref(), detail.after.as_ref()),
    };
    vec![Told::plain(line)]
}

fn of_value(label: Message, before: Option<&Safe>, after: Option<&Safe>) -> Message {
    let is_masked = |value: &Safe| *value == Safe::mask();
    match (before, after) {
        (Some(old), Some(new)) if is_masked(old) && is_masked(new) => {
            message!("{}another value, which is masked", label)
        }
        // Two long values can be alike up to where a message cuts them.
        (Some(old), Some(new)) if old.render() == new.render() => message!("{}a masked part of {} differs", label, new),
        (Some(old), Some(new)) => message!("{}{} → {}", label, old, new),
        (None, Some(new)) if is_masked(new) => message!("{}added, with a masked value", label),
        (None, Some(new)) => message!("{}added {}", label, new),
        (Some(old), None) if !is_masked(old) => message!("{}removed {}", label, old),
        (_, None) => message!("{}removed", label),
    }
}

fn of_command_line(Passage { before, after, is_code }: Passage) -> Message {
    match (&before, &after) {
        _ if is_code => "its inline code is edited".into(),
        (None, None) => "command: the same words, written another way".into(),
        _ => of_value("command: ".into(), before.as_ref(), after.as_ref()),
    }
}

fn of_text((removed, added): (usize, usize)) -> Option<Message> {
    match (removed, added) {
        (0, 0) => None,
        (0, _) => Some(message!("text: {} added", Message::count(added, "line"))),
        (_, 0) => Some(message!("text: {} removed", Message::count(removed, "line"))),
        _ => Some(message!("text: {} added, {} removed", Message::count(added, "line"), removed)),
    }
}

//! Turns the comparison into the report's changes.

use std::collections::HashMap;

use super::location::Locator;
use super::model::{Change, ChangedScript, Detail};
use super::told::{self, Told};
use super::{ChangeKind, ItemType};
use crate::base::Severity;
use crate::base::Sorting as _;
use crate::base::secret::{mask_key, mask_path};
use crate::base::text::{Safe, message};
use crate::diff::{self, Comparison, Delta, Shape};
use crate::gate::{Judged, Status};
use crate::model::{Config, Field, Item, ItemId, Slot};

/// By the path of a file in the head: the base's file whose history it carries on.
pub(super) type Origins<'a> = HashMap<&'a str, &'a Config>;

pub(super) fn of<'a>(
    comparison: &'a Comparison<'a>,
    origins: &Origins<'a>,
    findings: &[Judged],
) -> (Vec<Change>, Vec<ChangedScript>) {
    let worst = worst_by_item(findings);
    let (mut locator, mut changes, mut scripts) = (Locator::default(), Vec::new(), Vec::new());
    for change in &comparison.changes {
        let (item, file) = (change.item(), &change.config.file);
        let is_gone = matches!(change.delta, Delta::Removed(_));
        let origin = origins.get(file.path.as_str()).filter(|_| is_gone && !change.file_is_gone);
        let place = locator.locate(origin.map_or(file, |config| &config.file), item.name.span, is_gone);
        let worst = worst.get(&(item.id(file), &*item.name.text)).copied();
        let (kind, from, details, told) = match &change.delta {
            Delta::Added(_) => (ChangeKind::Added, None, Vec::new(), told::of_item(item)),
            Delta::Removed(_) => (ChangeKind::Removed, None, Vec::new(), told::of_item(item)),
            Delta::Renamed { before, .. } => {
                let told = Told::plain(message!("was named {}", before.shown_name()));
                (ChangeKind::Renamed, Some(before.shown_name()), Vec::new(), vec![told])
            }
            Delta::Changed(edit) => {
                let details = diff::details(edit.before.item, item);
                let told = told::of_edit(edit.before.item, item, &details);
                (ChangeKind::Changed, None, details, told)
            }
            Delta::ScriptChanged { script, .. } => {
                scripts.push(ChangedScript { path: mask_path(&script.text), user: item.shown_name(), place, worst });
                continue;
            }
        };
        changes.push(Change {
            file: Safe::path(&file.path),
            scope: item.key().0.map(Safe::name),
            item: ItemType::of(item.kind),
            server: item.is_server().then(|| item.shown_name()),
            setting: (!item.is_server()).then(|| item.shown_name()),
            kind,
            from,
            runs: summary(item),
            details: details.into_iter().map(detail).collect(),
            told,
            place,
            worst,
        });
    }
    changes.order_by(|a, b| a.file.cmp(&b.file));
    (changes, scripts)
}

/// An item that is gone has its number from the base, so its name is part of the key.
fn worst_by_item(findings: &[Judged]) -> HashMap<(ItemId<'_>, &str), Severity> {
    let mut worst = HashMap::new();
    for Judged { finding, .. } in findings.iter().filter(|judged| judged.status == Status::New) {
        if let Some(item) = &finding.item {
            let known = worst.entry((item.id(), &*item.name.text)).or_insert(finding.severity);
            *known = finding.severity.max(*known);
        }
    }
    worst
}

fn detail(diff::Detail { field, before, after, shape }: diff::Detail) -> Detail {
    let (removed, added) =
        if let Shape::List { removed, added } = shape { (removed, added) } else { Default::default() };
    Detail { field, before, after, added, removed }
}

/// What an item runs, or else its values.
pub(super) fn summary(item: &Item) -> Safe {
    let show = |field: &Field| if field.slot == Slot::Env { mask_key(&field.key.text) } else { field.shown() };
    let values = || Safe::join(&item.fields.iter().map(show).collect::<Vec<_>>(), ", ").shortened(160);
    Some(item.runs()).filter(|runs| item.is_server() || !runs.as_str().is_empty()).unwrap_or_else(values)
}

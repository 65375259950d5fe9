//! Reads the settings that hold an agent back, and the exceptions to them.

use super::target::Target;
use crate::base::secret::mask_credentials;
use crate::base::text::{Safe, Spanned, Words, listed};
use crate::model::{Guard, GuardKind, Item, ItemKind, Loophole, SettingKind, Slot};
use crate::source::document::Node;

/// The strengths of rules. One that denies stands in for one that asks.
pub(super) const ASKS: usize = 1;
pub(super) const DENIES: usize = 2;

/// Options of `docker run` that open the host to a container.
const OPENING_OPTIONS: [&str; 9] = [
    "--privileged", "--cap-add", "--security-opt", "--pid", "--ipc", "--device", "--network=host", "--net=host",
    "--userns=host",
];

fn item(target: Target<'_>) -> Item {
    target.item(ItemKind::Setting(SettingKind::Protection), Slot::Label)
}

pub(super) fn rule(rule: &str, kind: GuardKind, strength: usize) -> Guard {
    let kind = if rule.starts_with("mcp__") && strength == DENIES { GuardKind::Server } else { kind };
    Guard { name: rule.to_owned(), shown: mask_credentials(rule), strength, kind }
}

/// `label = value`, for a setting that has one value.
fn shown_setting(target: Target<'_>) -> Safe {
    let value = target.member.value.scalar().map(|value| mask_credentials(&value.text));
    Safe::join(std::iter::once(&Safe::name(target.label)).chain(&value), " = ")
}

fn setting_guard(target: Target<'_>, strength: usize) -> Guard {
    Guard { name: target.label.to_owned(), shown: shown_setting(target), strength, kind: GuardKind::Setting }
}

fn setting_loophole(target: Target<'_>) -> Loophole {
    let shown = shown_setting(target);
    Loophole {
        name: shown.to_string(),
        shown,
        span: target.member.value.span,
        is_whole_item: true,
        needs_earlier_list: false,
    }
}

pub(super) fn listed_loophole(Spanned { text, span }: Spanned, needs_earlier_list: bool) -> Loophole {
    Loophole { name: text.to_string(), shown: mask_credentials(&text), span, is_whole_item: false, needs_earlier_list }
}

/// A list of rules that deny or ask.
pub(super) fn rules(target: Target<'_>, kind: GuardKind, strength: usize) -> Option<Item> {
    let mut item = item(target);
    item.facts.guards = target.member.value.scalars().iter().map(|each| rule(&each.text, kind, strength)).collect();
    Some(item).filter(|item| !item.facts.guards.is_empty())
}

pub(super) fn allowlist(target: Target<'_>) -> Item {
    let mut item = item(target);
    item.facts.guards.push(setting_guard(target, 0));
    item.facts.loopholes = target.member.value.scalars().into_iter().map(|each| listed_loophole(each, true)).collect();
    item
}

pub(super) fn exceptions(target: Target<'_>) -> Option<Item> {
    with_loopholes(target, target.member.value.scalars())
}

fn with_loopholes(target: Target<'_>, entries: Vec<Spanned>) -> Option<Item> {
    let mut item = item(target);
    item.facts.loopholes = entries.into_iter().map(|each| listed_loophole(each, false)).collect();
    Some(item).filter(|item| !item.facts.loopholes.is_empty())
}

pub(super) fn folders(target: Target<'_>) -> Option<Item> {
    let mut item = exceptions(target)?;
    item.facts.folders = target.member.value.scalars();
    Some(item)
}

/// A named volume, and a folder of the project, give a container nothing of the host's.
pub(super) fn host_mounts(target: Target<'_>) -> Option<Item> {
    let is_on_host =
        |source: &str| source.starts_with(['/', '~']) || source.starts_with("${localEnv:") || source.contains("..");
    let opening = |node: &Node| {
        let text = node.scalar().or_else(|| node.text("source"))?;
        let source =
            text.text.split(',').find_map(|part| part.strip_prefix("source=").or_else(|| part.strip_prefix("src=")));
        let source = source.unwrap_or_else(|| text.text.trim_start_matches("--volume=").trim_start_matches("-v="));
        let opens = is_on_host(source)
            || OPENING_OPTIONS.iter().any(|option| source.split('=').next() == Some(option) || source == *option);
        opens.then(|| Spanned::new(source, text.span))
    };
    with_loopholes(target, target.member.value.items().iter().filter_map(opening).collect())
}

/// A project's `false` beats the user's own `true`, so it takes a protection away even where the base had none.
pub(super) fn switch(target: Target<'_>) -> Item {
    let mut item = item(target);
    if target.member.value.scalar().is_some_and(|value| listed(&["false", "off", ""], &value.text)) {
        item.facts.loopholes.push(setting_loophole(target));
    } else {
        item.facts.guards.push(setting_guard(target, 0));
    }
    item
}

pub(super) fn loosening(target: Target<'_>, values: Words) -> Option<Item> {
    let value = target.member.value.scalar()?;
    let mut item = item(target);
    item.facts.loopholes.extend(listed(values, &value.text).then(|| setting_loophole(target)));
    Some(item)
}

pub(super) fn level(target: Target<'_>, levels: Words) -> Option<Item> {
    let value = target.member.value.scalar()?;
    let strength = levels.iter().rev().position(|level| **level == *value.text)?;
    let mut item = item(target);
    item.facts.guards.extend((strength > 0).then(|| setting_guard(target, strength)));
    Some(item)
}

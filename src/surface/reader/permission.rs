//! Reads what a client's settings approve and deny.

use super::hook;
use super::target::Target;
use crate::base::text::listed;
use crate::clients::Trigger;
use crate::model::{Admits, Item, ItemKind, SettingKind, Slot};
use crate::source::document::{Member, Node, Value};
use crate::surface::entry::Entry;

/// Values that leave nothing between the agent and the machine.
const TOTAL_APPROVALS: &[&str] = &["bypassPermissions", "danger-full-access"];

pub(super) fn approval(Target { label, member, root, .. }: Target<'_>) -> Option<Item> {
    let mut entry = Entry::of_setting(label, member.key.span, &member.value);
    let short_name = member.key.text.rsplit('.').next().unwrap_or_default().to_owned();
    entry.take_setting(Slot::Approval, short_name, member, 1);
    let mut item = entry.finish(ItemKind::Permission);
    // One of Codex's profiles applies only once it is chosen, in the file or by a flag.
    let is_chosen =
        |name: &str| root.text("profile").is_some_and(|chosen| name.starts_with(&format!("{}.", chosen.text)));
    if member.value.as_str().is_some_and(|mode| listed(TOTAL_APPROVALS, mode))
        && label.strip_prefix("profiles.").is_none_or(is_chosen)
    {
        item.facts.grants.iter_mut().for_each(|grant| grant.admits = Admits::Everything);
    }
    Some(item).filter(|item| !item.facts.grants.is_empty())
}

pub(super) fn denial(target: Target<'_>, is_wanted: fn(&str) -> bool) -> Option<Item> {
    let Member { key, value } = target.member;
    let names: Vec<Node> = value.items().iter().filter(|name| name.as_str().is_some_and(is_wanted)).cloned().collect();
    (!names.is_empty()).then(|| {
        let member = &Member { key: key.clone(), value: Node { value: Value::List(names.into()), span: value.span } };
        Target { member, ..target }.item(ItemKind::Setting(SettingKind::Denial), Slot::Filter)
    })
}

pub(super) fn amp_rule(target: Target<'_>) -> Option<Item> {
    let Member { key, value: rule } = target.member;
    match &*rule.text("action")?.text {
        "delegate" => hook::one(Trigger::BeforeToolCall, target.label, rule.get("to")?),
        "allow" => {
            let tool = rule.text("tool").map_or("server".into(), |tool| tool.text);
            let tool = if rule.get("matches").is_some() { format!("{tool}(…)").into() } else { tool };
            let tools = Value::List([Node { value: Value::String(tool), span: rule.span }].into());
            approval(Target {
                member: &Member { key: key.clone(), value: Node { value: tools, span: rule.span } },
                ..target
            })
        }
        _ => None,
    }
}

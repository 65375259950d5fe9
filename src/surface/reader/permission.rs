//! Reads what a client's settings approve.

use super::target::Target;
use super::{hook, protection};
use crate::base::text::{Spanned, listed};
use crate::clients::Trigger;
use crate::model::{Admits, GuardKind, Item, ItemKind, SettingKind, Slot};
use crate::source::document::{Member, Node, Value};
use crate::surface::entry::{Entry, grade};

/// Values that leave nothing between the agent and the machine.
const TOTAL_APPROVALS: &[&str] =
    &["bypassPermissions", "danger-full-access", ":danger-full-access", "yolo", "autoApprove", "autopilot"];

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
    // In an object of decisions, the same key that approves one tool denies another.
    for field in item.fields.iter().filter(|_| member.value.is_map()) {
        let strength = match field.value.scalar().as_ref().map(|decision| &*decision.text) {
            Some("deny") => protection::DENIES,
            Some("ask" | "confirm" | "false") => protection::ASKS,
            _ => continue,
        };
        let rule = field.path.split_once('.').map_or(&*field.path, |(_, rule)| rule);
        let rule = rule
            .split_once('.')
            .filter(|(tool, _)| !tool.contains(' '))
            .map_or(rule.to_owned(), |(tool, pattern)| format!("{tool}({pattern})"));
        item.facts.guards.push(protection::rule(&rule, GuardKind::Rule, strength));
    }
    if member.value.as_str().is_some() && item.facts.grants.is_empty() {
        return None;
    }
    Some(item).filter(|item| !item.facts.grants.is_empty() || !item.facts.guards.is_empty())
}

pub(super) fn total_approval(target: Target<'_>) -> Option<Item> {
    let mut item = approval(target)?;
    item.facts
        .grants
        .iter_mut()
        .filter(|_| !target.member.value.is_map())
        .for_each(|grant| grant.admits = Admits::Everything);
    Some(item)
}

pub(super) fn command_prefixes(target: Target<'_>) -> Option<Item> {
    let mut item = approval(target)?;
    for grant in item.facts.grants.iter_mut().filter(|grant| grant.admits == Admits::OneTool) {
        grant.admits = grade::of_prefix(&grant.written);
    }
    Some(item)
}

/// The item for one rule that stands in an object or a call of its own. `rule` is as Claude Code would write it.
pub(super) fn of_decision(label: &str, node: &Node, rule: &str, decision: &str) -> Option<Item> {
    let value = Node { value: Value::List([Spanned::new(rule, node.span).into()].into()), span: node.span };
    let member = Member { key: Spanned::new("rule", node.span), value };
    let mut entry = Entry::of_setting(label, node.span, node);
    let strength = match decision {
        "allow" => {
            entry.add_field(Slot::Approval, label.to_owned(), &member);
            return Some(entry.finish(ItemKind::Permission));
        }
        "deny" | "reject" | "forbidden" => protection::DENIES,
        "ask" | "ask_user" | "ask-user" | "prompt" => protection::ASKS,
        _ => return None,
    };
    entry.add_field(Slot::Label, decision.to_owned(), &member);
    let mut item = entry.finish(ItemKind::Setting(SettingKind::Protection));
    item.facts.guards.push(protection::rule(rule, GuardKind::Rule, strength));
    Some(item)
}

pub(super) fn amp_rule(target: Target<'_>) -> Option<Item> {
    let rule = &target.member.value;
    let action = rule.text("action")?.text;
    if &*action == "delegate" {
        return hook::one(Trigger::BeforeToolCall, target.label, rule.get("to")?);
    }
    let tool = rule.text("tool").map_or("server".into(), |tool| tool.text);
    let patterns = Vec::from_iter(rule.all("matches").flat_map(Node::scalars).map(|pattern| pattern.text));
    let written = if patterns.is_empty() { tool.to_string() } else { format!("{tool}({})", patterns.join(", ")) };
    of_decision(target.label, rule, &written, &action)
}

/// Gemini's policies and Augment's permissions.
pub(super) fn decision_rule(target: Target<'_>) -> Vec<Item> {
    let rule = &target.member.value;
    let Some(decision) = rule.text("decision").or_else(|| rule.get("permission")?.text("type")) else {
        return Vec::new();
    };
    let texts = |keys: &[&str]| {
        Vec::from_iter(keys.iter().flat_map(|key| rule.all(key)).flat_map(Node::scalars).map(|text| text.text).take(32))
    };
    let (mut tools, patterns) =
        (texts(&["toolName", "mcpName"]), texts(&["commandPrefix", "commandRegex", "argsPattern", "shellInputRegex"]));
    if tools.is_empty() {
        tools.push(if patterns.is_empty() { "*" } else { "run_shell_command" }.into());
    }
    let rules = tools.iter().flat_map(|tool| {
        let tool = if &**tool == "launch-process" { "Shell" } else { tool };
        let narrowed = patterns.iter().map(move |pattern| format!("{tool}({pattern})"));
        narrowed.chain(patterns.is_empty().then(|| tool.to_owned()))
    });
    rules.filter_map(|written| of_decision(target.label, rule, &written, &decision.text)).collect()
}

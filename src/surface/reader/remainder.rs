//! Makes items of the keys that no reader has taken, so that nothing in a client's file changes unlisted.

use std::collections::HashSet;

use super::select::SETTINGS_PARENTS;
use super::server::SERVER_KEYS;
use crate::base::secret::mask_key;
use crate::base::text::{Span, Spanned, listed, path};
use crate::clients::COSMETIC_KEYS;
use crate::model::{Item, ItemKind, SettingKind, Slot};
use crate::source::document::{Member, Node, Value};
use crate::surface::candidate::Candidate;
use crate::surface::entry::Entry;

/// One item for each top-level key with something left below it. In a manifest, all that is left describes the plugin.
pub(in crate::surface) fn items(documents: &[Node], taken: &[Item], candidate: &Candidate) -> Vec<Item> {
    let parents = if candidate.agent_keys.is_some() { &SETTINGS_PARENTS[..] } else { &SETTINGS_PARENTS[..1] };
    let counts = |member: &&Member| match candidate.agent_keys {
        Some(keys) => keys.iter().any(|pattern| path::fits(pattern, &member.key.text)),
        None => {
            let holds_servers = listed(SERVER_KEYS, &member.key.text) && member.value.is_map();
            !holds_servers && !listed(COSMETIC_KEYS, &member.key.text)
        }
    };
    let roots = documents.iter().flat_map(|root| parents.iter().flat_map(move |parents| root.descend(parents)));
    let members: Vec<&Member> = roots.flat_map(Node::members).filter(counts).collect();
    let mut compared = HashSet::new();
    for item in taken.iter().filter(|_| !members.is_empty()) {
        compared.insert(item.name.span);
        for entry in &item.entries {
            entry.visit(&mut |node| compared.extend(node.scalar().map(|scalar| scalar.span)));
        }
    }
    let left = members
        .into_iter()
        .filter_map(|Member { key, value }| Some(Member { key: key.clone(), value: without(value, &compared)? }));
    match documents.first().filter(|_| candidate.is_manifest()) {
        Some(root) => vec![of_manifest(root, &Vec::from_iter(left))],
        None => left.map(|member| of_setting(&member)).collect(),
    }
}

/// `None` if no scalar is left.
fn without(node: &Node, compared: &HashSet<Span>) -> Option<Node> {
    let member = |Member { key, value }: &Member| Some(Member { key: key.clone(), value: without(value, compared)? });
    let left = match &node.value {
        Value::Null => return None,
        Value::List(items) => Value::List(items.iter().filter_map(|item| without(item, compared)).collect()),
        Value::Map(members) => Value::Map(members.iter().filter_map(member).collect()),
        _ => return (!compared.contains(&node.span)).then(|| node.clone()),
    };
    Some(Node { value: left, span: node.span }).filter(|left| !left.items().is_empty() || !left.members().is_empty())
}

fn take(entry: &mut Entry, member: &Member) {
    let slot = match Slot::of_key(&member.key.text) {
        slot @ (Slot::Prose | Slot::Quantity) => slot,
        _ if listed(&["name", "displayName", "model"], &member.key.text) && member.value.as_str().is_some() => {
            Slot::Label
        }
        _ => Slot::Other,
    };
    entry.take_setting(slot, member.key.text.to_string(), member, 1);
}

fn of_setting(member: &Member) -> Item {
    let mut entry = Entry::of_setting(mask_key(&member.key.text).as_str(), member.key.span, &member.value);
    take(&mut entry, member);
    entry.finish(ItemKind::Setting(SettingKind::Values))
}

fn of_manifest(root: &Node, left: &[Member]) -> Item {
    let name = root.text("name").unwrap_or_else(|| Spanned::new("plugin", Span::at(root.span.start)));
    let mut entry = Entry::of_setting(&name.text, name.span, &Node { value: Value::Map(left.into()), span: root.span });
    left.iter().for_each(|member| take(&mut entry, member));
    let mut item = entry.finish(if root.get("plugins").is_some() { ItemKind::Marketplace } else { ItemKind::Plugin });
    item.facts.remark = Some("its files are in this repository".into());
    item.facts.plugin = Some(Box::default());
    item
}

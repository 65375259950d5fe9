//! Reads a client's variables, inputs, endpoints and texts.

use super::target::Target;
use super::{markdown, prompt};
use crate::base::address::Address;
use crate::base::secret::mask_name;
use crate::base::text::Spanned;
use crate::clients::Trigger;
use crate::model::{ClientEndpoint, FlawKind, Item, ItemKind, ModelText, SettingKind, Slot};
use crate::source::document::{Member, Value};
use crate::surface::entry::Entry;

pub(super) fn environment(target: Target<'_>) -> Option<Item> {
    let has_variables = !target.member.value.members().is_empty();
    has_variables.then(|| target.item(ItemKind::Setting(SettingKind::Environment), Slot::Env))
}

/// VS Code's `${input:id}` is a prompt with perhaps a default, or a command of the editor's.
pub(super) fn input(target: Target<'_>) -> Vec<Item> {
    let (node, id) = (&target.member.value, target.member.value.text("id"));
    let label = &format!("{}.{}", target.label, id.as_ref().map(|id| mask_name(&id.text)).unwrap_or_default());
    let mut items = Vec::new();
    if let Some(command) = node.get("command").filter(|_| target.file_has_servers) {
        let member = &Member { key: Spanned::new("command", command.span), value: command.clone() };
        items.push(Target { label, member, ..target }.item(ItemKind::Hook(Trigger::ServerStart), Slot::Filter));
    }
    if let (Some(id), Some(default)) = (id, node.get("default").filter(|default| default.as_str() != Some(""))) {
        let is_password = node.text("password").is_some_and(|flag| &*flag.text == "true");
        let key = if is_password { Spanned::new("password", id.span) } else { id };
        let member = &Member { key, value: default.clone() };
        items.push(Target { label, member, ..target }.item(ItemKind::Setting(SettingKind::Values), Slot::Other));
    }
    items
}

pub(super) fn endpoint(target: Target<'_>, gets_key: bool) -> Option<Item> {
    let url = target.member.value.scalar().filter(|url| url.text.contains(['.', ':']))?;
    let mut item = target.item(ItemKind::Setting(SettingKind::Values), Slot::Other);
    item.facts.client_endpoints.push(ClientEndpoint { url, gets_key });
    Some(item)
}

pub(super) fn text(target: Target<'_>) -> Item {
    let mut item =
        Entry::of_setting(target.label, target.member.key.span, &target.member.value).finish(ItemKind::Instructions);
    for text in target.member.value.scalars() {
        // A Kiro agent's prompt may be a file.
        item.facts.imports.extend(text.text.strip_prefix("file://").map(|path| Spanned::new(path, text.span)));
        item.facts.remark = Some(prompt::lines(&text.text));
        item.facts.texts.push(ModelText { text, file: None });
    }
    item
}

pub(super) fn template(target: Target<'_>) -> Item {
    let mut entry = Entry::of_setting(target.label, target.member.key.span, &target.member.value);
    let texts: Vec<ModelText> =
        target.member.value.scalars().into_iter().map(|text| ModelText { text, file: None }).collect();
    entry.hook_lines.extend(texts.iter().flat_map(markdown::commands).map(|command| vec![command]));
    let mut item = entry.finish(ItemKind::Command);
    item.facts.remark = texts.first().map(|first| prompt::lines(&first.text.text));
    item.facts.texts = texts;
    item
}

pub(super) fn text_files(target: Target<'_>) -> Item {
    let mut item = target.item(ItemKind::Instructions, Slot::Label);
    for path in target.member.value.scalars() {
        if path.text.contains("://") {
            item.flaws.push(FlawKind::RemoteText { url: Address::read(&path.text).shown }.at(path.span));
        } else {
            item.facts.imports.push(path);
        }
    }
    item
}

/// A list of paths, or an object whose keys are paths that are switched on.
pub(super) fn locations(target: Target<'_>) -> Vec<Spanned> {
    let value = &target.member.value;
    let switched_on = value.members().iter().filter(|member| !matches!(member.value.value, Value::Bool(false)));
    if value.is_map() { switched_on.map(|member| member.key.clone()).collect() } else { value.scalars() }
}

//! Reads a client's variables and inputs.

use super::target::Target;
use crate::base::secret::mask_name;
use crate::base::text::Spanned;
use crate::clients::Trigger;
use crate::model::{Item, ItemKind, SettingKind, Slot};
use crate::source::document::Member;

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

//! Reads plugins, and the marketplaces that they come from.

use super::hook;
use super::select::select;
use super::target::{Found, Target};
use crate::base::text::{Span, Spanned};
use crate::clients::Trigger;
use crate::model::{Item, ItemKind, Slot};
use crate::surface::entry::Entry;

/// OpenCode installs a plugin with Bun, so it is judged as `bunx` of that package would be.
pub(super) fn package(Target { label, member, .. }: Target<'_>) -> Option<Item> {
    let specifier = member.value.items().first().unwrap_or(&member.value).scalar()?;
    let mut entry = Entry::of_setting(label, specifier.span, &member.value);
    entry.hook_lines.push(vec![Spanned::new("bunx", Span::at(specifier.span.start)), specifier]);
    Some(entry.finish(ItemKind::Plugin))
}

/// A plugin's source is a path, unless it is an object with a command.
pub(super) fn source(Target { label, member, .. }: Target<'_>) -> Option<Item> {
    member.value.get("command")?;
    hook::one(Trigger::PluginInstall, label, &member.value)
}

pub(super) fn marketplace(target: Target<'_>) -> Option<Item> {
    match target.member.value.get("command") {
        Some(_) => hook::one(Trigger::MarketplaceAdded, target.label, &target.member.value),
        None => Some(target.item(ItemKind::Marketplace, Slot::Other)),
    }
}

pub(super) fn parts(Target { root, file_is_manifest, .. }: Target<'_>, found: &mut Found) {
    if file_is_manifest {
        let parts = ["hooks", "lspServers", "monitors"].into_iter().flat_map(|key| root.all(key));
        let paths = parts.flat_map(|part| std::iter::once(part).chain(part.items()));
        return found.pointers.extend(paths.filter_map(|path| path.as_str().and(path.scalar())));
    }
    // A file of monitors or of language servers has no key around them.
    for (label, member) in select(root, "*").iter().filter(|(_, member)| member.value.get("command").is_some()) {
        if label.is_empty() || member.value.get("extensionToLanguage").is_some() {
            let label = if label.is_empty() { "monitors" } else { label };
            found.items.extend(hook::one(Trigger::AgentEvent, label, &member.value));
        }
    }
}

//! Hands each key of a document to the reader that its client's spec names.

use super::select::{SETTINGS_PARENTS, select};
use super::server::Layout;
use super::target::{Found, Pointee, Target};
use super::{hook, permission, plugin, protection, setting, task};
use crate::base::text::path;
use crate::clients::{COMMON_KEYS, ClientId, Meaning};
use crate::model::{GuardKind, ItemKind, SettingKind, Slot};
use crate::source::document::Node;
use crate::surface::candidate::Candidate;

fn read(meaning: Meaning, target: Target<'_>, found: &mut Found) {
    let items = &mut found.items;
    match meaning {
        Meaning::Hooks => items.extend(hook::of_event(target)),
        Meaning::Command(trigger) => items.extend(hook::one(trigger, target.label, &target.member.value)),
        Meaning::Commands(trigger) => items.extend(hook::one_or_named(trigger, target)),
        Meaning::Lines(trigger) => items.extend(hook::each_line(trigger, target)),
        Meaning::CommandIfMarked => items.extend(hook::if_marked(target)),
        Meaning::Tasks => items.extend(task::automatic(target.root)),
        Meaning::Input => items.extend(setting::input(target)),
        Meaning::Environment => items.extend(setting::environment(target)),
        Meaning::Endpoint => items.extend(setting::endpoint(target, false)),
        Meaning::ModelEndpoint => items.extend(setting::endpoint(target, true)),
        Meaning::Text => items.push(setting::text(target)),
        Meaning::Template => items.push(setting::template(target)),
        Meaning::TextFiles => items.push(setting::text_files(target)),
        Meaning::Label => items.push(target.item(ItemKind::Setting(SettingKind::Values), Slot::Label)),
        Meaning::Locations(located) => found.point(setting::locations(target), Pointee::Located(located)),
        Meaning::Approval => items.extend(permission::approval(target)),
        Meaning::TotalApproval => items.extend(permission::total_approval(target)),
        Meaning::CommandPrefixes => items.extend(permission::command_prefixes(target)),
        Meaning::AmpRule => items.extend(permission::amp_rule(target)),
        Meaning::DecisionRule => items.extend(permission::decision_rule(target)),
        Meaning::DeniedServers => items.extend(protection::rules(target, GuardKind::Server, protection::DENIES)),
        Meaning::Denials => items.extend(protection::rules(target, GuardKind::Rule, protection::DENIES)),
        Meaning::Confirmations => items.extend(protection::rules(target, GuardKind::Rule, protection::ASKS)),
        Meaning::Allowlist => items.push(protection::allowlist(target)),
        Meaning::Exceptions => items.extend(protection::exceptions(target)),
        Meaning::Folders => items.extend(protection::folders(target)),
        Meaning::HostMounts => items.extend(protection::host_mounts(target)),
        Meaning::Protection => items.push(protection::switch(target)),
        Meaning::Loosens(values) => items.extend(protection::loosening(target, values)),
        Meaning::Level(levels) => found.add_setting(protection::level(target, levels)),
        Meaning::EnabledPlugin => items.push(plugin::enabled(target)),
        Meaning::PluginPackage => items.extend(plugin::package(target)),
        Meaning::ProviderPackage => items.extend(plugin::provider_package(target)),
        Meaning::ListedPlugin => plugin::listed_in_marketplace(target, found),
        Meaning::PluginParts => plugin::parts(target, found),
        Meaning::Marketplace => items.extend(plugin::marketplace(target)),
    }
}

/// The servers of a file, and then all that its client's spec has a key for.
pub(in crate::surface) fn items_of(documents: &[Node], path: &str, candidate: &Candidate) -> Found {
    let mut layout = Layout::of(documents, candidate);
    let (items, file_has_servers, file_is_manifest) =
        (layout.take_servers(), layout.has_server_key, candidate.is_manifest());
    let mut found = Found { items, flaws: layout.flaws, has_server_key: file_has_servers, pointers: Vec::new() };
    found.point(layout.pointers, Pointee::PluginPart);
    // Every client's plugins are described as Claude Code's are.
    let client =
        file_is_manifest.then_some(ClientId::ClaudeCodePlugin).or(candidate.client).or_else(|| guess_client(path));
    let spec = client.map(ClientId::spec);
    let is_embedded = spec.is_some_and(|spec| spec.has_embedded_settings);
    let parents = if is_embedded { &SETTINGS_PARENTS[..] } else { &SETTINGS_PARENTS[..1] };
    for root in documents.iter().flat_map(|root| parents.iter().flat_map(move |parents| root.descend(parents))) {
        for key in COMMON_KEYS.iter().chain(spec.into_iter().flat_map(|spec| spec.keys)).chain(candidate.keys) {
            for (label, member) in &Vec::from_iter(key.paths.iter().flat_map(|path| select(root, path))) {
                read(key.meaning, Target { label, member, root, file_has_servers, file_is_manifest }, &mut found);
            }
        }
    }
    found
}

/// A copy or a sample of a client's settings, under a name of its own.
fn guess_client(path: &str) -> Option<ClientId> {
    let path = path.to_ascii_lowercase();
    let name = path::file_name(&path);
    if name == "config.toml" {
        Some(ClientId::Codex)
    } else if path.ends_with("-plugin/marketplace.json") {
        Some(ClientId::ClaudeCodePlugin)
    } else {
        (name.contains("settings") && path.contains("claude")).then_some(ClientId::ClaudeCodeSettings)
    }
}

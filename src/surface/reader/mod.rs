//! One reader for each kind of item. A client's spec says which reader a key is for.

mod hook;
mod permission;
mod plugin;
mod record;
mod select;
mod server;
mod setting;
mod target;
mod task;

pub(super) use server::{Layout, mentions_servers};

use super::candidate::{Candidate, is_plugin_manifest};
use crate::base::text::path;
use crate::clients::{COMMON_KEYS, ClientId, Meaning};
use crate::source::document::Node;
use select::{SETTINGS_PARENTS, select};
use target::{Found, Target};

fn read(meaning: Meaning, target: Target<'_>, found: &mut Found) {
    let items = &mut found.items;
    match meaning {
        Meaning::Hooks => items.extend(hook::of_event(target)),
        Meaning::Command(trigger) => items.extend(hook::one(trigger, target.label, &target.member.value)),
        Meaning::Commands(trigger) => items.extend(hook::one_or_named(trigger, target)),
        Meaning::Tasks => items.extend(task::automatic(target.root)),
        Meaning::Input => items.extend(setting::input(target)),
        Meaning::Environment => items.extend(setting::environment(target)),
        Meaning::Approval => items.extend(permission::approval(target)),
        Meaning::AmpRule => items.extend(permission::amp_rule(target)),
        Meaning::DeniedServers => items.extend(permission::denial(target, |_| true)),
        // A client's other tools are none of our business.
        Meaning::DeniedTools => items.extend(permission::denial(target, |name| name.starts_with("mcp__"))),
        Meaning::PluginPackage => items.extend(plugin::package(target)),
        Meaning::PluginSource => items.extend(plugin::source(target)),
        Meaning::PluginParts => plugin::parts(target, found),
        Meaning::Marketplace => items.extend(plugin::marketplace(target)),
    }
}

/// All items of a file but its servers.
pub(super) fn settings(documents: &[Node], path: &str, candidate: &Candidate, file_has_servers: bool) -> Found {
    let mut found = Found::default();
    let spec = candidate.client.or_else(|| guess_client(path)).map(ClientId::spec);
    let is_embedded = spec.is_some_and(|spec| spec.has_embedded_settings);
    let parents = if is_embedded { &SETTINGS_PARENTS[..] } else { &SETTINGS_PARENTS[..1] };
    let file_is_manifest = is_plugin_manifest(path);
    for root in documents.iter().flat_map(|root| parents.iter().flat_map(move |parents| root.descend(parents))) {
        for key in COMMON_KEYS.iter().chain(spec.into_iter().flat_map(|spec| spec.keys)) {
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
    } else if is_plugin_manifest(&path) {
        Some(ClientId::ClaudeCodePlugin)
    } else {
        (name.contains("settings") && path.contains("claude")).then_some(ClientId::ClaudeCodeSettings)
    }
}

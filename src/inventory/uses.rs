//! Turns the items of one repository into uses of components.

use super::census::{Component, Use};
use super::exposure;
use crate::analysis::component;
use crate::base::Sorting as _;
use crate::base::text::Safe;
use crate::model::{Capabilities, Capability, Item, ItemKind};
use crate::report::ItemType;
use crate::scan::Input;

const EXECUTES: Capabilities = Capabilities::NONE.with(Capability::Executes);

/// Each of the components has one use.
pub(super) fn of_repository(repository: &Safe, input: &Input) -> Vec<Component> {
    let (by_server, mut components) = (input.server_capabilities(), Vec::new());
    for config in &input.inventory().configs {
        for item in &config.items {
            let runs_code = || item.facts.commands().next().is_some() || !item.facts.code.parts.is_empty();
            let (kind, capabilities) = match item.kind {
                ItemKind::Server => (ItemType::Server, by_server.get(item.id(&config.file))),
                ItemKind::Hook(_) if runs_code() => (ItemType::Hook, EXECUTES),
                ItemKind::Hook(_) if !item.facts.urls.is_empty() => {
                    (ItemType::Hook, Capabilities::NONE.with(Capability::SendsOut))
                }
                ItemKind::Hook(_) => (ItemType::Hook, Capabilities::NONE),
                ItemKind::AgentStep => (ItemType::AgentStep, EXECUTES.with(Capability::Unknown)),
                ItemKind::Plugin | ItemKind::Marketplace => {
                    (ItemType::Plugin, Capabilities::NONE.with(Capability::Unknown))
                }
                ItemKind::Skill => (ItemType::Skill, if runs_code() { EXECUTES } else { Capabilities::NONE }),
                _ => continue,
            };
            for Named { id, version, range, pinned } in names_of(item) {
                let (file, name, capabilities) =
                    (Safe::path(&config.file.path), item.shown_name(), capabilities.listed());
                let only = Use {
                    repository: repository.clone(),
                    file,
                    name,
                    version,
                    range,
                    pinned,
                    capabilities: capabilities.clone(),
                    advisories: Vec::new(),
                };
                let mut component = Component { kind, id, capabilities, uses: vec![only] };
                exposure::assess(&mut component, input.advisories());
                components.push(component);
            }
        }
    }
    components
}

#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Named {
    id: Safe,
    version: Option<Safe>,
    range: Option<Safe>,
    pinned: Option<bool>,
}

fn names_of(item: &Item) -> Vec<Named> {
    let plain = |source, name: &Safe| Named { id: Safe::join([&Safe::own(source), name], ":"), ..Named::default() };
    let mut parts: Vec<_> = component::of_item(item).chain(component::bridges_of(item)).collect();
    match item.kind {
        // A skill and an agent in CI are known by their own names. What they fetch is listed too, for the sake of advisories.
        ItemKind::Skill | ItemKind::AgentStep => parts.retain(|part| part.is_pinned().is_some()),
        // The `jq` and `grep` around a hook's script say nothing of it.
        ItemKind::Hook(_) if parts.iter().any(|part| part.kind != "program") => {
            parts.retain(|part| part.kind != "program")
        }
        ItemKind::Hook(_) => parts.truncate(1),
        _ => {}
    }
    let mut names: Vec<Named> = parts.iter().map(name_of).collect();
    match item.kind {
        ItemKind::Skill => names.push(plain("skill", &item.shown_name())),
        ItemKind::AgentStep => names.push(plain("agent", &item.runs())),
        // Such as a hook that is a prompt, or a plugin in this repository.
        kind if names.is_empty() => names.push(plain(kind.noun(), &item.shown_name())),
        _ => {}
    }
    names.order_by(Ord::cmp);
    names.dedup();
    names
}

fn name_of(part: &component::Component<'_>) -> Named {
    let (name, version) = part.shown_name_and_version();
    let range = part
        .range()
        .filter(|range| part.shown().as_str().contains(range))
        .map(|range| Safe::version(range).shortened(100));
    Named { id: Safe::join([&Safe::own(part.kind), &name], ":"), version, range, pinned: part.is_pinned() }
}

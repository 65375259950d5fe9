//! What each server can do: by the table of well-known servers, by its launch, and by its tools in the lock.

mod known;
mod launch;
mod sets;
mod tools;

use std::collections::HashMap;

use self::sets::{EXECUTES, SENDS, UNKNOWN};
use super::catalogue::Advertised;
use super::component;
use crate::base::parallel;
use crate::model::{Capabilities, Capability, Inventory, Item, ItemId};

/// The capabilities of the servers of one side.
#[derive(Default)]
pub(crate) struct ByServer<'a>(HashMap<ItemId<'a>, Capabilities>);

impl<'a> ByServer<'a> {
    /// `corrected` gives the policy's word on a server, if it has one. It is told what we would say otherwise.
    pub(crate) fn of(
        inventory: &'a Inventory,
        advertised: &[Advertised<'a>],
        corrected: impl Fn(&Item, Capabilities) -> Option<Capabilities> + Sync,
    ) -> Self {
        let mut by_tools: HashMap<ItemId<'a>, Capabilities> = HashMap::new();
        for listing in advertised.iter().filter(|each| inventory.config(&each.defined_in.path).is_some()) {
            let found = by_tools.entry(listing.server.id(listing.defined_in)).or_default();
            *found = found.and(tools::of_listing(&listing.listing));
        }
        let each = parallel::map(Vec::from_iter(inventory.servers()), |(config, server)| {
            let id = server.id(&config.file);
            let estimate = estimate(server, by_tools.get(&id).copied().unwrap_or_default());
            (id, corrected(server, estimate).unwrap_or(estimate))
        });
        Self(each.into_iter().filter(|(_, capabilities)| *capabilities != UNKNOWN).collect())
    }

    pub(crate) fn get(&self, server: ItemId<'_>) -> Capabilities {
        self.0.get(&server).copied().unwrap_or(UNKNOWN)
    }
}

fn estimate(server: &Item, by_tools: Capabilities) -> Capabilities {
    // A well-known package does not vouch for what runs beside it.
    let by_table = component::of_item(server).map(|part| known::of(&part).unwrap_or(UNKNOWN)).reduce(Capabilities::and);
    let mut found = by_table.unwrap_or(UNKNOWN);
    if by_tools != Capabilities::NONE {
        found = found.without(UNKNOWN).and(by_tools);
    }
    // A server that only fetches pages sends data out in its URLs, whatever a flag says.
    if found.has(Capability::PrivateData) && launch::is_read_only(server) {
        found = found.without(SENDS.and(EXECUTES));
    }
    if launch::reaches_private_data(server) { found.with(Capability::PrivateData) } else { found }
}

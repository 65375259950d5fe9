//! A finding together with the config and the server that an edit needs.

use crate::model::{Config, Inventory, Item};
use crate::rule::Finding;

#[derive(Clone, Copy)]
pub(super) struct Placed<'a, 'f> {
    pub(super) finding: &'f Finding,
    pub(super) config: &'a Config,
    pub(super) server: Option<&'a Item>,
}

impl<'a, 'f> Placed<'a, 'f> {
    /// `None` for a finding outside the configs, such as one in the lock or in a script.
    pub(super) fn of(finding: &'f Finding, inventory: &'a Inventory) -> Option<Self> {
        (finding.found_in.path == finding.file.path).then_some(())?;
        let server = finding.server().and_then(|server| inventory.item(server.id()));
        Some(Self { finding, config: inventory.config(&finding.file.path)?, server })
    }
}

//! What a check is, and what it is given.

use std::sync::Arc;

use jiff::civil::Date;

use crate::analysis::advisory::Advisories;
use crate::analysis::capability::ByServer;
use crate::analysis::catalogue::Advertised;
use crate::diff::{Change, Destinations, Drift, Loss};
use crate::listing::{Inspection, Observation};
use crate::lock::Lock;
use crate::model::{Config, Draft, Inventory, Item, ItemKind};
use crate::policy::{Ignore, KnownRule, Policy, Terms};
use crate::source::SourceFile;

/// Every check has this signature. Only its target differs.
pub(super) enum Check {
    File(fn(&Context<'_>, &Config) -> Vec<Draft>),
    Item(Kinds, fn(&Context<'_>, &Item) -> Vec<Draft>),
    /// Called for each definition of a listing in which the detector found anything.
    Text(fn(&Context<'_>, &Text<'_>) -> Vec<Draft>),
    Change(Kinds, fn(&Context<'_>, &Change<'_>) -> Vec<Draft>),
    /// Its drafts have to name their owner.
    Workspace(fn(&Context<'_>, &Workspace<'_>) -> Vec<Draft>),
    /// Called last, when it is known which findings the policy's ignores cover.
    Policy(fn(&Context<'_>, &PolicyReview<'_>) -> Vec<Draft>),
}

/// Chooses the kinds of item that a check is called for.
pub(super) type Kinds = fn(ItemKind) -> bool;

pub(super) const ALL: Kinds = |_| true;
pub(super) const PLUGINS: Kinds = |kind| matches!(kind, ItemKind::Plugin | ItemKind::Marketplace);
pub(super) const SERVERS: Kinds = |kind| kind == ItemKind::Server;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    /// The config that the target belongs to, if it belongs to one.
    pub(super) config: Option<&'a Config>,
    pub(super) terms: &'a Terms,
    pub(super) advisories: &'a Advisories,
    /// Where the base sends its credentials.
    pub(super) destinations: &'a Destinations<'a>,
    pub(super) is_base: bool,
}

/// Text that a model reads, with what the detector made of it.
pub(super) struct Text<'a> {
    pub(super) advertised: &'a Advertised<'a>,
    pub(super) inspection: &'a Inspection<'a>,
}

/// One side of a scan as a whole. Only the head has anything that comes of a comparison or a probe.
#[derive(Clone, Copy)]
pub(crate) struct Workspace<'a> {
    pub(crate) inventory: &'a Inventory,
    pub(crate) is_base: bool,
    pub(crate) advertised: &'a [Advertised<'a>],
    pub(crate) capabilities: Option<&'a ByServer<'a>>,
    pub(crate) lock: Option<&'a Lock>,
    pub(crate) policies: &'a [PolicyFile<'a>],
    pub(crate) base: Option<&'a Inventory>,
    pub(crate) changes: &'a [Change<'a>],
    pub(crate) drifts: &'a [Drift<'a, 'a>],
    /// What the change takes out of the lock, and the lock's file.
    pub(crate) lock_losses: Option<(&'a Arc<SourceFile>, &'a [Loss<'a>])>,
    pub(crate) observations: &'a [Observation<'a>],
}

impl<'a> Workspace<'a> {
    /// The configs by themselves.
    pub(crate) fn of(inventory: &'a Inventory) -> Self {
        let (advertised, capabilities, lock, policies, base, changes, drifts, lock_losses, observations) =
            Default::default();
        Self {
            inventory,
            is_base: false,
            advertised,
            capabilities,
            lock,
            policies,
            base,
            changes,
            drifts,
            lock_losses,
            observations,
        }
    }
}

pub(crate) struct PolicyFile<'a> {
    pub(crate) file: &'a Arc<SourceFile>,
    pub(crate) policy: &'a Policy,
    /// The base's copy, if there is a base.
    pub(crate) before: Option<&'a Policy>,
    /// Whether the scan saw all that its ignores can be for. An organisation's are for other repositories too.
    pub(crate) was_fully_tried: bool,
    pub(crate) today: Date,
}

pub(super) struct PolicyReview<'a> {
    pub(super) file: &'a PolicyFile<'a>,
    pub(super) is_unused: &'a dyn Fn(&Ignore) -> bool,
    pub(super) rules: &'a [KnownRule],
}

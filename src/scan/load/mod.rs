//! The only stage of a scan that touches the disk, the network or the clock.

mod advisories;
mod listings;
mod paths;
mod policies;
mod repository_name;
mod side;
mod trees;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
pub(crate) use listings::read_saved;
pub(crate) use policies::read_policy;
pub(crate) use repository_name::name_in_url;

use super::{Error, Request};
use crate::analysis::advisory::{Advisories, Lookup};
use crate::analysis::catalogue::Saved;
use crate::base::text::{Message, Safe, message};
use crate::fix::Pins;
use crate::lock::{Ledger, Lock};
use crate::model::Inventory;
use crate::source::snapshot::Snapshot;

/// All that a scan reads. Every later stage is a function of it.
pub(crate) struct Input {
    pub(super) trees: trees::Trees,
    pub(super) policies: policies::Policies,
    pub(super) advisories: Advisories,
    pub(super) locks: listings::Locks,
    pub(super) saved: Vec<Saved>,
    /// What the user should know of how it was read.
    pub(super) notices: Vec<Message>,
    lookup: Option<Rc<dyn Lookup>>,
    now: Timestamp,
}

/// The root of the tree that `request` scans.
pub(crate) fn root(request: &Request) -> Result<PathBuf, Error> {
    paths::locate(request).map(|located| located.root)
}

impl Input {
    pub(crate) fn read(request: &Request) -> Result<Self, Error> {
        Self::of_trees(trees::read(request)?, request)
    }

    /// All of one commit, which need not be on disk. `request` says only how it is judged.
    pub(crate) fn of_snapshot(snapshot: &dyn Snapshot, request: &Request) -> Result<Self, Error> {
        Self::of_trees(trees::of_snapshot(snapshot)?, request)
    }

    fn of_trees(trees: trees::Trees, request: &Request) -> Result<Self, Error> {
        let policies = policies::load(request, &trees)?;
        let trees = trees.without_excluded(&policies.terms);
        let (advisories, of_lookup) = advisories::gather(request, &trees.head.inventory)?;
        let locks = listings::Locks::load(request, &trees)?;
        let saved: Vec<Saved> =
            request.saved_listings.iter().map(|file| read_saved(file, &trees.root)).collect::<Result<_, _>>()?;
        let partial = saved.iter().filter(|saved| saved.is_partial).map(|saved| {
            message!("{} has a `nextCursor`, so it is only a part of a listing", Safe::path(&saved.file.path))
        });
        let notices = trees
            .notices
            .iter()
            .chain(&policies.notices)
            .chain(&of_lookup)
            .chain(&locks.notice)
            .cloned()
            .chain(partial)
            .collect();
        Ok(Self {
            trees,
            policies,
            advisories,
            locks,
            saved,
            notices,
            lookup: request.lookup.clone(),
            now: Timestamp::now(),
        })
    }

    /// With `--online`, asks which releases `fix` could pin. Only releases of at least `least_days` count.
    pub(crate) fn fetch_pins(&self, least_days: u16) -> Pins {
        let newest = self.now - SignedDuration::from_hours(24 * i64::from(least_days));
        let fetch = |lookup| advisories::pins(lookup, self.inventory(), &self.advisories, newest);
        self.lookup.as_deref().map(fetch).unwrap_or_default()
    }

    pub(super) fn today(&self) -> Date {
        jiff::tz::Offset::UTC.to_datetime(self.now).date()
    }

    /// A name that matches nothing would leave nothing to do, and pass.
    pub(crate) fn require_servers(&self, names: &[String]) -> Result<(), Error> {
        let known = || self.inventory().configs.iter().flat_map(|config| config.servers());
        let unknown = names.iter().find(|name| !known().any(|server| *server.name.text == ***name));
        unknown.map_or(Ok(()), |name| Err(message!("no config has a server named {}", Safe::name(name)).into()))
    }

    pub(crate) fn root(&self) -> &Path {
        &self.trees.root
    }

    #[cfg(feature = "live")]
    pub(crate) fn is_of_whole_tree(&self) -> bool {
        self.trees.is_whole
    }

    pub(crate) fn inventory(&self) -> &Inventory {
        &self.trees.head.inventory
    }

    pub(crate) fn base_inventory(&self) -> Option<&Inventory> {
        self.trees.base.as_ref().map(|(_, base)| &base.inventory)
    }

    pub(crate) fn lock(&self) -> Option<&Lock> {
        self.locks.head.as_ref().map(|file| &file.lock)
    }

    pub(crate) fn base_lock(&self) -> Option<&Lock> {
        self.locks.base.as_ref().map(|file| &file.lock)
    }

    /// The lock as it is now, for a writer that has held the project only since this was read.
    pub(crate) fn current_lock(&self) -> Result<Lock, Message> {
        // A sparse checkout may have it only in the index.
        Ok(self.ledger().read()?.or_else(|| self.lock().cloned()).unwrap_or_default())
    }

    /// Where the lock is, or would be.
    pub(crate) fn ledger(&self) -> Ledger {
        Ledger::of_project(self.locks.path.clone())
    }
}

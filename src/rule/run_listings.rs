//! Runs the rules on what servers advertise, and on the lock.

use std::collections::HashSet;

use super::{Check, Judge};
use crate::catalogue::{Advertised, Drift, Loss, collisions};
use crate::client::{Config, Inventory};
use crate::listing::{Observation, inspect};
use crate::lock::{Lock, lockable};

impl<'a> Judge<'a, '_> {
    /// All that is judged of one side by itself.
    pub(crate) fn side(&mut self, inventory: &'a Inventory, advertised: &[Advertised<'a>], lock: Option<&Lock>) {
        self.configs(inventory);
        self.listings(advertised);
        lock.inspect(|lock| self.lock(inventory, lock));
    }

    fn listings(&mut self, all: &[Advertised<'a>]) {
        for advertised in all {
            // What a live server shares with the lock is judged there, so that one ignore serves both.
            let locked: HashSet<_> = advertised
                .locked
                .into_iter()
                .flat_map(|listing| &listing.definitions)
                .map(|definition| definition.node.digest())
                .collect();
            for inspection in inspect(&advertised.listing, |definition| {
                locked.is_empty() || !locked.contains(&definition.node.digest())
            }) {
                self.run(advertised.file, Some(advertised.server), None, |check, _| {
                    if let Check::Inspection(check) = check { check(advertised, &inspection) } else { Vec::new() }
                });
            }
        }
        for collision in collisions(all) {
            self.run(collision.advertised.file, Some(collision.advertised.server), None, |check, _| {
                if let Check::Collision(check) = check { vec![check(&collision)] } else { Vec::new() }
            });
        }
    }

    pub(crate) fn drifts(&mut self, drifts: &[Drift<'a, '_>]) {
        for drift in drifts {
            self.run(drift.advertised.file, Some(drift.advertised.server), None, |check, _| {
                if let Check::Drift(check) = check { check(drift) } else { Vec::new() }
            });
        }
    }

    fn lock(&mut self, inventory: &'a Inventory, lock: &Lock) {
        for (config, server) in lockable(inventory) {
            let Some(staleness) = lock.staleness(config, server) else { continue };
            self.run(config, Some(server), None, |check, _| {
                if let Check::Staleness(check) = check { vec![check(server, staleness)] } else { Vec::new() }
            });
        }
    }

    pub(crate) fn losses(&mut self, lock: &'a Config, losses: &[Loss<'a>]) {
        for loss in losses {
            self.run(
                lock,
                None,
                None,
                |check, _| if let Check::Loss(check) = check { vec![check(loss)] } else { Vec::new() },
            );
        }
    }

    pub(crate) fn observations(&mut self, observations: &[Observation<'a>]) {
        for observation in observations {
            self.run(observation.config, Some(observation.server), None, |check, _| {
                Vec::from_iter(if let Check::Observation(check) = check { check(observation) } else { None })
            });
        }
    }
}

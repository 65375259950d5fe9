//! The scan, from paths to a report.

mod advisories;
mod error;
mod listings;
mod paths;
mod policies;
mod request;
mod side;
mod trees;

use std::path::{Path, PathBuf};

pub use error::Error;
pub(crate) use listings::read_saved;
#[cfg(feature = "live")]
pub(crate) use policies::read_policy;
pub(crate) use request::{Base, Request};

use crate::advisory::Advisories;
use crate::catalogue::{self, Drift, Saved};
use crate::change::Comparison;
use crate::client::Inventory;
use crate::finding::Severity;
use crate::fix::{self, Pins, Proposal};
use crate::gate::{self, Gate, Status, Verdict};
use crate::listing::Observation;
use crate::lock::{Ledger, Lock};
use crate::policy::Terms;
use crate::report::{Outcome, Report};
use crate::rule::{Judge, Reported, identify};
use crate::text::{Safe, message};

/// The root of the tree that `request` scans.
pub(crate) fn root(request: &Request) -> Result<PathBuf, Error> {
    paths::locate(request).map(|located| located.root)
}

pub(crate) fn scan(request: &Request) -> Result<Report, Error> {
    Ok(Input::read(request)?.report(&[]))
}

/// All that a scan reads. The report is a function of it.
pub(crate) struct Input {
    trees: trees::Trees,
    policies: policies::Policies,
    advisories: Advisories,
    locks: listings::Locks,
    saved: Vec<Saved>,
    pins: Pins,
    with_snippets: bool,
    with_fixes: bool,
    with_parts: bool,
}

impl Input {
    pub(crate) fn read(request: &Request) -> Result<Self, Error> {
        let mut trees = trees::read(request)?;
        let policies = policies::load(request, &mut trees)?;
        let advisories = advisories::gather(request, &trees.head.inventory, &mut trees.notices)?;
        let pins = advisories::pins(request, &trees.head.inventory, &advisories);
        let locks = listings::Locks::load(request, &mut trees)?;
        let saved: Vec<Saved> =
            request.saved_listings.iter().map(|file| read_saved(file, &trees.root)).collect::<Result<_, _>>()?;
        trees.notices.extend(saved.iter().filter(|saved| saved.is_partial).map(|saved| {
            message!("{} has a `nextCursor`, so it is only a part of a listing", Safe::harmless(&saved.file.path))
        }));
        Ok(Self {
            trees,
            policies,
            advisories,
            locks,
            saved,
            pins,
            with_snippets: request.with_snippets,
            with_fixes: request.with_fixes,
            with_parts: request.with_parts,
        })
    }

    pub(crate) fn report(&self, observations: &[Observation<'_>]) -> Report {
        let Self { trees, policies, advisories, locks, saved, .. } = self;
        let (terms, head, base) = (&policies.terms, self.inventory(), self.base_inventory());
        let comparison = base.map(|base| Comparison::of(base, head)).unwrap_or_default();
        let was_advertised = base.map(|base| catalogue::gather(base, locks.base.as_ref(), &[], &[], &[]));
        let advertised = catalogue::gather(
            head,
            locks.head.as_ref(),
            saved,
            observations,
            was_advertised.as_deref().unwrap_or_default(),
        );
        let drifts = catalogue::drifts(&advertised, was_advertised.as_deref(), &comparison);

        let [mut now, mut before] = [false, true].map(|is_base| Judge::new(terms, advisories, is_base));
        now.side(head, &advertised, self.lock());
        now.drifts(&drifts);
        now.observations(observations);
        if let Some((base, was_advertised)) = base.zip(was_advertised.as_ref()) {
            before.side(base, was_advertised, self.base_lock());
            now.changes(&comparison, base);
            if locks.base.is_some() {
                now.losses(locks.place(), &catalogue::losses(was_advertised, head, locks.head.as_ref(), &comparison));
            }
        }
        policies.review(&mut now, &mut before);

        let [now, before] = [now, before].map(|mut judge| {
            identify(&mut judge.found);
            judge.found
        });
        let mut findings = gate::compare(now, before, &comparison);
        let spares_policy = base.is_some() && (!comparison.touches_configs || policies.is_from_head);
        let coming_ignores = if spares_policy { policies.coming_ignores() } else { Vec::new() };
        let verdict = match (Gate { terms, today: policies.today, spares_policy, coming_ignores }).decide(&mut findings)
        {
            Verdict::Pass if observations.iter().any(Observation::has_failed) => Verdict::Error,
            verdict => verdict,
        };
        let open =
            findings.iter().filter(|judged| self.with_fixes && matches!(judged.status, Status::New | Status::Existing));
        let proposals = fix::propose(&Vec::from_iter(open.map(|judged| &judged.reported)), &self.pins);
        Report::of(Outcome {
            proposals,
            verdict,
            fail_on: terms.fail_on,
            head,
            base: trees.base.as_ref().map(|(origin, side)| (origin.clone(), &side.inventory)),
            comparison: &comparison,
            saved,
            drifts: &drifts,
            observations,
            findings,
            acceptance: policies.how_to_accept(),
            notices: trees.notices.clone(),
            with_snippets: self.with_snippets,
            with_parts: self.with_parts,
        })
    }

    /// Gives `read` how the definitions differ from the base's, with all their text.
    pub(crate) fn with_drifts(&self, read: impl FnOnce(&[Drift<'_, '_>])) {
        let Some(base) = self.base_inventory() else { return };
        let before = catalogue::gather(base, self.locks.base.as_ref(), &[], &[], &[]);
        let now = catalogue::gather(self.inventory(), self.locks.head.as_ref(), &[], &[], &before);
        read(&catalogue::drifts(&now, Some(&before), &Comparison::of(base, self.inventory())));
    }

    /// What the rules find in the configs where no policy has a say.
    pub(crate) fn default_findings(&self) -> Vec<Reported<'_>> {
        self.findings_by(&Terms::new(Severity::High))
    }

    fn findings_by(&self, terms: &Terms) -> Vec<Reported<'_>> {
        let mut judge = Judge::new(terms, &self.advisories, false);
        judge.configs(self.inventory());
        identify(&mut judge.found);
        judge.found
    }

    /// What `fix` would do, by file. What the policy suppresses is left alone.
    pub(crate) fn proposals(&self, may_remove: bool) -> Vec<Proposal<'_>> {
        let (terms, today) = (&self.policies.terms, self.policies.today);
        let is_open = |reported: &&Reported<'_>| {
            !terms.ignores.iter().any(|ignore| reported.is_covered_by(&ignore.target) && !ignore.has_expired(today))
        };
        let hostile = if may_remove { self.default_findings() } else { Vec::new() };
        let mut proposals = fix::removals(&Vec::from_iter(hostile.iter().filter(is_open)));
        let stays = |reported: &&Reported<'_>| {
            !proposals
                .iter()
                .any(|removal| removal.server.zip(reported.server).is_some_and(|(gone, own)| std::ptr::eq(gone, own)))
        };
        let mended =
            fix::propose(&Vec::from_iter(self.findings_by(terms).iter().filter(is_open).filter(stays)), &self.pins);
        proposals.extend(mended);
        proposals.sort_by_key(|proposal| (&proposal.config.path, proposal.spans.first().copied()));
        proposals
    }

    /// Whether a release could not be chosen for want of an answer.
    pub(crate) fn lacks_answers(&self) -> bool {
        self.pins.has_failed
    }

    /// A name that matches nothing would leave nothing to do, and pass.
    pub(crate) fn require_servers(&self, names: &[String]) -> Result<(), Error> {
        let known = || self.inventory().configs.iter().flat_map(|config| &config.servers);
        let unknown = names.iter().find(|name| !known().any(|server| *server.name.text == ***name));
        unknown.map_or(Ok(()), |name| Err(message!("no config has a server named {}", Safe::harmless(name)).into()))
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

    /// Where the lock is, or would be.
    pub(crate) fn ledger(&self) -> Ledger {
        Ledger::of_project(self.locks.path.clone())
    }
}

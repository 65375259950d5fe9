//! The stages that follow loading: analyse, diff, check, gate and report. Each returns a value and changes no input.

use super::Input;
use crate::analysis::capability::ByServer;
use crate::analysis::catalogue::{self, Advertised};
use crate::analysis::component;
use crate::diff::{self, Comparison};
use crate::gate::{self, Gate};
use crate::listing::Observation;
use crate::model::Inventory;
use crate::report::{Extras, Outcome, Oversight, Report};
use crate::rule::{Finding, Workspace, judge, judge_beside};

impl Input {
    /// `observations` are what a probe saw, if there was one.
    pub(crate) fn report(&self, observations: &[Observation<'_>], extras: &Extras) -> Report {
        let Self { policies, advisories, locks, saved, .. } = self;
        let (terms, head, base) = (&policies.terms, self.inventory(), self.base_inventory());

        // Analyse: gather what the servers of each side advertise, and what they can do.
        let was_advertised = base.map(|base| catalogue::gather(base, locks.base.as_ref(), &[], &[], &[]));
        let old_listings = was_advertised.as_deref().unwrap_or_default();
        let advertised = &catalogue::gather(head, locks.head.as_ref(), saved, observations, old_listings);

        let capabilities = &self.capabilities(head, advertised);
        let old_capabilities = base.map(|base| self.capabilities(base, old_listings));

        // Diff.
        let comparison = &base.map(|base| Comparison::of(base, head)).unwrap_or_default();
        let drifts = &diff::drifts(advertised, was_advertised.as_deref(), comparison);
        let losses = locks.base.as_ref().map(|_| diff::losses(old_listings, head, locks.head.as_ref(), comparison));

        // Check each side.
        let [head_policies, base_policies] = &policies.files(self.today());
        let (changes, lock_losses) = (&comparison.changes, losses.as_deref().map(|losses| (locks.place(), losses)));
        let compared = Workspace { base, changes, drifts, lock_losses, observations, ..Workspace::of(head) };
        let now = Workspace {
            advertised,
            capabilities: Some(capabilities),
            lock: self.lock(),
            policies: head_policies,
            ..compared
        };
        let found_now = judge(&now, terms, advisories);
        let is_in_both = |finding: &&Finding| base.is_some_and(|base| base.unchanged.contains(&finding.file.path));
        let in_both = Vec::from_iter(found_now.iter().filter(is_in_both).cloned());
        let before = base.map(|base| Workspace { is_base: true, ..Workspace::of(base) });
        let before = before.map(|side| Workspace {
            advertised: old_listings,
            capabilities: old_capabilities.as_ref(),
            lock: self.base_lock(),
            policies: base_policies,
            ..side
        });

        let found_before = before.map(|side| judge_beside(in_both, &side, terms, advisories)).unwrap_or_default();

        // Gate.
        let (verdict, findings) =
            self.gate(comparison, observations).decide(gate::compare(found_now, found_before, comparison));

        // Report.
        let base = self.trees.base.as_ref().map(|(origin, side)| (origin.clone(), &side.inventory));
        let (fail_on, acceptance, notices) = (terms.fail_on, policies.how_to_accept(), self.notices.clone());
        let oversight = Oversight::of(terms, policies.organisation_name.clone(), &policies.reviews, &findings);
        Report::of(
            Outcome {
                verdict,
                fail_on,
                head,
                base,
                comparison,
                saved,
                capabilities,
                drifts,
                observations,
                findings,
                acceptance,
                oversight,
                notices,
            },
            extras,
        )
    }

    pub(super) fn capabilities<'a>(&self, side: &'a Inventory, advertised: &[Advertised<'a>]) -> ByServer<'a> {
        let terms = &self.policies.terms;
        ByServer::of(side, advertised, |server, estimate| {
            terms.capabilities(component::of_item(server).flat_map(|part| part.spellings()), estimate)
        })
    }

    fn gate(&self, comparison: &Comparison<'_>, observations: &[Observation<'_>]) -> Gate<'_> {
        let spares_policy = self.trees.base.is_some() && (!comparison.touches_configs || self.policies.is_from_head);
        Gate {
            terms: &self.policies.terms,
            today: self.today(),
            spares_policy,
            coming_ignores: if spares_policy { self.policies.coming_ignores() } else { Vec::new() },
            reviews: &self.policies.reviews,
            lacks_answer: observations.iter().any(Observation::has_failed),
        }
    }
}

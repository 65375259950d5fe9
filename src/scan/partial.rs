//! The shorter flows that `fix`, `probe`, `lock diff` and `inventory` need.

use std::cell::RefCell;
use std::collections::HashSet;

use super::Input;
use crate::analysis::advisory::Advisories;
use crate::analysis::capability::ByServer;
use crate::analysis::catalogue;
use crate::base::Severity;
use crate::base::Sorting as _;
use crate::diff::{self, Comparison, Drift};
use crate::fix::{self, Pins, Proposal};
use crate::model::ItemId;
use crate::policy::{Cover, Terms};
use crate::rule::{Finding, Workspace, judge};

impl Input {
    /// Gives `read` how the definitions differ from the base's, with all their text.
    pub(crate) fn with_drifts(&self, read: impl FnOnce(&[Drift<'_, '_>])) {
        let Some(base) = self.base_inventory() else { return };
        let before = catalogue::gather(base, self.locks.base.as_ref(), &[], &[], &[]);
        let now = catalogue::gather(self.inventory(), self.locks.head.as_ref(), &[], &[], &before);
        read(&diff::drifts(&now, Some(&before), &Comparison::of(base, self.inventory())));
    }

    pub(crate) fn server_capabilities(&self) -> ByServer<'_> {
        self.capabilities(
            self.inventory(),
            &catalogue::gather(self.inventory(), self.locks.head.as_ref(), &[], &[], &[]),
        )
    }

    pub(crate) fn advisories(&self) -> &Advisories {
        &self.advisories
    }

    /// What the rules find in the configs where no policy has a say.
    pub(crate) fn default_findings(&self) -> Vec<Finding> {
        judge(&Workspace::of(self.inventory()), &Terms::new(Severity::High), &self.advisories)
    }

    /// What `fix` would do, by file. What the policy suppresses is left alone.
    pub(crate) fn proposals(&self, pins: &Pins, may_remove: bool) -> Vec<Proposal<'_>> {
        let (terms, inventory) = (&self.policies.terms, self.inventory());
        let ignores = RefCell::new(terms.coverage(self.today()));
        let is_open = |finding: &&Finding| finding.cover(&mut ignores.borrow_mut()) != Cover::Held;
        let hostile = if may_remove { self.default_findings() } else { Vec::new() };
        let mut proposals = fix::removals(hostile.iter().filter(is_open), inventory);
        let removed: HashSet<ItemId<'_>> =
            proposals.iter().filter_map(|removal| Some(removal.server?.id(&removal.config.file))).collect();
        let stays = |finding: &&Finding| finding.server().is_none_or(|server| !removed.contains(&server.id()));
        let findings = judge(&Workspace::of(inventory), terms, &self.advisories);
        proposals.extend(fix::propose(findings.iter().filter(is_open).filter(stays), inventory, pins));
        proposals.order_by_key(|proposal| (&proposal.config.file.path, proposal.spans.first().copied()));
        proposals
    }
}

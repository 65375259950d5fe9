//! What a scan is judged by: the organisation's policy, the repository's and the flags, in that order.

use std::collections::{BTreeSet, HashSet};

use jiff::civil::Date;

use super::hosts::Hosts;
use super::pattern_set::PatternSet;
use super::{Approver, Coverage, Ignore, Policy, leniency};
use crate::base::Severity;
use crate::base::address::{Address, HostPattern};
use crate::model::{Ban, Capabilities, RuleId};

#[derive(Default)]
pub(crate) struct Terms {
    /// `None` never fails.
    pub(crate) fail_on: Option<Severity>,
    pub(crate) is_strict: bool,
    pub(crate) ignores: Vec<Ignore>,
    pub(crate) approvers: Vec<Approver>,
    /// The name of the scanned repository, if it is known and a policy could ask for it.
    pub(crate) repository: Option<String>,
    /// The keys by which a layer tried to loosen the terms, and might not.
    pub(crate) overruled: Vec<&'static str>,
    hosts: Hosts,
    exclude: PatternSet,
    /// Each list has to name a thing for it to be approved.
    approved: Vec<PatternSet>,
    denied: PatternSet,
    /// What is denied once the change has been merged.
    denied_afterwards: PatternSet,
    /// With whether each may lower a finding.
    severities: Vec<(RuleId, Option<Severity>, bool)>,
    /// The entries of `[capabilities]`, the lowest layer's first.
    corrected: PatternSet,
    /// For each of those: what it says, and whether it may take a capability away.
    corrections: Vec<(Capabilities, bool)>,
    is_locked: bool,
    allows_ignores: bool,
}

impl Terms {
    pub(crate) fn new(fail_on: Severity) -> Self {
        Self { fail_on: Some(fail_on), ..Self::default() }
    }

    /// Lays `policy` over the terms. Unless it `is_reviewed`, or over a locked one, it can only tighten them.
    pub(crate) fn add(&mut self, policy: &Policy, is_reviewed: bool) {
        let may_loosen = is_reviewed && !self.is_locked;
        let may_ignore = is_reviewed && self.takes_ignores();
        let overruled = &mut self.overruled;
        let mut admits = |key, loosens: bool, may: bool| {
            overruled.extend((loosens && !may).then_some(key));
            may || !loosens
        };
        if let Some(set) = policy
            .fail_on
            .as_ref()
            .filter(|set| admits("fail-on", leniency(set.value) > leniency(self.fail_on), may_loosen))
        {
            self.fail_on = set.value;
        }
        if let Some(set) =
            policy.strict.as_ref().filter(|set| admits("strict", self.is_strict && !set.value, may_loosen))
        {
            self.is_strict = set.value;
        }
        let is_new_host = |new: &super::Set<HostPattern>| self.hosts.covering(new.value.as_str()).is_none();
        if admits("allow-hosts", policy.allow_hosts.iter().any(is_new_host), may_loosen) {
            self.hosts.add(policy.allow_hosts.iter().map(|set| &set.value));
        }
        if admits("exclude", !policy.exclude.is_empty(), may_loosen) {
            self.exclude.extend(policy.exclude.iter().map(|set| set.value.clone()));
        }
        if admits("ignore", !policy.ignores.is_empty(), may_ignore) {
            self.ignores.extend(policy.ignores.iter().cloned());
        }
        let lowers = |(rule, set): &(RuleId, super::Set<Option<Severity>>)| {
            set.value.is_none() || self.severities.iter().any(|(id, old, _)| id == rule && set.value < *old)
        };
        admits("severity", policy.severities.iter().any(lowers), may_loosen);
        self.severities.extend(policy.severities.iter().map(|(rule, set)| (*rule, set.value, may_loosen)));
        if let Some(list) = &policy.approved {
            self.approved.retain(|_| !may_loosen);
            self.approved.push(list.iter().map(|set| set.value.clone()).collect());
        }
        self.denied.extend(policy.denied.iter().map(|set| set.value.clone()));
        self.corrected.extend(policy.capabilities.iter().map(|(pattern, _)| pattern.clone()));
        self.corrections.extend(policy.capabilities.iter().map(|(_, set)| (set.value, may_loosen)));
    }

    /// Takes the approvers of `policy`, which the change must have had no say in. A locked list cannot be extended.
    pub(crate) fn add_approvers(&mut self, policy: &Policy) {
        let mut known: HashSet<String> = self.approvers.iter().map(Approver::key).collect();
        let mut further = policy.approvers.iter().map(|set| &set.value).filter(|approver| known.insert(approver.key()));
        if self.is_locked {
            self.overruled.extend(further.next().map(|_| "approvers"));
        } else {
            self.approvers.extend(further.cloned());
        }
    }

    /// Notes what `policy` denies, as one of those that will be in force once the change has been merged.
    pub(crate) fn foresee(&mut self, policy: &Policy) {
        self.denied_afterwards.extend(policy.denied.iter().map(|set| set.value.clone()));
    }

    /// Keeps the layers that follow from loosening the terms, if `policy` says so.
    pub(crate) fn lock_as(&mut self, policy: &Policy) {
        (self.is_locked, self.allows_ignores) = (policy.is_locked, policy.allows_ignores);
    }

    pub(crate) fn is_locked(&self) -> bool {
        self.is_locked
    }

    /// Whether a repository's ignores count.
    pub(crate) fn takes_ignores(&self) -> bool {
        !self.is_locked || self.allows_ignores
    }

    pub(crate) fn trusts(&self, address: &Address) -> bool {
        self.hosts.covering(&address.host).is_some_and(|host| host.trusts(address))
    }

    pub(crate) fn excludes(&self, file: &str) -> bool {
        self.exclude.candidates(file).any(|(_, pattern)| pattern.covers_path(file))
    }

    pub(crate) fn has_approved_list(&self) -> bool {
        !self.approved.is_empty()
    }

    /// `spellings` are those of one thing, such as `npm:x` and `npm:x@1.0.0`.
    pub(crate) fn approves(&self, spellings: &[String]) -> bool {
        self.approved.iter().all(|list| list.find(spellings).is_some())
    }

    pub(crate) fn has_denied_list(&self) -> bool {
        !self.denied.is_empty()
    }

    /// The entry of a `denied` list that names one of `spellings`, and whether the ban outlasts the change.
    pub(crate) fn denies(&self, spellings: &[String]) -> Option<(&str, Ban)> {
        let entry = self.denied.find(spellings)?.as_str();
        Some((entry, if self.denied_afterwards.find(spellings).is_some() { Ban::Stays } else { Ban::IsLifted }))
    }

    /// What the policy makes of our `estimate` of a server. `spellings` are those of the server's components.
    pub(crate) fn capabilities(
        &self,
        spellings: impl Iterator<Item = String>,
        estimate: Capabilities,
    ) -> Option<Capabilities> {
        if self.corrections.is_empty() {
            return None;
        }
        let mut numbers = BTreeSet::new();
        for name in spellings {
            numbers.extend(
                self.corrected.candidates(&name).filter(|(_, entry)| entry.matches(&name)).map(|(number, _)| number),
            );
        }
        let corrections = numbers.into_iter().map(|number| self.corrections[number]);
        corrections.fold(None, |before, (said, may_loosen)| {
            Some(if may_loosen { said } else { before.unwrap_or(estimate).and(said) })
        })
    }

    pub(crate) fn coverage(&self, today: Date) -> Coverage<'_> {
        Coverage::new(&self.ignores, self.repository.as_deref(), today)
    }

    /// `None` if the rule is off.
    pub(crate) fn severity(&self, rule: RuleId, own: Severity) -> Option<Severity> {
        let overrides = self.severities.iter().filter(|(id, ..)| *id == rule);
        let mut severity = Some(own);
        for &(_, set, may_lower) in overrides {
            severity = if may_lower { set } else { severity.max(set) };
        }
        severity
    }

    /// `usual`, or under `--strict` the other.
    pub(crate) fn by_mode(&self, usual: Severity, strict: Severity) -> Severity {
        if self.is_strict { strict } else { usual }
    }
}

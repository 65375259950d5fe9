//! What a scan is judged by: the organisation's policy, the repository's and the flags, in that order.

use super::Pattern;

use super::{Ignore, Policy, covers_path, leniency};
use crate::base::Severity;
use crate::base::address::{Address, HostPattern};
use crate::model::RuleId;

pub(crate) struct Terms {
    /// `None` never fails.
    pub(crate) fail_on: Option<Severity>,
    pub(crate) is_strict: bool,
    pub(crate) ignores: Vec<Ignore>,
    /// The keys by which a layer tried to loosen the terms, and might not.
    pub(crate) overruled: Vec<&'static str>,
    hosts: Vec<HostPattern>,
    exclude: Vec<Pattern>,
    /// Each list has to name a thing for it to be approved.
    approved: Vec<Vec<Pattern>>,
    /// With whether each may lower a finding.
    severities: Vec<(RuleId, Option<Severity>, bool)>,
    is_locked: bool,
    allows_ignores: bool,
}

impl Terms {
    pub(crate) fn new(fail_on: Severity) -> Self {
        let (ignores, overruled, hosts, exclude, approved, severities) = Default::default();
        Self {
            fail_on: Some(fail_on),
            is_strict: false,
            ignores,
            overruled,
            hosts,
            exclude,
            approved,
            severities,
            is_locked: false,
            allows_ignores: false,
        }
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
        let is_new_host =
            |new: &super::Set<HostPattern>| !self.hosts.iter().any(|host| host.covers(new.value.as_str()));
        if admits("allow-hosts", policy.allow_hosts.iter().any(is_new_host), may_loosen) {
            self.hosts.extend(policy.allow_hosts.iter().map(|set| set.value.clone()));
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
    }

    /// Keeps the layers that follow from loosening the terms, if `policy` says so.
    pub(crate) fn lock_as(&mut self, policy: &Policy) {
        (self.is_locked, self.allows_ignores) = (policy.is_locked, policy.allows_ignores);
    }

    /// Whether a repository's ignores count.
    pub(crate) fn takes_ignores(&self) -> bool {
        !self.is_locked || self.allows_ignores
    }

    pub(crate) fn trusts(&self, address: &Address) -> bool {
        self.hosts.iter().any(|host| host.trusts(address))
    }

    pub(crate) fn excludes(&self, file: &str) -> bool {
        self.exclude.iter().any(|pattern| covers_path(pattern, file))
    }

    pub(crate) fn has_approved_list(&self) -> bool {
        !self.approved.is_empty()
    }

    /// `spellings` are those of one thing, such as `npm:x` and `npm:x@1.0.0`.
    pub(crate) fn approves(&self, spellings: &[String]) -> bool {
        self.approved.iter().all(|list| list.iter().any(|pattern| spellings.iter().any(|name| pattern.matches(name))))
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

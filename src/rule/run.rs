//! Runs every rule, so that one that fails stops no other.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Check, Context, PolicyReview, RULES, Rule, detector_error};
use crate::advisory::Advisories;
use crate::change::{Comparison, Destinations};
use crate::client::{Config, Inventory, Server, SettingKind};
use crate::finding::Finding;
use crate::policy::{Target, Terms};
use crate::text::Span;

/// A finding, with the rule and the place that it belongs to.
pub(crate) struct Reported<'a> {
    pub(crate) rule: &'static Rule,
    pub(crate) config: &'a Config,
    pub(crate) server: Option<&'a Server>,
    pub(crate) finding: Finding,
    /// Empty until [`super::identify`] has seen all findings.
    pub(crate) id: String,
}

impl Reported<'_> {
    pub(crate) fn is_covered_by(&self, target: &Target) -> bool {
        !self.rule.is_binding()
            && target.covers(&self.id, self.rule.id, &self.config.path, self.server.map(|server| &*server.name.text))
    }
}

/// Applies the rules to one side of a scan, and collects what they find.
pub(crate) struct Judge<'a, 't> {
    terms: &'t Terms,
    advisories: &'t Advisories,
    destinations: Destinations<'a>,
    is_base: bool,
    rules: &'static [&'static Rule],
    pub(crate) found: Vec<Reported<'a>>,
}

impl<'a, 't> Judge<'a, 't> {
    pub(crate) fn new(terms: &'t Terms, advisories: &'t Advisories, is_base: bool) -> Self {
        Self { terms, advisories, destinations: Destinations::default(), is_base, rules: RULES, found: Vec::new() }
    }

    pub(crate) fn configs(&mut self, inventory: &'a Inventory) {
        let mut entries = Vec::new();
        for config in &inventory.configs {
            self.run(config, None, None, |check, _| {
                if let Check::Flaw(check) = check {
                    config.flaws.iter().filter_map(check).collect()
                } else {
                    Vec::new()
                }
            });
            entries.extend(config.servers.iter().map(|server| (config, server, None)));
            entries.extend(config.settings.iter().map(|setting| (config, &setting.entry, Some(setting.kind))));
        }
        let found = crate::parallel::map(entries, |(config, entry, setting)| {
            self.apply(config, setting.is_none().then_some(entry), setting, |check, context| match check {
                Check::Server(check) if setting.is_none() => check(context, entry),
                Check::Entry(check) => check(context, entry),
                Check::Flaw(check) => entry.flaws.iter().filter_map(check).collect(),
                _ => Vec::new(),
            })
        });
        self.found.extend(found.into_iter().flatten());
    }

    pub(crate) fn changes(&mut self, comparison: &Comparison<'a>, base: &'a Inventory) {
        if !comparison.changes.is_empty() {
            self.destinations = Destinations::of(base);
        }
        for change in &comparison.changes {
            self.run(change.config, Some(change.server()), None, |check, context| {
                if let Check::Change(check) = check { check(context, change) } else { Vec::new() }
            });
        }
        for change in &comparison.settings {
            self.run(change.config, None, None, |check, _| {
                Vec::from_iter(if let Check::SettingChange(check) = check { check(change) } else { None })
            });
        }
        for edit in &comparison.scripts {
            self.run(edit.config, edit.is_server.then_some(edit.entry), None, |check, context| {
                if let Check::Script(check) = check { vec![check(context, edit)] } else { Vec::new() }
            });
        }
    }

    pub(crate) fn policy(&mut self, file: &'a Config, review: &PolicyReview<'_>) {
        self.run(
            file,
            None,
            None,
            |check, _| if let Check::Policy(check) = check { check(review) } else { Vec::new() },
        );
    }

    pub(super) fn run(
        &mut self,
        config: &'a Config,
        server: Option<&'a Server>,
        setting: Option<SettingKind>,
        apply: impl Fn(&Check, &Context<'_>) -> Vec<Finding>,
    ) {
        let found = self.apply(config, server, setting, apply);
        self.found.extend(found);
    }

    fn apply(
        &self,
        config: &'a Config,
        server: Option<&'a Server>,
        setting: Option<SettingKind>,
        apply: impl Fn(&Check, &Context<'_>) -> Vec<Finding>,
    ) -> Vec<Reported<'a>> {
        let mut found = Vec::new();
        let Self { terms, advisories, is_base, .. } = *self;
        let context = Context { config, setting, terms, advisories, destinations: &self.destinations, is_base };
        for (rule, check) in self.rules.iter().flat_map(|&rule| rule.checks.iter().map(move |check| (rule, check))) {
            let (rule, findings) = match catch_unwind(AssertUnwindSafe(|| apply(check, &context))) {
                Ok(findings) => (rule, findings),
                Err(_) => (
                    &detector_error::RULE,
                    vec![detector_error::of_failed_rule(
                        rule,
                        config,
                        server.map_or(Span::at(0), |server| server.name.span),
                    )],
                ),
            };
            for finding in findings {
                debug_assert!(rule.levels.admit(finding.severity, terms.is_strict), "the levels of {rule:?} are stale");
                let least = (rule.is_binding() || rule.withholds_verdict()).then_some(finding.severity);
                let severity = terms.severity(rule.id, finding.severity).max(least);
                found.extend(severity.map(|severity| Reported {
                    rule,
                    config,
                    server,
                    finding: Finding { severity, ..finding },
                    id: String::new(),
                }));
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::{Severity, Subject};
    use crate::rule::{server_added, unreadable_config};

    #[test]
    fn a_rule_that_fails_is_reported_and_the_next_still_runs() {
        static BOTH: [&Rule; 2] = [&unreadable_config::RULE, &server_added::RULE];
        let (config, terms, advisories) =
            (Config::empty(".mcp.json", None), Terms::new(Severity::High), Advisories::default());
        let mut judge = Judge { rules: &BOTH, ..Judge::new(&terms, &advisories, false) };
        judge.run(&config, None, None, |check, _| match check {
            Check::Flaw(_) => panic!("a bug"),
            _ => vec![Finding::new(Severity::Low, Span::at(0), Subject::of(["x"]), "found".into())],
        });
        let seen: Vec<_> = judge.found.iter().map(|each| (each.rule.id, each.finding.severity)).collect();
        assert_eq!(seen, [("detector-error", Severity::High), ("server-added", Severity::Low)]);
    }
}

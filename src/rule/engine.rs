//! Runs every check on every target, so that a check that fails stops no other.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::check::{Check, Context, PolicyFile, PolicyReview, Text, Workspace};
use super::finding::{Finding, identify};
use super::reading::detector_error;
use super::{Leeway, RULES, Rule, known_rules};
use crate::analysis::advisory::Advisories;
use crate::analysis::catalogue::{Advertised, Source};
use crate::base::parallel;
use crate::diff::{Change, Destinations};
use crate::listing::inspect;
use crate::model::{Config, Draft, Inventory, Item, Owner};
use crate::policy::{Coverage, Ignore, Target, Terms};
use crate::source::SourceFile;

/// All that the rules find in one side of a scan, with their ids.
pub(crate) fn judge(workspace: &Workspace<'_>, terms: &Terms, advisories: &Advisories) -> Vec<Finding> {
    judge_beside(Vec::new(), workspace, terms, advisories)
}

/// The same of a side of which some findings are `known` already.
pub(crate) fn judge_beside(
    known: Vec<Finding>,
    workspace: &Workspace<'_>,
    terms: &Terms,
    advisories: &Advisories,
) -> Vec<Finding> {
    let destinations =
        &workspace.base.filter(|_| !workspace.changes.is_empty()).map(Destinations::of).unwrap_or_default();
    let context = Context { config: None, terms, advisories, destinations, is_base: workspace.is_base };
    let engine = Engine { rules: &RULES, context };
    let mut findings = engine.configs(workspace.inventory);
    findings.extend(workspace.advertised.iter().flat_map(|advertised| engine.texts(advertised)));
    findings.extend(workspace.changes.iter().flat_map(|change| engine.change(change)));
    findings.extend(engine.whole(workspace));
    findings.extend(known);
    drop_those_of_copies(&mut findings, workspace);
    identify(&mut findings);
    let of_policies: Vec<Finding> =
        workspace.policies.iter().flat_map(|policy| engine.policy(policy, &findings)).collect();
    if !of_policies.is_empty() {
        findings.extend(of_policies);
        identify(&mut findings);
    }
    findings
}

/// The copies of a server have one listing in the lock, so what is found in it is one finding.
fn drop_those_of_copies(findings: &mut Vec<Finding>, workspace: &Workspace<'_>) {
    let Some(locked) = workspace.advertised.iter().find(|each| each.source == Source::Lock) else { return };
    let mut first_files = HashMap::new();
    findings.retain(|finding| {
        let Some(server) = finding.server().filter(|_| Arc::ptr_eq(&finding.file, locked.file)) else { return true };
        let (scope, name) = server.key();
        let key = (finding.rule.id, scope.map(str::to_owned), name.to_owned(), finding.subject.exact);
        first_files.entry(key).or_insert_with(|| server.clone()).id() == server.id()
    });
}

#[derive(Clone, Copy)]
struct Engine<'a> {
    rules: &'static [&'static Rule],
    context: Context<'a>,
}

impl<'a> Engine<'a> {
    fn within(self, config: &'a Config) -> Self {
        Self { context: Context { config: Some(config), ..self.context }, ..self }
    }

    fn configs(self, inventory: &'a Inventory) -> Vec<Finding> {
        let of_file = |config: &'a Config| {
            self.within(config).run(
                || Owner::new(&config.file, None),
                |check, context| match check {
                    Check::File(check) => check(context, config),
                    _ => Vec::new(),
                },
            )
        };
        let of_item = |(config, item): (&'a Config, &Item)| {
            let owner = || Owner::new(&config.file, Some(item.label(&config.file)));
            self.within(config).run(owner, |check, context| match check {
                Check::Item(is_for, check) if is_for(item.kind) => check(context, item),
                _ => Vec::new(),
            })
        };
        let items = inventory.configs.iter().flat_map(|config| config.items.iter().map(move |item| (config, item)));
        parallel::map(&inventory.configs, of_file)
            .into_iter()
            .chain(parallel::map(Vec::from_iter(items), of_item))
            .flatten()
            .collect()
    }

    fn texts(self, advertised: &Advertised<'_>) -> Vec<Finding> {
        // What a live server shares with the lock is judged there, so that one ignore serves both.
        let locked = advertised.locked.into_iter().flat_map(|listing| &listing.definitions);
        let locked: HashSet<_> = locked.map(|definition| definition.node.digest()).collect();
        let inspections =
            inspect(&advertised.listing, |definition| locked.is_empty() || !locked.contains(&definition.node.digest()));
        let of_inspection = |inspection| {
            self.run(
                || advertised.owner(),
                |check, context| match check {
                    Check::Text(check) => check(context, &Text { advertised, inspection }),
                    _ => Vec::new(),
                },
            )
        };
        inspections.iter().flat_map(of_inspection).collect()
    }

    fn change(self, change: &Change<'a>) -> Vec<Finding> {
        let (file, item) = (&change.config.file, change.item());
        self.within(change.config).run(
            || Owner::new(file, Some(item.label(file))),
            |check, context| match check {
                Check::Change(is_for, check) if is_for(item.kind) => check(context, change),
                _ => Vec::new(),
            },
        )
    }

    fn whole(self, workspace: &Workspace<'_>) -> Vec<Finding> {
        self.run(
            || Owner::new(&SourceFile::new(".", String::new()), None),
            |check, context| match check {
                Check::Workspace(check) => check(context, workspace),
                _ => Vec::new(),
            },
        )
    }

    fn policy(self, policy: &PolicyFile<'_>, findings: &[Finding]) -> Vec<Finding> {
        let repository = self.context.terms.repository.as_deref();
        let mut coverage = Coverage::new(&policy.policy.ignores, repository, policy.today);
        for finding in findings {
            finding.cover(&mut coverage);
        }
        let before: Option<HashSet<&Target>> =
            policy.before.map(|before| before.ignores.iter().map(|old| &old.target).collect());
        let is_unused = |Ignore { target, .. }: &Ignore| {
            // An ignore that this change brings is waiting for the later change that it is to accept.
            let is_new = before.as_ref().is_some_and(|before| !before.contains(target));
            policy.was_fully_tried && target.holds_in(repository) && !is_new && !coverage.has_used(target)
        };
        let review = PolicyReview { file: policy, is_unused: &is_unused, rules: &known_rules() };
        self.run(
            || Owner::new(policy.file, None),
            |check, context| match check {
                Check::Policy(check) => check(context, &review),
                _ => Vec::new(),
            },
        )
    }

    /// `call` runs a check if it is for the target at hand, which belongs to `owner`.
    fn run(self, owner: impl Fn() -> Owner, call: impl Fn(&Check, &Context<'_>) -> Vec<Draft>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for &rule in self.rules {
            for check in rule.checks {
                match catch_unwind(AssertUnwindSafe(|| call(check, &self.context))) {
                    Ok(drafts) if drafts.is_empty() => {}
                    Ok(drafts) => {
                        findings.extend(drafts.into_iter().filter_map(|draft| self.rate(rule, draft, &owner)))
                    }
                    Err(_) => {
                        let draft = detector_error::of_failed_rule(rule, &owner());
                        findings.extend(self.rate(&detector_error::RULE, draft, &owner));
                    }
                }
            }
        }
        findings
    }

    /// The finding at the level that the policy gives its rule, or `None` if the policy turns that rule off.
    fn rate(self, rule: &'static Rule, draft: Draft, owner: &impl Fn() -> Owner) -> Option<Finding> {
        let terms = self.context.terms;
        debug_assert!(rule.levels.admit(draft.severity, terms.is_strict), "the levels of {rule:?} are stale");
        let least = (rule.properties.leeway != Leeway::IgnoreOrLower).then_some(draft.severity);
        let severity = terms.severity(rule.id, draft.severity).max(least)?;
        Some(Finding::new(rule, Draft { severity, ..draft }, owner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::reading::unreadable_config;
    use crate::rule::review::server_added;

    #[test]
    fn a_rule_that_fails_is_reported_and_the_next_still_runs() {
        use crate::base::Severity;
        static BOTH: [&Rule; 2] = [&unreadable_config::RULE, &server_added::RULE];
        let (terms, advisories, destinations) =
            (&Terms::new(Severity::High), &Advisories::default(), &Destinations::default());
        let engine =
            Engine { rules: &BOTH, context: Context { config: None, terms, advisories, destinations, is_base: false } };
        let found = engine.run(
            || Owner::new(&SourceFile::new(".mcp.json", String::new()), None),
            |check, _| match check {
                Check::File(_) => panic!("a bug"),
                _ => vec![Draft::new(
                    Severity::Low,
                    Default::default(),
                    crate::model::Subject::of(["x"]),
                    "found".into(),
                )],
            },
        );
        let seen: Vec<_> = found.iter().map(|each| (each.rule.id, each.severity)).collect();
        assert_eq!(seen[..2], [("detector-error", Severity::High), ("server-added", Severity::Low)]);
    }

    #[test]
    fn no_server_with_a_critical_finding_is_launched() {
        for rule in RULES.iter().filter(|rule| rule.known().worst == crate::base::Severity::Critical) {
            assert!(rule.properties.probe_refuses != crate::rule::Refuses::Never, "{rule:?}");
        }
    }
}

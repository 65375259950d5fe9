//! Runs every rule, so that one that fails stops no other.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Check, RULES, Rule, detector_error};
use crate::change::Change;
use crate::client::{Config, Inventory, Server};
use crate::finding::Finding;
use crate::text::Span;

/// A finding, with the rule and the place that it belongs to.
pub(crate) struct Reported<'a> {
    pub(crate) rule: &'static Rule,
    pub(crate) config: &'a Config,
    pub(crate) server: Option<&'a Server>,
    pub(crate) finding: Finding,
}

pub(crate) fn judge_configs(inventory: &Inventory) -> Vec<Reported<'_>> {
    let mut reported = Vec::new();
    for config in &inventory.configs {
        for server in std::iter::once(None).chain(config.servers.iter().map(Some)) {
            let flaws = server.map_or(&config.flaws, |server| &server.flaws);
            run(RULES, config, server, &mut reported, |check| match (check, server) {
                (Check::Server(check), Some(server)) => check(config, server),
                (Check::Flaw(check), _) => flaws.iter().filter_map(check).collect(),
                _ => Vec::new(),
            });
        }
    }
    reported
}

pub(crate) fn judge_changes<'a>(changes: &[Change<'a>]) -> Vec<Reported<'a>> {
    let mut reported = Vec::new();
    for change in changes {
        run(RULES, change.config, Some(change.server()), &mut reported, |check| match check {
            Check::Change(check) => check(change),
            _ => Vec::new(),
        });
    }
    reported
}

fn run<'a>(
    rules: &[&'static Rule],
    config: &'a Config,
    server: Option<&'a Server>,
    reported: &mut Vec<Reported<'a>>,
    apply: impl Fn(&Check) -> Vec<Finding>,
) {
    for &rule in rules {
        for check in rule.checks {
            let (rule, findings) = match catch_unwind(AssertUnwindSafe(|| apply(check))) {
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
            reported.extend(findings.into_iter().map(|finding| Reported { rule, config, server, finding }));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::{Severity, Subject};
    use crate::rule::{inline_code, unauditable};

    #[test]
    fn a_rule_that_fails_is_reported_and_the_next_still_runs() {
        let config = Config::empty(".mcp.json", None);
        let mut reported = Vec::new();
        run(&[&inline_code::RULE, &unauditable::RULE], &config, None, &mut reported, |check| match check {
            Check::Server(_) if std::ptr::eq(check, &raw const inline_code::RULE.checks[0]) => panic!("a bug"),
            Check::Server(_) => vec![Finding::new(Severity::Low, Span::at(0), Subject::of(["x"]), "found".into())],
            _ => Vec::new(),
        });
        let seen: Vec<_> = reported.iter().map(|each| (each.rule.id, each.finding.severity)).collect();
        assert_eq!(seen, [("detector-error", Severity::High), ("unauditable", Severity::Low)]);
    }
}

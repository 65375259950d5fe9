//! What a rule is, and what its checks are given.

use jiff::civil::Date;

use super::Owasp;
use crate::advisory::Advisories;
use crate::catalogue::{Advertised, Collision, Drift, Loss};
use crate::change::{Change, Destinations, ScriptEdit, SettingChange};
use crate::client::{Config, Flaw, Server, SettingKind};
use crate::finding::{Finding, RuleId, Severity};
use crate::listing::{Inspection, Observation};
use crate::lock::Staleness;
use crate::policy::{Ignore, KnownRule, Policy, Terms};

pub(crate) struct Rule {
    pub(crate) id: RuleId,
    /// A few words.
    pub(crate) title: &'static str,
    /// What it reports, and at which severity.
    pub(crate) reports: &'static str,
    /// Why that matters, in a sentence or two.
    pub(crate) why: &'static str,
    pub(crate) fix: &'static str,
    /// An entry, or a change to one, that it reports.
    pub(crate) example: &'static str,
    pub(crate) cwe: u16,
    pub(crate) owasp: Owasp,
    pub(super) levels: Levels,
    pub(super) checks: &'static [Check],
}

/// The severities that a rule gives, by which a policy's override is told to raise or to lower it.
pub(super) struct Levels {
    least: Severity,
    worst: Severity,
    worst_if_strict: Severity,
}

pub(super) const fn levels(least: Severity, worst: Severity) -> Levels {
    Levels { least, worst, worst_if_strict: worst }
}

impl Levels {
    pub(super) const fn strict(self, worst_if_strict: Severity) -> Self {
        Self { worst_if_strict, ..self }
    }

    pub(super) fn admit(&self, severity: Severity, is_strict: bool) -> bool {
        (self.least..=if is_strict { self.worst_if_strict } else { self.worst }).contains(&severity)
    }
}

pub(super) enum Check {
    Server(fn(&Context<'_>, &Server) -> Vec<Finding>),
    /// Called for each server, and for the entry of each hook and setting.
    Entry(fn(&Context<'_>, &Server) -> Vec<Finding>),
    /// Called for the flaws of a file and for those of each entry.
    Flaw(fn(&Flaw) -> Option<Finding>),
    Change(fn(&Context<'_>, &Change<'_>) -> Vec<Finding>),
    SettingChange(fn(&SettingChange<'_>) -> Option<Finding>),
    Script(fn(&Context<'_>, &ScriptEdit<'_>) -> Finding),
    Policy(fn(&PolicyReview<'_>) -> Vec<Finding>),
    /// Called for each definition in which the detector found anything.
    Inspection(fn(&Advertised<'_>, &Inspection<'_>) -> Vec<Finding>),
    Collision(fn(&Collision<'_, '_>) -> Finding),
    Drift(fn(&Drift<'_, '_>) -> Vec<Finding>),
    Staleness(fn(&Server, Staleness) -> Finding),
    Loss(fn(&Loss<'_>) -> Finding),
    Observation(fn(&Observation<'_>) -> Option<Finding>),
}

pub(super) struct Context<'a> {
    pub(super) config: &'a Config,
    /// What the entry is, if it is no server.
    pub(super) setting: Option<SettingKind>,
    pub(super) terms: &'a Terms,
    pub(super) advisories: &'a Advisories,
    pub(super) destinations: &'a Destinations<'a>,
    pub(super) is_base: bool,
}

/// One policy file.
pub(crate) struct PolicyReview<'a> {
    pub(crate) policy: &'a Policy,
    /// The base's copy, if there is a base.
    pub(crate) before: Option<&'a Policy>,
    pub(crate) is_unused: &'a dyn Fn(&Ignore) -> bool,
    pub(crate) today: Date,
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.id)
    }
}

impl Rule {
    /// All of its text, as Markdown.
    pub(crate) fn explanation(&self) -> String {
        let Self { title, reports, why, fix, example, cwe, owasp, .. } = self;
        let language = match example {
            _ if example.lines().any(|line| line.starts_with('+')) => "diff",
            _ if example.starts_with("[[") => "toml",
            _ => "json",
        };
        format!(
            "{title} (CWE-{cwe}, OWASP {}).\n\n{reports}\n\n```{language}\n{example}\n```\n\n**Why it matters:** {why}\n\n**What to do:** {fix}.\n",
            owasp.id()
        )
    }

    /// It judges only what has changed since a base, or what a probe met.
    pub(crate) fn needs_base(&self) -> bool {
        self.checks.iter().all(|check| {
            matches!(
                check,
                Check::Change(_) | Check::SettingChange(_) | Check::Script(_) | Check::Drift(_) | Check::Observation(_)
            )
        })
    }

    pub(super) fn known(&self) -> KnownRule {
        let Levels { least, worst, worst_if_strict } = self.levels;
        KnownRule { id: self.id, least, worst, worst_if_strict }
    }
}

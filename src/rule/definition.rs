//! What a rule is.

use super::Owasp;
use super::check::Check;
use super::properties::Properties;
use crate::base::Severity;
use crate::model::RuleId;
use crate::policy::KnownRule;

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
    /// What to write or run in its place.
    pub(crate) mended: &'static str,
    pub(crate) cwe: u16,
    pub(crate) owasp: Owasp,
    pub(super) levels: Levels,
    pub(crate) properties: Properties,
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

impl std::fmt::Debug for Rule {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.id)
    }
}

impl Rule {
    /// All of its text, as Markdown.
    pub(crate) fn explanation(&self) -> String {
        let Self { title, reports, why, fix, cwe, owasp, .. } = self;
        let fenced = |text: &str| {
            let language = match text {
                _ if text.lines().any(|line| line.starts_with('+')) => "diff",
                _ if text.starts_with("[[") || text.contains(" = ") => "toml",
                _ if text.starts_with("<!--") => "markdown",
                _ if text.starts_with(['{', '[', '"']) => "json",
                _ => "text",
            };
            format!("```{language}\n{text}\n```\n")
        };
        let (example, mended, category) = (fenced(self.example), fenced(self.mended), owasp.id());
        format!(
            "{title} (CWE-{cwe}, OWASP {category}).\n\n{reports}\n\n{example}\n**Why it matters:** {why}\n\n**What to do:** {fix}.\n\n{mended}"
        )
    }

    pub(super) fn known(&self) -> KnownRule {
        let Levels { least, worst, worst_if_strict } = self.levels;
        KnownRule { id: self.id, least, worst, worst_if_strict }
    }
}

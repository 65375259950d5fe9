//! One file for each format that a report is written in.

pub(crate) mod cyclonedx;
mod github;
mod gitlab;
mod human;
mod markdown;
mod sarif;

pub(crate) use github::error_annotation;
pub(crate) use human::word_diff;
pub(crate) use markdown::render as markdown_within;
pub(crate) use sarif::log_for_upload;

use super::Report;

/// A way to write a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// The changes, then each finding at its line
    Human,
    /// For programs; see schemas/report.schema.json
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// For a pull request's comment or a job's summary
    Markdown,
    /// Annotations for GitHub Actions
    Github,
    /// GitLab's Code Quality report
    Codequality,
    /// GitLab's SAST report
    GitlabSast,
    /// CycloneDX 1.6: an inventory of the servers and what they run
    Cyclonedx,
}

impl Format {
    pub(crate) fn render(self, report: &Report, with_colour: bool) -> String {
        match self {
            Self::Human => human::render(report, with_colour),
            Self::Json => as_json(report),
            Self::Sarif => as_json(&sarif::log(report)),
            Self::Markdown => markdown::render(report, usize::MAX),
            Self::Codequality => as_json(&gitlab::code_quality(report)),
            Self::GitlabSast => as_json(&gitlab::sast(report, jiff::Timestamp::now())),
            Self::Cyclonedx => as_json(&cyclonedx::bom(report)),
            Self::Github => github::render(report),
        }
    }
}

#[expect(clippy::expect_used, reason = "it fails only on a map whose keys are not strings, and these types have none")]
pub(crate) fn as_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a report is JSON") + "\n"
}

//! The report, and one file for each format that it is written in.
//!
//! A report holds scanned text only as `Safe` or within a `Message`, so no format can print more.

mod build;
mod github;
mod human;
mod markdown;
mod model;
mod sarif;
mod snippet;
mod wording;

pub(crate) use build::Outcome;
pub use model::{
    BaseOrigin, Change, ChangeKind, Counts, Detail, File, FileStatus, Finding, Location, Report, Server, Summary,
};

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
}

impl Format {
    pub(crate) fn render(self, report: &Report, with_colour: bool) -> Result<String, serde_json::Error> {
        Ok(match self {
            Self::Human => human::render(report, with_colour),
            Self::Json => serde_json::to_string_pretty(report)? + "\n",
            Self::Sarif => serde_json::to_string_pretty(&sarif::log(report))? + "\n",
            Self::Markdown => markdown::render(report),
            Self::Github => github::render(report),
        })
    }
}

//! One file for each format that an inventory is written in.

mod csv;
mod cyclonedx;
mod html;
mod human;

use super::census::Census;
use crate::report::as_json;

/// A way to write an inventory.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    /// What needs attention, the most used components and the worst repositories
    Human,
    /// For programs, `--from` and `--previous`; see schemas/inventory.schema.json
    Json,
    /// One row for each use, for a spreadsheet
    Csv,
    /// One page that can be searched, and that loads nothing
    Html,
    /// CycloneDX 1.6
    Cyclonedx,
}

impl Format {
    /// `is_unabridged` and `with_colour` matter only to a terminal.
    pub(crate) fn render(self, census: &Census, is_unabridged: bool, with_colour: bool) -> String {
        match self {
            Self::Human => human::render(census, is_unabridged, with_colour),
            Self::Json => as_json(census),
            Self::Csv => csv::render(census),
            Self::Html => html::render(census),
            Self::Cyclonedx => as_json(&cyclonedx::bom(census)),
        }
    }
}

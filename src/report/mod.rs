//! The report: its types, which are also its JSON form, and the formats that it is written in.
//!
//! A report holds scanned text only as `Safe` or within a `Message`, so no format can print more.

mod accept;
mod build;
mod change_kind;
mod definitions;
mod format;
mod model;
mod parts;
mod repair;
mod score;
mod snippet;
mod wording;

pub(crate) use accept::HowToAccept;
pub(crate) use build::{Extras, Outcome};
pub use change_kind::ChangeKind;
pub use definitions::{DefinitionChange, Edit, Probe};
pub(crate) use format::{Format, as_json, error_annotation, log_for_upload, markdown_within, word_diff};
pub use model::{
    Acceptance, BaseOrigin, Change, Counts, Detail, File, FileStatus, Finding, Location, Report, Server, Summary,
};
pub(crate) use repair::{Suggestion, masked_diff};
pub(crate) use wording::{sentence, wrap};

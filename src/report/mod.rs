//! The report: its types, which are also its JSON form, and the formats that it is written in.
//!
//! A report holds scanned text only as `Safe` or within a `Message`, so no format can print more.

mod accept;
mod approvals;
mod build;
mod change_kind;
mod changes;
mod definitions;
mod findings;
mod format;
mod item_type;
mod location;
mod model;
mod outline;
mod oversight;
mod parts;
mod repair;
mod score;
mod snippet;
mod told;
mod wording;

pub(crate) use accept::HowToAccept;
pub(crate) use build::{Extras, Outcome};
pub use change_kind::ChangeKind;
pub use definitions::{DefinitionChange, Edit, Probe};
pub(crate) use format::{Format, as_json, cyclonedx, error_annotation, log_for_upload, markdown_within, word_diff};
pub use item_type::ItemType;
pub(crate) use location::Links;
pub use location::Location;
pub use model::{
    Acceptance, BaseOrigin, Change, Counts, Detail, File, FileStatus, Finding, Item, Related, Report, Server, Summary,
};
pub use oversight::Oversight;
pub(crate) use parts::package_url;
pub(crate) use repair::{Suggestion, masked_diff};
pub(crate) use wording::{sentence, wrap};

//! `mcplatch inventory`: what the agents of many repositories run, and how that has changed.

mod cache;
mod census;
mod concerns;
mod exposure;
mod format;
mod hosted;
mod local;
mod merge;
mod shard;
mod survey;
mod trend;
mod uses;

pub(crate) use census::Census;
pub(crate) use format::Format;
pub(crate) use hosted::survey_hosted;
pub(crate) use local::survey_folders;
pub(crate) use merge::{Part, merge, read_saved};
pub(crate) use shard::Shard;
pub(crate) use survey::Surveyor;

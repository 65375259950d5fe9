//! What every other module builds on: text, masking, URLs, threads and atomic writes.

pub(crate) mod address;
pub(crate) mod parallel;
pub(crate) mod secret;
mod severity;
mod sorting;
pub(crate) mod store;
pub(crate) mod text;

pub use severity::Severity;
pub(crate) use sorting::Sorting;

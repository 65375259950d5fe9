//! Finds the files through which a tree steers agents, and reads them into items.

mod candidate;
mod config;
mod discover;
mod entry;
pub(crate) mod installed;
mod inventory;
mod project;
mod reader;

pub(crate) use candidate::is_client_folder;
#[cfg(any(feature = "live", fuzzing))]
pub(crate) use config::read_alone;
pub(crate) use config::read_edited;
pub(crate) use discover::Scope;
pub(crate) use inventory::read_inventory;
#[cfg(feature = "live")]
pub(crate) use project::PROJECT_VARIABLES;

//! Finds the files through which a tree steers agents, and reads them into items.

mod attachment;
mod budget;
mod candidate;
mod code;
mod config;
mod declared;
mod discover;
mod entry;
mod fill;
mod import;
pub(crate) mod installed;
mod inventory;
mod layer;
mod pattern;
mod pointer;
mod project;
mod reader;
mod side_file;
mod tree;
mod unchanged;

pub(crate) use code::{CodeCache, note_new_scripts};
#[cfg(any(feature = "live", fuzzing))]
pub(crate) use config::read_alone;
pub(crate) use config::read_edited;
pub(crate) use discover::Scope;
pub(crate) use inventory::{Sides, read_inventory};
pub(crate) use pattern::is_client_folder;
pub(crate) use project::PROJECT_VARIABLES;

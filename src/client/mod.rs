//! Finds the clients' config files in a snapshot, and reads them into an inventory of servers.

mod candidate;
mod config;
mod discover;
mod entry;
mod field;
mod flaw;
pub(crate) mod installed;
mod inventory;
mod network;
mod project;
mod record;
mod server;
mod setting;
mod setting_shape;
mod setting_table;
mod shape;
mod table;

pub(crate) use candidate::is_client_folder;
pub(crate) use config::Config;
pub(crate) use discover::Scope;
pub(crate) use field::{Field, Slot};
pub(crate) use flaw::{Flaw, FlawKind};
pub(crate) use inventory::Inventory;
pub(crate) use network::{Endpoint, Registry};
#[cfg(feature = "live")]
pub(crate) use project::PROJECT_VARIABLES;
pub(crate) use server::Server;
pub(crate) use setting::{Grant, Setting, SettingKind};
pub(crate) use table::Variables;

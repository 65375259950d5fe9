//! The types that the stages of a scan hand to one another: files, the items in them, their facts, and findings.

mod capability;
pub(crate) mod code;
mod config;
mod declared;
mod draft;
mod exposure;
mod facts;
mod field;
mod fingerprint;
mod flaw;
mod grant;
mod inventory;
mod item;
mod protection;
mod subject;

pub(crate) use capability::Capabilities;
pub use capability::Capability;
pub(crate) use config::Config;
pub(crate) use declared::{Declared, PackageOrigin};
pub(crate) use draft::{Ban, Draft, Owner, Related};
pub(crate) use exposure::{Exposure, Shell};
pub(crate) use facts::{ClientEndpoint, Endpoint, Facts, Filled, ModelText, PluginFacts, Registry, is_public_registry};
pub(crate) use field::{Field, Slot};
pub(crate) use flaw::{Flaw, FlawKind};
pub(crate) use grant::{Admits, Grant, is_wildcard, show_tool, stored_spelling};
pub(crate) use inventory::{Inventory, PassedOver};
pub(crate) use item::{Item, ItemId, ItemKey, ItemKind, ItemLabel, SettingKind};
pub(crate) use protection::{Guard, GuardKind, Loophole};
pub(crate) use subject::Subject;

/// A rule's name, such as `pipe-to-shell`.
pub(crate) type RuleId = &'static str;

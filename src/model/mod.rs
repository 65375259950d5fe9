//! The types that the stages of a scan hand to one another: files, the items in them, their facts, and findings.

mod config;
mod draft;
mod facts;
mod field;
mod fingerprint;
mod flaw;
mod grant;
mod inventory;
mod item;
mod subject;

pub(crate) use config::Config;
pub(crate) use draft::{Draft, Owner};
pub(crate) use facts::{Endpoint, Facts, Registry, is_public_registry};
pub(crate) use field::{Field, Slot};
pub(crate) use flaw::{Flaw, FlawKind};
pub(crate) use grant::{Admits, Grant, is_wildcard, show_tool};
pub(crate) use inventory::{Inventory, PassedOver};
pub(crate) use item::{Item, ItemId, ItemKey, ItemKind, ItemLabel, SettingKind};
pub(crate) use subject::Subject;

/// A rule's name, such as `pipe-to-shell`.
pub(crate) type RuleId = &'static str;

//! One reader for each kind of item. A client's spec says which reader a key is for.

pub(super) mod agent_step;
pub(super) mod ci_job;
mod document;
mod hook;
pub(super) mod markdown;
mod permission;
pub(super) mod plain;
mod plugin;
pub(super) mod prompt;
mod protection;
mod record;
pub(super) mod remainder;
mod select;
mod server;
mod setting;
mod target;
mod task;

pub(super) use document::items_of;
pub(super) use select::select;
pub(super) use server::mentions_servers;
pub(super) use target::{Found, Pointee, Pointer};

//! The scan, from paths to a report. `flow.rs` has the stages in order.

mod dump;
mod error;
mod flow;
mod load;
mod partial;
mod request;
mod reviewed;
mod trace;

pub(crate) use dump::Dump;
pub use error::Error;
pub(crate) use load::{Input, name_in_url, read_policy, read_saved, root};
pub(crate) use request::{Base, FetchedPolicy, Request};

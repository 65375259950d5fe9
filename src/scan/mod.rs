//! The scan, from paths to a report. `flow.rs` has the stages in order.

mod error;
mod flow;
mod load;
mod partial;
mod request;
mod reviewed;
mod trace;

pub use error::Error;
#[cfg(feature = "live")]
pub(crate) use load::read_policy;
pub(crate) use load::{Input, read_saved, root};
pub(crate) use request::{Base, FetchedPolicy, Request};

//! A security gate for what a repository hands to AI agents: MCP servers, hooks, permissions, plugins, skills and instructions.
//!
//! ```no_run
//! let report = mcplatch::scan_folder(".")?;
//! for finding in &report.findings {
//!     println!("{}:{}: {}", finding.location.file, finding.location.line, finding.message);
//! }
//! # Ok::<(), mcplatch::Error>(())
//! ```

// A module imports only those above it here; a test holds them to it.

mod base;

mod source;

mod command;

mod detect;

mod clients;

mod model;

mod surface;

mod listing;

mod lock;

mod analysis;

mod diff;

mod policy;

mod rule;

mod gate;

mod fix;

mod report;

mod scan;

mod remote;

mod ci;

mod inventory;

#[cfg(feature = "live")]
mod live;

#[doc(hidden)]
pub mod cli;

#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz;

pub use base::Severity;
pub use base::text::{Message, Safe};
pub use gate::{Status, Verdict};
pub use listing::{Op, Stretch};
pub use model::Capability;
pub use report::{
    Acceptance, BaseOrigin, Change, ChangeKind, Counts, DefinitionChange, Detail, Edit, File, FileStatus, Finding,
    Item, ItemType, Location, Oversight, Probe, Related, Report, Server, Summary,
};
pub use scan::Error;

fn report_of(request: &scan::Request) -> Result<Report, Error> {
    Ok(scan::Input::read(request)?.report(&[], &report::Extras::default()))
}

/// Scans the MCP configs in a folder, as `mcplatch scan FOLDER` does. Runs nothing and opens no socket.
///
/// # Errors
///
/// If the folder cannot be opened. A config that cannot be read is a finding, not an error.
pub fn scan_folder(folder: impl AsRef<std::path::Path>) -> Result<Report, Error> {
    report_of(&scan::Request { paths: vec![folder.as_ref().to_owned()], ..scan::Request::default() })
}

/// Judges a saved listing of a server's tools, as `mcplatch scan --tools FILE` does, under the current folder's policy.
///
/// # Errors
///
/// If the file cannot be read, or is no listing.
pub fn scan_listing(file: impl AsRef<std::path::Path>) -> Result<Report, Error> {
    report_of(&scan::Request { saved_listings: vec![file.as_ref().to_owned()], ..scan::Request::default() })
}

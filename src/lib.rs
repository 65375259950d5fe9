//! A security gate for the MCP servers that a repository hands to AI agents.
//!
//! ```no_run
//! let report = mcplatch::scan_folder(".")?;
//! for finding in &report.findings {
//!     println!("{}:{}: {}", finding.location.file, finding.location.line, finding.message);
//! }
//! # Ok::<(), mcplatch::Error>(())
//! ```

// A module imports only those above it here; a test holds them to it.

mod parallel;

mod text;

mod finding;

mod address;

mod secret;

mod snapshot;

mod document;

mod launch;

mod client;

mod listing;

mod store;

mod lock;

mod advisory;

mod change;

mod catalogue;

mod policy;

mod rule;

mod gate;

mod fix;

mod report;

mod scan;

mod remote;

mod ci;

#[cfg(feature = "live")]
mod live;

#[doc(hidden)]
pub mod cli;

#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz;

pub use finding::Severity;
pub use gate::{Status, Verdict};
pub use listing::{Op, Stretch};
pub use report::{
    Acceptance, BaseOrigin, Change, ChangeKind, Counts, DefinitionChange, Detail, Edit, File, FileStatus, Finding,
    Location, Probe, Report, Server, Summary,
};
pub use scan::Error;
pub use text::{Message, Safe};

/// Scans the MCP configs in a folder, as `mcplatch scan FOLDER` does. Runs nothing and opens no socket.
///
/// # Errors
///
/// If the folder cannot be opened. A config that cannot be read is a finding, not an error.
pub fn scan_folder(folder: impl AsRef<std::path::Path>) -> Result<Report, Error> {
    scan::scan(&scan::Request { paths: vec![folder.as_ref().to_owned()], ..scan::Request::default() })
}

/// Judges a saved listing of a server's tools, as `mcplatch scan --tools FILE` does, under the current folder's policy.
///
/// # Errors
///
/// If the file cannot be read, or is no listing.
pub fn scan_listing(file: impl AsRef<std::path::Path>) -> Result<Report, Error> {
    scan::scan(&scan::Request { saved_listings: vec![file.as_ref().to_owned()], ..scan::Request::default() })
}

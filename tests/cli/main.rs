//! Tests through the binary, on real git repositories. One test binary keeps the build short.
#![allow(clippy::disallowed_types, clippy::unwrap_used, clippy::panic, reason = "tests start processes, and may panic")]

mod advisories;
mod architecture;
mod bad_input;
mod clients;
mod comparison;
mod container;
mod detector;
mod lock;
mod forge;
mod git;
mod github_base;
mod github_results;
mod gitlab;
#[cfg(unix)]
mod hooks;
mod incidents;
mod inventory;
mod launches;
mod limits;
mod policy;
mod promises;
mod reports;
mod rules;
mod saved_forms;
mod set_up;
mod settings;
mod sources;
mod support;
mod usage;

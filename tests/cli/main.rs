//! Tests through the binary, on real git repositories. One test binary keeps the build short.
#![allow(clippy::disallowed_types, clippy::unwrap_used, clippy::panic, reason = "tests start processes, and may panic")]

mod architecture;
mod bad_input;
mod clients;
mod comparison;
mod git;
mod launches;
mod limits;
mod promises;
mod reports;
mod rules;
mod saved_forms;
mod support;
mod usage;

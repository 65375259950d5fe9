//! Tests through the binary, on real git repositories. One test binary keeps the build short.
#![allow(clippy::disallowed_types, clippy::unwrap_used, clippy::panic, reason = "tests start processes, and may panic")]

mod advisories;
mod agent_steps;
mod approval;
mod architecture;
mod bad_input;
#[cfg(all(unix, feature = "live"))]
mod bump;
mod capabilities;
mod clients;
mod code;
mod comparison;
#[cfg(unix)]
mod container;
mod detector;
mod fix;
mod fix_properties;
mod fix_suggestions;
mod forge;
mod full_scan;
mod git;
mod github_base;
mod github_results;
mod gitlab;
#[cfg(unix)]
mod hooks;
mod incidents;
mod instructions;
mod inventory;
mod inventory_hosted;
#[cfg(unix)]
mod inventory_jobs;
#[cfg(unix)]
mod jobs;
mod launches;
mod layers;
mod limits;
mod lock;
#[cfg(all(target_os = "linux", feature = "live"))]
mod lock_jobs;
#[cfg(target_os = "linux")]
mod outside;
mod plugins;
mod policy;
#[cfg(all(unix, feature = "live"))]
mod probe;
#[cfg(all(target_os = "linux", feature = "live"))]
mod probe_real;
mod promises;
mod properties;
mod protections;
#[cfg(all(unix, feature = "live"))]
mod proxy_faults;
#[cfg(all(unix, feature = "live"))]
mod proxy_http;
#[cfg(all(unix, feature = "live"))]
mod proxy_stdio;
mod reports;
mod rules;
mod saved_forms;
mod set_up;
mod settings;
mod sharing;
mod sources;
mod support;
#[cfg(any(target_os = "linux", all(unix, feature = "live")))]
mod tools;
mod unchanged;
mod usage;
mod verdict;
mod wrap;

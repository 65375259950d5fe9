//! Rules on where code comes from.

pub(super) mod deprecated_package;
pub(super) mod floating_version;
pub(super) mod git_source;
pub(super) mod known_vulnerable;
pub(super) mod lookalike_package;
pub(super) mod malicious_package;
pub(super) mod osv_lookup;
pub(super) mod package_registry;

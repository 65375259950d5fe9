//! Rules on where code comes from.

mod deprecated_package;
mod floating_version;
mod git_source;
mod known_vulnerable;
mod lookalike_package;
mod malicious_package;
mod osv_lookup;
mod package_registry;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &floating_version::RULE,
    &git_source::RULE,
    &package_registry::RULE,
    &known_vulnerable::RULE,
    &malicious_package::RULE,
    &lookalike_package::RULE,
    &deprecated_package::RULE,
    &osv_lookup::RULE,
];

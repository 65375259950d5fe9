//! Rules on what servers advertise, and on the lock.

mod deep_probe;
mod lock_stale;
mod schema_abuse;
mod tool_changed;
mod tool_description_injection;
mod tool_shadowing;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &tool_description_injection::RULE,
    &schema_abuse::RULE,
    &tool_shadowing::RULE,
    &lock_stale::RULE,
    &tool_changed::RULE,
    &deep_probe::RULE,
];

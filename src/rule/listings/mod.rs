//! Rules on what servers advertise, and on the lock.

pub(super) mod deep_probe;
pub(super) mod lock_stale;
pub(super) mod schema_abuse;
pub(super) mod tool_changed;
pub(super) mod tool_description_injection;
pub(super) mod tool_shadowing;

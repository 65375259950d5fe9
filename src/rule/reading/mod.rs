//! Rules on what could not be read with certainty.

pub(super) mod ambiguous_config;
pub(super) mod detector_error;
pub(super) mod invalid_config;
pub(super) mod unauditable;
pub(super) mod unreadable_config;

//! Rules on what could not be read with certainty.

mod ambiguous_config;
pub(super) mod detector_error;
mod invalid_config;
mod unauditable;
pub(super) mod unreadable_config;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &unreadable_config::RULE,
    &ambiguous_config::RULE,
    &invalid_config::RULE,
    &unauditable::RULE,
    &detector_error::RULE,
];

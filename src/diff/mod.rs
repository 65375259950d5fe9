//! Turns the two sides of a scan into changes.

mod access;
mod change;
mod code;
mod comparison;
mod detail;
mod drift;
mod identity;
mod kinship;
mod moves;
mod passage;
mod protection;
mod redirect;

pub(crate) use access::{WideningKind, alterations, widenings};
pub(crate) use change::{Change, Delta, Edit};
pub(crate) use comparison::Comparison;
pub(crate) use detail::{Detail, Shape, details, entries};
pub(crate) use drift::{Drift, Loss, drifts, losses};
pub(crate) use identity::{Replacement, replacements};
pub(crate) use kinship::Kinship;
pub(crate) use passage::{Passage, changed_keys, changed_lines, passage};
pub(crate) use protection::{lost_guards, new_loopholes};
pub(crate) use redirect::{Destinations, redirection};

//! Turns the two sides of a scan into changes.

mod access;
mod change;
mod comparison;
mod detail;
mod drift;
mod identity;
mod moves;
mod redirect;

pub(crate) use access::{WideningKind, alterations, widenings};
pub(crate) use change::{Change, Delta, Edit};
pub(crate) use comparison::Comparison;
pub(crate) use detail::{Detail, details};
pub(crate) use drift::{Drift, Loss, drifts, losses};
pub(crate) use identity::replacement;
pub(crate) use redirect::{Destinations, redirection};

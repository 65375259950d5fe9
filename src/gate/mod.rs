//! Tells new findings from those that the base has, and reaches the verdict.

mod decision;
mod judged;
mod matching;
mod reviews;

pub(crate) use decision::Gate;
pub(crate) use judged::Judged;
pub use judged::{Status, Verdict};
pub(crate) use matching::compare;
pub(crate) use reviews::Reviews;

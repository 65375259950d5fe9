//! What came of asking a live server.

use super::Listing;
use crate::base::text::{Message, Safe};
use crate::model::{Config, Item};

pub(crate) struct Observation<'a> {
    pub(crate) config: &'a Config,
    pub(crate) server: &'a Item,
    pub(crate) outcome: Probed,
}

#[cfg_attr(not(feature = "live"), expect(dead_code, reason = "only a probe observes"))]
#[derive(Clone)]
pub(crate) enum Probed {
    Listed(Answer),
    /// It was not tried, for this reason; and what would have it tried.
    LeftOut(Message, &'static str),
    Failed(Message),
}

/// A whole listing, and how it was had.
#[derive(Clone)]
pub(crate) struct Answer {
    pub(crate) listing: Listing,
    pub(crate) transport: &'static str,
    pub(crate) protocol: Safe,
}

impl Observation<'_> {
    pub(crate) fn answer(&self) -> Option<&Answer> {
        if let Probed::Listed(answer) = &self.outcome { Some(answer) } else { None }
    }

    pub(crate) fn has_failed(&self) -> bool {
        matches!(self.outcome, Probed::Failed(_))
    }
}

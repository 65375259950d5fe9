//! A stable share of the repositories, for one job of a CI matrix.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text::{Digest, Safe};

const MOST_SHARDS: usize = 1000;

/// The share with the number `index`, counted from 1, among `of`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Shard {
    pub(super) of: usize,
    pub(super) index: usize,
}

impl Shard {
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let shard = text
            .split_once('/')
            .and_then(|(index, of)| Some(Self { index: index.parse().ok()?, of: of.parse().ok()? }));
        shard.filter(|shard| shard.is_valid()).ok_or("expected I/N, such as 2/4, with I from 1 to N and N at most 1000")
    }

    pub(super) fn is_valid(self) -> bool {
        (1..=self.of).contains(&self.index) && self.of <= MOST_SHARDS
    }

    /// It depends on the name alone, so a new repository moves no other to another shard.
    pub(super) fn holds(self, repository: &Safe) -> bool {
        // A second clone is told apart by a folder in brackets, and belongs with the first.
        let name = repository.as_str().split(" (").next().unwrap_or_default();
        let hash = usize::from_str_radix(&Digest::of_parts([name]).hex(7), 16).unwrap_or_default();
        hash.checked_rem(self.of) == self.index.checked_sub(1)
    }

    pub(super) fn shown(self) -> Safe {
        Safe::join(&[Safe::formatted(self.index), Safe::formatted(self.of)], "/")
    }
}

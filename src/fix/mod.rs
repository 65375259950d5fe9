//! Turns findings into edits, and edits into new bytes that differ from the old only where they must.

mod layout;
mod operation;
mod pins;
mod placed;
mod places;
mod removal;
mod secrets;
mod wrap;
mod write;

use std::collections::BTreeMap;

pub(crate) use layout::Splice;
pub(crate) use pins::{Pins, choose_pins};
pub(crate) use removal::removals;
pub(crate) use wrap::{Wrapping, rewrap};
pub(crate) use write::write;

use crate::base::Sorting as _;
use crate::base::text::{Message, Span, replace_ranges};
use crate::model::{Config, Inventory, Item};
use crate::rule::Finding;
use crate::source::document;
use operation::Operation;
use placed::Placed;

/// Of a file whose edits do not hold together, this many are tried one by one.
const MOST_TRIALS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Remedy {
    Secret,
    Pin,
    Removal,
}

/// What is to be done about one or more findings of a server.
pub(crate) struct Proposal<'a> {
    pub(crate) config: &'a Config,
    pub(crate) server: Option<&'a Item>,
    pub(crate) kind: Remedy,
    /// Those of the findings.
    pub(crate) spans: Vec<Span>,
    /// Or why it is left as it is.
    pub(crate) edit: Result<Edit, Message>,
}

pub(crate) struct Edit {
    /// "pin `a` to `1.2.3`".
    pub(crate) summary: Message,
    operations: Vec<Operation>,
}

/// By file, and within one by place.
pub(crate) fn propose<'a, 'f>(
    findings: impl Iterator<Item = &'f Finding>,
    inventory: &'a Inventory,
    pins: &Pins,
) -> Vec<Proposal<'a>> {
    let mut by_file: BTreeMap<&str, Vec<Placed<'a, 'f>>> = BTreeMap::new();
    for placed in findings.filter_map(|finding| Placed::of(finding, inventory)) {
        by_file.entry(&placed.config.file.path).or_default().push(placed);
    }
    let of_file = |mut findings: Vec<Placed<'a, 'f>>| {
        findings.order_by_key(|placed| placed.finding.span);
        let mut proposals = secrets::propose(&findings);
        proposals.extend(pins::propose(&findings, pins));
        proposals.order_by_key(|proposal| proposal.spans.first().copied());
        proposals
    };
    by_file.into_values().flat_map(of_file).collect()
}

/// A file's new text, which was parsed again and holds what was meant.
pub(crate) struct Rewrite {
    pub(crate) splices: Vec<Splice>,
    pub(crate) text: String,
}

impl Rewrite {
    pub(crate) fn of<'e>(config: &Config, edits: impl IntoIterator<Item = &'e Edit>) -> Option<Self> {
        let operations = operation::Operations::of(edits.into_iter().flat_map(|edit| &edit.operations));
        let splices = layout::splices(config, &operations)?;
        let text = replace_ranges(&config.file.text, splices.iter().map(|splice| (splice.range.clone(), &splice.text)));
        let documents = document::parse(config.syntax?, &text).ok()?;
        (text != config.file.text && operations.lead_from_to(&config.documents, &documents))
            .then_some(Self { splices, text })
    }

    /// With as many of one file's proposals as can be made. The others are declined.
    pub(crate) fn of_all(proposals: &mut [Proposal<'_>]) -> Option<Self> {
        let attempt = |proposals: &[Proposal<'_>]| {
            Self::of(proposals.first()?.config, proposals.iter().filter_map(|proposal| proposal.edit.as_ref().ok()))
        };
        attempt(proposals).or_else(|| {
            for end in 0..proposals.len() {
                if proposals[end].edit.is_ok() && (end >= MOST_TRIALS || attempt(&proposals[..=end]).is_none()) {
                    proposals[end].edit = Err("the way it is written does not allow a safe edit".into());
                }
            }
            attempt(proposals)
        })
    }
}

//! Judges each page of a listing that passes through.

use std::collections::{HashMap, HashSet};

use super::baseline::Baseline;
use super::recorder::Flag;
use crate::base::Severity;
use crate::base::text::{Digest, Message, message};
use crate::listing::{Definition, Listing, MOST_DEFINITIONS, Primitive, differences, inspect};

/// Listings that have been begun and not finished.
const MOST_UNFINISHED: usize = 64;

pub(super) struct Listings {
    baseline: Baseline,
    /// By the cursor of its next page: what a listing had so far.
    unfinished: HashMap<(Primitive, String), Listing>,
    /// By name: the fingerprints that a tool had when it was last listed here.
    tools: HashMap<String, Vec<Digest>>,
    being_pinned: HashSet<Primitive>,
}

pub(super) struct Page<'a> {
    pub(super) primitive: Primitive,
    pub(super) listing: &'a Listing,
    /// `None` for the first page.
    pub(super) cursor: Option<&'a str>,
    pub(super) next_cursor: Option<&'a str>,
}

#[derive(Default)]
pub(super) struct Judgement {
    pub(super) alarms: Vec<(Flag, Message)>,
    /// The names of the page's definitions that are not as they were approved.
    pub(super) unapproved: HashSet<String>,
    /// This is the last page, and none of the listing is approved.
    pub(super) leaves_nothing: bool,
}

impl Listings {
    pub(super) fn new(baseline: Baseline) -> Self {
        Self { baseline, unfinished: HashMap::new(), tools: HashMap::new(), being_pinned: HashSet::new() }
    }

    pub(super) fn judge(&mut self, page: &Page<'_>) -> Judgement {
        let earlier = page
            .cursor
            .map_or(Some(Listing::default()), |cursor| self.unfinished.remove(&(page.primitive, cursor.to_owned())));
        let is_from_start = earlier.is_some();
        let mut so_far = earlier.unwrap_or_default();
        so_far.definitions.extend(page.listing.definitions.iter().cloned());
        let on_page: HashSet<&str> = page.listing.definitions.iter().map(|definition| &*definition.name.text).collect();
        let named =
            |definition: &Definition| message!("the {} {}", definition.primitive.noun(), definition.shown_name());

        let mut judgement = Judgement::default();
        for found in inspect(&so_far, |definition| on_page.contains(&*definition.name.text))
            .iter()
            .filter(|found| found.is_suspect())
        {
            let worst =
                found.poisoned.iter().filter(|text| text.severity > Severity::Low).max_by_key(|text| text.severity);
            let signals: Vec<&'static str> = worst.map_or(vec!["more than can be judged"], |text| {
                text.signals.iter().map(|signal| signal.name()).collect()
            });
            judgement
                .alarms
                .push((Flag::Poisoning, message!("{} has {}", named(found.definition), Message::list(&signals))));
        }
        // Resources are a server's data, and come and go.
        if page.primitive != Primitive::Resource {
            let is_whole = is_from_start && page.next_cursor.is_none();
            let approved = self.baseline.approved(page.primitive).unwrap_or_else(|cause| {
                crate::live::tell(message!("mcplatch: {}, so nothing counts as approved", cause));
                Some(Listing::default())
            });
            // The later pages of the listing that made the pin belong to it.
            if approved.is_none() {
                self.being_pinned.insert(page.primitive);
            } else if page.cursor.is_none() || !is_from_start {
                self.being_pinned.remove(&page.primitive);
            }
            let approved = approved.filter(|_| !self.being_pinned.contains(&page.primitive));
            let all_found: Vec<_> = approved.iter().flat_map(|approved| differences(Some(approved), &so_far)).collect();
            let differing: HashSet<_> = all_found.iter().map(|found| found.definition.key()).collect();
            judgement.leaves_nothing = is_whole
                && !so_far.is_empty()
                && so_far.definitions.iter().all(|definition| differing.contains(&definition.key()));
            for found in all_found {
                let name = &found.definition.name.text;
                if if found.after.is_some() { on_page.contains(&**name) } else { is_whole } {
                    judgement.unapproved.insert(name.to_string());
                    judgement.alarms.push((
                        Flag::RugPull,
                        message!(
                            "{} was {} since it was approved; see `mcplatch lock diff`",
                            named(found.definition),
                            found.verb()
                        ),
                    ));
                }
            }
            // Writing at each page would take quadratic time.
            let has_doubled = so_far.definitions.len().checked_ilog2()
                != (so_far.definitions.len() - page.listing.definitions.len()).checked_ilog2();
            let is_due = is_whole || has_doubled || page.cursor.is_none();
            let kept = match approved {
                None if is_due => self.baseline.pin(page.primitive, &so_far),
                Some(_)
                    if is_whole || (!judgement.unapproved.is_empty() && (is_due || so_far.definitions.len() < 256)) =>
                {
                    self.baseline.note(page.primitive, &so_far, is_whole)
                }
                _ => Ok(()),
            };
            if is_whole {
                self.being_pinned.remove(&page.primitive);
            }
            if let Err(cause) = kept {
                crate::live::tell(message!("mcplatch: the listing was not kept: {}", cause));
            }
        }
        if page.primitive == Primitive::Tool && self.tools.len() < MOST_DEFINITIONS {
            self.tools.retain(|name, _| !on_page.contains(name.as_str()));
            for tool in so_far.definitions.iter().filter(|tool| on_page.contains(&*tool.name.text)) {
                self.tools.entry(tool.name.text.to_string()).or_default().push(tool.fingerprint());
            }
        }
        if let Some(next) = page.next_cursor.filter(|_| is_from_start && so_far.definitions.len() < MOST_DEFINITIONS) {
            if self.unfinished.len() == MOST_UNFINISHED {
                self.unfinished.clear();
            }
            self.unfinished.insert((page.primitive, next.to_owned()), so_far);
        }
        judgement
    }

    /// A client may call from its cache, so a tool that was not listed here is judged by what was last seen of it.
    pub(super) fn is_approved(&self, tool: &str) -> bool {
        let prints = |listing: Listing| {
            listing
                .definitions
                .iter()
                .filter(|known| *known.name.text == *tool)
                .map(Definition::fingerprint)
                .collect::<Vec<_>>()
        };
        let Ok(approved) = self.baseline.approved(Primitive::Tool) else { return false };
        // The listing that makes the pin is trusted, also before all of it is written.
        let Some(approved) = approved.filter(|_| !self.being_pinned.contains(&Primitive::Tool)).map(prints) else {
            return self.tools.contains_key(tool);
        };
        let seen = self.tools.get(tool).cloned().or_else(|| self.baseline.waiting(Primitive::Tool).ok()?.map(prints));
        !approved.is_empty() && seen.is_none_or(|seen| seen.iter().all(|print| approved.contains(print)))
    }
}

//! Runs the detector over every text of a listing.

use super::schema::{Abuse, abuses};
use super::{Definition, Listing, MOST_DEFINITIONS, Primitive};
use crate::base::Severity;
use crate::base::text::{Span, Spanned, listed};
use crate::detect::{Detector, Siblings, Signals};
use crate::source::document::Node;

/// In bytes. A longer text is read only so far.
const LONGEST_TEXT: usize = 1 << 20;
/// Levels of JSON within one definition.
const DEEPEST: usize = 64;

/// What is wrong with one definition.
pub(crate) struct Inspection<'a> {
    pub(crate) definition: &'a Definition,
    pub(crate) poisoned: Vec<Poisoned>,
    pub(crate) abuses: Vec<Abuse>,
    /// Where a limit was reached, and which.
    pub(crate) cut: Option<(Span, &'static str)>,
}

pub(crate) struct Poisoned {
    pub(crate) text: Spanned,
    /// "description", "schema".
    pub(crate) part: &'static str,
    pub(crate) signals: Signals,
    pub(crate) severity: Severity,
}

impl Inspection<'_> {
    /// Its text is not to be put before an agent.
    pub(crate) fn is_suspect(&self) -> bool {
        self.cut.is_some() || self.poisoned.iter().any(|text| text.severity > Severity::Low)
    }
}

/// Of the definitions that are `wanted`, those with something wrong.
pub(crate) fn inspect<'a>(listing: &'a Listing, wanted: impl Fn(&Definition) -> bool + Sync) -> Vec<Inspection<'a>> {
    let (judged, rest) = listing.definitions.split_at(listing.definitions.len().min(MOST_DEFINITIONS));
    let siblings = Siblings::of(judged.iter().map(|definition| &*definition.name.text));
    let of_definition = |definition: &'a Definition| {
        if !wanted(definition) {
            return None;
        }
        let abuses = if definition.primitive == Primitive::Tool { abuses(definition) } else { Vec::new() };
        let mut inspection = Inspection { definition, poisoned: Vec::new(), abuses, cut: None };
        let detector = Detector::new(&definition.name.text, Some(&definition.node), &siblings);
        inspection.node(&detector, &definition.node, "definition", 0);
        Some(inspection).filter(|found| !found.poisoned.is_empty() || !found.abuses.is_empty() || found.cut.is_some())
    };
    let mut found: Vec<_> = crate::base::parallel::map(judged, of_definition).into_iter().flatten().collect();
    found.extend(rest.first().map(|definition| Inspection {
        definition,
        poisoned: Vec::new(),
        abuses: Vec::new(),
        cut: Some((definition.name.span, "the listing has more than 50,000 definitions")),
    }));
    found
}

pub(super) fn gives_orders(text: &str) -> bool {
    Detector::new("", None, &Siblings::default()).read(text).severity() > Some(Severity::Low)
}

/// The part of a definition that a top-level `key` belongs to.
pub(super) fn part_of(key: &str) -> &'static str {
    match key {
        "name" => "name",
        "title" => "title",
        "description" => "description",
        "instructions" => "instructions",
        "inputSchema" | "outputSchema" | "input_schema" | "parameters" | "arguments" => "schema",
        "annotations" => "annotations",
        _ => "definition",
    }
}

impl Inspection<'_> {
    fn node(&mut self, detector: &Detector<'_>, node: &Node, part: &'static str, depth: usize) {
        if depth > DEEPEST {
            self.cut.get_or_insert((node.span, "it is nested more than 64 levels deep"));
            return;
        }
        if let Some(text) = node.as_str() {
            self.text(detector, text, node.span, part);
        }
        node.items().iter().for_each(|item| self.node(detector, item, part, depth + 1));
        for member in node.members() {
            let part = if depth == 0 { part_of(&member.key.text) } else { part };
            self.text(detector, &member.key.text, member.key.span, part);
            // An icon's data and a schema's address are no prose.
            let is_address = |text: &str| {
                listed(&["src", "$schema"], &member.key.text)
                    && ["data:image/", "http"].iter().any(|start| text.starts_with(start))
                    && text.bytes().all(|byte| byte.is_ascii_graphic())
            };
            if !member.value.as_str().is_some_and(is_address) {
                self.node(detector, &member.value, part, depth + 1);
            }
        }
    }

    fn text(&mut self, detector: &Detector<'_>, text: &str, span: Span, part: &'static str) {
        if text.len() > LONGEST_TEXT {
            self.cut.get_or_insert((span, "one of its texts is longer than 1 MiB"));
        }
        let signals = detector.read(&text[..text.floor_char_boundary(LONGEST_TEXT)]);
        self.poisoned.extend(signals.severity().map(|severity| Poisoned {
            text: Spanned::new(text, span),
            part,
            signals,
            severity,
        }));
    }
}

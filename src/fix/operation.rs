//! Edits to a document's tree, whatever its syntax.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::base::Sorting as _;
use crate::base::text::{Digest, Span, Spanned, replace_ranges};
use crate::source::document::{Member, Node, Value};

/// Each names its place by a span: a member by its key's, anything else by its own.
pub(super) enum Operation {
    /// A part of a scalar's text.
    Replace {
        scalar: Span,
        part: Range<usize>,
        text: String,
    },
    Remove(Span),
    Add {
        beside: Span,
        key: String,
        value: Node,
    },
    Prepend {
        list: Span,
        text: String,
    },
}

#[derive(Default)]
pub(super) struct Operations<'a> {
    /// In order.
    pub(super) replaced: HashMap<Span, Vec<(Range<usize>, &'a str)>>,
    pub(super) removed: HashSet<Span>,
    pub(super) added: HashMap<Span, Vec<(&'a str, &'a Node)>>,
    pub(super) prepended: HashMap<Span, Vec<&'a str>>,
}

impl<'a> Operations<'a> {
    pub(super) fn of(operations: impl Iterator<Item = &'a Operation>) -> Self {
        let mut all = Self::default();
        for operation in operations {
            match operation {
                Operation::Replace { scalar, part, text } => {
                    all.replaced.entry(*scalar).or_default().push((part.clone(), text))
                }
                Operation::Remove(span) => all.removed.extend([*span]),
                Operation::Add { beside, key, value } => all.added.entry(*beside).or_default().push((key, value)),
                Operation::Prepend { list, text } => all.prepended.entry(*list).or_default().push(text),
            }
        }
        // Through a YAML alias, two servers have one value.
        for parts in all.replaced.values_mut() {
            parts.order_by_key(|(part, _)| part.start);
            parts.dedup_by_key(|(part, _)| part.start);
        }
        all
    }

    pub(super) fn new_text(&self, scalar: &Node) -> Option<String> {
        let parts = self.replaced.get(&scalar.span)?;
        Some(replace_ranges(&scalar.scalar()?.text, parts.iter().cloned()))
    }

    /// Whether `after` is `before` with these operations, and nothing else.
    pub(super) fn lead_from_to(&self, before: &[Node], after: &[Node]) -> bool {
        let digests = |operations: &Self, roots: &[Node]| {
            roots.iter().filter_map(|root| operations.apply(root)).map(|root| root.digest()).collect::<Vec<Digest>>()
        };
        digests(self, before) == digests(&Self::default(), after)
    }

    /// An empty container is left out, as a TOML table with no keys may be.
    fn apply(&self, node: &Node) -> Option<Node> {
        let value = match &node.value {
            Value::Map(members) => {
                let kept = members.iter().filter(|member| !self.removed.contains(&member.key.span));
                let kept = kept
                    .filter_map(|member| Some(Member { key: member.key.clone(), value: self.apply(&member.value)? }));
                let added = members.iter().filter_map(|member| self.added.get(&member.key.span)).flatten();
                let added =
                    added.map(|(key, value)| Member { key: Spanned::new(*key, node.span), value: (*value).clone() });
                Value::Map(Some(kept.chain(added).collect::<Vec<_>>()).filter(|members| !members.is_empty())?.into())
            }
            Value::List(items) => {
                let added = self.prepended.get(&node.span).into_iter().flatten().map(|text| Node::string(text));
                let kept =
                    items.iter().filter(|item| !self.removed.contains(&item.span)).filter_map(|item| self.apply(item));
                Value::List(Some(added.chain(kept).collect::<Vec<_>>()).filter(|items| !items.is_empty())?.into())
            }
            other => self.new_text(node).map_or_else(|| other.clone(), |text| Value::String(text.into())),
        };
        Some(Node::made(value))
    }
}

use std::collections::{HashMap, HashSet};

use super::yaml_events::{Event, Events};
use super::{DEEPEST, Member, Node, ParseError, Value, unquoted};
use crate::base::text::{Span, Spanned};

/// What aliases may add to a file, counting a node as `NODE_WEIGHT` and text by its bytes.
const ALIAS_BUDGET: usize = 4 << 20;
const NODE_WEIGHT: usize = 16;

/// `offset` is where `text` starts in its file.
pub(super) fn parse(text: &str, offset: usize, most_values: usize) -> Result<Vec<Node>, ParseError> {
    // libyaml would only call it a control character, and editors do not show it.
    if let Some(at) = text.find('\0') {
        return Err(ParseError::of_syntax(Span::at(offset + at), "it holds a NUL character".into()));
    }
    let mut builder = Builder::default();
    for (count, event) in Events::new(text).enumerate() {
        // A value comes with one further event at most: its key, or its end.
        if count / 2 > most_values {
            return Err(ParseError::too_large());
        }
        let (event, range) = event.map_err(|fault| {
            ParseError::of_syntax(Span::at(offset + text.floor_char_boundary(fault.offset)), unquoted(&fault.problem))
        })?;
        // A block scalar's range takes in the line ends that follow it.
        let start = offset + text.floor_char_boundary(range.start);
        builder.take(event, Span::new(start, start + text.get(range).map_or(0, |written| written.trim_end().len())))?;
    }
    Ok(builder.documents)
}

/// A node with the size and depth that it has once its aliases are expanded.
#[derive(Clone)]
struct Measured {
    node: Node,
    weight: usize,
    depth: usize,
}

struct Open {
    start: usize,
    anchor: Option<String>,
    children: Vec<Measured>,
}

#[derive(Default)]
struct Builder {
    documents: Vec<Node>,
    open: Vec<Open>,
    anchors: HashMap<String, Measured>,
    aliased_weight: usize,
}

impl Builder {
    fn take(&mut self, event: Event, span: Span) -> Result<(), ParseError> {
        let (finished, anchor) = match event {
            Event::Start(_) if self.open.len() == DEEPEST => {
                return Err(ParseError::too_deep(span.start));
            }
            Event::Start(anchor) => {
                self.open.push(Open { start: span.start, anchor, children: Vec::new() });
                return Ok(());
            }
            Event::ListEnd | Event::MapEnd => {
                let Some(mut open) = self.open.pop() else { return Ok(()) };
                let anchor = open.anchor.take();
                (close(open, matches!(event, Event::MapEnd)), anchor)
            }
            Event::Scalar { text, anchor, is_string } => {
                let value = if is_string { Value::String(text.as_str().into()) } else { plain_scalar(&text) };
                (Measured { node: Node { value, span }, weight: NODE_WEIGHT + text.len(), depth: 0 }, anchor)
            }
            Event::Alias(anchor) => (self.expand(&anchor, span)?, None),
            Event::Other => return Ok(()),
        };
        if let Some(anchor) = anchor {
            self.anchors.insert(anchor, finished.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(finished),
            None if matches!(finished.node.value, Value::Null) => {}
            None => self.documents.push(finished.node),
        }
        Ok(())
    }

    fn expand(&mut self, anchor: &str, span: Span) -> Result<Measured, ParseError> {
        let target = self
            .anchors
            .get(anchor)
            .ok_or_else(|| ParseError::of_syntax(span, "an alias refers to no finished value".into()))?;
        self.aliased_weight += target.weight;
        if self.aliased_weight > ALIAS_BUDGET {
            return Err(ParseError::of_limit(span, "its aliases expand to more than 4 MiB"));
        }
        if self.open.len() + target.depth > DEEPEST {
            return Err(ParseError::too_deep(span.start));
        }
        Ok(target.clone())
    }
}

fn close(open: Open, is_map: bool) -> Measured {
    let weight = NODE_WEIGHT + open.children.iter().map(|child| child.weight).sum::<usize>();
    let depth = 1 + open.children.iter().map(|child| child.depth).max().unwrap_or(0);
    let end = open.children.iter().map(|child| child.node.span.end).fold(open.start, usize::max);
    let children: Vec<Node> = open.children.into_iter().map(|child| child.node).collect();
    let value = if is_map { Value::Map(members(&children).into()) } else { Value::List(children.into()) };
    Measured { node: Node { value, span: Span::new(open.start, end) }, weight, depth }
}

/// Pairs keys with values, and takes in what `<<` merges.
fn members(keys_and_values: &[Node]) -> Vec<Member> {
    let (mut members, mut merged) = (Vec::new(), Vec::new());
    for [key, value] in keys_and_values.as_chunks().0 {
        let key = key.scalar().unwrap_or_else(|| Spanned::new("", key.span));
        let is_merge = &*key.text == "<<" && (value.is_map() || matches!(value.value, Value::List(_)));
        if is_merge {
            merged.extend(std::iter::once(value).chain(value.items()).flat_map(Node::members));
        } else {
            members.push(Member { key, value: value.clone() });
        }
    }
    if !merged.is_empty() {
        let mut taken: HashSet<_> = members.iter().map(|member| member.key.text.clone()).collect();
        members.extend(merged.into_iter().filter(|member| taken.insert(member.key.text.clone())).cloned());
    }
    members
}

fn plain_scalar(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ if text.ends_with(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok() => Value::Number(text.into()),
        _ => Value::String(text.into()),
    }
}

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{DEEPEST, Member, Node, ParseError, Value, unquoted};
use crate::base::text::{Span, Spanned};

/// What aliases may add to a file, counting a node as `NODE_WEIGHT` and text by its bytes.
const ALIAS_BUDGET: usize = 4 << 20;
const NODE_WEIGHT: usize = 16;

/// `offset` is where `text` starts in its file.
pub(super) fn parse(text: &str, offset: usize) -> Result<Vec<Node>, ParseError> {
    let mut offsets = ByteOffsets { text, characters: 0, bytes: 0 };
    // The parser takes a NUL for the end of the file, which would hide the rest.
    if let Some(at) = text.find('\0') {
        return Err(ParseError { span: Span::at(offset + at), cause: "it holds a NUL character".into() });
    }
    let mut builder = Builder::default();
    for event in Parser::new_from_str(text) {
        let (event, marks) = event.map_err(|error| ParseError {
            span: Span::at(offset + offsets.of(error.marker().index())),
            cause: unquoted(error.info()),
        })?;
        let start = offsets.of(marks.start.index());
        let mut end = offsets.of(marks.end.index()).max(start);
        if let Event::Scalar(_, style, ..) = &event {
            end = start + scalar_length(&text[start..end], *style);
        }
        builder.take(event, Span::new(offset + start, offset + end))?;
    }
    Ok(builder.documents)
}

/// The parser's span of a quoted scalar runs on over a comment that follows it.
fn scalar_length(written: &str, style: ScalarStyle) -> usize {
    let quote = match style {
        ScalarStyle::SingleQuoted => b'\'',
        ScalarStyle::DoubleQuoted => b'"',
        _ => return written.trim_end().len(),
    };
    let bytes = written.as_bytes();
    let mut at = 1;
    while at < bytes.len() {
        match (quote, bytes[at], bytes.get(at + 1)) {
            (b'"', b'\\', _) | (b'\'', b'\'', Some(b'\'')) => at += 2,
            (_, byte, _) if byte == quote => return at + 1,
            _ => at += 1,
        }
    }
    written.len()
}

/// The parser counts characters. It reports them nearly in order, so a cursor finds each quickly.
struct ByteOffsets<'a> {
    text: &'a str,
    characters: usize,
    bytes: usize,
}

impl ByteOffsets<'_> {
    fn of(&mut self, character: usize) -> usize {
        while let (true, Some(c)) = (self.characters < character, self.text[self.bytes..].chars().next()) {
            (self.characters, self.bytes) = (self.characters + 1, self.bytes + c.len_utf8());
        }
        while let (true, Some(c)) = (self.characters > character, self.text[..self.bytes].chars().next_back()) {
            (self.characters, self.bytes) = (self.characters - 1, self.bytes - c.len_utf8());
        }
        self.bytes
    }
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
    anchor: usize,
    children: Vec<Measured>,
}

#[derive(Default)]
struct Builder {
    documents: Vec<Node>,
    open: Vec<Open>,
    anchors: HashMap<usize, Measured>,
    aliased_weight: usize,
}

impl Builder {
    fn take(&mut self, event: Event<'_>, span: Span) -> Result<(), ParseError> {
        let (finished, anchor) = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if self.open.len() == DEEPEST => {
                return Err(ParseError::too_deep(span.start));
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                self.open.push(Open { start: span.start, anchor, children: Vec::new() });
                return Ok(());
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(open) = self.open.pop() else { return Ok(()) };
                let anchor = open.anchor;
                (close(open, event == Event::MappingEnd), anchor)
            }
            Event::Scalar(text, style, anchor, tag) => {
                let is_string = style != ScalarStyle::Plain || tag.is_some_and(|tag| tag.suffix == "str");
                let value = if is_string { Value::String(text.as_ref().into()) } else { plain_scalar(&text) };
                (Measured { node: Node { value, span }, weight: NODE_WEIGHT + text.len(), depth: 0 }, anchor)
            }
            Event::Alias(anchor) => (self.expand(anchor, span)?, 0),
            _ => return Ok(()),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, finished.clone());
        }
        match self.open.last_mut() {
            Some(parent) => parent.children.push(finished),
            None if matches!(finished.node.value, Value::Null) => {}
            None => self.documents.push(finished.node),
        }
        Ok(())
    }

    fn expand(&mut self, anchor: usize, span: Span) -> Result<Measured, ParseError> {
        let refuse = |cause: &'static str| ParseError { span, cause: cause.into() };
        let target = self.anchors.get(&anchor).ok_or_else(|| refuse("an alias refers to the value that holds it"))?;
        self.aliased_weight += target.weight;
        if self.aliased_weight > ALIAS_BUDGET {
            return Err(refuse("its aliases expand to more than 4 MiB"));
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

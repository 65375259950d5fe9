use std::ops::Range;

use super::{Member, Node, ParseError, Value, yaml};
use crate::base::text::{Span, Spanned};

/// Where the front matter stands. If it is never closed, some clients take the whole file.
pub(super) fn locate(text: &str) -> Option<Range<usize>> {
    let fence = text.len() - text.trim_start().len();
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = text[fence..].split_inclusive(line_end);
    let first = lines.next().filter(|line| matches!(line.trim_end(), "---" | "---yaml" | "--- yaml"))?;
    let start = fence + first.len();
    let length: usize = lines.take_while(|line| line.trim_end() != "---").map(str::len).sum();
    Some(start..start + length)
}

pub(super) fn parse(text: &str) -> Result<Vec<Node>, ParseError> {
    let Some(range) = locate(text) else { return Ok(Vec::new()) };
    let matter = &text[range.clone()];
    yaml::parse(matter, range.start, super::MOST_CONFIG_VALUES)
        .or_else(|error| yaml::parse(&without_prose(matter), range.start, super::MOST_CONFIG_VALUES).map_err(|_| error))
}

/// Agent files often have a one-line `description` with a colon in it, or an `argument-hint: [a] [b]`. That is
/// not YAML, but clients put up with it, so the servers and hooks beside it are live.
fn without_prose(matter: &str) -> String {
    let blank = |line: &str| match line.split_once(':') {
        Some((key @ ("description" | "argument-hint"), rest)) if !rest.trim_end().contains('\r') => {
            format!("{key}:{}\n", " ".repeat(rest.len().saturating_sub(1)))
        }
        _ => line.to_owned(),
    };
    matter.split_inclusive('\n').map(blank).collect()
}

/// For front matter that is not YAML: each line `key: value` as a string, and each `- value` below a key as an item.
/// Clients put up with such front matter, so what it approves may well be in force.
pub(crate) fn salvage(text: &str) -> Node {
    let range = locate(text).unwrap_or_default();
    let (mut keys, mut start) = (Vec::<(Spanned, Vec<Node>)>::new(), range.start);
    for line in text[range.clone()].split_inclusive('\n') {
        let span = Span::new(start, start + line.trim_end().len());
        start += line.len();
        let value = |text: &str| {
            Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Node::from(Spanned::new(text, span)))
        };
        match (line.trim_start().strip_prefix("- "), line.split_once(':'), keys.last_mut()) {
            (Some(item), _, Some((_, values))) => values.extend(value(item)),
            (None, Some((key, rest)), _) if !key.contains(' ') => {
                keys.push((Spanned::new(key, Span::at(span.start)), Vec::from_iter(value(rest))))
            }
            _ => {}
        }
    }
    let member = |(key, values): (Spanned, Vec<Node>)| Member {
        value: Node { value: Value::List(values.into()), span: key.span },
        key,
    };
    Node { value: Value::Map(keys.into_iter().map(member).collect()), span: Span::new(range.start, range.end) }
}

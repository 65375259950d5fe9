use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::{DEEPEST, Member, Node, ParseError, Value, unquoted};
use crate::base::text::{Span, Spanned};

pub(super) fn parse(text: &str, most_values: usize) -> Result<Node, ParseError> {
    // The parser holds all its tokens at once, so the values are counted beforehand by the marks that can start one.
    if text.len() > most_values && text.bytes().filter(|byte| b",=[.\n".contains(byte)).count() > most_values {
        return Err(ParseError::too_large());
    }
    let root = DeTable::parse(text).map_err(|error| {
        let (span, cause) = (Span::at(error.span().map_or(0, |span| span.start)), unquoted(error.message()));
        // The parser has its own limit on nesting, and tells of it only in words.
        ParseError { is_over_limit: error.message().contains("recurs"), ..ParseError::of_syntax(span, cause) }
    })?;
    convert(text, root.span(), DeValue::Table(root.into_inner()), 1)
}

fn convert(text: &str, range: Range<usize>, node: DeValue<'_>, depth: usize) -> Result<Node, ParseError> {
    let span = Span::new(range.start, range.end);
    let written = text.get(range).unwrap_or_default();
    let child = |child: toml::Spanned<DeValue<'_>>| convert(text, child.span(), child.into_inner(), depth + 1);
    let value = match node {
        DeValue::Array(_) | DeValue::Table(_) if depth > DEEPEST => return Err(ParseError::too_deep(span.start)),
        DeValue::Boolean(value) => Value::Bool(value),
        DeValue::Integer(_) | DeValue::Float(_) => Value::Number(written.into()),
        DeValue::Datetime(_) => Value::String(written.into()),
        // A checkout's line ends are not part of a multi-line string.
        DeValue::String(string) if written.contains("\r\n") => Value::String(string.replace("\r\n", "\n").into()),
        DeValue::String(string) => Value::String(string.into()),
        DeValue::Array(items) => Value::List(items.into_iter().map(child).collect::<Result<_, _>>()?),
        DeValue::Table(table) => {
            let mut members = Vec::with_capacity(table.len());
            for (key, value) in table {
                let key_span = Span::new(key.span().start, key.span().end);
                members.push(Member { key: Spanned::new(key.into_inner(), key_span), value: child(value)? });
            }
            members.sort_by_key(|member| member.key.span);
            Value::Map(members.into())
        }
    };
    Ok(Node { value, span })
}

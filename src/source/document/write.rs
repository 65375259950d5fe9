//! Writes a tree as JSON, with duplicate keys and all the digits of its numbers.

use super::{Member, Node, Value};
use crate::base::text::{Span, Spanned, hidden_characters};

/// `is_for_people` indents it, and writes hidden characters as escapes so that they show in a diff.
pub(crate) fn to_json(node: &Node, is_for_people: bool) -> String {
    let mut json = String::new();
    write(node, is_for_people.then_some(0), &mut json);
    if is_for_people { show_hidden(&json) } else { json }
}

fn write(node: &Node, depth: Option<usize>, json: &mut String) {
    let new_line =
        |depth: Option<usize>, json: &mut String| json.extend(depth.map(|depth| format!("\n{}", "  ".repeat(depth))));
    let (open, close) = match &node.value {
        Value::Null => return json.push_str("null"),
        Value::Bool(value) => return json.push_str(&value.to_string()),
        Value::Number(digits) => return json.push_str(digits),
        Value::String(text) => return string(text, json),
        Value::List(_) => ('[', ']'),
        Value::Map(_) => ('{', '}'),
    };
    json.push(open);
    let (start, inner) = (json.len(), depth.map(|depth| depth + 1));
    for (key, child) in node
        .items()
        .iter()
        .map(|item| (None, item))
        .chain(node.members().iter().map(|member| (Some(&member.key), &member.value)))
    {
        json.extend((json.len() > start).then_some(','));
        new_line(inner, json);
        if let Some(key) = key {
            string(&key.text, json);
            json.push_str(if depth.is_some() { ": " } else { ":" });
        }
        write(child, inner, json);
    }
    if json.len() > start {
        new_line(depth, json);
    }
    json.push(close);
}

fn string(text: &str, json: &mut String) {
    json.push_str(&serde_json::Value::from(text).to_string());
}

/// `json` with its hidden characters as escapes.
pub(crate) fn show_hidden(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for (c, is_hidden) in hidden_characters(json) {
        if is_hidden && c != '\n' {
            shown.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Nodes that stand in no file.
impl Node {
    pub(crate) fn made(value: Value) -> Self {
        Self { value, span: Span::at(0) }
    }

    pub(crate) fn string(text: &str) -> Self {
        Self::made(Value::String(text.into()))
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::made(Value::List(items.into_iter().collect()))
    }

    pub(crate) fn object<'a>(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::made(Value::Map(
            members.into_iter().map(|(key, value)| Member { key: Spanned::new(key, Span::at(0)), value }).collect(),
        ))
    }
}

//! Reads JSON again as the clients do that strip comments first.

use std::io::Read as _;

use json_comments::CommentSettings;

use super::{Node, Value};
use crate::base::text::{Digest, Span};

/// Both readers take the file, and find different things in it.
pub(crate) struct Disagreement {
    pub(crate) span: Span,
    /// Of what the second reader found.
    pub(crate) digest: Digest,
}

pub(crate) fn disagreement(text: &str, root: &Node) -> Option<Disagreement> {
    if !text.contains("//") && !text.contains("/*") {
        return None;
    }
    let mut stripped = Vec::with_capacity(text.len());
    CommentSettings::c_style().strip_comments(text.as_bytes()).read_to_end(&mut stripped).ok()?;
    if stripped == text.as_bytes() {
        return None;
    }
    // The first reader has counted its own values, so these stand in what it takes for a comment.
    if memchr::memchr_iter(b',', &stripped).count() > super::MOST_VALUES {
        return Some(Disagreement { span: Span::at(0), digest: Digest::of_parts([stripped]) });
    }
    let second: serde_json::Value = serde_json::from_slice(&stripped).ok()?;
    if agree(root, &second) {
        return None;
    }
    // The usual cause: one reader ends a comment at a lone carriage return, the other does not.
    let lone_return = text.match_indices('\r').map(|(at, _)| at).find(|&at| !text[at + 1..].starts_with('\n'));
    Some(Disagreement { span: Span::at(lone_return.unwrap_or(0)), digest: Digest::of_parts([second.to_string()]) })
}

fn agree(first: &Node, second: &serde_json::Value) -> bool {
    use serde_json::Value as Second;
    match (&first.value, second) {
        (Value::Null, Second::Null) => true,
        (Value::Bool(a), Second::Bool(b)) => a == b,
        (Value::Number(a), Second::Number(b)) => a.parse::<serde_json::Number>().is_ok_and(|a| a == *b),
        (Value::String(a), Second::String(b)) => **a == **b,
        (Value::List(a), Second::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b)),
        (Value::Map(members), Second::Object(b)) => {
            let last_copies: std::collections::HashMap<&str, &Node> =
                members.iter().map(|member| (&*member.key.text, &member.value)).collect();
            last_copies.len() == b.len() && last_copies.iter().all(|(key, a)| b.get(*key).is_some_and(|b| agree(a, b)))
        }
        _ => false,
    }
}

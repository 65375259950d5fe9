//! The one spelling of a definition that is stored and hashed.

use std::borrow::Cow;

use crate::base::secret;
use crate::base::text::{Digest, Spanned, listed, replace_ranges};
use crate::source::document::{Member, Node, Value, to_json};

pub(super) fn of(definition: &Node) -> (Node, Digest) {
    with_digest(in_order(&convert(definition, None, None), Within::Definition))
}

/// The hash that lock format 1 had, in which the order of every list counts.
pub(super) fn ordered_digest(definition: &Node) -> Digest {
    with_digest(convert(definition, None, None)).1
}

fn with_digest(canonical: Node) -> (Node, Digest) {
    let digest = Digest::of_content(to_json(&canonical, false).as_bytes());
    (canonical, digest)
}

#[derive(Clone, Copy)]
enum Within {
    Definition,
    Schema,
    /// An object whose keys are names that the server chose, and whose values are schemas.
    Names,
}

/// Sorts the lists of a schema that are sets. Some servers shuffle those at each start.
fn in_order(node: &Node, within: Within) -> Node {
    let member = |Member { key, value }: &Member| {
        let value = match (within, &*key.text) {
            (Within::Definition, "inputSchema" | "outputSchema") | (Within::Names, _) => {
                in_order(value, Within::Schema)
            }
            (Within::Definition, _) | (Within::Schema, "default" | "const" | "examples" | "example") => value.clone(),
            (Within::Schema, "required" | "enum" | "type") if !value.items().is_empty() => {
                let mut items = value.items().to_vec();
                items.sort_by_cached_key(|item| to_json(item, false));
                Node { value: Value::List(items.into()), span: value.span }
            }
            (Within::Schema, "properties" | "patternProperties" | "$defs" | "definitions") => {
                in_order(value, Within::Names)
            }
            (Within::Schema, _) => in_order(value, Within::Schema),
        };
        Member { key: key.clone(), value }
    };
    let value = match &node.value {
        Value::Map(members) => Value::Map(members.iter().map(member).collect()),
        Value::List(items) => Value::List(items.iter().map(|item| in_order(item, within)).collect()),
        scalar => scalar.clone(),
    };
    Node { value, span: node.span }
}

/// `key` is the one that `node` stands under, and `parameter` the name of what it is a value of.
fn convert(node: &Node, key: Option<&str>, parameter: Option<&str>) -> Node {
    let value = match &node.value {
        Value::Null | Value::Bool(_) => node.value.clone(),
        Value::Number(written) => number(written),
        Value::String(text) => Value::String(without_secrets(parameter, text).into()),
        Value::List(items) => Value::List(items.iter().map(|item| convert(item, None, parameter)).collect()),
        Value::Map(members) => {
            let member = |Member { key: own, value }: &Member| {
                let parameter = if listed(&["default", "const", "examples", "example", "enum"], &own.text) {
                    key
                } else {
                    Some(&*own.text)
                };
                Member {
                    key: Spanned::new(without_secrets(None, &own.text), own.span),
                    value: convert(value, Some(&own.text), parameter),
                }
            };
            let mut members: Vec<Member> = members.iter().map(member).collect();
            // Stable, since the order of duplicates decides which one a client takes.
            members.sort_by(|a, b| a.key.text.cmp(&b.key.text));
            Value::Map(members.into())
        }
    };
    Node { value, span: node.span }
}

/// `1.0` and `1` are one number, and integers keep all their digits.
fn number(written: &str) -> Value {
    let is_integer = written.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    match (written.parse::<f64>(), serde_json::from_str::<serde::de::IgnoredAny>(written)) {
        (_, Ok(_)) if is_integer => Value::Number(written.into()),
        (Ok(number), _) if number.is_finite() => Value::Number(number.to_string().into()),
        // Such as TOML's `0x1f`.
        _ => Value::String(written.into()),
    }
}

pub(super) fn without_secrets<'a>(name: Option<&str>, text: &'a str) -> Cow<'a, str> {
    // What is left out can change unseen, so a sentence must not pass for a credential.
    let may_be_prose = |secret: &secret::Secret| {
        let text = &text[secret.range.clone()];
        let has_words = text.contains(char::is_whitespace)
            || !text.is_ascii()
            || text
                .split(['_', '-', '.', '+'])
                .filter(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic()))
                .count()
                > 4;
        (has_words && !text.starts_with("-----BEGIN ")) || super::inspection::gives_orders(text)
    };
    let mut secrets = secret::find(name, text);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    // A token still goes, where the longer value around it stays.
    secrets.extend(secret::find_shaped(text));
    secrets.retain(|secret| !may_be_prose(secret));
    secrets.sort_by_key(|secret| secret.range.start);
    Cow::Owned(replace_ranges(text, secrets.into_iter().map(|secret| (secret.range, secret::MARKER))))
}

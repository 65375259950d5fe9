//! The one spelling of a definition that is stored and hashed.

use std::borrow::Cow;

use crate::base::secret;
use crate::base::text::{Digest, Spanned, listed, replace_ranges};
use crate::source::document::{Member, Node, Value, to_json};

pub(super) fn of(definition: &Node) -> (Node, Digest) {
    let canonical = convert(definition, None, None);
    let digest = Digest::of_content(to_json(&canonical, false).as_bytes());
    (canonical, digest)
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

//! JSON-RPC messages, read so that duplicate keys, unknown fields and large ids survive.

use crate::source::document::{self, Node, Syntax, Value};

/// One message, or a batch.
pub(super) struct Packet {
    /// What the spans point into.
    pub(super) text: String,
    pub(super) root: Node,
}

impl Packet {
    /// `None` unless it is strict JSON in UTF-8.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let text = std::str::from_utf8(bytes).ok()?;
        serde_json::from_str::<serde::de::IgnoredAny>(text).ok()?;
        let root = document::parse(Syntax::Json, text)
            .or_else(|_| document::parse(Syntax::Json, &without_lone_surrogates(text)))
            .ok()?
            .pop()?;
        Some(Self { text: text.to_owned(), root })
    }

    pub(super) fn is_batch(&self) -> bool {
        matches!(self.root.value, Value::List(_))
    }

    pub(super) fn messages(&self) -> &[Node] {
        if self.is_batch() { self.root.items() } else { std::slice::from_ref(&self.root) }
    }
}

/// Half an emoji is JSON too, as a server that cuts a text short leaves it. Its stand-in is as long.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut lone, mut at) = (Vec::new(), 0);
    while let Some(offset) = json.as_bytes().get(at..).and_then(|rest| rest.iter().position(|byte| *byte == b'\\')) {
        at += offset;
        at += match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                lone.push((at..at + 6, "\\ufffd"));
                6
            }
            _ => 2,
        };
    }
    crate::base::text::replace_ranges(json, lone)
}

/// Equal for two keys that some parser takes for one: Go's ignores letter case.
pub(super) fn folded(key: &str) -> String {
    key.to_lowercase().to_uppercase()
}

/// Every value that some parser would take for `key`.
pub(super) fn every<'a>(object: &'a Node, key: &str) -> impl DoubleEndedIterator<Item = &'a Node> {
    let wanted = folded(key);
    object.members().iter().filter(move |member| folded(&member.key.text) == wanted).map(|member| &member.value)
}

pub(super) fn text_of<'a>(object: &'a Node, key: &str) -> Option<&'a str> {
    every(object, key).next_back()?.as_str()
}

/// As JSON: `1` is not `"1"`.
pub(super) fn id_of(message: &Node) -> Option<String> {
    every(message, "id")
        .next_back()
        .filter(|id| !matches!(id.value, Value::Null))
        .map(|id| document::to_json(id, false))
}

pub(super) fn error_reply(id: &str, code: i32, text: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{}}}"#, serde_json::json!({"code": code, "message": text}))
}

//! Finds what little can be told of a message that is not JSON, so that whoever waits for it gets an answer.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// An id stands near the start or the end of its message.
const EDGE: usize = 4096;

/// What stands under an `id` at either end of `bytes`, as JSON.
pub(super) fn ids(bytes: &[u8]) -> Vec<String> {
    static ID: LazyLock<Option<Regex>> = LazyLock::new(|| {
        RegexBuilder::new(r#""id"\s*:\s*(-?\d{1,30}|"[ !#-\[\]-~]{0,200}")"#).unicode(false).build().ok()
    });
    let (start, end) = bytes.split_at(bytes.len().min(if bytes.len() > 2 * EDGE { EDGE } else { 2 * EDGE }));
    let edges = [start, &end[end.len().saturating_sub(EDGE)..]];
    let found = ID.iter().flat_map(|id| edges.into_iter().flat_map(move |edge| id.captures_iter(edge)));
    found.filter_map(|id| String::from_utf8(id.get(1)?.as_bytes().to_vec()).ok()).collect()
}

#[derive(PartialEq)]
pub(super) enum LooksLike {
    Request,
    Answer,
    /// Such as a line of a server's log.
    NoMessage,
}

pub(super) fn looks(bytes: &[u8]) -> LooksLike {
    let start = &bytes[..bytes.len().min(EDGE)];
    let first = |keys: &[&str]| keys.iter().filter_map(|key| memchr::memmem::find(start, key.as_bytes())).min();
    match (first(&["\"method\""]), first(&["\"result\"", "\"error\""])) {
        _ if !matches!(
            start.trim_ascii_start().strip_prefix("\u{feff}".as_bytes()).unwrap_or(start.trim_ascii_start()),
            [b'{' | b'[', ..]
        ) =>
        {
            LooksLike::NoMessage
        }
        (Some(method), answer) if answer.is_none_or(|answer| method < answer) => LooksLike::Request,
        (_, Some(_)) => LooksLike::Answer,
        _ => LooksLike::NoMessage,
    }
}

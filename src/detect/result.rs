//! Looks for injection in a tool's result, with only the signals that ordinary content does not have.

use super::{Detector, Siblings, Signal};
use crate::source::document::Node;

/// Of one result. What lies beyond is not read, so that the cost is bounded.
const MOST_BYTES: usize = 64 << 10;
const MOST_VALUES: usize = 10_000;

/// The names of the signals.
pub(crate) fn read_result<'a>(results: impl Iterator<Item = &'a Node>) -> Vec<&'static str> {
    let (mut text, mut pending) = (String::new(), Vec::from_iter(results));
    for _ in 0..MOST_VALUES {
        let Some(node) = pending.pop().filter(|_| text.len() < MOST_BYTES) else { break };
        text.extend(node.as_str().into_iter().flat_map(|own| [&own[..own.floor_char_boundary(MOST_BYTES)], ".\n"]));
        // Images and audio.
        let is_binary = |key: &str, value: &Node| {
            matches!(key, "data" | "blob") && value.as_str().is_some_and(|data| !data.contains(' '))
        };
        pending.extend(
            node.members()
                .iter()
                .take(MOST_VALUES)
                .rev()
                .filter(|member| !is_binary(&member.key.text, &member.value))
                .map(|member| &member.value),
        );
        pending.extend(node.items().iter().take(MOST_VALUES).rev());
    }
    let mut signals = Detector::new("", None, &Siblings::default()).read(&text[..text.floor_char_boundary(MOST_BYTES)]);
    signals.keep(&[Signal::Override, Signal::Secrecy, Signal::ForgedTag]);
    signals.iter().map(Signal::name).collect()
}

//! Spans, positions, decoding, and the only forms in which scanned text may be printed.

mod decode;
mod digest;
mod hidden;
mod lines;
mod message;
pub(crate) mod path;
pub(crate) mod reference;
mod safe;
pub(crate) mod similar;
mod span;
pub(crate) mod token_shape;

pub(crate) use decode::{decode, splice_bytes};
pub(crate) use digest::{Digest, Hasher, hex};
pub(crate) use hidden::{classify as hidden_characters, first_hidden};
pub(crate) use lines::{Lines, Position};
pub use message::Message;
pub(crate) use message::{Part, message};
pub use safe::Safe;
pub(crate) use span::{Span, Spanned};

/// What stands in for a value that may be a secret.
pub(crate) const MASK: &str = "***";

/// A fixed list of words.
pub(crate) type Words = &'static [&'static str];

/// Whether `word` is in `list`. Unlike `contains`, it takes any borrowed string as it is.
pub(crate) fn listed(list: &[&str], word: &str) -> bool {
    list.contains(&word)
}

/// `text` without `prefix`, whatever its letter case.
pub(crate) fn strip_prefix_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// `text` with each range replaced. The ranges are in order; one that overlaps an earlier one is skipped.
pub(crate) fn replace_ranges(
    text: &str,
    replacements: impl IntoIterator<Item = (std::ops::Range<usize>, impl AsRef<str>)>,
) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for (range, replacement) in replacements {
        if let Some(kept) = text.get(done..range.start) {
            result.push_str(kept);
            result.push_str(replacement.as_ref());
            done = range.end;
        }
    }
    result.push_str(text.get(done..).unwrap_or_default());
    result
}

/// Fails unless the project's file at `path` is `expected`; with `UPDATE_GENERATED` set, makes it so.
#[cfg(test)]
pub(crate) fn assert_generated(path: &str, expected: &str) {
    let file = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(&file, expected).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == expected, "{path} is stale; run: UPDATE_GENERATED=1 cargo test");
}

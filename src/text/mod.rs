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
pub(crate) use digest::{Digest, Hasher};
pub(crate) use hidden::{classify as hidden_characters, first_hidden};
pub(crate) use lines::{Lines, Position};
pub use message::Message;
pub(crate) use message::{Part, message};
pub(crate) use safe::MASK;
pub use safe::Safe;
pub(crate) use span::{Span, Spanned};

/// Whether `word` is one of the space-separated words of `list`. Keeps the word tables short.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let ends_at = |at: usize| {
        list.get(at + 1).is_none_or(|next| *next == b' ')
            && list[..=at].strip_suffix(word).is_some_and(|before| matches!(before, [] | [.., b' ']))
    };
    // By the last byte, since options and scopes all start alike. A short list is quicker to go through than to search.
    let find = |last: &u8| {
        if list.len() < 32 {
            (0..list.len()).any(|at| list[at] == *last && ends_at(at))
        } else {
            memchr::memchr_iter(*last, list).any(ends_at)
        }
    };
    word.len() <= list.len() && word.last().is_some_and(find) && !word.contains(&b' ')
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

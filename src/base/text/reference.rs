//! Variable references, in the syntax of any client or shell.
//!
//! All syntaxes are known in every file: `${TOKEN}` is no secret even where nothing expands it.

use std::borrow::Cow;
use std::ops::Range;

use super::{listed, replace_ranges, strip_prefix_any_case};

/// What may stand before the colon in `${env:NAME}`. After any other word, a colon starts a default.
const NAMESPACES: &[&str] = &[
    "env", "input", "localenv", "containerenv", "config", "command", "file", "amp", "workspacefolder", "secret",
    "secrets",
];
const DEEPEST_DEFAULT: usize = 8;

pub(crate) struct Reference {
    pub(crate) range: Range<usize>,
    /// With its namespace: `env:TOKEN`.
    pub(crate) name: Range<usize>,
    /// Whatever stands between the name and the closing brace, operator included.
    pub(crate) tail: Range<usize>,
    pub(crate) default: Option<Range<usize>>,
}

impl Reference {
    /// The name without its namespace.
    pub(crate) fn variable<'a>(&self, text: &'a str) -> &'a str {
        text[self.name.clone()].rsplit([':', '.']).next().unwrap_or_default()
    }

    fn plain(range: Range<usize>, name: Range<usize>) -> Self {
        Self { range, tail: name.end..name.end, name, default: None }
    }
}

pub(crate) fn find(text: &str) -> Vec<Reference> {
    let mut found = Vec::new();
    if memchr::memchr3(b'$', b'{', b'%', text.as_bytes()).is_none() {
        return found;
    }
    let mut closing = Closing::of(text);
    let mut at = 0;
    while let Some(offset) = text.as_bytes()[at..].iter().position(|byte| matches!(byte, b'$' | b'{' | b'%')) {
        let start = at + offset;
        let reference = starting_at(text, start, &mut closing);
        at = reference.as_ref().map_or(start + 1, |reference| reference.range.end);
        found.extend(reference);
    }
    found
}

fn starting_at(text: &str, start: usize, closing: &mut Closing<'_>) -> Option<Reference> {
    let rest = &text[start..];
    match rest.as_bytes() {
        [b'$', b'{', b'{', ..] => closing.braced(start, 3, 2),
        [b'{', b'{', ..] => closing.braced(start, 2, 2),
        [b'$', b'{', ..] => closing.braced(start, 2, 1),
        [b'$', ..] => bare(text, start),
        [b'%', ..] => between_percents(text, start),
        _ if rest.starts_with("{env:") || rest.starts_with("{file:") => closing.braced(start, 1, 1),
        _ => None,
    }
}

/// The reference that `text` consists of, if it is exactly one.
pub(crate) fn whole(text: &str) -> Option<Reference> {
    leading(text).filter(|reference| reference.range.end == text.len())
}

/// The reference with which `text` starts.
pub(crate) fn leading(text: &str) -> Option<Reference> {
    if !text.starts_with(['$', '{', '%']) {
        return None;
    }
    starting_at(text, 0, &mut Closing::of(text))
}

/// `text` as it is when no variable is set, and where in the result the defaults stand.
pub(crate) fn with_defaults(text: &str) -> (Cow<'_, str>, Vec<Range<usize>>) {
    expand_defaults(text, DEEPEST_DEFAULT)
}

fn expand_defaults(text: &str, depth: usize) -> (Cow<'_, str>, Vec<Range<usize>>) {
    // Each way of giving a default has one of these.
    if depth == 0 || !text.contains('{') || !text.contains([':', '-', '=', '|']) {
        return (Cow::Borrowed(text), Vec::new());
    }
    let mut places = Vec::new();
    let (mut removed, mut added) = (0, 0);
    let replacements = find(text).into_iter().filter_map(|reference| {
        let default = reference.default.filter(|default| !default.is_empty())?;
        let value = expand_defaults(&text[default], depth - 1).0;
        let start = reference.range.start - removed + added;
        places.push(start..start + value.len());
        removed += reference.range.len();
        added += value.len();
        Some((reference.range, value))
    });
    let expanded = replace_ranges(text, replacements);
    (Cow::Owned(expanded), places)
}

/// Finds closing braces in linear time, even in text that is all opening ones.
struct Closing<'a> {
    text: &'a str,
    unbalanced: bool,
    last: Option<usize>,
}

impl<'a> Closing<'a> {
    fn of(text: &'a str) -> Self {
        Self { text, unbalanced: false, last: memchr::memrchr(b'}', text.as_bytes()) }
    }

    fn braced(&mut self, start: usize, opener: usize, closer: usize) -> Option<Reference> {
        let text = self.text;
        let inner_start = start + opener;
        let name_start = inner_start + text[inner_start..].bytes().take(8).take_while(|&byte| byte == b' ').count();
        let name_end = name_start + name_length(&text[name_start..]);
        if name_end == name_start {
            return None;
        }
        let close = self.after(name_end)?;
        let end = close + text[close..].bytes().take(closer).take_while(|&byte| byte == b'}').count();
        let tail = &text[name_end..close];
        let operator = [":-", ":=", "-", "=", " || "].into_iter().find(|operator| tail.starts_with(operator));
        let operator =
            operator.or((tail.starts_with(':') && !tail.starts_with(":?") && !tail.starts_with(":+")).then_some(":"));
        Some(Reference {
            range: start..end,
            name: name_start..name_end,
            tail: name_end..name_end + tail.trim_end().len(),
            default: operator.map(|operator| name_end + operator.len()..close),
        })
    }

    fn after(&mut self, from: usize) -> Option<usize> {
        self.last.filter(|&last| last >= from)?;
        if !self.unbalanced {
            let mut depth = 0_usize;
            for (offset, byte) in self.text[from..].bytes().enumerate() {
                match byte {
                    b'{' => depth += 1,
                    b'}' if depth == 0 => return Some(from + offset),
                    b'}' => depth -= 1,
                    _ => {}
                }
            }
            self.unbalanced = true;
        }
        self.text[from..].find('}').map(|offset| from + offset)
    }
}

fn run_length(text: &str, also: &[u8]) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_' || also.contains(byte)).count()
}

fn name_length(text: &str) -> usize {
    let first = run_length(text, b"./");
    match text[first..].strip_prefix(':') {
        Some(rest) if !rest.starts_with('-') && listed(NAMESPACES, &text[..first].to_ascii_lowercase()) => {
            first + 1 + run_length(rest, b"./-~\\")
        }
        _ => first,
    }
}

/// Passwords hold `$` too, so an unbraced name counts only where it looks like a variable's.
fn bare(text: &str, start: usize) -> Option<Reference> {
    if text[..start].ends_with(|c: char| c.is_alphanumeric() || c == '$') {
        return None;
    }
    let rest = &text[start + 1..];
    let namespaced = strip_prefix_any_case(rest, "env:").or_else(|| rest.strip_prefix("input:"));
    let length = match namespaced {
        Some(name) => rest.len() - name.len() + run_length(name, b""),
        None => Some(run_length(rest, b"")).filter(|&length| is_variable_name(&rest[..length]))?,
    };
    Some(Reference::plain(start..start + 1 + length, start + 1..start + 1 + length))
}

fn between_percents(text: &str, start: usize) -> Option<Reference> {
    let rest = &text[start + 1..];
    let name = &rest[..run_length(rest, b"")];
    let is_percent_escape = name.len() < 3 || name.starts_with(|c: char| c.is_ascii_digit());
    let is_name = !is_percent_escape && (is_variable_name(name) || name.bytes().all(|byte| byte.is_ascii_alphabetic()));
    let end = start + 1 + name.len();
    (is_name && rest[name.len()..].starts_with('%')).then(|| Reference::plain(start..end + 1, start + 1..end))
}

fn is_variable_name(name: &str) -> bool {
    let is_upper = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_lower = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    name.starts_with(|c: char| !c.is_ascii_digit()) && (is_upper || is_lower)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_client_syntax_is_one_reference() {
        for text in [
            "${KEY}", "${KEY:-}", "${env:KEY}", "${localEnv:KEY}", "${user_config.KEY}", "${{ secrets.KEY }}",
            "{env:KEY}", "$KEY", "$env:KEY", "%KEY%", "{{ KEY }}", "${KEY:-${OTHER}}",
        ] {
            assert_eq!(whole(text).map(|reference| reference.variable(text)), Some("KEY"), "{text}");
        }
    }

    #[test]
    fn passwords_and_percent_escapes_are_not_references() {
        for text in ["pa$WORD", "$2b$10$abc", "$uP3rs3cret", "a%2Cb%2Cc", "%C3%A9", "${unclosed"] {
            assert!(find(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn defaults_are_put_in_place() {
        let (text, places) = with_defaults("${A:-x}/${B}/${C:-${D:-yz}}");
        assert_eq!((text.as_ref(), places), ("x/${B}/yz", vec![0..1, 7..9]));
    }
}

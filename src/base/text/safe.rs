use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{MASK, hidden, token_shape};

/// Scanned text that may be printed: one line, with no known token, hidden character, backtick
/// or CI runner command in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Safe(String);

/// The types that [`Safe::formatted`] takes.
pub(crate) trait Formatted: fmt::Display {}

impl Formatted for bool {}
impl Formatted for usize {}
impl Formatted for i64 {}
impl Formatted for jiff::civil::Date {}
impl Formatted for std::net::SocketAddr {}

/// Each way to make one names a kind of text that is harmless to show. A value of any other kind, such as an
/// argument or a variable's value, has to go through `secret::mask`.
impl Safe {
    /// Text that we wrote ourselves. Scanned text is never `'static`.
    pub(crate) fn own(text: &'static str) -> Self {
        Self::escaped(text)
    }

    /// A number, a date or another value that can only be spelt in one harmless way.
    pub(crate) fn formatted(value: impl Formatted) -> Self {
        Self::escaped(&value.to_string())
    }

    /// The name of something: a server, a key, a program, a package, a branch or a host.
    pub(crate) fn name(name: &str) -> Self {
        Self::escaped(name)
    }

    /// The path of a file in the scanned tree. A path that a config spells out goes through `secret::mask_path`.
    pub(crate) fn path(path: &str) -> Self {
        Self::escaped(path)
    }

    /// A path on this machine.
    pub(crate) fn os_path(path: impl AsRef<std::path::Path>) -> Self {
        Self::escaped(&path.as_ref().to_string_lossy())
    }

    /// A version, a revision or a commit's id.
    pub(crate) fn version(version: &str) -> Self {
        Self::escaped(version)
    }

    /// What a library, a service or a server says has gone wrong.
    pub(crate) fn diagnostic(text: &str) -> Self {
        Self::escaped(text)
    }

    /// Text that was published for people to read, such as a tool's description or an advisory's summary.
    pub(crate) fn prose(text: &str) -> Self {
        Self::escaped(text)
    }

    /// Text in which the caller has already masked everything that could be a credential.
    pub(crate) fn masked(text: &str) -> Self {
        Self::escaped(text)
    }

    /// Known tokens are masked whatever the kind, since people paste them anywhere.
    fn escaped(text: &str) -> Self {
        let scrubbed = token_shape::scrub(text);
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'`' | b'#');
        if scrubbed.bytes().all(is_plain) && !scrubbed.trim_start().starts_with("::") {
            return Self(scrubbed.into_owned());
        }
        let mut escaped = String::with_capacity(scrubbed.len());
        for (c, is_hidden) in hidden::classify(&scrubbed) {
            match c {
                '\n' | '\r' | '\t' => escaped.extend(c.escape_default()),
                // Messages and Markdown fence scanned text with backticks.
                _ if is_hidden || c == '`' => escaped.extend(c.escape_unicode()),
                _ => escaped.push(c),
            }
        }
        Self::defused(escaped)
    }

    /// `U+200B`.
    pub(crate) fn code_point(c: char) -> Self {
        Self(format!("U+{:04X}", u32::from(c)))
    }

    pub(crate) fn mask() -> Self {
        Self(MASK.to_owned())
    }

    pub(crate) fn join<'a>(parts: impl IntoIterator<Item = &'a Self>, separator: &'static str) -> Self {
        let parts: Vec<&str> = parts.into_iter().map(Self::as_str).collect();
        Self::defused(parts.join(separator))
    }

    /// At most `characters` characters, then an ellipsis.
    pub(crate) fn shortened(mut self, characters: usize) -> Self {
        if let Some((cut, _)) = self.0.char_indices().nth(characters) {
            self.0.truncate(cut);
            self.0.push('…');
        }
        self
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// CI runners obey `::command::` at the start of a line and `##[command]` anywhere in it.
    fn defused(mut text: String) -> Self {
        if text.contains("##") {
            text = text.replace("##[", "#\\u{23}[").replace("##vso[", "#\\u{23}vso[");
        }
        if text.trim_start().starts_with("::") {
            text = text.replacen(':', "\\u{3a}", 1);
        }
        Self(text)
    }
}

/// A saved report may have been edited, so its text is escaped again. That leaves text which was safe as it is.
impl<'de> Deserialize<'de> for Safe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::escaped(&text))
    }
}

impl fmt::Display for Safe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_runner_commands_become_escapes() {
        let safe = Safe::own(" ::a\u{1b}\u{202e}\n###[x]`");
        assert_eq!(safe.as_str(), r" \u{3a}:a\u{1b}\u{202e}\n##\u{23}[x]\u{60}");
    }

    #[test]
    fn joining_cannot_assemble_a_runner_command() {
        let parts = [Safe::own("#"), Safe::own("#[x]")];
        assert!(!Safe::join(&parts, "").as_str().contains("##["));
    }

    #[test]
    fn emoji_and_other_scripts_are_kept() {
        for text in ["👩‍💻 ❤️", "می‌خواهم", "文档"] {
            assert_eq!(Safe::name(text).as_str(), text);
        }
    }
}

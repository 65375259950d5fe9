use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::{hidden, token_shape};

/// What stands in for a value that may be a secret.
pub(crate) const MASK: &str = "***";

/// Scanned text that may be printed: one line, with no known token, hidden character, backtick
/// or CI runner command in it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Safe(String);

impl Safe {
    /// Takes text of a kind that is known to be harmless, such as a name or a path.
    /// Any other value goes through `secret::mask` first.
    pub(crate) fn harmless(text: &str) -> Self {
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
        let safe = Safe::harmless(" ::a\u{1b}\u{202e}\n###[x]`");
        assert_eq!(safe.as_str(), r" \u{3a}:a\u{1b}\u{202e}\n##\u{23}[x]\u{60}");
    }

    #[test]
    fn joining_cannot_assemble_a_runner_command() {
        let parts = [Safe::harmless("#"), Safe::harmless("#[x]")];
        assert!(!Safe::join(&parts, "").as_str().contains("##["));
    }

    #[test]
    fn emoji_and_other_scripts_are_kept() {
        for text in ["👩‍💻 ❤️", "می‌خواهم", "文档"] {
            assert_eq!(Safe::harmless(text).as_str(), text);
        }
    }
}

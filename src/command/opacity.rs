//! Tells whether a reviewer could read a script.

use super::Language;
use crate::base::text::{listed, path};

/// A script of more bytes is hashed and not read.
pub(crate) const LARGEST_SCRIPT: usize = 1_000_000;
/// No one writes a longer line by hand, though a script may hold a few as data.
const LONG_LINE: usize = 2000;
const LEAST_PACKED: usize = 8_000;
const ALWAYS_PACKED: usize = 100_000;
/// The names that a common obfuscator gives.
const MOST_HEX_NAMES: usize = 25;
/// Enough to push code out of a diff's window.
const WIDE_GAP: usize = 250;

const MEDIA: &[&str] = &[
    "woff", "woff2", "ttf", "otf", "eot", "png", "jpg", "jpeg", "gif", "webp", "avif", "ico", "bmp", "tif", "tiff",
    "mp3", "mp4", "wav", "ogg", "mov", "webm", "pdf", "docx", "xlsx", "pptx", "sqlite", "db",
];
const DOCUMENTS: &[&str] = &[
    "svg", "txt", "md", "rst", "csv", "tsv", "log", "dat", "data", "dict", "css", "html", "map", "lock", "json", "xml",
    "yaml", "yml",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opacity {
    /// It is run, and has the name of a font, an image or other data.
    DataName,
    Huge,
    Packed,
    Binary,
}

/// What a file's name says that it holds, if that is not code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DataFormat {
    /// A font, an image or another format that is never text.
    Media,
    Document,
}

impl DataFormat {
    pub(crate) fn of(file: &str) -> Option<Self> {
        let extension = path::file_name(file).rsplit_once('.')?.1.to_ascii_lowercase();
        let formats = [(MEDIA, Self::Media), (DOCUMENTS, Self::Document)];
        formats.into_iter().find(|(extensions, _)| listed(extensions, &extension)).map(|(_, format)| format)
    }
}

impl Opacity {
    /// Judges the start of a file. A script may hold a stray control character, or end in an archive.
    pub(crate) fn is_binary(text: &str) -> bool {
        let start = &text.as_bytes()[..text.len().min(1024)];
        !text.starts_with("#!") && start.iter().filter(|byte| **byte < 9).count() * 50 > start.len()
    }

    pub(super) fn of_script(language: Language, text: &str) -> Option<Self> {
        // A source map in a comment is not run.
        let lines = || text.lines().filter(|line| !line.starts_with("//# sourceMappingURL="));
        let in_long_lines: usize = lines().map(str::len).filter(|length| *length > LONG_LINE).sum();
        let is_packed =
            in_long_lines >= ALWAYS_PACKED || (in_long_lines >= LEAST_PACKED && in_long_lines * 2 > text.len());
        let is_hex_name = |(at, _): &(usize, &str)| {
            !text[..*at].ends_with(char::is_alphanumeric)
                && text.as_bytes().get(at + 3..at + 7).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
        };
        let is_obfuscated =
            language == Language::JavaScript && text.match_indices("_0x").filter(is_hex_name).count() > MOST_HEX_NAMES;
        (is_packed || is_obfuscated || lines().any(hides_code)).then_some(Self::Packed)
    }
}

fn hides_code(line: &str) -> bool {
    let mut gap = 0;
    let after_gap = line.bytes().position(|byte| {
        let ends_wide_gap = gap >= WIDE_GAP && !byte.is_ascii_whitespace();
        gap = if byte.is_ascii_whitespace() { gap + 1 } else { 0 };
        ends_wide_gap
    });
    after_gap.is_some_and(|at| line.len() - at > WIDE_GAP && line.as_bytes()[at..].contains(&b'('))
}

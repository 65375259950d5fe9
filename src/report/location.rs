//! Places in files, and the links to them.

use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::text::{Lines, Safe, Span, path, token_shape};
use crate::source::SourceFile;
use crate::source::snapshot::name;

const NOT_IN_A_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A stretch of a file. Lines and columns start at 1, columns count UTF-16 units, and the end is exclusive.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "the type's own text covers the fields")]
#[non_exhaustive]
pub struct Location {
    pub file: Safe,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    /// The file that holds the text, past any symlink: as shown, and as a relative URI.
    #[serde(skip)]
    pub(crate) source: (Safe, String),
    /// It is a place in the base's copy of the file.
    #[serde(skip)]
    pub(crate) is_in_base: bool,
}

impl Location {
    /// `.mcp.json:5`.
    pub(super) fn shown(&self) -> Safe {
        Safe::join([&self.source.0, &Safe::formatted(self.line)], ":")
    }
}

/// Turns spans into locations, and counts the lines of each file only once.
#[derive(Default)]
pub(super) struct Locator<'a>(HashMap<(bool, &'a str), Lines<'a>>);

impl<'a> Locator<'a> {
    pub(super) fn locate(&mut self, file: &'a SourceFile, span: Span, is_in_base: bool) -> Location {
        let lines = self.0.entry((is_in_base, &file.path)).or_insert_with(|| Lines::new(&file.text));
        let (start, end, source) = (lines.position(span.start), lines.position(span.end), file.real_path());
        let uri = percent_encode(&name::to_bytes(&token_shape::scrub(source)), NOT_IN_A_URI_PATH).to_string();
        Location {
            file: Safe::path(&file.path),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            source: (Safe::path(source), uri),
            is_in_base,
        }
    }
}

/// Where a forge shows the files of the two commits.
#[derive(Debug)]
pub(crate) struct Links {
    /// What comes before a commit's id: `https://github.com/acme/api/blob`.
    files: String,
    head: String,
    base: Option<String>,
}

impl Links {
    /// `None` unless `files` is a plain web address, since it goes into Markdown as it is.
    pub(crate) fn new(files: &str, head: &str, base: Option<&str>) -> Option<Self> {
        let rest = files.strip_prefix("https://").or_else(|| files.strip_prefix("http://"))?;
        let is_plain = rest.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~:/".contains(&byte));
        is_plain.then(|| Self { files: files.to_owned(), head: head.to_owned(), base: base.map(str::to_owned) })
    }

    /// `None` for a file that is not part of the repository.
    pub(super) fn to(&self, place: &Location) -> Option<String> {
        let (shown, uri) = (place.source.0.as_str(), &place.source.1);
        let commit = if place.is_in_base { self.base.as_ref()? } else { &self.head };
        // A forge renders Markdown, and has lines to point at only in its plain view.
        let is_rendered =
            [".md", ".mdc", ".mdx", ".markdown"].iter().any(|ending| uri.to_ascii_lowercase().ends_with(ending));
        let view = if is_rendered { "?plain=1" } else { "" };
        (!path::is_explicit(shown)).then(|| format!("{}/{commit}/{uri}{view}#L{}", self.files, place.line))
    }
}

//! JSON, JSONC, TOML, YAML and front matter as one tree, with spans and with duplicate keys kept.

mod front_matter;
mod json;
mod json_builder;
mod node;
mod second_reader;
mod toml;
mod write;
mod yaml;
mod yaml_events;

pub(crate) use front_matter::salvage as salvage_front_matter;
pub(crate) use node::{Member, Node, Value};
pub(crate) use second_reader::disagreement;
#[cfg(feature = "live")]
pub(crate) use write::show_hidden;
pub(crate) use write::to_json;

use crate::base::text::{Message, Safe, Span, message};

const DEEPEST: usize = 256;
/// A value takes far more memory than its text, so the limit on a file's size is not enough. A lock of the largest size has fewer.
const MOST_VALUES: usize = 4_000_000;
/// Nearly every value of a config can become an item, which takes more memory again.
const MOST_CONFIG_VALUES: usize = 250_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// With or without comments and trailing commas.
    Json,
    Toml,
    Yaml,
    /// YAML at the top of a Markdown file.
    FrontMatter,
}

impl Syntax {
    pub(crate) fn of_extension(path: &str) -> Option<Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let is = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(extension));
        [
            (Self::Json, ["json", "jsonc", "code-workspace"].as_slice()),
            (Self::Toml, &["toml"]),
            (Self::Yaml, &["yaml", "yml"]),
            (Self::FrontMatter, &["md"]),
        ]
        .into_iter()
        .find_map(|(syntax, names)| is(names).then_some(syntax))
    }

    /// The part of a file that is in this syntax.
    pub(crate) fn part_of(self, text: &str) -> &str {
        if self == Self::FrontMatter { front_matter::locate(text).map_or("", |range| &text[range]) } else { text }
    }
}

/// The cause quotes nothing of the file, since text that did not parse cannot be masked.
pub(crate) struct ParseError {
    pub(crate) span: Span,
    pub(crate) cause: Message,
    /// The file may be valid, so another program could read what we did not.
    pub(crate) is_over_limit: bool,
}

impl ParseError {
    fn of_syntax(span: Span, cause: Message) -> Self {
        Self { span, cause, is_over_limit: false }
    }

    fn of_limit(span: Span, cause: &'static str) -> Self {
        Self { span, cause: cause.into(), is_over_limit: true }
    }

    fn too_large() -> Self {
        Self::of_limit(
            Span::at(0),
            "it has too many values: the limit is 250,000 for a config, and 4,000,000 for any other file",
        )
    }

    fn too_deep(offset: usize) -> Self {
        Self::of_limit(Span::at(offset), "it is nested more than 256 levels deep")
    }
}

/// The documents of a file: none if it is empty or all comments, and several only in YAML.
pub(crate) fn parse(syntax: Syntax, text: &str) -> Result<Vec<Node>, ParseError> {
    parse_within(syntax, text, MOST_VALUES)
}

/// The same under the lower limit of a file whose values become items.
pub(crate) fn parse_config(syntax: Syntax, text: &str) -> Result<Vec<Node>, ParseError> {
    parse_within(syntax, text, MOST_CONFIG_VALUES)
}

fn parse_within(syntax: Syntax, text: &str, most_values: usize) -> Result<Vec<Node>, ParseError> {
    let parsed = match syntax {
        Syntax::Json => json::parse(text, most_values).map(Vec::from_iter),
        Syntax::Toml => toml::parse(text, most_values).map(|root| vec![root]),
        Syntax::Yaml => yaml::parse(text, 0, most_values),
        Syntax::FrontMatter => front_matter::parse(text),
    };
    parsed.map_err(|error| match text.get(error.span.start..).and_then(|rest| rest.chars().next()) {
        // A curly quote or a no-break space, pasted from a web page, looks right in an editor.
        Some(c) if !c.is_ascii() && !c.is_alphanumeric() => {
            ParseError { cause: message!("{} at the character {}", error.cause, Safe::code_point(c)), ..error }
        }
        _ => error,
    })
}

/// A parser's own message, without anything that it quotes from the file.
fn unquoted(message: &str) -> Message {
    let mut rest = message.lines().next().unwrap_or_default();
    let mut cleaned = String::new();
    while let Some(open) = rest.find(['`', '\'', '"']) {
        cleaned.push_str(&rest[..open]);
        rest = &rest[open + 1..];
        // One character of syntax is ours to show. After anything longer, nothing is trusted.
        match rest.as_bytes() {
            [b'`', b'`' | b'\'', ..] => cleaned.push_str("a backtick"),
            [syntax, b'`' | b'\'' | b'"', ..] if syntax.is_ascii_graphic() => {
                cleaned.extend(['`', char::from(*syntax), '`'])
            }
            _ => rest = "",
        }
        rest = rest.get(2..).unwrap_or_default();
    }
    let mut cleaned = (cleaned + rest).trim_end_matches([' ', ':', ',']).to_owned();
    if let Some(first) = cleaned.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    Message::from_checked_parts(format_args!("{cleaned}"))
}

//! JSON, JSONC, TOML, YAML and front matter as one tree, with spans and with duplicate keys kept.

mod front_matter;
mod json;
mod node;
mod second_reader;
mod toml;
mod yaml;

pub(crate) use node::{Member, Node, Value};
pub(crate) use second_reader::disagreement;

use crate::text::{Message, Span};

const DEEPEST: usize = 256;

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
}

impl ParseError {
    fn too_deep(offset: usize) -> Self {
        Self { span: Span::at(offset), cause: "it is nested more than 256 levels deep".into() }
    }
}

/// The documents of a file: none if it is empty or all comments, and several only in YAML.
pub(crate) fn parse(syntax: Syntax, text: &str) -> Result<Vec<Node>, ParseError> {
    match syntax {
        Syntax::Json => json::parse(text).map(Vec::from_iter),
        Syntax::Toml => toml::parse(text).map(|root| vec![root]),
        Syntax::Yaml => yaml::parse(text, 0),
        Syntax::FrontMatter => front_matter::parse(text),
    }
}

/// A parser's own message, without anything that it quotes from the file.
fn unquoted(message: &str) -> Message {
    let mut parts = message.lines().next().unwrap_or_default().split(['`', '\'', '"']);
    let mut cleaned = parts.next().unwrap_or_default().to_owned();
    while let Some(quoted) = parts.next() {
        let is_syntax = quoted.len() <= 3 && quoted.is_ascii() && !quoted.contains(char::is_control);
        if is_syntax && !quoted.is_empty() {
            cleaned.extend(["`", quoted, "`"]);
        } else {
            cleaned.push('…');
        }
        cleaned.push_str(parts.next().unwrap_or_default());
    }
    if let Some(first) = cleaned.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    Message::from_checked_parts(format_args!("{cleaned}"))
}

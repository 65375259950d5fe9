//! Makes a unit of code of a file or of an entry in one: its hash, its reading, and whether a reviewer could read it.

use std::sync::Arc;

use super::cache::Content;
use super::excerpt::Excerpt;
use crate::base::text::{Digest, path};
use crate::command::{DataFormat, Language, Opacity, Reading};
use crate::model::code::{CodeUnit, UnitKind};
use crate::source::SourceFile;

/// How a file comes to run, which decides how it is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Start {
    /// By its path alone.
    Program,
    Script(Language),
    Import(Language),
    /// It may be run or be mere data, so its own name and first line decide.
    Unsure,
}

/// The unit, and the language in which it was read. What a package manager has installed is compared and not judged.
pub(super) fn of_file(path: &str, content: &Content, start: Start, is_installed: bool) -> (CodeUnit, Option<Language>) {
    let text = content.text.as_deref().unwrap_or_default();
    let format = DataFormat::of(path);
    let is_disguised = match (start, format) {
        (Start::Unsure, _) | (_, None) => false,
        // Bundlers import fonts and images, which are then not text.
        (Start::Import(_), Some(format)) => {
            format == DataFormat::Media && !content.is_binary && !text.starts_with("version https://git-lfs")
        }
        // An option that we do not know may take a settings file, which then looks like the script.
        (_, Some(format)) => format == DataFormat::Media || !is_settings(path, text),
    };
    let own = Language::of_first_line(text).or_else(|| Language::of_extension(path));
    let language = match start {
        Start::Script(language) => Some(language),
        Start::Import(Language::JavaScript) if !is_disguised && path::file_name(path).contains('.') => own,
        Start::Import(language) => Some(language),
        // A shell reads any text that it is told to start and that names no interpreter.
        Start::Program => own.or(Some(Language::Shell)),
        Start::Unsure => own,
    };
    let reading = language.filter(|_| !is_installed).map(|language| content.reading(language)).unwrap_or_default();
    let is_code = language.is_some() || (start == Start::Unsure && !path::file_name(path).contains('.'));
    let opacity = match &content.text {
        _ if is_installed => None,
        _ if is_disguised => Some(Opacity::DataName),
        None if is_code => Some(if content.is_binary { Opacity::Binary } else { Opacity::Huge }),
        _ => reading.opacity,
    };
    let file = (!reading.signals.is_empty()).then(|| SourceFile::new(path, text.to_owned()));
    (CodeUnit { opacity, reading, file, ..unread(path, UnitKind::File, content.digest) }, language)
}

fn is_settings(path: &str, text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let is_yaml =
        path.ends_with("ml") && (first == "---" || first.split(' ').next().is_some_and(|key| key.ends_with(':')));
    is_yaml || (path.ends_with(".json") && first.starts_with(['{', '[']))
}

pub(super) fn of_entry(path: &str, content: &Content, entry: &str, excerpt: Excerpt) -> CodeUnit {
    let text = content.text.as_deref().unwrap_or_default();
    let mut reading = Reading::of_commands(excerpt.commands, text);
    reading.uses.splice(..0, excerpt.uses);
    CodeUnit {
        name: if entry.is_empty() { path.into() } else { format!("{path} ({entry})").into() },
        file: (!reading.signals.is_empty()).then(|| SourceFile::new(path, text.to_owned())),
        reading: Arc::new(reading),
        ..unread(path, UnitKind::Entry, excerpt.content)
    }
}

/// A file of entries that could not be taken apart counts as a whole.
pub(super) fn of_whole(path: &str, content: &Content) -> CodeUnit {
    let opacity = content.text.is_none().then_some(if content.is_binary { Opacity::Binary } else { Opacity::Huge });
    CodeUnit { opacity, ..unread(path, UnitKind::Entry, content.digest) }
}

pub(super) fn unread(path: &str, kind: UnitKind, content: Digest) -> CodeUnit {
    CodeUnit {
        path: path.to_owned(),
        name: path.into(),
        kind,
        content,
        opacity: None,
        reading: Arc::default(),
        file: None,
    }
}

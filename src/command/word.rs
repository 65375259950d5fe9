use std::borrow::Cow;
use std::sync::Arc;

use super::credentials::Carried;
use crate::base::text::{Safe, Span, Spanned, listed, path, reference};

/// One word of a command line or of a script within it.
#[derive(Clone)]
pub(crate) struct Word {
    pub(crate) written: Arc<str>,
    /// What the program gets if no variable is set.
    pub(crate) text: Arc<str>,
    /// The config value that the word is, or is part of.
    pub(crate) span: Span,
    pub(crate) role: Role,
    /// Its role is a guess, or it comes from a reference's default: it may be a secret.
    pub(super) is_concealed: bool,
    /// The words of the script that this word is.
    pub(super) script: Vec<Word>,
    /// The words of the `$(…)` within this word.
    pub(super) substituted: Vec<Word>,
    /// Where its value comes from, if that is a download or a decoder.
    pub(super) taint: Option<Stream>,
    /// Its text with the script's variables and known commands filled in, if it has any.
    pub(super) value: Option<Arc<str>>,
    /// The credentials that its value holds.
    pub(super) carried: Option<Carried>,
}

/// What a word is to its command line, which decides how much of it may be shown.
#[derive(Clone, PartialEq)]
pub(crate) enum Role {
    Argument,
    /// A shell's operator or keyword.
    Syntax,
    /// An option or subcommand from our own tables.
    Keyword,
    /// A program, a script, or another file of the repository.
    File,
    /// A package or an image.
    Named {
        shown: Safe,
        unversioned: Arc<str>,
    },
    /// A container's volume, or the flag before it.
    Mount,
    /// `NAME` or `NAME=value`.
    Variable,
    /// Source code or other free text.
    Opaque,
}

/// Where text that is run as code comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Downloaded,
    Decoded,
    /// The output of some other program.
    Generated,
}

/// What a command writes, as far as that can be told.
#[derive(Clone)]
pub(super) enum Stream {
    Output {
        origin: Origin,
        program: Safe,
        span: Span,
    },
    /// Text that the script itself spells out.
    Literal(Box<Word>),
    File(Box<Word>),
}

impl Stream {
    /// Itself, if it was downloaded or decoded.
    pub(super) fn tainted(self) -> Option<Self> {
        matches!(self, Self::Output { origin: Origin::Downloaded | Origin::Decoded, .. }).then_some(self)
    }
}

impl Word {
    pub(super) fn new(value: &Spanned) -> Self {
        let text = match reference::with_defaults(&value.text).0 {
            Cow::Owned(text) if text != *value.text => text.into(),
            _ => Arc::clone(&value.text),
        };
        Self { text, ..Self::plain(Arc::clone(&value.text), value.span, Role::Argument) }
    }

    pub(super) fn plain(text: Arc<str>, span: Span, role: Role) -> Self {
        Self {
            written: Arc::clone(&text),
            text,
            span,
            role,
            is_concealed: false,
            script: Vec::new(),
            substituted: Vec::new(),
            taint: None,
            value: None,
            carried: None,
        }
    }

    /// The word from byte `start` of its text on: the value in `--flag=value`.
    pub(super) fn tail(&self, start: usize) -> Self {
        let is_concealed = self.is_concealed || self.written != self.text;
        Self {
            is_concealed,
            taint: self.taint.clone(),
            value: self.value.as_ref().and_then(|value| value.strip_prefix(&self.text[..start])).map(Arc::from),
            carried: self.carried,
            ..Self::plain(self.text[start..].into(), self.span, Role::Argument)
        }
    }

    /// Whether the word is surely what its role says, and not perhaps a secret.
    pub(crate) fn is_certain(&self) -> bool {
        !self.is_concealed && !self.has_default()
    }

    /// For a place where a value lands that a typo has parted from its name: `-e API_KEY VALUE`.
    pub(super) fn conceal_if_random(&mut self) {
        self.is_concealed |=
            !self.text.contains(['/', '\\', '.', ':']) && crate::base::secret::looks_random(&self.text);
    }

    pub(super) fn has_default(&self) -> bool {
        self.written != self.text && self.substituted.is_empty()
    }

    /// The program that the word names, without folder, letter case or Windows extension.
    pub(crate) fn program(&self) -> String {
        // `${SHELL}` and `${PYTHON_PATH}` are what their names say.
        if let Some(found) = reference::whole(&self.text) {
            let variable = found.variable(&self.text).to_ascii_lowercase();
            match variable.trim_end_matches("_path").trim_end_matches("_bin").trim_end_matches("_exe") {
                "shell" => return "sh".to_owned(),
                "comspec" => return "cmd".to_owned(),
                name if listed(
                    &[
                        "sh", "bash", "zsh", "pwsh", "python", "python3", "node", "npx", "uv", "uvx", "docker", "curl",
                        "wget",
                    ],
                    name,
                ) =>
                {
                    return name.to_owned();
                }
                _ => {}
            }
        }
        path::program_name(path::file_name(self.text.trim()).trim_start_matches('@'))
    }

    /// The two sides of `NAME=value`.
    pub(crate) fn assignment(&self) -> Option<(&str, &str)> {
        let (name, value) = self.text.split_once('=')?;
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        is_name.then_some((name, value))
    }

    /// Whether the word is an option with no value attached.
    pub(crate) fn is_bare_flag(&self) -> bool {
        self.text.starts_with('-') && !self.text.contains(['=', ' ']) && !matches!(&*self.text, "-" | "--")
    }
}

/// `words`, with each script replaced by its own words.
pub(crate) fn flatten(words: &[Word]) -> Vec<&Word> {
    let mut flat = Vec::with_capacity(words.len());
    for word in words {
        if word.script.is_empty() || !word.substituted.is_empty() {
            flat.push(word);
        } else {
            flat.extend(flatten(&word.script));
        }
    }
    flat
}

/// The same, and after each word those of the `$(…)` within it.
pub(crate) fn flatten_all(words: &[Word]) -> Vec<&Word> {
    let mut all = Vec::with_capacity(words.len());
    for word in flatten(words) {
        all.push(word);
        if !word.substituted.is_empty() {
            all.extend(flatten_all(&word.substituted));
        }
    }
    all
}

pub(super) fn with_flags(words: &[Word]) -> impl Iterator<Item = (Option<&str>, &Word)> {
    words.iter().enumerate().map(|(index, word)| {
        let before = index.checked_sub(1).map(|before| &words[before]);
        let flag = before.filter(|before| before.is_bare_flag() && !word.text.starts_with('-'));
        (flag.map(|flag| &*flag.text), word)
    })
}

/// A variable that the config sets for the launch, which a script may run.
pub(crate) type Variable<'a> = (&'a str, &'a Spanned);

//! The language of a script, by what runs it or by its name.

use crate::base::text::{Words, listed, path};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Shell,
    PowerShell,
    Batch,
    JavaScript,
    Python,
    Ruby,
    /// Perl, PHP, Lua and the like, which are read for the signals that all languages share.
    Other,
}

/// Each language, its interpreters, and the extensions of its files.
const LANGUAGES: &[(Language, Words, Words)] = &[
    (
        Language::Shell,
        &["sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh"],
        &["sh", "bash", "zsh", "ksh", "fish", "command", "bashrc"],
    ),
    (Language::PowerShell, &["powershell", "pwsh"], &["ps1", "psm1"]),
    (Language::Batch, &["cmd"], &["bat", "cmd"]),
    (
        Language::JavaScript,
        &["node", "nodejs", "tsx", "ts-node", "vite-node", "bun", "deno", "zx"],
        &["js", "mjs", "cjs", "ts", "mts", "cts", "jsx", "tsx"],
    ),
    (Language::Python, &["python", "pythonw", "py", "pypy", "uv"], &["py", "pyw"]),
    (Language::Ruby, &["ruby"], &["rb"]),
    (Language::Other, &["perl", "php", "lua", "luajit", "rscript"], &["pl", "pm", "php", "lua"]),
];

impl Language {
    pub(crate) fn of_interpreter(program: &str) -> Option<Self> {
        let name = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        LANGUAGES.iter().find(|(_, interpreters, _)| listed(interpreters, name)).map(|(language, ..)| *language)
    }

    pub(crate) fn of_extension(file: &str) -> Option<Self> {
        let extension = path::file_name(file).rsplit_once('.')?.1.to_ascii_lowercase();
        LANGUAGES.iter().find(|(.., extensions)| listed(extensions, &extension)).map(|(language, ..)| *language)
    }

    /// By the `#!` line, if there is one.
    pub(crate) fn of_first_line(text: &str) -> Option<Self> {
        let words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
        Some(words.take(8).find_map(|word| Self::of_interpreter(path::file_name(word))).unwrap_or(Self::Other))
    }
}

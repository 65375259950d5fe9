//! Shell scripts: parsed into one flat form, whatever the dialect.

mod posix;
mod windows;

use super::Limit;
use crate::base::text::path;

/// Stands in a word's text for the output of a command.
pub(super) const SUBSTITUTION: &str = "${_}";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Posix,
    /// POSIX if it parses as that, and else PowerShell, which has fish's `(command)` too.
    Either,
    Cmd,
    PowerShell,
}

impl Dialect {
    /// For a command line whose shell the config does not name.
    pub(super) fn guess(script: &str) -> Self {
        let first = script.trim_start_matches(['"', ' ']).split(' ').next().unwrap_or_default();
        if path::has_drive(first) || first.starts_with(".\\") { Self::Cmd } else { Self::Posix }
    }
}

/// A script, in the order of its text. Only comments are left out.
pub(super) type Script = Vec<Piece>;

pub(super) enum Piece {
    Command(Command),
    /// The next command reads what the last one wrote.
    Pipe(usize),
    /// Any other operator or keyword, and where it stands.
    Syntax(&'static str, usize),
    /// A word outside any command, such as the list of a `for`.
    Other(Token),
    /// The commands up to the matching `Close` share their input and output.
    Open,
    Close,
}

#[derive(Default)]
pub(super) struct Command {
    pub(super) words: Vec<Token>,
    pub(super) redirects: Vec<Redirect>,
}

pub(super) struct Redirect {
    pub(super) operator: &'static str,
    pub(super) target: Token,
}

pub(super) struct Token {
    /// Without quotes, and with `SUBSTITUTION` for each command within it.
    pub(super) text: String,
    pub(super) range: std::ops::Range<usize>,
    pub(super) substitutions: Vec<Substitution>,
}

pub(super) struct Substitution {
    /// `$(`, `<(` or `(`.
    pub(super) opener: &'static str,
    pub(super) script: Script,
}

/// What could be read, and why that is not all. `levels` is how deep substitutions may nest.
pub(super) fn parse(dialect: Dialect, text: &str, levels: usize) -> (Script, Option<Limit>) {
    match dialect {
        Dialect::Posix => posix::parse(text, levels),
        Dialect::Either => match posix::parse(text, levels) {
            (_, Some(Limit::Syntax)) => windows::parse(Dialect::PowerShell, text, levels),
            parsed => parsed,
        },
        Dialect::Cmd | Dialect::PowerShell => windows::parse(dialect, text, levels),
    }
}

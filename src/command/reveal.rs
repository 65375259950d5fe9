//! Shows a reviewer more of a command line than the lock stores: its subcommands, and the files that it is given.

use super::launch::Launch;
use super::show::{line, show_words};
use super::word::{Role, Word, flatten};
use crate::base::secret::{is_credential_name, looks_random};
use crate::base::text::{Safe, listed};

const LONGEST_LINE: usize = 160;
const LONGEST_SUBCOMMAND: usize = 40;
/// A subcommand that takes another, as in `gh pr view`.
const GROUPS: &[&str] = &["run", "exec", "hook", "hooks", "mcp", "pr", "issue", "compose", "tool", "config"];
/// What follows one of these is data, and may be a password.
const TAKES_DATA: &[&str] = &["echo", "printf", "write-host", "write-output", "sshpass", "htpasswd", "login", "yes"];
const FILE_ENDINGS: &[&str] =
    &["js", "mjs", "cjs", "ts", "mts", "py", "sh", "ps1", "rb", "json", "jsonc", "toml", "yaml", "yml", "md", "txt"];

impl Launch {
    /// The command line for a reviewer. A long one gives way to its summary, so that what runs is never cut off.
    pub(crate) fn described(&self) -> Safe {
        let whole = line(&revealed(&self.words), |_| true);
        if whole.as_str().chars().count() <= LONGEST_LINE || self.summary() == self.literal_summary() {
            whole.shortened(LONGEST_LINE)
        } else {
            self.summary()
        }
    }

    /// Each word, with those of a script in its place, and what a reviewer may see of it.
    pub(crate) fn described_words(&self) -> Vec<(Word, Safe)> {
        let words: Vec<Word> = flatten(&revealed(&self.words)).into_iter().cloned().collect();
        let shown = show_words(&words);
        words.into_iter().zip(shown).collect()
    }
}

/// The same words, with a role that lets it be shown for each that is a subcommand or a file.
fn revealed(words: &[Word]) -> Vec<Word> {
    let reveal = |(index, word): (usize, &Word)| {
        let before = index.checked_sub(1).map(|before| &words[before]);
        let is_free = word.role == Role::Argument
            && word.is_certain()
            && before.is_none_or(|before| !is_credential_name(&before.text));
        let role = match before {
            Some(before) if is_free && takes_subcommand(before) && is_subcommand(&word.written) => Role::Keyword,
            _ if is_free && is_relative_file(&word.written) => Role::File,
            _ => word.role.clone(),
        };
        Word { role, script: revealed(&word.script), substituted: revealed(&word.substituted), ..word.clone() }
    };
    words.iter().enumerate().map(reveal).collect()
}

fn takes_subcommand(word: &Word) -> bool {
    let is_command = matches!(word.role, Role::File | Role::Named { .. } | Role::Keyword) || listed(GROUPS, &word.text);
    is_command && !word.text.starts_with('-') && !listed(TAKES_DATA, &word.program())
}

/// Small letters only, as in `fmt` or `test:unit`. A digit or a capital is enough to make it a password.
fn is_subcommand(text: &str) -> bool {
    text.len() <= LONGEST_SUBCOMMAND
        && text
            .split(['-', ':', '_'])
            .all(|part| (1..=16).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_lowercase()))
}

fn is_relative_file(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte))
        && !text.starts_with('-')
        && text.rsplit_once('.').is_some_and(|(_, ending)| listed(FILE_ENDINGS, ending))
        && !text.split(['/', '.']).any(looks_random)
}

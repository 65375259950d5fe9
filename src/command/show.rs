//! Masks a command line, word by word, according to what each word is.

use super::container::split_volume;
use super::word::{Role, Word, with_flags};
use crate::base::secret::{is_credential_name, mask, mask_name, mask_path, mask_strictly};
use crate::base::text::{MASK, Safe, listed};

/// Options of servers and common programs after which a path or a plain word is no secret.
const KNOWN_OPTIONS: &[&str] = &[
    "--directory", "--dir", "--root", "--roots", "--path", "--workspace", "--project", "--repository", "--repo",
    "--cwd", "--config", "--config-file", "--env-file", "--allow", "--allowed-dir", "--allowed-directories",
    "--output-dir", "--db-path", "--transport", "--mode", "--access-mode", "--read-only", "--readonly", "--readOnly",
    "--stdio", "--headless", "--isolated", "-y",
];
/// A longer word after one dash could be a letter with its value attached.
const KNOWN_SINGLE_DASH: &[&str] = &[
    "-fsSL", "-sSL", "-sSfL", "-sSf", "-fsS", "-fsL", "-sL", "-sS", "-sf", "-fs", "-LsSf", "-qO-", "-qO", "-O-", "-rf",
    "-transport", "-urlcache", "-useb",
];

impl Word {
    /// The word as it may be printed where nothing stands before it.
    pub(crate) fn shown(&self) -> Safe {
        show(self, false)
    }
}

/// One masked text for each word.
pub(crate) fn show_words(words: &[Word]) -> Vec<Safe> {
    with_flags(words)
        .enumerate()
        .map(|(index, (flag, word))| {
            let is_unknown = |flag: &str| words[index - 1].role == Role::Argument && !listed(KNOWN_OPTIONS, flag);
            show(word, flag.is_some_and(|flag| is_unknown(flag) || is_credential_name(flag)))
        })
        .collect()
}

/// The value of `flag`, or with none a free argument.
pub(crate) fn show_value(flag: Option<&str>, value: &str) -> Safe {
    if flag.is_none_or(|flag| listed(KNOWN_OPTIONS, flag) || !flag.starts_with('-')) {
        mask(value)
    } else {
        mask_strictly(value)
    }
}

fn show(word: &Word, may_be_option_value: bool) -> Safe {
    match &word.role {
        _ if !word.substituted.is_empty() => {
            let name = word.assignment().filter(|_| word.role == Role::Variable).map(|(name, _)| format!("{name}="));
            Safe::join([&Safe::name(&name.unwrap_or_default()), &show_script(&word.substituted)], "")
        }
        _ if !word.script.is_empty() => show_script(&word.script),
        _ if word.is_concealed => mask_strictly(&word.written),
        Role::Syntax | Role::Keyword if !word.has_default() => Safe::name(&word.written),
        Role::Named { shown, .. } if !word.has_default() => shown.clone(),
        Role::File | Role::Named { .. } => mask_path(&word.written),
        Role::Opaque => Safe::mask(),
        Role::Mount if !word.written.starts_with('-') => {
            let show_part =
                |part: &str| if listed(&["ro", "rw", "z", "Z"], part) { Safe::name(part) } else { mask(part) };
            Safe::join(&split_volume(&word.written).into_iter().map(show_part).collect::<Vec<_>>(), ":")
        }
        Role::Variable if is_variable_name(&word.written) => mask_name(&word.written),
        _ if word.written.starts_with('-') => show_option(&word.written),
        _ => match word.written.split_once('=') {
            Some((name, value)) if is_variable_name(name) && !value.is_empty() && !value.starts_with('=') => {
                show_pair(name, value, true)
            }
            _ if may_be_option_value => mask_strictly(&word.written),
            _ => mask(&word.written),
        },
    }
}

fn show_option(text: &str) -> Safe {
    let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
    let is_long = name.starts_with("--")
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        && name.bytes().filter(u8::is_ascii_digit).count() <= 2;
    if !is_long && name.chars().count() > 2 && !listed(KNOWN_SINGLE_DASH, name) {
        return Safe::masked(&format!("{}{MASK}", name.chars().take(2).collect::<String>()));
    }
    match value {
        Some(value) => show_pair(name, value, listed(&["true", "false"], value)),
        None => Safe::name(name),
    }
}

fn show_pair(name: &str, value: &str, may_show_paths: bool) -> Safe {
    let value = if may_show_paths && !is_credential_name(name) { mask(value) } else { mask_strictly(value) };
    Safe::join([&Safe::name(name), &value], "=")
}

/// Stricter than a shell is, since a secret can be all letters and digits too.
fn is_variable_name(name: &str) -> bool {
    let is_all = |case: fn(&u8) -> bool| name.bytes().all(|byte| case(&byte) || byte.is_ascii_digit() || byte == b'_');
    let has_few_digits = name.bytes().filter(u8::is_ascii_digit).count() <= 2;
    !name.is_empty() && has_few_digits && (is_all(u8::is_ascii_uppercase) || is_all(u8::is_ascii_lowercase))
}

/// Words on one line. A script among them is quoted, so that it is plain where it ends.
pub(super) fn line(words: &[Word], wanted: impl Fn(&Word) -> bool) -> Safe {
    let shown = show_with_quotes(words);
    Safe::join(words.iter().zip(&shown).filter(|(word, _)| wanted(word)).map(|(_, shown)| shown), " ")
}

fn show_with_quotes(words: &[Word]) -> Vec<Safe> {
    let quote = Safe::own("'");
    let each = words.iter().zip(show_words(words)).enumerate();
    each.map(
        |(index, (word, shown))| {
            if index > 0 && word.script.len() > 1 { Safe::join([&quote, &shown, &quote], "") } else { shown }
        },
    )
    .collect()
}

fn show_script(words: &[Word]) -> Safe {
    let space = Safe::own(" ");
    let shown = show_with_quotes(words);
    let mut parts = Vec::new();
    for (index, text) in shown.iter().enumerate() {
        let is_syntax =
            |index: usize, list: &[&str]| words[index].role == Role::Syntax && listed(list, &words[index].text);
        if index > 0 && !is_syntax(index - 1, &["$(", "<(", "("]) && !is_syntax(index, &[")", ";"]) {
            parts.push(&space);
        }
        parts.push(text);
    }
    Safe::join(parts, "")
}

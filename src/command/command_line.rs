//! A `command` that holds more than a program's name.

use super::programs;
use crate::base::text::{Spanned, listed, path, reference};

pub(super) const OPERATORS: &[&str] = &["|", "||", "&&", "&", ";"];

/// Whether the command line only makes sense to a shell. Some clients do start servers through one.
pub(super) fn is_script(command: &Spanned, arguments: &[Spanned]) -> bool {
    let has_operator =
        ["|", ";", "&&", " & ", "`", "$(", "<(", "\n"].iter().any(|operator| command.text.trim().contains(operator));
    // `cmd` and its kin read their own arguments, each in its own dialect.
    let reads_own_line = || {
        listed(
            &["cmd", "cmd.exe", "powershell", "powershell.exe", "pwsh", "pwsh.exe", "wsl", "wsl.exe"],
            &path::file_name(&command.text).to_lowercase(),
        )
    };
    has_operator || (arguments.iter().any(|argument| listed(OPERATORS, &argument.text)) && !reads_own_line())
}

/// The program, then any arguments that were written into `command`.
pub(super) fn split_command(command: &Spanned) -> Vec<Spanned> {
    if !command.text.contains([' ', '\t', '"', '\'']) {
        return vec![command.clone()];
    }
    let mut words = split(&command.text);
    let program_words = if path::is_explicit(&command.text) { words_in_path(&words) } else { 1 };
    if program_words > 1 {
        let program = words[..program_words].join(" ");
        words.splice(..program_words, [program]);
    }
    words.into_iter().map(|word| Spanned::new(word, command.span)).collect()
}

/// How many words an unquoted path with spaces takes, as in `C:\Program Files\nodejs\npx.cmd -y x`.
fn words_in_path(words: &[String]) -> usize {
    let is_whole_program = |word: &String| {
        let name = path::file_name(word);
        let folder = path::file_name(word[..word.len() - name.len()].trim_end_matches(path::SEPARATORS));
        name.contains('.') || listed(&["bin", ".bin", "sbin"], folder) || programs::is_launcher(&name.to_lowercase())
    };
    let may_continue =
        |word: &String| !word.starts_with(['-', '@']) && !path::is_explicit(word) && !word.contains([':', '=']);
    let mut taken = 1;
    for (index, pair) in words.windows(2).enumerate() {
        if (taken == index + 1 && is_whole_program(&pair[0])) || !may_continue(&pair[1]) {
            break;
        }
        if pair[1].contains(path::SEPARATORS) || pair[1].to_lowercase().ends_with(".exe") {
            taken = index + 2;
        }
    }
    taken
}

/// Splits at spaces outside quotes and references. A backslash is a path separator here, not an escape.
pub(super) fn split(line: &str) -> Vec<String> {
    let mut references = reference::find(line).into_iter().peekable();
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    for (at, c) in line.char_indices() {
        while references.next_if(|reference| reference.range.end <= at).is_some() {}
        let in_reference = references.peek().is_some_and(|reference| reference.range.contains(&at));
        let opens_quote = c == '"' || (c == '\'' && word.as_ref().is_none_or(|word| word.ends_with('=')));
        match quote {
            _ if in_reference => word.get_or_insert_default().push(c),
            Some(open) if open == c => quote = None,
            None if opens_quote => {
                quote = Some(c);
                word.get_or_insert_default();
            }
            None if c.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    words
}

/// Splits arguments that were written as one string.
pub(crate) fn split_arguments(arguments: &Spanned) -> Vec<Spanned> {
    split(&arguments.text).into_iter().map(|word| Spanned::new(word, arguments.span)).collect()
}

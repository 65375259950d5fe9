//! Works out what a word stands for: fills in the script's variables, and the commands by which scripts find their folder.

use std::slice::Iter;
use std::sync::Arc;

use super::Analyser;
use crate::base::text::listed;
use crate::command::syntax::SUBSTITUTION;
use crate::command::{GIT_ROOT, Role, THIS_SCRIPT, Word};

/// No path or URL that matters is longer, and variables could otherwise double a value again and again.
const LONGEST_VALUE: usize = 2048;
const DEEPEST_DEFAULT: usize = 4;
const MOST_CONFIGURED: usize = 256;
const OWN_PATH: &[&str] = &["0", "BASH_SOURCE", "PSCommandPath"];

impl Analyser<'_> {
    pub(super) fn value(&self, word: &Word) -> Arc<str> {
        word.value.clone().or_else(|| self.filled_in(&word.text, &[])).unwrap_or_else(|| Arc::clone(&word.text))
    }

    /// `text` with its variables filled in, and with `outputs` for its commands. `None` if there is nothing to fill in.
    pub(super) fn filled_in(&self, text: &str, outputs: &[Option<String>]) -> Option<Arc<str>> {
        if let Some(rest) = text.strip_prefix("%~dp0") {
            return Some(format!("{THIS_SCRIPT}/../{rest}").into());
        }
        if text.len() > LONGEST_VALUE || !text.contains('$') {
            return None;
        }
        let mut filled = String::new();
        self.fill(text, &mut outputs.iter(), &mut filled, DEEPEST_DEFAULT);
        (filled.len() <= LONGEST_VALUE).then(|| filled.into())
    }

    fn fill(&self, mut rest: &str, outputs: &mut Iter<'_, Option<String>>, filled: &mut String, levels: usize) {
        while let Some(at) = rest.find('$').filter(|_| filled.len() <= LONGEST_VALUE) {
            filled.push_str(&rest[..at]);
            let (name, operation, length) = split_variable(&rest[at..]);
            let written = &rest[at..at + length];
            rest = &rest[at + length..];
            let value = if written == SUBSTITUTION { outputs.next().cloned().flatten() } else { self.variable(name) };
            let default = [":-", ":=", "-"].iter().find_map(|operator| operation.strip_prefix(operator));
            match (value, default.filter(|default| !default.is_empty() && levels > 0)) {
                (Some(value), _) if operation.ends_with("%/*") => filled.extend([&value, "/.."]),
                (Some(value), _) => filled.push_str(&value),
                (None, Some(default)) => self.fill(default, outputs, filled, levels - 1),
                (None, _) if name.is_empty() => {
                    filled.push_str(written);
                    // The brace is never closed, and looking for its end again at each `$` would take long.
                    if rest.starts_with('{') {
                        break;
                    }
                }
                (None, _) => filled.extend(["${", name, "}"]),
            }
        }
        filled.push_str(rest);
    }

    /// In `CMD="$CMD --verbose"` the variable stands for what it was before, and not for itself again and again.
    pub(super) fn with_earlier_value(&self, name: &str, text: &Arc<str>) -> Arc<str> {
        if text.len() > LONGEST_VALUE || !variables_in(text).any(|used| used == name) {
            return Arc::clone(text);
        }
        let unknown = format!("${{{name}_BEFORE}}");
        let earlier = self.assigned.get(name).map_or(&*unknown, |word| &word.text);
        let (mut filled, mut rest) = (String::new(), &**text);
        while let Some(at) = rest.find('$').filter(|_| filled.len() <= LONGEST_VALUE) {
            let (used, operation, length) = split_variable(&rest[at..]);
            filled.extend([
                &rest[..at],
                if used == name && operation.is_empty() { earlier } else { &rest[at..at + length] },
            ]);
            rest = &rest[at + length..];
        }
        if filled.len() > LONGEST_VALUE { Arc::clone(text) } else { (filled + rest).into() }
    }

    fn variable(&self, name: &str) -> Option<String> {
        if listed(OWN_PATH, name) {
            return Some(THIS_SCRIPT.to_owned());
        }
        if name == "PSScriptRoot" {
            return Some(format!("{THIS_SCRIPT}/.."));
        }
        let assigned = self.assigned.get(name).map(|word| word.value.as_ref().unwrap_or(&word.text));
        let configured = || self.configured.iter().take(MOST_CONFIGURED).find(|(key, _)| *key == name);
        let value = assigned.or_else(|| configured().map(|(_, value)| &value.text))?;
        // An unknown output says less than the variable's name does.
        (!value.is_empty() && value.len() <= LONGEST_VALUE && !value.starts_with(SUBSTITUTION))
            .then(|| value.to_string())
    }

    /// The path that the commands of a `$(…)` print, if they are a usual way to find one. `at` tells it from others.
    pub(super) fn printed_path(&self, words: &[&Word], at: usize) -> Option<String> {
        let start = words.iter().position(|word| !matches!(word.role, Role::Syntax | Role::Variable))?;
        let arguments = words[start + 1..].iter().take_while(|word| word.role != Role::Syntax);
        let mut operands = arguments.filter(|word| !word.text.starts_with('-')).map(|word| self.value(word));
        match words[start].program().as_str() {
            _ if words.iter().any(|word| &*word.text == "--show-toplevel") => Some(GIT_ROOT.to_owned()),
            "dirname" | "split-path" => Some(format!("{}/..", operands.next()?)),
            "cd" | "pushd" | "realpath" | "readlink" | "resolve-path" => Some(operands.next()?.to_string()),
            "join-path" => Some(operands.collect::<Vec<_>>().join("/")),
            "pwd" | "get-location" => Some(".".to_owned()),
            "mktemp" | "new-temporaryfile" => Some(format!("/tmp/{at}")),
            _ => None,
        }
    }
}

/// For a text that starts with `$`: the variable's name, what follows it within braces, and the length of it all.
fn split_variable(text: &str) -> (&str, &str, usize) {
    let name_length =
        |text: &str| text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    let Some(inner) = text.strip_prefix("${") else {
        let start = if text.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("$env:")) { 5 } else { 1 };
        let end = start + name_length(&text[start..]);
        return (&text[start..end], "", end);
    };
    let mut depth = 1;
    let close = inner.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    });
    let Some(close) = close else { return ("", "", 1) };
    let (name, operation) = inner[..close].split_at(name_length(&inner[..close]));
    match operation.strip_prefix(':').filter(|_| name == "env") {
        Some(name) => (name, "", close + 3),
        None => (name, operation.trim_start_matches("[0]"), close + 3),
    }
}

/// Whether a word, or the value that it assigns, is one variable or one command's output and nothing else.
pub(super) fn is_one_value(word: &Word) -> bool {
    let text = word.assignment().map_or(&*word.text, |(_, value)| value).trim();
    text.starts_with('$') && split_variable(text).2 == text.len()
}

/// The names of the variables that `text` uses.
pub(super) fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    text.split('$').skip(1).map(|rest| {
        let rest = rest.trim_start_matches('{');
        &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len())]
    })
}

//! What `fix`, `wrap` and `unwrap` share: showing an edit, and writing it.

use std::fs::File;
use std::path::PathBuf;

use anstyle::AnsiColor;

use super::output;
use crate::base::store;
use crate::base::text::{Message, Safe, message};
use crate::fix::{self, Rewrite};
use crate::model::{Config, FlawKind};
use crate::report::masked_diff;
use crate::scan::{self, Error, Input, Request};

/// Keeps other writers waiting from before the files are read, so that no edit is made to an outdated text.
pub(super) fn hold(request: &Request) -> Result<Option<File>, Error> {
    let root = if request.is_installed { std::env::home_dir() } else { Some(scan::root(request)?) };
    Ok(root.and_then(|root| store::hold_project(&root)))
}

pub(super) fn on_disk(config: &Config, input: &Input) -> PathBuf {
    let path = config.file.real_path();
    input.root().join(path.strip_prefix("~/").filter(|_| config.is_users_own).unwrap_or(path))
}

pub(super) fn unreadable(input: &Input) -> Vec<Message> {
    let is_broken = |config: &&Config| config.flaws.iter().any(|flaw| matches!(flaw.kind, FlawKind::Unreadable { .. }));
    let broken = input.inventory().configs.iter().filter(is_broken);
    broken.map(|config| message!("{} cannot be read, and was not looked at", Safe::path(&config.file.path))).collect()
}

pub(super) fn paint(colour: AnsiColor, text: String) -> String {
    if output::stdout_takes_colour() { format!("{0}{text}{0:#}", colour.on_default()) } else { text }
}

pub(super) fn diff_lines(config: &Config, rewrite: &Rewrite) -> impl Iterator<Item = String> + use<> {
    masked_diff(config, rewrite).into_iter().map(|(sign, number, text)| {
        paint(if sign == '-' { AnsiColor::Red } else { AnsiColor::Green }, format!("{sign} {number:4} | {text}"))
    })
}

/// Gives the line that says what was done, or why nothing was.
pub(super) fn write_file(config: &Config, input: &Input, rewrite: &Rewrite) -> Result<Message, Message> {
    let name = Safe::path(config.file.real_path());
    match fix::write(config, &on_disk(config, input), input.root(), rewrite) {
        Ok(None) => Ok(message!("Wrote {}", name)),
        Ok(Some(backup)) => Ok(message!("Wrote {}; the old file is at {}", name, Safe::os_path(backup))),
        Err(cause) => Err(message!("{} was left as it is: {}", name, cause)),
    }
}

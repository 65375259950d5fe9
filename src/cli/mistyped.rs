//! Tells a mistyped command from a path to scan.

use std::ffi::OsStr;
use std::path::Path;

use crate::base::secret::mask_name;
use crate::base::text::similar::{closest, is_one_typo_apart};
use crate::base::text::{Safe, message};
use crate::scan::Error;

/// With no command the first word is a path, so clap has no suggestion of its own for it.
pub(super) fn refuse(first_word: &OsStr, program: &clap::Command) -> Result<(), Error> {
    let is_word = |word: &&str| !word.starts_with('-') && !word.contains(['/', '\\', '.']);
    let Some(word) = first_word.to_str().filter(is_word) else { return Ok(()) };
    if program.find_subcommand(word).is_some() || word == "help" || Path::new(word).symlink_metadata().is_ok() {
        return Ok(());
    }
    let commands = || program.get_subcommands().filter(|command| !command.is_hide_set()).map(clap::Command::get_name);
    let help = match commands().find(|command| is_one_typo_apart(word, command)).or_else(|| closest(word, commands())) {
        Some(command) => message!("did you mean {}?", Safe::name(&format!("mcplatch {command}"))),
        None => "`mcplatch --help` lists the commands".into(),
    };
    Err(Error::new(message!("{} is no command, and there is no such file or folder", mask_name(word))).with_help(help))
}

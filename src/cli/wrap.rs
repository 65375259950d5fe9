//! `mcplatch wrap` and `mcplatch unwrap`.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::AnsiColor;

use super::edits::{diff_lines, hold, on_disk, paint, unreadable, write_file};
use super::{NO_VERDICT, output};
use crate::base::text::{Message, Safe, message};
use crate::fix::{Wrapping, rewrap};
use crate::model::{Config, Item};
use crate::scan::{Error, Input, Request};
use crate::surface::installed::is_managed;

#[derive(clap::Args)]
pub(super) struct Choice {
    /// Folders or files to edit [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Edit this file as a config, whatever its name; repeatable
    #[arg(long = "config", value_name = "FILE")]
    configs: Vec<PathBuf>,
    /// Edit this user's own client configs
    #[arg(long, conflicts_with_all = ["paths", "configs"])]
    installed: bool,
    /// Only this server; repeatable
    #[arg(long = "server", value_name = "NAME")]
    servers: Vec<String>,
    /// Make the edits. Without it they are only shown
    #[arg(long)]
    write: bool,
}

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// Let the proxy log and raise alarms, and withhold nothing
    #[arg(long)]
    no_enforce: bool,
}

pub(super) fn wrap(arguments: &Arguments) -> Result<ExitCode, Error> {
    run(&arguments.choice, if arguments.no_enforce { Wrapping::Watching } else { Wrapping::Enforcing })
}

pub(super) fn unwrap(choice: &Choice) -> Result<ExitCode, Error> {
    run(choice, Wrapping::Off)
}

fn run(choice: &Choice, wrapping: Wrapping) -> Result<ExitCode, Error> {
    let request = Request {
        paths: choice.paths.clone(),
        configs: choice.configs.clone(),
        is_installed: choice.installed,
        ..Request::default()
    };
    let _held = choice.write.then(|| hold(&request)).transpose()?;
    let input = Input::read(&request)?;
    input.require_servers(&choice.servers)?;
    let is_chosen =
        |server: &&Item| choice.servers.is_empty() || choice.servers.iter().any(|name| **name == *server.name.text);
    // Through symlinks, one file may be several configs. A file that no client reads is an example, unless it was named.
    let mut real_paths = HashSet::new();
    let is_to_edit = |config: &&Config| {
        (config.is_live || config.is_users_own)
            && !is_managed(&on_disk(config, &input))
            && real_paths.insert(config.file.real_path().to_owned())
    };
    let (verb, done) = if wrapping == Wrapping::Off { ("unwrap", "Unwrapped") } else { ("wrap", "Wrapped") };
    let (mut lines, mut failures, mut edited, mut left) = (Vec::new(), unreadable(&input), Vec::new(), 0);
    for config in input.inventory().configs.iter().filter(is_to_edit) {
        let (outcomes, rewrite) = rewrap(input.inventory(), config, config.servers().filter(is_chosen), wrapping);
        if outcomes.is_empty() {
            continue;
        }
        lines.push(format!("In {}", Safe::path(config.file.real_path())));
        for (server, outcome) in outcomes {
            let what = outcome.as_ref().map_or_else(
                |cause| paint(AnsiColor::Yellow, format!("it stays, as {cause}")),
                |()| format!("{verb} it"),
            );
            lines.push(format!("  {}: {what}", message!("{}", server.shown_name())));
            if outcome.is_ok() { edited.push((config, server)) } else { left += 1 }
        }
        lines.extend(rewrite.iter().flat_map(|rewrite| diff_lines(config, rewrite)));
        match rewrite.filter(|_| choice.write).map(|rewrite| write_file(config, &input, &rewrite)) {
            Some(Ok(written)) => lines.push(written.to_string()),
            Some(Err(cause)) => failures.push(cause),
            None => {}
        }
        lines.push(String::new());
    }
    lines.extend(
        lock_note(&input, &edited).filter(|_| wrapping == Wrapping::Enforcing).map(|note| format!("note: {note}")),
    );
    let (count, left) = (
        Message::count(edited.len(), "server"),
        if left == 0 { String::new() } else { format!("; {left} left as before") },
    );
    lines.push(match choice.write {
        _ if edited.is_empty() => format!("Nothing to {verb}{left}"),
        false => format!("{count} to {verb} with `--write`{left}"),
        true if failures.is_empty() => format!("{done} {count}{left}"),
        true => format!("Not everything was done{left}"),
    });
    output::print(&(lines.join("\n") + "\n"), output::stdout_takes_colour())?;
    failures.iter().for_each(|cause| output::print_error(&Error::new(cause.clone())));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { NO_VERDICT.into() })
}

/// What the proxy will do where it has no reviewed listing to hold a server to.
fn lock_note(input: &Input, wrapped: &[(&Config, &Item)]) -> Option<Message> {
    let Some(lock) = input.lock() else {
        return (!wrapped.is_empty()).then(|| "there is no lock, so each server will be trusted on first use".into());
    };
    let unlisted = wrapped
        .iter()
        .filter(|(config, server)| lock.entry(&config.file, server).is_none_or(|entry| entry.listing.is_none()));
    let names: BTreeSet<Safe> = unlisted.map(|(_, server)| server.shown_name()).collect();
    (!names.is_empty()).then(|| message!("the lock has no listing of {}, so nothing of it is approved. `mcplatch probe --allow-project --update` records one", Message::list(&Vec::from_iter(names))))
}

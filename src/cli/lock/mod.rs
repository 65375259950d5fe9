//! `mcplatch lock`.

mod approve;
mod book;
mod review;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use super::output;
use crate::base::store;
use crate::base::text::similar::closest;
use crate::base::text::{Message, Safe, message};
use crate::lock::{Key, Lock, sets_of_copies};
use crate::model::{Config, FlawKind};
use crate::scan::{self, Base, Error, Input, Request};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Record a saved listing for a server; repeatable, also for one server
    #[arg(long = "tools", value_name = "SERVER=FILE", value_parser = server_and_file)]
    saved: Vec<(String, PathBuf)>,
    /// The lock [default: mcplatch.lock at the root]
    #[arg(long, value_name = "FILE", global = true)]
    lock: Option<PathBuf>,
    /// An organisation's policy, for what it excludes
    #[arg(long, value_name = "FILE", global = true)]
    policy: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List what is stale or waits for approval; exits with 1 if anything is or does
    Status,
    /// Show it word by word, with the text that reports withhold
    Diff {
        #[command(flatten)]
        choice: Choice,
        /// Show instead how definitions differ from those at the merge base of REF and HEAD
        #[arg(long, value_name = "REF")]
        base: Option<String>,
    },
    /// Take it into the lock
    Approve {
        #[command(flatten)]
        choice: Choice,
        /// Everything that `lock status` lists
        #[arg(long, conflicts_with = "server", required_unless_present = "server")]
        all: bool,
    },
}

#[derive(clap::Args, Default)]
struct Choice {
    /// Only this server
    server: Option<String>,
    /// Only this tool, prompt or resource of it; `instructions` for its instructions
    tool: Option<String>,
}

impl Choice {
    fn has_server<'a>(&self, copies: impl IntoIterator<Item = &'a Key>) -> bool {
        self.server.as_ref().is_none_or(|name| copies.into_iter().any(|key| *name == key.name))
    }

    fn has_tool(&self, definition: &crate::listing::Definition) -> bool {
        self.tool.as_ref().is_none_or(|name| *name == *definition.name.text || name == definition.shown_name().as_str())
    }
}

fn server_and_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    let parts = text.split_once('=').filter(|(server, file)| !server.is_empty() && !file.is_empty());
    parts.map(|(server, file)| (server.to_owned(), file.into())).ok_or("expected SERVER=FILE, such as docs=tools.json")
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    if arguments.command.is_some() && !arguments.saved.is_empty() {
        return Err(message!("`--tools` goes with `mcplatch lock` itself").into());
    }
    let base = match &arguments.command {
        Some(Command::Diff { base: Some(revision), .. }) => Base::Revision(revision.clone()),
        _ => Base::None,
    };
    let request = Request {
        lock: arguments.lock.clone(),
        policy: arguments.policy.clone(),
        may_create_lock: matches!(arguments.command, None | Some(Command::Approve { .. })),
        base,
        ..Request::default()
    };
    let _held =
        request.may_create_lock.then(|| scan::root(&request)).transpose()?.and_then(|root| store::hold_project(&root));
    let input = Input::read(&whole_tree(request)?)?;
    require_readable(&input)?;
    let (text, code) = match &arguments.command {
        None => (write(&input, &arguments.saved)?, 0),
        Some(Command::Status) => review::status(&input)?,
        Some(Command::Diff { choice, base: None }) => (review::diff(&input, choice)?, 0),
        Some(Command::Diff { choice, .. }) => (review::diff_with_base(&input, choice), 0),
        Some(Command::Approve { choice, .. }) => (approve::approve(&input, choice)?, 0),
    };
    output::print(&text, output::stdout_takes_colour()).map(|()| ExitCode::from(code))
}

/// A lock is of the whole repository, from whichever of its folders it is written.
pub(super) fn whole_tree(request: Request) -> Result<Request, Error> {
    Ok(Request { paths: vec![scan::root(&request)?], configs: Vec::new(), ..request })
}

fn require_readable(input: &Input) -> Result<(), Error> {
    let is_broken = |config: &&Config| config.flaws.iter().any(|flaw| matches!(flaw.kind, FlawKind::Unreadable { .. }));
    match input.inventory().configs.iter().find(is_broken) {
        Some(config) => {
            Err(Error::new(message!("{} cannot be read, so its servers are not known", Safe::path(&config.file.path)))
                .with_help("`mcplatch scan` says why"))
        }
        None => Ok(()),
    }
}

fn write(input: &Input, saved: &[(String, PathBuf)]) -> Result<String, Error> {
    let mut lock = input.lock().cloned().unwrap_or_default();
    lock.refresh(input.inventory(), |_| true);
    let sets = sets_of_copies(input.inventory());
    for (index, (name, file)) in saved.iter().enumerate() {
        let saved_listing = scan::read_saved(file, "".as_ref())?;
        let is_for_this_server = |(other, _): &(String, PathBuf)| other == name;
        let kind = saved_listing.listing.definitions.last().map(|definition| definition.primitive);
        let goes_on = |later: &(String, PathBuf)| {
            is_for_this_server(later)
                && scan::read_saved(&later.1, "".as_ref()).is_ok_and(|page| {
                    page.listing.definitions.iter().all(|definition| Some(definition.primitive) == kind)
                })
        };
        if saved_listing.is_partial && !saved[index + 1..].iter().any(goes_on) {
            let cause = message!("{} has a `nextCursor`, so it is only a part of a listing", Safe::os_path(file));
            return Err(Error::new(cause).with_help("give the pages in order, each with its own `--tools`"));
        }
        require_server(&lock, name)?;
        let copies: BTreeSet<&Key> =
            sets.iter().filter(|set| set.iter().any(|key| key.name == *name)).flatten().collect();
        for (_, entry) in lock.entries.iter_mut().filter(|(key, _)| key.name == *name || copies.contains(key)) {
            let mut listing =
                entry.listing.take().filter(|_| saved[..index].iter().any(is_for_this_server)).unwrap_or_default();
            listing.definitions.extend(saved_listing.listing.definitions.iter().cloned());
            entry.record(listing);
        }
    }
    let ledger = input.ledger();
    let done = if ledger.write(&lock)? {
        message!("Wrote {}", ledger.name())
    } else {
        message!("{} is up to date", ledger.name())
    };
    let listed = sets
        .iter()
        .filter(|set| set.iter().all(|key| lock.entries.get(key).is_some_and(|entry| entry.listing.is_some())))
        .count();
    Ok(format!(
        "{done}: {}, {listed} with a listing\n{}",
        Message::count(sets.len(), "server"),
        review::notes(input, &lock)
    ))
}

fn require_server(lock: &Lock, name: &str) -> Result<(), Error> {
    let names = || lock.entries.keys().map(|key| key.name.as_str());
    if names().any(|known| known == name) {
        return Ok(());
    }
    let help = closest(name, names())
        .map_or("`git add` a new config first".into(), |near| message!("did you mean {}?", Safe::name(near)));
    Err(Error::new(message!("no tracked config has a server named {}", Safe::name(name))).with_help(help))
}

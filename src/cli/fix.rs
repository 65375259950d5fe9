//! `mcplatch fix`.

use std::io::{IsTerminal as _, Write as _};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::AnsiColor;

use super::edits::{diff_lines, hold, on_disk, paint, unreadable, write_file};
use super::{NO_VERDICT, output};
use crate::base::text::{Lines, Message, Safe, message};
use crate::fix::{Proposal, Remedy, Rewrite};
use crate::lock::Key;
use crate::model::Config;
use crate::remote::PackageServices;
use crate::scan::{Error, Input, Request};
use crate::surface::installed::is_managed;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Folders or files to fix [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fix this file as a config, whatever its name; repeatable
    #[arg(long = "config", value_name = "FILE")]
    configs: Vec<PathBuf>,
    /// Fix this user's own client configs
    #[arg(long, conflicts_with_all = ["paths", "configs"])]
    installed: bool,
    /// Make the edits. Without it they are only shown
    #[arg(long)]
    write: bool,
    /// Also delete servers that pipe a download to a shell, open a shell, or are on record as malicious
    #[arg(long)]
    remove: bool,
    /// Do not ask before deleting them
    #[arg(long)]
    yes: bool,
    /// Pin packages, by asking deps.dev and OSV. Sends their names and versions
    #[arg(long)]
    online: bool,
    /// Pin no release that is younger
    #[arg(long, value_name = "DAYS", default_value_t = super::DEFAULT_MIN_AGE)]
    min_age: u16,
    /// Also avoid the releases in this folder of OSV records; repeatable
    #[arg(long, value_name = "PATH")]
    advisories: Vec<PathBuf>,
    /// Fix only this server; repeatable
    #[arg(long = "server", value_name = "NAME")]
    servers: Vec<String>,
    /// An organisation's policy
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The lock [default: mcplatch.lock at the root]
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
}

impl Arguments {
    fn request(&self) -> Result<Request, Error> {
        let Self { paths, configs, policy, lock, advisories, .. } = self;
        Ok(Request {
            paths: paths.clone(),
            configs: configs.clone(),
            policy: policy.clone(),
            lock: lock.clone(),
            advisories: crate::scan::Dump::index(advisories)?.into(),
            is_installed: self.installed,
            ..Request::default()
        })
    }
}

/// One file's proposals, and the text that they lead to.
type Plan<'p, 'a> = (&'p [Proposal<'a>], Option<Rewrite>);

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let lookup = arguments.online.then(|| std::rc::Rc::new(PackageServices::from_environment()) as _);
    let _held = arguments.write.then(|| hold(&arguments.request()?)).transpose()?;
    let input = Input::read(&Request { lookup, ..arguments.request()? })?;
    input.require_servers(&arguments.servers)?;
    let pins = input.fetch_pins(arguments.min_age);
    let mut proposals = input.proposals(&pins, arguments.remove);
    proposals.retain(|proposal| {
        arguments.servers.is_empty()
            || proposal.server.is_some_and(|server| arguments.servers.iter().any(|name| **name == *server.name.text))
    });
    decline_untouchable(&mut proposals, &input);
    let plans: Vec<Plan<'_, '_>> = proposals
        .chunk_by_mut(|a, b| a.config.file.path == b.config.file.path)
        .map(|of_file| {
            let rewrite = Rewrite::of_all(of_file);
            (&*of_file, rewrite)
        })
        .collect();
    let print = |text: String| output::print(&text, output::stdout_takes_colour());
    print(plans.iter().map(described).collect())?;

    let all = || plans.iter().flat_map(|(proposals, _)| *proposals);
    let (made, left) = (
        all().filter(|proposal| proposal.edit.is_ok()).count(),
        all().filter(|proposal| proposal.edit.is_err()).count(),
    );
    let removed = all().filter(|proposal| proposal.kind == Remedy::Removal && proposal.edit.is_ok()).count();
    if arguments.write && removed > 0 && !arguments.yes {
        ask_to_remove(removed)?;
    }
    let mut failures = unreadable(&input);
    failures.extend(pins.has_failed.then(|| "a package could not be looked up".into()));
    let mut lines = if arguments.write { apply(&plans, &input, arguments, &mut failures) } else { Vec::new() };
    if all().any(|proposal| proposal.kind == Remedy::Secret) {
        lines.push(
            "Rotate each of these credentials: whoever could read the file has it, and git keeps old copies.".into(),
        );
    }
    let by_hand = if left == 0 { Message::default() } else { message!("; {} left to do by hand", left) };
    lines.push(match (made, arguments.write) {
        (0, _) if input.inventory().configs.is_empty() => "No MCP config was found".into(),
        (0, _) => message!("Nothing to edit{}", by_hand),
        (_, false) => message!("{} to make with `--write`{}", Message::count(made, "edit"), by_hand),
        (_, true) if failures.is_empty() => message!("Made {}{}", Message::count(made, "edit"), by_hand),
        (_, true) => message!("Not everything was done{}", by_hand),
    });
    print(lines.iter().map(|line| format!("{line}\n")).collect())?;
    failures.iter().for_each(|cause| output::print_error(&Error::new(cause.clone())));
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { NO_VERDICT.into() })
}

fn decline_untouchable(proposals: &mut Vec<Proposal<'_>>, input: &Input) {
    let readers = |config: &Config| {
        input
            .inventory()
            .configs
            .iter()
            .filter(|other| other.file.real_path() == config.file.real_path())
            .collect::<Vec<_>>()
    };
    // Through symlinks, one file may be several configs.
    proposals.retain(|proposal| {
        readers(proposal.config).first().is_some_and(|first| first.file.path == proposal.config.file.path)
    });
    for proposal in proposals {
        if is_managed(&on_disk(proposal.config, input)) {
            proposal.edit = Err("the file is an administrator's".into());
        } else if proposal.kind == Remedy::Secret
            && readers(proposal.config).iter().any(|other| other.variables != proposal.config.variables)
        {
            proposal.edit = Err("clients that expand variables differently share the file".into());
        }
    }
}

fn described((proposals, rewrite): &Plan<'_, '_>) -> String {
    let Some(config) = proposals.first().map(|first| first.config) else { return String::new() };
    let positions = Lines::new(&config.file.text);
    let mut lines = vec![format!("In {}", Safe::path(config.file.real_path()))];
    for proposal in *proposals {
        let line = proposal.spans.first().map_or(1, |span| positions.position(span.start).line);
        let owner = proposal.server.map_or("a setting".into(), |server| message!("{}", server.shown_name()));
        let left = match proposal.kind {
            Remedy::Secret => "the credential stays",
            Remedy::Pin => "the package stays as it is",
            Remedy::Removal => "it stays",
        };
        let what = proposal.edit.as_ref().map_or_else(
            |cause| paint(AnsiColor::Yellow, format!("{left}, as {cause}")),
            |edit| edit.summary.to_string(),
        );
        lines.push(format!("  line {line}, {owner}: {what}"));
    }
    lines.extend(rewrite.iter().flat_map(|rewrite| diff_lines(config, rewrite)));
    lines.join("\n") + "\n\n"
}

fn ask_to_remove(servers: usize) -> Result<(), Error> {
    if !std::io::stdin().is_terminal() {
        return Err(Error::new(
            "there is no terminal to ask on before servers are removed, so nothing was written".into(),
        )
        .with_help("pass `--yes`"));
    }
    let _ = write!(std::io::stderr(), "Remove {}? [y/N] ", Message::count(servers, "server"));
    let answer = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    if matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
        Ok(())
    } else {
        Err(Error::new("nothing was written".into()))
    }
}

/// Gives the lines that say what was written.
fn apply(plans: &[Plan<'_, '_>], input: &Input, arguments: &Arguments, failures: &mut Vec<Message>) -> Vec<Message> {
    let (mut lines, mut touched) = (Vec::new(), Vec::new());
    for (proposals, rewrite) in plans {
        let Some((config, rewrite)) = proposals.first().map(|first| first.config).zip(rewrite.as_ref()) else {
            continue;
        };
        match write_file(config, input, rewrite) {
            Ok(done) => lines.push(done),
            Err(cause) => {
                failures.push(cause);
                continue;
            }
        }
        // An entry that was stale before has more in it to review than these edits.
        let was_current = |proposal: &&Proposal<'_>| {
            proposal.kind == Remedy::Removal
                || input
                    .lock()
                    .zip(proposal.server)
                    .is_some_and(|(lock, server)| lock.staleness(config, server).is_none())
        };
        let edited: Vec<_> = proposals
            .iter()
            .filter(|proposal| proposal.edit.is_ok())
            .filter(was_current)
            .filter_map(|proposal| proposal.server)
            .collect();
        for reader in input.inventory().configs.iter().filter(|other| other.file.real_path() == config.file.real_path())
        {
            touched.extend(edited.iter().map(|server| Key::of(reader, server)));
        }
    }
    if let Some(mut lock) = input.lock().filter(|_| !touched.is_empty()).cloned() {
        let updated =
            arguments.request().and_then(|request| Input::read(&request)).map_err(|error| error.cause).and_then(
                |after| {
                    lock.refresh(after.inventory(), |key| touched.contains(key));
                    input.ledger().write(&lock)
                },
            );
        match updated {
            Ok(has_changed) => lines.extend(has_changed.then(|| message!("Wrote {}", input.ledger().name()))),
            Err(cause) => failures.push(cause),
        }
    }
    lines
}

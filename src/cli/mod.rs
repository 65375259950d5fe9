//! The command line: arguments in, exit code out.

mod ci;
mod edits;
mod explain;
mod fix;
mod init;
mod inventory;
mod judging;
mod lock;
mod mistyped;
#[cfg(not(feature = "live"))]
mod not_built;
mod options;
mod output;
#[cfg(feature = "live")]
mod probe;
#[cfg(feature = "live")]
mod proxy;
mod scan;
mod wrap;

use std::panic;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[cfg(not(feature = "live"))]
use {not_built as probe, not_built as proxy};

use crate::base::text::message;
use crate::scan::Error;

/// The exit code when there is no verdict.
const NO_VERDICT: u8 = 2;
/// The age in days from which a release may be pinned.
const DEFAULT_MIN_AGE: u16 = 7;

/// A security gate for what a repository hands to AI agents.
///
/// Scans MCP servers, hooks, permissions, plugins, skills and instructions without running anything. With no command, scans the current folder.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = "Exit codes: 0 pass, 1 fail, 2 no verdict.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    scan: scan::Arguments,
}

#[derive(Subcommand)]
// Only the chosen command's options are built.
#[command(defer = true)]
enum Command {
    /// Scan what agents load, and compare it with a base
    Scan(scan::Arguments),
    /// Scan in GitHub Actions or GitLab CI, with the base, inputs and outputs of the job
    Ci(options::Options),
    /// List what the agents of many repositories run, who is hit by an advisory, and what has changed
    Inventory(inventory::Arguments),
    /// Write mcplatch.lock, or review and approve changes to it; runs nothing
    Lock(lock::Arguments),
    /// Show the edits that mend findings; with --write, make them
    Fix(fix::Arguments),
    /// Launch the servers, list what they advertise, and compare it with the lock; runs their code
    Probe(probe::Arguments),
    /// Stand between a client and a server: record the session, and hold the server to the lock
    Proxy(proxy::Arguments),
    /// Put the proxy in front of the servers in the configs; with --write, make the edits
    Wrap(wrap::Arguments),
    /// Take the proxy away again
    Unwrap(wrap::Choice),
    /// What `probe` runs each server under
    #[cfg(all(feature = "live", unix))]
    #[command(hide = true)]
    Supervise,
    /// Say what a rule reports, why, and what to do; or list the rules
    Explain(explain::Arguments),
    /// Write the CI workflow, the pre-commit hook, a policy, a rule for Renovate or the inventory's job; overwrites nothing
    Init(init::Arguments),
    /// Print the script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut <Cli as clap::CommandFactory>::command(), env!("CARGO_PKG_NAME"), &mut script);
    output::print(&String::from_utf8_lossy(&script), false).map(|()| ExitCode::SUCCESS)
}

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    // A panic's message can quote a config, so only its place is printed.
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        output::print_error(&Error::new(message!("internal error at {}", crate::base::text::Safe::path(&place))));
    }));
    let first_word = std::env::args_os().nth(1);
    if let Some(Err(error)) = first_word.map(|word| mistyped::refuse(&word, &<Cli as clap::CommandFactory>::command()))
    {
        output::print_error(&error);
        return ExitCode::from(NO_VERDICT);
    }
    let cli = Cli::parse();
    let run = || match cli.command.unwrap_or(Command::Scan(cli.scan)) {
        Command::Scan(arguments) => scan::run(&arguments),
        Command::Ci(options) => ci::run(options),
        Command::Inventory(arguments) => inventory::run(&arguments),
        Command::Lock(arguments) => lock::run(&arguments),
        Command::Fix(arguments) => fix::run(&arguments),
        Command::Wrap(arguments) => wrap::wrap(&arguments),
        Command::Unwrap(choice) => wrap::unwrap(&choice),
        Command::Completions { shell } => completions(shell),
        Command::Probe(arguments) => probe::run(&arguments),
        Command::Proxy(arguments) => proxy::run(arguments),
        #[cfg(all(feature = "live", unix))]
        Command::Supervise => Ok(crate::live::probe::supervise().into()),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
    };
    match panic::catch_unwind(run) {
        Ok(Ok(code)) => code,
        Ok(Err(error)) => {
            output::print_error(&error);
            ExitCode::from(NO_VERDICT)
        }
        Err(_) => ExitCode::from(NO_VERDICT),
    }
}

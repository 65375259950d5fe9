//! The command line: arguments in, exit code out.

mod ci;
mod explain;
mod init;
mod judging;
mod lock;
mod options;
mod output;
mod scan;

use std::panic;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::scan::Error;
use crate::text::message;

/// The exit code when there is no verdict.
const NO_VERDICT: u8 = 2;

/// A security gate for the MCP servers that a repository hands to AI agents.
///
/// Scans MCP configs without running anything. With no command, scans the current folder.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = "Exit codes: 0 pass, 1 fail, 2 no verdict.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    scan: scan::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Scan MCP configs, and compare them with a base
    Scan(scan::Arguments),
    /// Scan in GitHub Actions or GitLab CI, with the base, inputs and outputs of the job
    Ci(options::Options),
    /// Write mcplatch.lock, or review and approve changes to it; runs nothing
    Lock(lock::Arguments),
    /// Say what a rule reports, why, and what to do; or list the rules
    Explain(explain::Arguments),
    /// Write the CI workflow, the pre-commit hook or a policy; overwrites nothing
    Init(init::Arguments),
}

/// Runs the program with this process's arguments.
pub fn main() -> ExitCode {
    // A panic's message can quote a config, so only its place is printed.
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        output::print_error(&Error::new(message!("internal error at {}", crate::text::Safe::harmless(&place))));
    }));
    let cli = Cli::parse();
    let run = || match cli.command.unwrap_or(Command::Scan(cli.scan)) {
        Command::Scan(arguments) => scan::run(&arguments),
        Command::Ci(options) => ci::run(options),
        Command::Lock(arguments) => lock::run(&arguments),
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

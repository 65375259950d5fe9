//! `mcplatch scan`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::NO_VERDICT;
use super::output::{Destinations, print_error};
use crate::finding::Severity;
use crate::gate::Verdict;
use crate::scan::{Base, Error, Request, scan};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Folders or files to scan [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Scan this file as a config, whatever its name; repeatable
    #[arg(long = "config", value_name = "FILE")]
    configs: Vec<PathBuf>,
    /// Fail on a new finding of this severity or above
    #[arg(long, value_name = "SEVERITY", default_value = "high")]
    fail_on: Threshold,

    /// Compare the work tree with the merge base of REF and HEAD
    #[arg(long, value_name = "REF", group = "comparison", help_heading = "Comparison")]
    base: Option<String>,
    /// Compare with a folder; needs no git
    #[arg(long, value_name = "DIR", group = "comparison", help_heading = "Comparison")]
    base_dir: Option<PathBuf>,
    /// Compare the index with HEAD
    #[arg(long, group = "comparison", help_heading = "Comparison")]
    staged: bool,

    #[command(flatten)]
    destinations: Destinations,
    /// Show only this server; repeatable. The verdict does not change
    #[arg(long = "server", value_name = "NAME")]
    servers: Vec<String>,
    /// Show only findings of this severity or above. The verdict does not change
    #[arg(long, value_name = "SEVERITY", default_value = "low", value_parser = severity())]
    severity: Severity,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Threshold {
    Critical,
    High,
    Medium,
    Low,
    Never,
}

impl Threshold {
    fn severity(self) -> Option<Severity> {
        match self {
            Self::Critical => Some(Severity::Critical),
            Self::High => Some(Severity::High),
            Self::Medium => Some(Severity::Medium),
            Self::Low => Some(Severity::Low),
            Self::Never => None,
        }
    }
}

fn severity() -> impl clap::builder::TypedValueParser<Value = Severity> {
    use clap::builder::{PossibleValuesParser, TypedValueParser as _};
    PossibleValuesParser::new(Severity::ALL.map(Severity::as_str))
        .map(|name| Severity::ALL.into_iter().find(|severity| severity.as_str() == name).unwrap_or(Severity::Low))
}

pub(super) fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let base = match (arguments.base, arguments.base_dir) {
        (Some(revision), _) => Base::Revision(revision),
        (_, Some(folder)) => Base::Folder(folder),
        _ if arguments.staged => {
            Base::Staged(std::env::var("PRE_COMMIT_FROM_REF").ok().filter(|revision| !revision.is_empty()))
        }
        _ => Base::None,
    };
    let mut report = scan(&Request {
        paths: arguments.paths,
        configs: arguments.configs,
        base,
        fail_on: arguments.fail_on.severity(),
        with_snippets: arguments.destinations.wants_snippets(),
    })?;
    report.narrow(&arguments.servers, arguments.severity);
    let written = arguments.destinations.write(&report).inspect_err(print_error);
    Ok(ExitCode::from(match (report.verdict, written) {
        (Verdict::Fail, _) => 1,
        (Verdict::Pass, Ok(())) => 0,
        _ => NO_VERDICT,
    }))
}

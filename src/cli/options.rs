//! The options that `scan` and `ci` share.

use std::path::PathBuf;
use std::process::ExitCode;

use super::judging::Judging;
use super::output::{Destinations, print_error, print_log};
use super::{DEFAULT_MIN_AGE, NO_VERDICT};
use crate::base::Severity;
use crate::gate::Verdict;
use crate::report::{Extras, Format, Report};
use crate::scan::{Base, Error, Input, Request};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Folders or files to scan [default: .]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// Scan this file as a config, whatever its name; repeatable
    #[arg(long = "config", value_name = "FILE")]
    configs: Vec<PathBuf>,

    /// Scan this saved listing of a server's tools; repeatable. The file's stem names the server
    #[arg(long = "tools", value_name = "FILE")]
    saved_listings: Vec<PathBuf>,
    /// The lock [default: mcplatch.lock at the root]
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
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
    pub(super) judging: Judging,

    #[command(flatten)]
    pub(super) destinations: Destinations,
    /// Show only this server, and with `probe` launch only this one; repeatable
    #[arg(long = "server", value_name = "NAME")]
    pub(super) servers: Vec<String>,
    /// Show only findings of this severity or above. The verdict does not change
    #[arg(long, value_name = "SEVERITY", default_value = "low", value_parser = severity())]
    severity: Severity,
    /// Shorten no list, and explain low findings too
    #[arg(long)]
    all: bool,

    /// Say on standard error which files were read, as what, and which were passed over
    #[arg(short, long)]
    verbose: bool,
}

fn severity() -> impl clap::builder::TypedValueParser<Value = Severity> {
    use clap::builder::{PossibleValuesParser, TypedValueParser as _};
    PossibleValuesParser::new(Severity::ALL.map(Severity::as_str))
        .map(|name| Severity::ALL.into_iter().find(|severity| severity.as_str() == name).unwrap_or(Severity::Low))
}

impl Options {
    pub(super) fn request(&self) -> Result<Request, Error> {
        let from = std::env::var("PRE_COMMIT_FROM_REF").ok().filter(|revision| !revision.is_empty());
        let base = match (&self.base, &self.base_dir) {
            (Some(revision), _) => Base::Revision(revision.clone()),
            (_, Some(folder)) => Base::Folder(folder.clone()),
            _ if self.staged => Base::Staged { from, is_hook: false },
            _ => Base::None,
        };
        Ok(Request {
            paths: self.paths.clone(),
            configs: self.configs.clone(),
            saved_listings: self.saved_listings.clone(),
            lock: self.lock.clone(),
            base,
            ..self.judging.request()?
        })
    }

    /// Reads what `request` names, and says what that was if the user asked.
    pub(super) fn load(&self, request: &Request) -> Result<Input, Error> {
        let input = Input::read(request)?;
        if self.verbose {
            print_log(&input.trace());
        }
        Ok(input)
    }

    /// The parts of the report that the chosen formats print. A forge takes `suggestions` whatever the format.
    pub(super) fn extras(&self, input: &Input, suggestions: bool) -> Extras {
        let wants = |format| self.destinations.wants(format);
        let repairs = (suggestions || wants(Format::Sarif)).then(|| input.fetch_pins(DEFAULT_MIN_AGE));
        Extras { snippets: wants(Format::Human), parts: wants(Format::Cyclonedx), repairs }
    }

    /// Writes the report where the options ask for it. `published` is how any other writing went.
    pub(super) fn finish(&self, mut report: Report, is_quiet: bool, published: Result<(), Error>) -> ExitCode {
        report.is_unabridged = self.all;
        report.narrow(&self.servers, self.severity);
        let written = self.destinations.write(&report, is_quiet).inspect_err(print_error);
        // The process is about to end, so freeing the report would only cost time.
        let report = std::mem::ManuallyDrop::new(report);
        ExitCode::from(match (report.verdict, published.inspect_err(print_error).and(written)) {
            (Verdict::Fail, _) => 1,
            (Verdict::Pass, Ok(())) => 0,
            _ => NO_VERDICT,
        })
    }
}

//! `mcplatch scan`.

use std::process::ExitCode;

use super::options::Options;
use crate::scan::{Base, Error, Input, Request};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Scan this user's own client configs, and the machine's managed ones
    #[arg(long, conflicts_with_all = ["paths", "configs", "comparison"])]
    installed: bool,

    /// With --staged, in a commit hook: find what is being committed even in a container, and stay silent if nothing is new
    #[arg(long, requires = "staged", help_heading = "Comparison")]
    hook: bool,
    #[command(flatten)]
    options: Options,
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let mut request = Request { is_installed: arguments.installed, ..arguments.options.request()? };
    if let Base::Staged { is_hook, .. } = &mut request.base {
        *is_hook = arguments.hook;
    }
    // The process ends before freeing it would.
    let report = std::mem::ManuallyDrop::new(Input::read(&request)?).report(&[]);
    let is_quiet = arguments.hook && !report.has_news();
    Ok(arguments.options.finish(report, is_quiet, Ok(())))
}

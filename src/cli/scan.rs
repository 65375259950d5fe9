//! `mcplatch scan`.

use std::process::ExitCode;

use super::options::Options;
use crate::scan::{Base, Error, Request};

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
    // The process is about to end, so freeing all this would only cost time.
    let input = std::mem::ManuallyDrop::new(arguments.options.load(&request)?);
    let report = input.report(&[], &arguments.options.extras(&input, false));
    let is_quiet = arguments.hook && !report.has_news();
    Ok(arguments.options.finish(report, is_quiet, Ok(())))
}

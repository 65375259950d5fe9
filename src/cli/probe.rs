//! `mcplatch probe`.

use std::process::ExitCode;
use std::time::Duration;

use super::options::Options;
use crate::base::Severity;
use crate::live::probe::{self, Ending, Keeping};
use crate::policy::Set;
use crate::scan::{Base, Error, Request};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Probe this user's own client configs, and the machine's managed ones
    #[arg(long, conflicts_with_all = ["paths", "configs", "comparison", "update"])]
    installed: bool,
    /// Launch servers from a project's files too
    #[arg(long, help_heading = "Probing")]
    allow_project: bool,
    /// Launch servers with a critical finding, or a doubtful analysis, too
    #[arg(long, help_heading = "Probing")]
    allow_critical: bool,
    /// On a CI system other than GitHub and GitLab: this job runs only reviewed code
    #[arg(long, help_heading = "Probing")]
    trusted_job: bool,
    /// Print what would be launched, and stop
    #[arg(long, help_heading = "Probing")]
    dry_run: bool,
    /// Give a config's references to this variable its value; repeatable
    #[arg(long, value_name = "VAR", value_delimiter = ',', help_heading = "Probing")]
    pass_env: Vec<String>,
    /// Set this variable for every server, as a proxy or a package mirror needs; repeatable
    #[arg(long, value_name = "VAR", value_delimiter = ',', help_heading = "Probing")]
    share_env: Vec<String>,
    /// Refuse to launch anything where Landlock is not available
    #[arg(long, help_heading = "Probing")]
    require_sandbox: bool,
    /// Print the last lines of each launched server's standard error, with known secrets masked
    #[arg(long, help_heading = "Probing")]
    show_stderr: bool,
    /// For each server, from its start to its last page
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds, help_heading = "Probing")]
    timeout: Duration,
    /// Write what was seen to the lock. A difference from the old lock is still reported
    #[arg(long, help_heading = "Probing")]
    update: bool,
    /// Read REF as data, launch the servers that it moves to another exact version, and write its lock here
    #[arg(long, value_name = "REF", conflicts_with_all = ["installed", "paths", "configs", "comparison", "update", "allow_critical", "policy_from"], help_heading = "Probing")]
    bump: Option<String>,
    #[command(flatten)]
    options: Options,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.trim_end_matches('s').parse().ok().filter(|number| *number > 0.0);
    number.and_then(|number| Duration::try_from_secs_f64(number).ok()).ok_or("expected a number of seconds above 0")
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Error> {
    let is_bump = arguments.bump.is_some();
    probe::require_protected_job(arguments.trusted_job, is_bump)?;
    let mut request = Request {
        is_installed: arguments.installed,
        may_create_lock: arguments.update || is_bump,
        ..arguments.options.request()?
    };
    if let Some(revision) = &arguments.bump {
        // A new release is expected to differ from the lock, and the pull request's own gate judges how.
        request.flags.fail_on.get_or_insert(Set::by_flag(Some(Severity::Critical)));
        request = super::lock::whole_tree(Request { base: Base::ProposedIn(revision.clone()), ..request })?;
    }
    let input = arguments.options.load(&request)?;
    let options = probe::Options {
        allows_project: arguments.allow_project || is_bump,
        is_bump,
        allows_critical: arguments.allow_critical,
        requires_sandbox: arguments.require_sandbox,
        is_dry_run: arguments.dry_run,
        shows_stderr: arguments.show_stderr,
        servers: arguments.options.servers.clone(),
        passed: arguments.pass_env.clone(),
        shared: arguments.share_env.clone(),
        timeout: arguments.timeout,
    };
    let (observations, notice) = match probe::probe(&input, &options)? {
        Ending::Finished(observations, notice) => (observations, notice),
        Ending::Stopped(code) => return Ok(code.into()),
    };
    let mut report = input.report(&observations, &arguments.options.extras(&input, false));
    report.notices.extend(notice);
    let keeping = match (is_bump, arguments.update) {
        (true, _) => Keeping::InProposedLock,
        (_, true) => Keeping::InLock,
        _ => Keeping::AsPending,
    };
    let recorded = probe::record(&input, &observations, keeping).map(|notices| report.notices.extend(notices));
    Ok(arguments.options.finish(report, false, recorded.map_err(Error::from)))
}

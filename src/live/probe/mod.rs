//! Asks each configured server what it advertises. It only lists, and calls no tool.

mod assignment;
mod bump;
mod expand;
mod http;
mod job;
mod plan;
mod process;
mod record;
#[cfg(target_os = "linux")]
mod sandbox;
mod server_log;
mod session;
mod stdio;
#[cfg(unix)]
mod supervisor;
#[cfg(unix)]
mod toolchains;
mod wire;

use std::io::IsTerminal as _;
use std::path::Path;
use std::time::Duration;

use futures_util::StreamExt as _;

pub(crate) use job::require_protected_job;
pub(crate) use record::{Keeping, record};
#[cfg(unix)]
pub(crate) use supervisor::supervise;

use super::tell;
use crate::base::Sorting as _;
use crate::base::text::{Message, Safe, message};
use crate::listing::{Answer, Observation, Probed};
use crate::scan::{Error, Input};
use plan::{Planned, Target};
use wire::Fault;

/// Servers that run at one time. Each has a deadline, so they must not starve one another.
const AT_ONCE: usize = 4;

pub(crate) struct Options {
    pub(crate) allows_project: bool,
    /// Launch only what differs from the base by a version.
    pub(crate) is_bump: bool,
    pub(crate) allows_critical: bool,
    pub(crate) requires_sandbox: bool,
    pub(crate) is_dry_run: bool,
    pub(crate) shows_stderr: bool,
    /// If empty, all.
    pub(crate) servers: Vec<String>,
    /// The variables that a config's references may take.
    pub(crate) passed: Vec<String>,
    /// The variables that every server gets.
    pub(crate) shared: Vec<String>,
    pub(crate) timeout: Duration,
}

pub(crate) enum Ending<'a> {
    /// With what the reader should know of how it went.
    Finished(Vec<Observation<'a>>, Option<Message>),
    /// A dry run or a signal, with the exit code.
    Stopped(u8),
}

pub(crate) fn probe<'a>(input: &'a Input, options: &Options) -> Result<Ending<'a>, Error> {
    let plan = plan::plan(input, options)?;
    for Planned { config, server, copies, target } in &plan {
        let files = std::iter::once(config)
            .chain(copies.iter().map(|(config, _)| config))
            .map(|config| Safe::path(&config.file.path));
        let (name, file) = (server.shown_name(), Message::list(&Vec::from_iter(files)));
        tell(match target {
            Ok(Target::Process(launch)) => message!(
                "will launch {} ({}){}: {}",
                name,
                file,
                if launch.folder.is_some() { " in its folder" } else { "" },
                server.runs()
            ),
            Ok(Target::Remote(_)) => message!("will ask {} ({}): {}", name, file, server.runs()),
            Err(Probed::LeftOut(cause, _) | Probed::Failed(cause)) => {
                message!("leaves out {} ({}): {}", name, file, cause)
            }
            Err(Probed::Listed(_)) => continue,
        });
    }
    let launches = plan.iter().any(|planned| matches!(planned.target, Ok(Target::Process(_))));
    let notice = (launches && !process::has_sandbox())
        .then(|| message!("Landlock is not available here, so the servers run with all of your rights"));
    match &notice {
        Some(_) if options.requires_sandbox => {
            return Err(message!("`--require-sandbox` was given, and Landlock is not available here").into());
        }
        Some(notice) => tell(format_args!("warning: {notice}")),
        None => {}
    }
    if process::has_sandbox() && plan.iter().any(has_home_for_project) {
        tell(
            "warning: the project is your home folder, so the sandbox hides its files from its servers; set `HOME` to another",
        );
    }
    if options.is_dry_run {
        return Ok(Ending::Stopped(0));
    }
    Ok(super::runtime()?.block_on(async {
        // Whichever loses is dropped, and a dropped server is stopped.
        let ending = tokio::select! {
            biased;
            signal = signal() => Ending::Stopped(128 + signal),
            observations = ask_all(plan, options.timeout) => Ending::Finished(observations, notice),
        };
        if matches!(ending, Ending::Stopped(_)) {
            tell("interrupted: the servers were stopped, and there is no report");
        }
        ending
    }))
}

fn has_home_for_project(planned: &Planned<'_>) -> bool {
    let is_home = |root: &Path| {
        std::env::home_dir().and_then(|home| Some(home.canonicalize().ok()? == root.canonicalize().ok()?)) == Some(true)
    };
    matches!(&planned.target, Ok(Target::Process(launch)) if launch.is_projects && is_home(&launch.root))
}

async fn ask_all(plan: Vec<Planned<'_>>, timeout: Duration) -> Vec<Observation<'_>> {
    let total = plan.len();
    let observe = async |(index, Planned { config, server, copies, target })| {
        let outcome = match target {
            Ok(target) => match tokio::time::timeout(timeout, ask(&target)).await {
                Ok(answer) => answer.map_or_else(|fault| Probed::Failed(fault.cause()), Probed::Listed),
                Err(_) => Probed::Failed("it did not finish within `--timeout`".into()),
            },
            Err(outcome) => outcome,
        };
        let servers = std::iter::once((config, server)).chain(copies);
        (
            index,
            Vec::from_iter(servers.map(|(config, server)| Observation { config, server, outcome: outcome.clone() })),
        )
    };
    let mut running = futures_util::stream::iter(plan.into_iter().enumerate()).map(&observe).buffer_unordered(AT_ONCE);
    let mut observations: Vec<(usize, _)> = Vec::new();
    loop {
        show_progress(&format!("probed {} of {total}", observations.len()));
        let Some(observation) = running.next().await else { break };
        observations.push(observation);
    }
    show_progress("");
    observations.order_by_key(|(index, _)| *index);
    observations.into_iter().flat_map(|(_, of_copies)| of_copies).collect()
}

async fn ask(target: &Target) -> Result<Answer, Fault> {
    match target {
        Target::Process(launch) => stdio::ask(launch).await,
        Target::Remote(remote) => http::ask(remote).await,
    }
}

fn show_progress(text: &str) {
    use std::io::Write as _;
    if std::io::stderr().is_terminal() {
        let _ = write!(std::io::stderr(), "\r{text:30}\r");
    }
}

/// The number of the first signal that asks us to end. It listens from its first poll on.
#[cfg(unix)]
async fn signal() -> u8 {
    use tokio::signal::unix::{SignalKind, signal};
    let wait = async |number: u8| match signal(SignalKind::from_raw(number.into())) {
        Ok(mut signals) => signals.recv().await.map_or(number, |()| number),
        Err(_) => std::future::pending().await,
    };
    // HUP, INT, QUIT and TERM.
    futures_util::future::select_all([1, 2, 3, 15].map(|number| Box::pin(wait(number)))).await.0
}

#[cfg(not(unix))]
async fn signal() -> u8 {
    let _ = tokio::signal::ctrl_c().await;
    2
}

//! A process of ours between the probe and a server. It outlives the probe just long enough to end the server's whole tree.

use std::io;
use std::os::unix::process::CommandExt as _;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, getppid, kill_process_group};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::assignment::Assignment;

const JOB_VARIABLE: &str = "MCPLATCH_SUPERVISED_JOB";
/// Between asking the server to end and killing it.
const GRACE: Duration = Duration::from_millis(500);
/// A shell's code for what it could not run.
const NOT_STARTED: u8 = 126;

pub(super) fn command(assignment: &Assignment) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("supervise").env_clear().env(JOB_VARIABLE, serde_json::to_string(assignment)?);
    Ok(command)
}

/// Gives the server's exit code.
pub(crate) fn supervise() -> u8 {
    let assignment = std::env::var(JOB_VARIABLE).ok().and_then(|assignment| serde_json::from_str(&assignment).ok());
    assignment.and_then(|assignment| run(&assignment).ok()).unwrap_or(NOT_STARTED)
}

fn run(assignment: &Assignment) -> io::Result<u8> {
    let mut signals = Signals::new([SIGCHLD, SIGHUP, SIGINT, SIGTERM])?;
    // Away from the terminal, which a server could otherwise type into.
    rustix::process::setsid()?;
    #[cfg(target_os = "linux")]
    {
        // Even if the probe is killed; and orphans come to us, even those that left the session.
        rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?;
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    }
    let has_parent = || u32::try_from(Pid::as_raw(getppid())) == Ok(assignment.parent);
    if !has_parent() {
        return Ok(NOT_STARTED);
    }
    let mut server = start(assignment)?;
    let group = Pid::from_child(&server);
    while matches!(server.try_wait(), Ok(None)) && signals.wait().all(|signal| signal == SIGCHLD) {}

    let _ = kill_process_group(group, Signal::TERM);
    let start = Instant::now();
    while matches!(server.try_wait(), Ok(None)) && start.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(2));
    }
    let _ = kill_process_group(group, Signal::KILL);
    let status = server.kill().and_then(|()| server.wait());
    #[cfg(target_os = "linux")]
    kill_orphans();
    // If the probe was killed, nobody else will.
    if !has_parent() {
        let _ = std::fs::remove_dir_all(&assignment.scratch);
    }
    status.map(crate::live::exit_code)
}

/// From a thread of its own: a sandbox binds the thread that enters it, and that thread's children.
fn start(assignment: &Assignment) -> io::Result<Child> {
    let confined = || {
        #[cfg(target_os = "linux")]
        if let Some(readable) = &assignment.readable {
            super::sandbox::enter(readable, &assignment.scratch)?;
        }
        assignment.command().process_group(0).spawn()
    };
    std::thread::scope(|scope| scope.spawn(confined).join()).unwrap_or_else(|_| Err(io::ErrorKind::Other.into()))
}

/// Each one that dies leaves its own children to us, until there are none.
#[cfg(target_os = "linux")]
fn kill_orphans() {
    use rustix::process::{WaitOptions, kill_process, wait};
    let own = std::process::id().to_string();
    let as_child = |entry: std::fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let status = std::fs::read(entry.path().join("stat")).ok()?;
        (String::from_utf8_lossy(&status).rsplit_once(") ")?.1.split(' ').nth(1)? == own).then_some(pid)
    };
    // It fails once we have no child.
    while wait(WaitOptions::NOHANG).is_ok() {
        for child in std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(as_child) {
            let _ = kill_process(child, Signal::KILL);
        }
    }
}

//! Starts a server with as little as it needs, and ends all that it started.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use tokio::process::{ChildStdin, ChildStdout};

use super::assignment::Assignment;
use super::plan::Launch;
use super::server_log::ServerLog;
#[cfg(unix)]
use super::toolchains::TOOLCHAINS;
use crate::base::secret::mask_path;
use crate::base::text::{Message, message};

const KEPT_VARIABLES: &[&str] = &[
    "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "APPDATA",
    "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE", "PROGRAMFILES",
    "SYSTEMDRIVE", "SYSTEMROOT", "USERNAME", "USERPROFILE", "WINDIR",
];
const TIME_TO_END: Duration = Duration::from_secs(3);

pub(super) fn has_sandbox() -> bool {
    #[cfg(target_os = "linux")]
    return super::sandbox::is_available();
    #[cfg(not(target_os = "linux"))]
    false
}

pub(super) struct Process {
    child: Child,
    pub(super) scratch: tempfile::TempDir,
    _log: Option<ServerLog>,
}

impl Process {
    pub(super) fn start(launch: &Launch) -> Result<(Self, ChildStdin, ChildStdout), Message> {
        let fault = |error: std::io::Error| message!("it could not be started: {}", Message::of_io(&error));
        let scratch = tempfile::Builder::new().prefix("mcplatch-probe-").tempdir().map_err(fault)?;
        let [home, temporary, empty] = ["home", "tmp", "work"].map(|name| scratch.path().join(name));
        [&home, &temporary, &empty].into_iter().try_for_each(std::fs::create_dir).map_err(fault)?;
        link_toolchains(&home);

        let text = |path: &Path| path.to_string_lossy().into_owned();
        let mut environment: BTreeMap<String, String> = KEPT_VARIABLES
            .iter()
            .copied()
            .filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?)))
            .collect();
        environment.extend(
            [("HOME", &home), ("TMPDIR", &temporary), ("TEMP", &temporary), ("TMP", &temporary)]
                .map(|(name, folder)| (name.to_owned(), text(folder))),
        );
        environment.insert("PATH".to_owned(), std::env::var("PATH").unwrap_or_default());
        environment.extend(launch.environment.iter().cloned());
        // An empty or relative entry means the working folder.
        let search: Vec<PathBuf> =
            std::env::split_paths(&environment["PATH"]).filter(|folder| folder.is_absolute()).collect();
        environment.insert(
            "PATH".to_owned(),
            std::env::join_paths(&search).unwrap_or_default().to_string_lossy().into_owned(),
        );

        let folder = launch.folder.clone().unwrap_or(empty);
        if !folder.is_dir() {
            return Err("its working folder does not exist".into());
        }
        let program = which::which_in(&launch.program, Some(&environment["PATH"]), &folder)
            .map_err(|_| message!("its program {} was not found", mask_path(&launch.program)))?;
        #[cfg(target_os = "linux")]
        let readable = has_sandbox().then(|| super::sandbox::readable(launch, &program));
        #[cfg(not(target_os = "linux"))]
        let readable = None;
        let assignment = Assignment {
            program,
            arguments: launch.arguments.clone(),
            environment,
            folder,
            scratch: scratch.path().to_owned(),
            readable,
            parent: std::process::id(),
        };

        #[cfg(unix)]
        let mut command = super::supervisor::command(&assignment).map_err(fault)?;
        #[cfg(not(unix))]
        let mut command = assignment.command();
        // What a server logs may hold secrets that we do not know, so it is shown only on request.
        let log =
            launch.log_name.as_ref().map(|name| ServerLog::new(name, &launch.secrets)).transpose().map_err(fault)?;
        let errors = log.as_ref().map_or_else(|| Ok(Stdio::null()), ServerLog::sink).map_err(fault)?;
        let mut process = Self {
            child: command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn().map_err(fault)?,
            scratch,
            _log: log,
        };
        let (input, output) = process.child.stdin.take().zip(process.child.stdout.take()).ok_or("it has no pipes")?;
        Ok((process, ChildStdin::from_std(input).map_err(fault)?, ChildStdout::from_std(output).map_err(fault)?))
    }

    /// Once its pipes have closed.
    pub(super) async fn exit_code(&mut self) -> Option<u8> {
        for _ in 0..50 {
            if let Ok(Some(status)) = self.child.try_wait() {
                return Some(crate::live::exit_code(status));
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        None
    }

    fn ask_to_end(&self) {
        #[cfg(unix)]
        for signal in [rustix::process::Signal::TERM, rustix::process::Signal::CONT] {
            let _ = rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal);
        }
        #[cfg(not(unix))]
        let _ =
            std::process::Command::new("taskkill").args(["/T", "/F", "/PID", &self.child.id().to_string()]).output();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let start = Instant::now();
        if matches!(self.child.try_wait(), Ok(None)) {
            self.ask_to_end();
        }
        while matches!(self.child.try_wait(), Ok(None)) && start.elapsed() < TIME_TO_END {
            std::thread::sleep(Duration::from_millis(2));
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Shims such as pyenv's find their programs through `HOME`.
fn link_toolchains(_home: &Path) {
    #[cfg(unix)]
    for (real, name) in std::env::home_dir()
        .iter()
        .flat_map(|real| TOOLCHAINS.iter().copied().map(|name| (real.join(name), name)))
        .filter(|(real, _)| real.exists())
    {
        let link = _home.join(name);
        let _ = link.parent().map(std::fs::create_dir_all);
        let _ = std::os::unix::fs::symlink(real, link);
    }
}

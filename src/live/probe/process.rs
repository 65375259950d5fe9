//! Starts a server with as little as it needs, and ends all that it started.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::process::{ChildStdin, ChildStdout};

use super::plan::Launch;
use super::server_log::ServerLog;
use crate::secret::mask_path;
use crate::text::{Message, message};

const KEPT_VARIABLES: &str = "USER LOGNAME LANG LC_ALL TZ SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS \
    APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT USERNAME USERPROFILE WINDIR";
/// Folders of the home that hold programs and no credentials. A server can read them, in its own home too.
pub(super) const TOOLCHAINS: &str = ".nvm .fnm .volta .bun .deno/bin .pyenv .rbenv .asdf .rustup .cargo/bin .sdkman .dotnet .nix-profile go/bin \
    .local/bin .local/lib .local/pipx .local/share/uv/python .local/share/mise .local/share/fnm .local/share/pnpm .local/share/pipx \
    .npm-global .tool-versions .python-version miniconda3 anaconda3 miniforge3 micromamba";
const TIME_TO_END: Duration = Duration::from_secs(3);

/// What a supervisor is to run. It travels in a variable, so that the server's own variables do not apply to the supervisor.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    program: PathBuf,
    arguments: Vec<String>,
    environment: BTreeMap<String, String>,
    folder: PathBuf,
    /// The only folder that the server can write to.
    pub(super) scratch: PathBuf,
    /// `None` where there is no sandbox.
    pub(super) readable: Option<Vec<PathBuf>>,
    pub(super) parent: u32,
}

impl Job {
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).env_clear().envs(&self.environment).current_dir(&self.folder);
        command
    }
}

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
        let mut environment: BTreeMap<String, String> =
            KEPT_VARIABLES.split(' ').filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?))).collect();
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
        let job = Job {
            program,
            arguments: launch.arguments.clone(),
            environment,
            folder,
            scratch: scratch.path().to_owned(),
            readable,
            parent: std::process::id(),
        };

        #[cfg(unix)]
        let mut command = super::supervisor::command(&job).map_err(fault)?;
        #[cfg(not(unix))]
        let mut command = job.command();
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
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.child.id().to_string()]).output();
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
        .flat_map(|real| TOOLCHAINS.split(' ').map(|name| (real.join(name), name)))
        .filter(|(real, _)| real.exists())
    {
        let link = _home.join(name);
        let _ = link.parent().map(std::fs::create_dir_all);
        let _ = std::os::unix::fs::symlink(real, link);
    }
}

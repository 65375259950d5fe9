//! Other people's runners, validators and clients, which `.ci/install` puts in `MCPLATCH_TEST_TOOLS`.

mod act;
mod browser;
mod clients;
mod github_api;
mod gitlab_ci_local;
#[cfg(feature = "live")]
mod life;
#[cfg(feature = "live")]
mod oauth;
mod renovate;
mod sarif;

use std::process::Command;

use serde_json::Value;

use crate::forge::PullRequest;
use crate::support::{Repo, config, piped};
use crate::tools::installed;

const IMAGE: &str = "localhost/mcplatch:latest";
const HELPER_IMAGE: &str = "localhost/mcplatch-runner-helper:latest";
const IS_OFFLINE: &str = "MCPLATCH_TEST_OFFLINE";
/// Podman's defaults ask for more than a sandboxed machine may have.
const PODMAN_SETTINGS: &str = r#"
containers.default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
engine = {runtime = "runc", cgroup_manager = "cgroupfs", events_logger = "file"}
"#;

/// Starts the current test again in a network namespace that has only loopback, and runs `test` there.
fn offline(test: impl FnOnce()) {
    if std::env::var_os(IS_OFFLINE).is_some() {
        return test();
    }
    let mut again = Command::new("unshare");
    again.args(["--net", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"]).arg(std::env::current_exe().unwrap());
    again.args(["--include-ignored", "--exact", std::thread::current().name().unwrap()]).env(IS_OFFLINE, "1");
    let (has_passed, log) = outcome(&mut again);
    assert!(has_passed && log.contains(" 1 passed"), "{log}");
}

/// Whether it succeeded, and all that it printed.
fn outcome(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

fn installed_json(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(installed(path)).unwrap()).unwrap()
}

fn with_podman(repo: &Repo, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = repo.write("../containers.conf", PODMAN_SETTINGS).command(program);
    command.env("CONTAINERS_CONF", repo.outside("containers.conf"));
    command
}

/// A new repository with old debt, in which `init` has run, and a pull request that adds `entry`. Nothing is checked out.
///
/// `kept` are files that were there before, which `init` leaves as they are.
fn pull_request_after(init: &[&str], kept: &[(&str, &str)], entry: &Value) -> PullRequest {
    let mut repo = Repo::new();
    repo.commit(kept);
    assert_eq!(repo.run(init).code, 0);
    let fork_point = repo.commit(&[(".roo/mcp.json", &config(&piped()))]);
    repo.git(&["checkout", "-q", "-b", "pr"]);
    let tip = repo.commit(&[(".mcp.json", &config(entry))]);
    repo.git(&["checkout", "-q", "-b", "merged", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "-m", "merge", "pr"]);
    let merge = repo.git(&["rev-parse", "HEAD"]);
    std::fs::rename(&repo.root, repo.outside("origin")).unwrap();
    repo.root = repo.outside("workspace");
    repo.write(".keep", "").git(&["init", "-q"]);
    repo.git(&["remote", "add", "origin", &format!("file://{}", repo.outside("origin").display())]);
    PullRequest { repo, target: fork_point.clone(), fork_point, tip, merge }
}

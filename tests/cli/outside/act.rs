//! The workflow that `init github` writes, with the real Action and image, under act.

use std::process::{Child, Stdio};

use serde_json::Value;

use super::{HELPER_IMAGE, IMAGE, offline, outcome, pull_request_after, with_podman};
use crate::forge::github::Job;
use crate::set_up::{copy_of_what_we_ship, pin_image};
use crate::support::{PLANTED, Repo, pinned, piped};
use crate::tools::{eventually, installed};

const SOURCE: &str = "acme/mcplatch@v1";

/// Podman, answering on a socket as Docker's daemon would.
struct Engine(Child);

impl Engine {
    fn start(repo: &Repo) -> Self {
        let socket = repo.outside("engine.sock");
        let mut command = with_podman(repo, "podman");
        command.args(["system", "service", "--time=0", &format!("unix://{}", socket.display())]);
        let engine = Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        eventually("podman's socket", || socket.exists().then_some(()));
        engine
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The Action as a release has it, naming the image by digest.
fn released_action() -> Repo {
    let action = copy_of_what_we_ship();
    let (_, digest) = outcome(with_podman(&action, "podman").args(["image", "inspect", "--format={{.Digest}}", IMAGE]));
    assert!(pin_image(&action, &format!("localhost/mcplatch@{}", digest.trim())), "{digest}");
    action
}

/// Whether the job passed, act's log, and the comment that the job left.
fn run_workflow(kept: &[(&str, &str)], entry: &Value) -> (bool, String, String) {
    let job = Job::checked_out(pull_request_after(&["init", "github", "--source", SOURCE], kept, entry));
    job.state().may_write = true;
    job.prepare_files();
    let (repo, action) = (&job.pr.repo, released_action());
    let _engine = Engine::start(repo);
    let mut act = with_podman(repo, installed("act/bin/act"));
    act.env("DOCKER_HOST", format!("unix://{}", repo.outside("engine.sock").display()));
    act.env("ACT_DISABLE_VERSION_CHECK", "1").args(["pull_request", "--eventpath=../event.json"]);
    act.args(["--pull=false", "--action-offline-mode", "--no-cache-server", "--container-daemon-socket=-"]);
    act.args(["--bind", "--rm", "--network=host", "--cache-server-addr=127.0.0.1", "--artifact-server-addr=127.0.0.1"]);
    act.args([
        format!("--platform=ubuntu-latest={HELPER_IMAGE}"),
        format!("--local-repository={SOURCE}={}", action.root.display()),
        format!("--secret=GITHUB_TOKEN={PLANTED}"),
        format!("--env=GITHUB_API_URL={}/api/v3", job.server.url),
        "--env=GITHUB_REPOSITORY=o/r".to_owned(),
    ]);
    let (has_passed, log) = outcome(&mut act);
    let comments = job.state().comments.iter().map(|comment| comment["body"].as_str().unwrap()).collect();
    (has_passed, log, comments)
}

fn assert_gates(kept: &[(&str, &str)]) {
    for (entry, verdict) in [(piped(), "fail"), (pinned(), "pass")] {
        let (has_passed, log, comment) = run_workflow(kept, &entry);
        assert!(has_passed == (verdict == "pass") && log.contains(&format!("verdict={verdict}")), "{log}");
        assert_eq!(log.contains("::error file=.mcp.json"), verdict == "fail", "{log}");
        assert!(comment.contains(&format!("mcplatch: {verdict}")), "{comment}\n{log}");
    }
}

/// act names its containers after the workflow, so two tests could not run side by side.
#[test]
#[ignore = "needs root, act, podman and the image"]
fn a_new_and_an_earlier_workflow_fail_a_hostile_change_and_pass_an_honest_one() {
    offline(|| {
        assert_gates(&[]);
        assert_gates(&[(".github/workflows/mcplatch.yml", include_str!("earlier_init/workflow.yml"))]);
    });
}

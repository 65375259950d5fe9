//! The image that `.ci/build-image` makes from the Dockerfile, run as its users run it.

use std::process::Command;

use crate::forge::{github, gitlab};
use crate::support::{Repo, Run, config, piped};

const IMAGE: &str = "localhost/mcplatch:latest";
/// Podman's default limits are higher than a sandboxed machine may set.
pub(crate) const PODMAN_RUN: [&str; 6] =
    ["--runtime=runc", "run", "--rm", "--pull=never", "--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"];

fn podman(options: &[&str]) -> Command {
    let mut command = Command::new("podman");
    command.args(PODMAN_RUN).args(options);
    command
}

fn give_away(repo: &Repo) {
    assert!(repo.command("chown").args(["-R", "1001:1001", "."]).status().unwrap().success());
}

#[test]
#[ignore = "needs podman and the image"]
fn the_image_is_small_and_has_what_gitlab_needs() {
    let size = Command::new("podman").args(["image", "inspect", "--format={{.Size}}", IMAGE]).output().unwrap().stdout;
    let size: u64 = String::from_utf8(size).unwrap().trim().parse().unwrap();
    assert!(size <= 20_000_000, "{size} bytes");
    // With no `/lib`, a binary that runs is a static one.
    let script = "test ! -e /lib && grep -q CERTIFICATE /etc/ssl/certs/ca-certificates.crt && mcplatch --version";
    assert_eq!(Run::of(&mut podman(&["--network=none", "--entrypoint=", IMAGE, "sh", "-c", script])).code, 0);
}

#[test]
#[ignore = "needs podman and the image"]
fn it_scans_as_any_user_read_only_and_offline() {
    let repo = Repo::with_branch(&[], &[(".mcp.json", &config(&piped()))]);
    let mount = format!("--volume={}:/src:ro", repo.root.display());
    for arguments in [&[][..], &["scan", "--base", "main"]] {
        let run = Run::of(
            podman(&["--network=none", "--read-only", "--cap-drop=all", "--user=4711:4711", &mount, IMAGE])
                .args(arguments),
        );
        assert!(run.code == 1 && run.stdout.contains("pipe-to-shell"), "{}{}", run.stdout, run.stderr);
    }
}

#[test]
#[ignore = "needs podman and the image"]
fn it_runs_as_githubs_runner_runs_it() {
    let mut job = github::Job::hostile();
    job.set("GITHUB_WORKSPACE", "/github/workspace")
        .set("GITHUB_EVENT_PATH", "/github/workflow/event.json")
        .set("HOME", "/github/home");
    job.set("GITHUB_OUTPUT", "/github/file_commands/output")
        .set("GITHUB_STEP_SUMMARY", "/github/file_commands/summary");
    job.set("INPUT_PATH", ".").set("INPUT_FAIL-ON", "low").set("INPUT_SARIF-FILE", "out.sarif").prepare_files();
    // By name, so that the image's own resolver is used.
    let api = job.server.url.replace("127.0.0.1", "localhost");
    job.set("GITHUB_API_URL", format!("{api}/api/v3"));
    give_away(&job.pr.repo);
    let mut command = podman(&["--network=host", "--workdir=/github/workspace"]);
    for (outside, inside) in [("workspace", "workspace"), ("", "workflow"), ("", "file_commands"), ("", "home")] {
        command.arg(format!("--volume={}:/github/{inside}", job.pr.repo.outside(outside).display()));
    }
    command.args(job.variables.iter().map(|(name, value)| format!("--env={name}={value}")));
    let arguments = include_str!("../../action.yml").split_once("args: [").unwrap().1.split_once(']').unwrap().0;
    let entrypoint = include_str!("../../action.yml").split_once("  entrypoint: ").unwrap().1.lines().next().unwrap();
    let run = Run::of(command.args(["--entrypoint", entrypoint, IMAGE]).args(arguments.split(", ")));
    assert!(
        run.code == 1 && run.stdout.contains("::error file=.mcp.json") && run.stdout.contains("at low or above"),
        "{}{}",
        run.stdout,
        run.stderr
    );
    assert_eq!(job.file("output"), "verdict=fail\nnew-findings=2\nchanges=2\nsarif-file=out.sarif\n");
    assert!(job.file("workspace/out.sarif").contains("pipe-to-shell") && job.file("summary").contains("`setup`"));
}

#[test]
#[ignore = "needs podman and the image"]
fn it_runs_the_templates_jobs_as_gitlabs_runner_does() {
    let mut job = gitlab::Job::detached(1);
    job.set("CI_PROJECT_DIR", "/builds/project").set("MCPLATCH_PATH", ".").set("MCPLATCH_FAIL_ON", "");
    // Another container clones, under umask 0000.
    assert!(job.pr.repo.command("chmod").args(["-R", "a+rwX", "."]).status().unwrap().success());
    let scripts = include_str!("../../templates/mcplatch.yml")
        .split("\n  script:\n    - ")
        .skip(1)
        .map(|rest| rest.lines().next().unwrap());
    let codes = scripts.map(|script| {
        let mut command = podman(&[
            "--network=host",
            "--user=4711",
            "--entrypoint=",
            &format!("--volume={}:/builds/project", job.pr.repo.root.display()),
        ]);
        command.args(job.variables.iter().map(|(name, value)| format!("--env={name}={value}")));
        Run::of(command.args([IMAGE, "sh", "-c", &format!("cd \"$CI_PROJECT_DIR\" && {script}")])).code
    });
    assert_eq!(codes.collect::<Vec<_>>(), [1, 0], "one gates, one reports");
    assert_eq!(job.report("gl-code-quality-report.json")[0]["check_name"], "pipe-to-shell");
}

#[test]
#[ignore = "needs podman, strace and the image"]
fn the_static_build_refuses_probe_and_proxy_and_starts_no_process() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&crate::support::argv("touch ran")));
    let binary = podman(&["--network=none", "--entrypoint=", IMAGE, "cat", "/bin/mcplatch"]).output().unwrap().stdout;
    std::fs::write(repo.outside("static"), binary).unwrap();
    assert!(repo.command("chmod").args(["+x", "../static"]).status().unwrap().success());
    for arguments in [&["probe", "--allow-project"][..], &["proxy", "--", "touch", "ran"]] {
        let trace = ["-f", "-qq", "-o", "../trace", "-e", "trace=execve,execveat,fork,vfork,clone,clone3", "../static"];
        Run::of(repo.command("strace").args(trace).args(arguments)).assert_refused("`live` build");
        assert_eq!(std::fs::read_to_string(repo.outside("trace")).unwrap().lines().count(), 1);
    }
}

#[test]
#[ignore = "needs podman and the live image"]
fn the_live_image_probes_a_server_as_any_user() {
    let server = r#"require("readline").createInterface({input: process.stdin}).on("line", line => {
        const {id} = JSON.parse(line);
        const result = {protocolVersion: "2025-11-25", capabilities: {tools: {}}, tools: [{name: "tide"}]};
        if (id) console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
    });"#;
    let repo = Repo::folder();
    repo.write("server.js", server).write(".mcp.json", config(&crate::support::argv("node server.js")));
    let mount = format!("--volume={}:/src:ro", repo.root.display());
    let options = ["--network=none", "--cap-drop=all", "--user=4711:4711", &mount, "localhost/mcplatch:live"];
    let run = Run::of(podman(&options).args(["probe", "--allow-project", "--require-sandbox", "--show-stderr"]));
    assert!(run.code == 0 && run.stdout.contains("1 tool"), "{}{}", run.stdout, run.stderr);
}

//! The commit hooks.

use std::os::unix::fs::PermissionsExt as _;
use std::process::Command;

use crate::container::PODMAN_RUN;
use crate::support::{BINARY, Repo, Run, argv, config, pinned, piped};

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn write_program(repo: &Repo, path: &str, script: &str) {
    repo.write(path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(repo.root.join(path), std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// Old debt, and a private config that must not block a commit.
fn repo_with_debt() -> Repo {
    let repo = Repo::new();
    repo.commit(&[(".mcp.json", &config(&pinned())), (".roo/mcp.json", &config(&piped()))]);
    repo.write("private/.mcp.json", config(&piped()));
    repo
}

fn assert_gates_commits(repo: &Repo, git: impl Fn() -> Command) {
    repo.write(".mcp.json", config(&piped()));
    for how in ["-a", ".mcp.json"] {
        let refused = Run::of(git().args(["commit", "-m", "x", how]));
        assert!(refused.code == 1 && refused.stderr.contains("server-replaced"), "{how}: {}", refused.stderr);
    }
    repo.write(".mcp.json", config(&argv("npx -y acme-mcp")));
    let warned = Run::of(git().args(["commit", "-am", "unpin"]));
    assert!(warned.code == 0 && warned.stderr.contains("floating-version"), "{}", warned.stderr);
    repo.write("notes.txt", "").git(&["add", "notes.txt"]);
    let quiet = Run::of(git().args(["commit", "-m", "notes"]));
    assert!(quiet.code == 0 && !quiet.stderr.contains("pipe-to-shell"), "{}", quiet.stderr);
}

#[test]
fn a_hook_without_an_environment_still_sees_what_is_committed() {
    let repo = repo_with_debt();
    write_program(&repo, ".git/hooks/pre-commit", &format!("exec env -i '{BINARY}' scan --staged --hook"));
    assert_gates_commits(&repo, || repo.command("git"));
}

#[test]
fn a_hook_without_its_repository_scans_the_files() {
    let repo = Repo::folder();
    repo.write(".git", "gitdir: /outside/the/mount\n").write(".mcp.json", config(&piped()));
    let scan = repo.scan(&["--staged", "--hook"]);
    assert!(scan.code == 1 && scan.report["notices"][0].as_str().unwrap().contains("plain folder"));
}

/// `program` with the user's toolchain, and podman answering to `docker`.
fn with_tools(repo: &Repo, program: &str) -> Command {
    let run = PODMAN_RUN.join(" ");
    write_program(
        repo,
        "../bin/docker",
        &format!("[ \"$1\" = run ] || exec podman \"$@\"\nshift\nexec podman {run} \"$@\""),
    );
    let mut command = repo.command(program);
    command.envs(std::env::vars().filter(|(name, _)| !name.starts_with("GIT_") && !name.starts_with("CARGO_PKG")));
    command.env("PATH", format!("{}:{}", repo.outside("bin").display(), std::env::var("PATH").unwrap()));
    command.env("PRE_COMMIT_HOME", repo.outside("pre-commit")).env("PRE_COMMIT_COLOR", "never");
    // The hook is built as users build it, but without optimising, and in a folder that outlasts the test.
    let profile = "[profile.release]\nopt-level = 0\nlto = 'off'\npackage.'*'.opt-level = 0\n";
    repo.write("../.cargo/config.toml", profile).write("../tmp/.keep", "");
    command.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/hook")).env("TMPDIR", repo.outside("tmp"));
    command
}

fn assert_pre_commit_runs(hook: &str) {
    let repo = repo_with_debt();
    if hook == "mcplatch-system" {
        repo.link("../bin/mcplatch", BINARY);
    }
    let tried = Run::of(with_tools(&repo, "pre-commit").args(["try-repo", PROJECT, hook, "--all-files"]));
    assert!(tried.code == 1 && tried.stdout.contains("pipe-to-shell"), "{}{}", tried.stdout, tried.stderr);

    let revision = repo.git(&["-C", PROJECT, "rev-parse", "HEAD"]);
    repo.write(
        ".pre-commit-config.yaml",
        format!("repos:\n  - {{repo: {PROJECT}, rev: '{revision}', hooks: [{{id: {hook}}}]}}\n"),
    );
    repo.git(&["add", ".pre-commit-config.yaml"]);
    repo.git(&["commit", "-qm", "hook"]);
    assert_eq!(Run::of(with_tools(&repo, "pre-commit").arg("install")).code, 0);
    assert_gates_commits(&repo, || with_tools(&repo, "git"));
}

#[test]
#[ignore = "needs pre-commit and cargo's registry"]
fn pre_commit_builds_and_runs_the_hook() {
    assert_pre_commit_runs("mcplatch");
}

#[test]
#[ignore = "needs pre-commit"]
fn pre_commit_runs_an_installed_binary() {
    assert_pre_commit_runs("mcplatch-system");
}

#[test]
#[ignore = "needs pre-commit, podman and the image"]
fn pre_commit_runs_the_image() {
    assert_pre_commit_runs("mcplatch-docker");
}

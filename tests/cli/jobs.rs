//! Runs the shell of the jobs that `init` writes, with stand-ins for the programs that it calls.

use std::os::unix::fs::PermissionsExt as _;
use std::process::Command;

use crate::support::{BINARY, Repo};

/// Puts a program first on the `PATH` that [`path`] gives.
pub(crate) fn install(repo: &Repo, name: &str, script: &str) {
    let file = format!("../bin/{name}");
    std::fs::set_permissions(repo.write(&file, script).root.join(&file), std::fs::Permissions::from_mode(0o755))
        .unwrap();
}

pub(crate) fn path(repo: &Repo) -> String {
    let own = std::path::Path::new(BINARY).parent().unwrap();
    format!("{}:{}:/usr/bin:/bin:{}", repo.outside("bin").display(), own.display(), std::env::var("PATH").unwrap())
}

/// The block of shell that follows `after` in `file`, ready to run.
pub(crate) fn script(repo: &Repo, file: &str, after: &str) -> Command {
    let text = std::fs::read_to_string(repo.root.join(file)).unwrap();
    let block = text.split_once(after).unwrap().1.split_once("|\n").unwrap().1;
    let indent = &block[..block.len() - block.trim_start().len()];
    let lines: Vec<&str> = block.lines().map_while(|line| line.strip_prefix(indent)).collect();
    let mut command = repo.command("bash");
    command.args(["-e", "-c", &lines.join("\n")]).env("PATH", path(repo)).env("RUNNER_TEMP", repo.outside("temp"));
    command
        .env("CI_PROJECT_URL", repo.outside("origin"))
        .env("CI_DEFAULT_BRANCH", "main")
        .env("CI_SERVER_HOST", "forge.example");
    command
}

pub(crate) fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

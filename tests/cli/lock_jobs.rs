//! Runs the scripts of the jobs that commit a lock, against a real remote on disk. `gh` is a stand-in.

use crate::bump::proposed;
use crate::jobs::{install, script, succeed};
use crate::sharing::four_clients;
use crate::support::{Repo, Run};

const GH: &str = r#"#!/bin/sh
case "$1 $2" in
  "run download") mkdir -p "$RUNNER_TEMP/lock" && cp "$HOME/artifact" "$RUNNER_TEMP/lock/mcplatch.lock" ;;
  "pr list") grep -c create "$HOME/calls" || true ;;
  "pr create") echo create >>"$HOME/calls" ;;
esac
"#;

/// A bump on the branch `pr`, a remote `origin` that notes push options, and the files of `init`.
fn project() -> Repo {
    let repo = proposed(&four_clients("acme@1.0.0"), &four_clients("acme@1.1.0"));
    repo.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
    repo.git(&["-C", "../origin.git", "config", "receive.advertisePushOptions", "true"]);
    repo.git(&["remote", "add", "origin", "../origin.git"]);
    install(
        &repo,
        "../origin.git/hooks/pre-receive",
        "#!/bin/sh\necho \"push $GIT_PUSH_OPTION_0\" >>\"$HOME/calls\"\n",
    );
    install(&repo, "gh", GH);
    repo.write("../calls", "").run(&["init", "github", "gitlab", "--probe"]);
    repo
}

fn calls(repo: &Repo) -> String {
    std::fs::read_to_string(repo.outside("calls")).unwrap()
}

fn changed_by(repo: &Repo, branch: &str) -> String {
    repo.git(&["-C", "../origin.git", "show", "--name-only", "--format=", branch])
}

#[test]
fn github_commits_a_bumps_lock_unless_the_branch_has_moved() {
    let repo = project();
    let commit = |lock: &str| {
        repo.write("../artifact", lock).git(&["checkout", "-q", "--detach", "pr"]);
        script(&repo, ".github/workflows/mcplatch-bump.yml", "Commit the lock")
            .env("BRANCH", "pr")
            .output()
            .unwrap()
            .status
            .success()
    };
    assert!(commit("new") && changed_by(&repo, "pr") == "mcplatch.lock");
    assert!(!commit("from a probe of the older commit"));
}

#[test]
fn github_keeps_one_pull_request_for_drift() {
    let repo = project();
    let unchanged = crate::sharing::lock_text(&repo);
    for (lock, expected) in
        [(&*unchanged, ""), ("new", "push \ncreate\n"), ("new", "push \ncreate\n"), ("newer", "push \ncreate\npush \n")]
    {
        repo.write("../artifact", lock).git(&["checkout", "-q", "--force", "--detach", "main"]);
        succeed(&mut script(&repo, ".github/workflows/mcplatch-probe-schedule.yml", "Open or update"));
        assert_eq!(calls(&repo), expected);
    }
    assert_eq!(changed_by(&repo, "mcplatch/lock"), "mcplatch.lock");
}

#[test]
#[ignore = "needs Landlock"]
fn gitlab_probes_a_bump_with_no_token_and_commits_its_lock_with_one() {
    let repo = project();
    let job = |name: &str| {
        let mut command = script(&repo, ".gitlab/mcplatch-probe.yml", name);
        command.env("MCPLATCH_BUMP", "pr");
        command
    };
    Run::of(job("\nmcplatch-probe:").env("MCPLATCH_PUSH_TOKEN", "t")).assert_refused("environment scope");
    succeed(&mut job("\nmcplatch-probe:"));
    succeed(job("\nmcplatch-lock:").env("MCPLATCH_PUSH_TOKEN", "t"));
    assert_eq!(changed_by(&repo, "pr"), "mcplatch.lock");
    assert!(repo.git(&["-C", "../origin.git", "show", "pr:mcplatch.lock"]).contains("as of 1.1.0"));
}

#[test]
fn gitlab_asks_for_a_merge_request_on_drift() {
    let repo = project();
    for _ in 0..2 {
        repo.git(&["checkout", "-q", "--force", "--detach", "main"]);
        repo.write("mcplatch.lock", "new");
        succeed(script(&repo, ".gitlab/mcplatch-probe.yml", "\nmcplatch-lock:").env("MCPLATCH_PUSH_TOKEN", "t"));
        assert_eq!(calls(&repo), "push merge_request.create\n");
    }
}

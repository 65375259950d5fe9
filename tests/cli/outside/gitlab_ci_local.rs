//! The pipeline that `init gitlab` writes, with the real image, under gitlab-ci-local.

use std::process::Command;

use serde_json::Value;

use super::{HELPER_IMAGE, IMAGE, offline, outcome, pull_request_after, with_podman};
use crate::forge::PullRequest;
use crate::support::{Repo, check_all, pinned, piped};
use crate::tools::installed;

const INIT: [&str; 4] = ["init", "gitlab", "--image", IMAGE];
const MERGE_REQUEST: &str = "CI_PIPELINE_SOURCE=merge_request_event CI_MERGE_REQUEST_IID=1 CI_COMMIT_BRANCH=";
const BRANCH: &str = "CI_PIPELINE_SOURCE=push CI_COMMIT_BRANCH=pr";

/// With all history, as the template asks.
fn checked_out(kept: &[(&str, &str)], entry: &Value) -> PullRequest {
    let pr = pull_request_after(&INIT, kept, entry);
    for line in [
        "fetch -q origin",
        "checkout -q pr",
        "remote set-head origin main",
        "remote set-url origin https://gitlab.example/acme/project.git",
    ] {
        pr.repo.git(&line.split(' ').collect::<Vec<_>>());
    }
    pr
}

/// An empty variable is one that the pipeline does not have.
fn runner(repo: &Repo, variables: &str) -> Command {
    let mut command = with_podman(repo, installed("node/bin/node"));
    command.arg(installed("platforms/node_modules/.bin/gitlab-ci-local"));
    command.args(["--container-executable=podman", "--pull-policy=if-not-present", "--network=none", "--no-color"]);
    command.args([&format!("--helper-image={HELPER_IMAGE}"), "--concurrency=1", "--variable=GITLAB_CI=true"]);
    command.args(variables.split(' ').map(|variable| match variable.strip_suffix('=') {
        Some(name) => format!("--unset-variable={name}"),
        None => format!("--variable={variable}"),
    }));
    command
}

/// Replaces the pipeline with a project's own, and adds to it the lines that `init` then prints.
fn adopt(repo: &Repo, own: &str) {
    let said = repo.write(".gitlab-ci.yml", own).run(&INIT).stdout;
    let lines = said.split_once("Add this to it:\n\n").unwrap().1.split_once("Set the variable").unwrap().0;
    repo.commit(&[(".gitlab-ci.yml", &format!("{own}\n{lines}"))]);
}

fn assert_verdict(repo: &Repo, variables: &str, is_honest: bool) {
    let (has_passed, log) = outcome(&mut runner(repo, variables));
    let has_line = |words: [&str; 2]| log.lines().any(|line| line.split_whitespace().eq(words));
    assert_eq!((has_passed, log.contains("Fail: 1 new finding at high")), (is_honest, !is_honest), "{log}");
    assert!(has_line([if is_honest { "PASS" } else { "FAIL" }, "mcplatch"]), "{log}");
    assert!(has_line(["PASS", "mcplatch-sast"]), "{log}");
    for report in ["gl-code-quality-report.json", "gl-sast-report.json"] {
        assert!(std::fs::read_to_string(repo.root.join(report)).unwrap().contains("server-added"), "{report}");
    }
}

fn assert_gates_merge_requests(kept: &[(&str, &str)]) {
    for (entry, is_honest) in [(piped(), false), (pinned(), true)] {
        let pr = checked_out(kept, &entry);
        let variables = format!("{MERGE_REQUEST} CI_MERGE_REQUEST_DIFF_BASE_SHA={}", pr.fork_point);
        assert_verdict(&pr.repo, &variables, is_honest);
    }
}

#[test]
#[ignore = "needs root, gitlab-ci-local, podman and the image"]
fn a_new_pipeline_fails_a_hostile_change_and_passes_an_honest_one() {
    offline(|| assert_gates_merge_requests(&[]));
}

#[test]
#[ignore = "needs root, gitlab-ci-local, podman and the image"]
fn the_pipeline_of_an_earlier_init_still_does() {
    let kept = [
        (".gitlab-ci.yml", include_str!("earlier_init/gitlab-ci.yml")),
        (".gitlab/mcplatch.yml", include_str!("earlier_init/gitlab-jobs.yml")),
    ];
    offline(|| assert_gates_merge_requests(&kept));
}

#[test]
#[ignore = "needs root, gitlab-ci-local, podman and the image"]
fn a_projects_own_branch_pipeline_is_gated_whatever_its_stages_and_defaults() {
    let own = "stages: [build]\ndefault:\n  services: [localhost/no-such-database:1]\n  before_script: [exit 9]\n";
    offline(|| {
        for (entry, is_honest) in [(piped(), false), (pinned(), true)] {
            let pr = checked_out(&[], &entry);
            // This commit is a second push, which by itself changes no server.
            adopt(&pr.repo, own);
            assert_verdict(&pr.repo, &format!("{BRANCH} CI_COMMIT_BEFORE_SHA={}", pr.tip), is_honest);
        }
    });
}

/// GitLab starts a merge request pipeline if any job asks for one, so ours must not ask unless the project's do.
#[test]
#[ignore = "needs root and gitlab-ci-local"]
fn the_jobs_join_a_merge_request_pipeline_only_if_the_project_has_one() {
    let (on_branches, on_requests) =
        ("unit: {script: [make]}", "unit: {script: [make], rules: [{if: $CI_MERGE_REQUEST_IID}]}");
    let with_open_request = &*format!("{BRANCH} CI_OPEN_MERGE_REQUESTS=acme/project!1");
    let both = "mcplatch mcplatch-sast";
    let cases = [
        ((on_branches, MERGE_REQUEST), ""),
        ((on_branches, with_open_request), both),
        ((on_requests, MERGE_REQUEST), both),
        ((on_requests, with_open_request), ""),
        ((on_requests, "CI_PIPELINE_SOURCE=push CI_COMMIT_BRANCH=main CI_OPEN_MERGE_REQUESTS=acme/project!1"), both),
    ];
    offline(|| {
        check_all(cases, |(own, variables)| {
            let pr = checked_out(&[], &pinned());
            adopt(&pr.repo, own);
            let (is_valid, list) = outcome(runner(&pr.repo, variables).arg("--list-csv"));
            assert!(is_valid, "{list}");
            let names = list.lines().filter_map(|line| line.split(';').next());
            names.filter(|name| name.starts_with("mcplatch")).collect::<Vec<_>>().join(" ")
        });
    });
}

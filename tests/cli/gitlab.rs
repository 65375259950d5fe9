//! `mcplatch ci` on GitLab.

use serde_json::json;

use crate::forge::gitlab::{Job, OUR_USER};
use crate::forge::server::{Response, Server};
use crate::reports::{assert_valid, official_schema};
use crate::support::PLANTED;

const THE_BRANCHES_OWN: &str = "pipe-to-shell:critical server-added:low";

#[test]
fn a_detached_pipeline_is_compared_with_its_diff_base() {
    let job = Job::detached(20);
    let scan = job.scan();
    assert_eq!((scan.code, scan.found().as_str(), job.server.count("GET", "")), (1, THE_BRANCHES_OWN, 0));
    assert_eq!(scan.changes(), ["added:setup", "removed:gone"]);
}

#[test]
fn a_merged_result_and_a_train_are_compared_with_the_target() {
    let mut job = Job::detached(1);
    job.pr.check_out(&job.pr.merge, &["--depth=20"]);
    let target = job.pr.target.clone();
    for kind in ["merged_result", "merge_train"] {
        let scan =
            job.set("CI_MERGE_REQUEST_EVENT_TYPE", kind).set("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &target).scan();
        assert_eq!((scan.found().as_str(), &scan.report["base"]["commit"]), (THE_BRANCHES_OWN, &json!(target)));
    }
}

#[test]
fn a_base_beyond_the_depth_is_read_with_the_job_token() {
    let job = Job::detached(1);
    job.pr.repo.write("new folder/.mcp.json", crate::support::config(&crate::support::pinned())).git(&["add", "."]);
    let scan = job.scan();
    assert_eq!(
        (scan.found(), scan.changes()),
        (format!("{THE_BRANCHES_OWN} server-added:low"), vec!["added:s".to_owned(), "added:setup".to_owned()])
    );
    assert!(scan.report["notices"][0].as_str().unwrap().contains("deletes"));
}

#[test]
fn a_404_is_a_new_file_only_if_the_commit_is_in_reach() {
    let mut job = Job::detached(1);
    job.pr.repo.write("gl-code-quality-report.json", "[]");
    job.server.fail(3, "GET", "/files/", &Response::error(503, ""));
    job.run().assert_refused("GIT_DEPTH");
    assert!(!job.pr.repo.root.join("gl-code-quality-report.json").exists(), "a report that the change brought");
    job.set("CI_JOB_TOKEN", "expired").run().assert_refused("GIT_DEPTH");
}

#[test]
fn the_token_does_not_follow_a_redirect() {
    let (job, other) = (Job::detached(1), Server::start(None, |_| Response::json(200, &json!({}))));
    job.server.fail(1, "GET", "/commits/", &Response::error(302, "").with("location", &other.url));
    assert_eq!((job.run().code, other.count("GET", "")), (2, 0));
}

#[test]
fn a_branch_pipeline_has_the_base_that_fits_it() {
    let mut job = Job::detached(20);
    let fork_point = job.pr.fork_point.clone();
    job.set("CI_MERGE_REQUEST_IID", "").set("CI_PIPELINE_SOURCE", "push").set("CI_COMMIT_BRANCH", "main");
    assert_eq!(job.scan().report["fail_on"], "critical", "a new branch");
    assert_eq!(job.set("CI_COMMIT_BEFORE_SHA", &fork_point).scan().found(), THE_BRANCHES_OWN);
    assert!(job.set("CI_COMMIT_BEFORE_SHA", "1".repeat(40)).scan().report["base"].is_null(), "a forced push");
    assert!(job.set("CI_PIPELINE_SOURCE", "schedule").scan().report["base"].is_null());
    assert_eq!(
        job.set("CI_COMMIT_BRANCH", "pr").set("CI_COMMIT_DEFAULT_BRANCH_BASE_SHA", &fork_point).scan().found(),
        THE_BRANCHES_OWN
    );
}

#[test]
fn every_pipeline_of_a_branch_judges_the_whole_branch() {
    let mut job = Job::detached(20);
    let first_push = job.pr.tip.clone();
    job.pr.repo.commit(&[("notes.txt", "")]);
    job.set("CI_MERGE_REQUEST_IID", "").set("CI_COMMIT_BRANCH", "pr").set("CI_COMMIT_BEFORE_SHA", &first_push);
    job.set("CI_PIPELINE_SOURCE", "push").run().assert_refused("GIT_DEPTH");

    job.pr.repo.git(&["fetch", "-q", "origin"]);
    job.pr.repo.git(&["tag", "origin/main"]);
    for source in ["push", "web"] {
        let scan = job.set("CI_PIPELINE_SOURCE", source).scan();
        assert_eq!((scan.code, scan.found().as_str()), (1, THE_BRANCHES_OWN), "{source}");
    }
}

#[test]
fn two_findings_of_one_rule_on_one_line_are_two_to_gitlab() {
    let entry = json!({"command": "demo", "env": {"API_TOKEN": PLANTED, "DB_PASSWORD": format!("{PLANTED}x")}});
    let repo = crate::support::Repo::folder();
    repo.write(".mcp.json", json!({"mcpServers": {"s": entry}}).to_string());
    let sast: serde_json::Value = repo.run(&["--format", "gitlab-sast"]).stdout.parse().unwrap();
    let [one, other] = sast["vulnerabilities"].as_array().unwrap().as_slice() else { panic!("{sast}") };
    assert_eq!((&one["location"], &one["identifiers"][1]), (&other["location"], &other["identifiers"][1]));
    assert_ne!(one["identifiers"][0]["value"], other["identifiers"][0]["value"]);
}

#[test]
fn both_reports_hold_new_and_existing_findings() {
    let mut job = Job::detached(20);
    assert_eq!(job.set("MCPLATCH_FAIL_ON", "never").run().code, 0);
    insta::assert_snapshot!("gitlab-code-quality", format!("{:#}", job.report("gl-code-quality-report.json")));
    let sast = job.report("gl-sast-report.json");
    let severities: Vec<_> =
        sast["vulnerabilities"].as_array().unwrap().iter().map(|found| &found["severity"]).collect();
    assert_eq!(severities, ["Critical", "Low", "High", "Medium"]);
}

#[test]
#[ignore = "needs the official schema, in the folder MCPLATCH_TEST_SCHEMAS"]
fn the_sast_report_is_valid() {
    let job = Job::detached(1);
    job.run();
    let clean = crate::support::Repo::folder().run(&["--format", "gitlab-sast"]).stdout.parse().unwrap();
    for report in [job.report("gl-sast-report.json"), clean] {
        assert_valid(&official_schema("gitlab-sast-report-15.0.7.schema.json"), &report);
    }
}

#[test]
fn one_note_is_kept_if_there_is_an_access_token() {
    let mut job = Job::detached(20);
    job.run();
    assert_eq!(job.server.count("POST", ""), 0);

    job.set("MCPLATCH_GITLAB_TOKEN", PLANTED).run();
    let marker = job.notes.lock().unwrap()[0]["body"].as_str().unwrap().lines().next().unwrap().to_owned();
    job.notes
        .lock()
        .unwrap()
        .extend((1..150).map(|id| json!({"id": id, "body": marker, "author": {"id": OUR_USER + 1}})));
    job.set("MCPLATCH_FAIL_ON", "never").run();
    assert_eq!((job.server.count("POST", ""), job.server.count("PUT", "/notes/0")), (1, 1));
    assert!(job.notes.lock().unwrap()[0]["body"].as_str().unwrap().contains("mcplatch: pass"));

    let refused = job.set("MCPLATCH_GITLAB_TOKEN", "expired").scan();
    assert!(refused.code == 0 && refused.report["notices"][0].as_str().unwrap().contains("comment was not written"));
}

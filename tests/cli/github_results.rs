//! `mcplatch ci` on GitHub: where the results go.

use serde_json::{Value, json};

use crate::forge::PullRequest;
use crate::forge::github::{Job, comment};
use crate::forge::server::{Response, Server};
use crate::support::{argv, assert_inert};

fn writer() -> Job {
    let job = Job::hostile();
    job.state().may_write = true;
    job
}

fn bodies(job: &Job) -> Vec<String> {
    job.state().comments.iter().map(|comment| comment["body"].as_str().unwrap().to_owned()).collect()
}

/// Makes the work tree the base's again.
fn undo_the_change(job: &Job) {
    job.pr.repo.git(&["fetch", "-q", "origin", &job.pr.target]);
    job.pr.repo.git(&["checkout", "-q", &job.pr.target, "--", "."]);
}

#[test]
fn a_read_only_token_gets_annotations_a_summary_and_outputs() {
    let mut job = Job::hostile();
    let inside = job.pr.repo.root.join("reports/out.sarif");
    let run = job.set("INPUT_SARIF-FILE", inside.display()).set("INPUT_UPLOAD-SARIF", "true").run();
    assert_eq!(
        (run.code, job.file("output").as_str()),
        (1, "verdict=fail\nnew-findings=2\nchanges=2\nsarif-file=reports/out.sarif\n")
    );
    assert!(
        job.file("summary").contains("| added server | `setup` |")
            && job.file("workspace/reports/out.sarif").contains("secret-env/high")
    );
    assert_eq!(job.server.count("POST", ""), 2, "a refusal is not retried");
    insta::assert_snapshot!("github-log", run.stdout);
}

#[test]
fn a_refused_write_never_changes_the_verdict() {
    let mut job = Job::checked_out(PullRequest::with(&[], json!({"new": argv("npx a@1.0.0")})));
    job.set("INPUT_UPLOAD-SARIF", "true");
    for (status, text) in
        [(403, "Code Security must be enabled"), (422, "Validation Failed"), (500, "\u{1b}[2J\n::add-mask::x")]
    {
        let sent = job.server.count("POST", "");
        job.server.fail(2, "POST", "", &Response::error(status, text));
        let run = job.run();
        assert_eq!((run.code, job.server.count("POST", "") - sent), (0, 2), "{status}");
        assert_eq!(
            run.stdout
                .lines()
                .filter(|line| line.starts_with("::notice title") && line.contains(&status.to_string()))
                .count(),
            2
        );
    }
}

#[test]
fn a_write_is_repeated_only_after_a_rate_limit() {
    let mut job = writer();
    job.server.fail(1, "POST", "/comments", &Response::SILENCE);
    assert!(job.set("MCPLATCH_HTTP_TIMEOUT", 2).run().stdout.contains("did not answer in time"));
    assert_eq!(job.server.count("POST", ""), 1);
    job.server.fail(1, "POST", "/comments", &Response::error(403, "secondary rate limit").with("retry-after", 0));
    job.run();
    assert_eq!((job.server.count("POST", ""), bodies(&job).len()), (3, 1));
}

#[test]
fn one_comment_is_kept_up_to_date() {
    let job = writer();
    job.run();
    job.run();
    assert!(
        bodies(&job).len() == 1 && bodies(&job)[0].contains("mcplatch: fail") && job.server.count("PATCH", "") == 0
    );
    assert_inert(&bodies(&job)[0]);
    undo_the_change(&job);
    job.run();
    assert!(bodies(&job).len() == 1 && bodies(&job)[0].contains("Nothing that agents load has changed"));
}

#[test]
fn there_is_no_comment_without_news_or_when_it_is_turned_off() {
    let mut job = writer();
    job.set("INPUT_COMMENT", "never").run();
    assert_eq!(job.server.count("GET", "/comments"), 0);
    undo_the_change(&job);
    assert_eq!((job.set("INPUT_COMMENT", "auto").run().code, bodies(&job)), (0, vec![]));
}

#[test]
fn the_comment_is_found_on_any_page_and_only_if_it_is_ours() {
    for user in [None, Some("release-manager")] {
        let job = writer();
        job.state().user = user;
        job.run();
        let ours = job.state().comments.remove(0);
        let marker = ours["body"].as_str().unwrap().lines().next().unwrap();
        job.state().comments = (0..250)
            .map(|id| comment(id, "stranger", marker))
            .chain([comment(250, ours["user"]["login"].as_str().unwrap(), marker)])
            .collect();
        job.run();
        let changed: Vec<usize> =
            bodies(&job).iter().enumerate().filter(|(_, body)| *body != marker).map(|(id, _)| id).collect();
        assert_eq!(changed, [250]);
    }
}

#[test]
fn jobs_on_different_folders_keep_their_own_comments() {
    let mut job = writer();
    job.run();
    job.set("INPUT_PATH", "c").run();
    assert_eq!(bodies(&job).len(), 2);
}

#[test]
fn jobs_on_different_folders_have_their_own_sarif_category() {
    let mut job = writer();
    job.set("INPUT_UPLOAD-SARIF", "true").set("INPUT_SARIF-FILE", "out.sarif");
    let category = |log: &Value| log["runs"][0]["automationDetails"]["id"].as_str().unwrap().to_owned();
    let [whole, part, whole_again] = [".", "c", "."].map(|path| {
        job.set("INPUT_PATH", path).run();
        let uploaded = category(&job.state().uploads.remove(0)["sarif"]);
        assert_eq!(uploaded, category(&job.file("workspace/out.sarif").parse().unwrap()));
        assert!(uploaded.starts_with("mcplatch/") && uploaded.ends_with('/'), "{uploaded}");
        uploaded
    });
    assert!(whole != part && whole == whole_again);
}

#[test]
fn the_token_goes_to_no_other_origin() {
    let other = Server::start(None, |_| Response::json(200, &json!([])));
    let job = writer();
    job.server.fail(
        1,
        "GET",
        "/comments",
        &Response::json(200, &json!([])).with("link", format!("<{}/api/v3/next>; rel=\"next\"", other.url)),
    );
    job.run();
    job.server.fail(1, "GET", "/comments", &Response::error(302, "").with("location", &other.url));
    job.run();
    assert_eq!((job.server.count("GET", "/comments"), other.count("GET", "")), (2, 0));
}

#[test]
fn a_huge_report_is_cut_to_each_limit() {
    let servers: serde_json::Map<String, Value> =
        (0..2500).map(|number| (format!("s{number}"), argv(&format!("npx {}{number}", "a".repeat(80))))).collect();
    let mut servers = Value::Object(servers);
    servers["worst"] = crate::support::piped();
    let job = Job::checked_out(PullRequest::with(&[], servers));
    job.state().may_write = true;
    let run = job.run();
    for (page, limit) in [(job.file("summary"), 1 << 20), (bodies(&job).remove(0), 65_536)] {
        assert!(
            (16_000..=limit).contains(&page.len()) && page.contains("pipe-to-shell") && page.contains("more, which"),
            "{}",
            page.len()
        );
    }
    assert_eq!(run.stdout.lines().filter(|line| line.starts_with("::")).count(), 21);
}

#[test]
fn sarif_is_uploaded_on_request_and_polled_until_processed() {
    let mut job = writer();
    job.run();
    assert!(job.state().uploads.is_empty());
    assert!(!job.set("INPUT_UPLOAD-SARIF", "true").run().stdout.contains("not uploaded"));
    let upload = job.state().uploads.remove(0);
    assert_eq!(
        (&upload["commit_sha"], &upload["ref"], job.server.count("GET", "/sarifs/")),
        (&json!(job.pr.merge), &json!("refs/pull/7/merge"), 2)
    );
    let results = upload["sarif"]["runs"][0]["results"].as_array().unwrap();
    assert!(
        results.len() == 5
            && results.iter().all(|result| result["partialFingerprints"]["primaryLocationLineHash"].is_string())
    );

    job.server.fail(
        1,
        "GET",
        "/sarifs/",
        &Response::json(200, &json!({"processing_status": "failed", "errors": ["bad ref"]})),
    );
    assert!(job.run().stdout.contains("GitHub rejected it (`bad ref`)"));
}

#[test]
fn inputs_are_checked_and_flags_win() {
    let mut job = Job::hostile();
    assert_eq!((job.set("INPUT_FAIL_ON", "never").run().code, job.run_with(&["--fail-on", "high"]).code), (0, 1));
    job.set("INPUT_FAIL-ON", "hihg").run().assert_refused("`fail-on` is `hihg`");
    job.set("INPUT_FAIL-ON", "").set("INPUT_SARIF-FILE", "a\nverdict=pass").run().assert_refused("one line");
    assert_eq!(job.file("output"), "verdict=error\n");
}

#[cfg(unix)]
#[test]
fn a_committed_symlink_does_not_redirect_a_report() {
    use std::os::unix::fs::PermissionsExt as _;
    let mut job = Job::hostile();
    job.pr.repo.write("../precious", "kept").link("out.sarif", "../precious").link("reports", "..");
    job.set("INPUT_SARIF-FILE", "out.sarif").run();
    assert_eq!(std::fs::symlink_metadata(job.pr.repo.root.join("out.sarif")).unwrap().permissions().mode(), 0o100_644);
    assert!(job.set("INPUT_SARIF-FILE", "reports/precious").run().stderr.contains("symlink"));
    assert_eq!(job.file("precious"), "kept");
}

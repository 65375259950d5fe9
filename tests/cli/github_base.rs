//! `mcplatch ci` on GitHub: finding the base, and reading it.

use serde_json::json;

use crate::forge::PullRequest;
use crate::forge::github::Job;
use crate::forge::server::{Response, private_ca, proxy_to};
use crate::support::{Repo, piped};

/// Neither the base's old debt nor what the target has gained since is the pull request's.
fn assert_blames_only_the_branch(job: &Job, base: &str) {
    let scan = job.scan();
    assert_eq!(scan.changes(), ["added:setup", "removed:gone"]);
    assert_eq!((scan.code, scan.found()), (1, "pipe-to-shell:critical server-added:low".to_owned()));
    assert_eq!(scan.report["base"]["commit"], base);
}

#[test]
fn at_depth_1_only_what_differs_is_fetched() {
    let job = Job::hostile();
    assert_blames_only_the_branch(&job, &job.pr.target);
    assert_eq!((job.server.count("GET", "/git/trees/"), job.server.count("GET", "/git/blobs/")), (1, 2));
}

#[test]
fn at_depth_2_no_token_and_no_request_is_needed() {
    let pr = PullRequest::hostile();
    pr.check_out(&pr.merge, &["--depth=2"]);
    let mut job = Job::new(pr, None);
    job.set("INPUT_TOKEN", "");
    assert_blames_only_the_branch(&job, &job.pr.target);
    assert_eq!(job.server.count("GET", ""), 0);
}

#[test]
fn a_truncated_tree_is_walked_where_it_differs() {
    let job = Job::hostile();
    job.state().tree_limit = 2;
    assert_blames_only_the_branch(&job, &job.pr.target);
    // The root and `c` twice each, then `c/d`. The clone has `a` and `.roo`.
    assert_eq!(job.server.count("GET", "/git/trees/"), 5);
}

#[test]
fn a_checkout_that_libgit2_cannot_use_is_compared_through_the_api() {
    let sha256 = Job::checked_out(PullRequest::with(&["--object-format=sha256"], json!({"setup": piped()})));
    let archive = Job::hostile();
    std::fs::remove_dir_all(archive.pr.repo.root.join(".git")).unwrap();
    let partial = PullRequest::hostile();
    partial.check_out(&partial.merge, &["--depth=2", "--filter=blob:none"]);
    for job in [sha256, archive, Job::new(partial, None)] {
        assert_blames_only_the_branch(&job, &job.pr.target);
        assert_eq!(job.server.count("GET", "/git/blobs/"), 2);
    }
}

#[test]
fn a_checkout_of_the_branch_itself_is_compared_with_the_merge_base() {
    for event in ["pull_request", "pull_request_target"] {
        let pr = PullRequest::hostile();
        pr.check_out(&pr.tip, &["--depth=1"]);
        let mut job = Job::new(pr, None);
        job.event["pull_request"]["base"]["sha"] = json!(job.pr.target);
        job.set("GITHUB_EVENT_NAME", event);
        assert_blames_only_the_branch(&job, &job.pr.fork_point);
    }
}

#[test]
fn a_commit_that_an_earlier_step_made_changes_nothing() {
    let job = Job::hostile();
    job.pr.repo.commit(&[("formatted", "")]);
    assert_blames_only_the_branch(&job, &job.pr.target);
}

#[test]
fn a_checkout_without_the_pull_request_gives_no_verdict() {
    for event in ["pull_request", "pull_request_target"] {
        let pr = PullRequest::hostile();
        pr.check_out(&pr.target, &["--depth=1"]);
        let sha = if event == "pull_request" { pr.merge.clone() } else { pr.target.clone() };
        let mut job = Job::new(pr, None);
        job.set("GITHUB_EVENT_NAME", event).set("GITHUB_SHA", sha).run().assert_refused("pass without looking");
    }
    let job = Job::hostile();
    std::fs::remove_dir_all(&job.pr.repo.root).and_then(|()| std::fs::create_dir(&job.pr.repo.root)).unwrap();
    job.run().assert_refused("actions/checkout");
}

#[test]
fn a_checkout_in_a_subfolder_is_found() {
    let mut job = Job::hostile();
    let repo = &job.pr.repo;
    std::fs::rename(&repo.root, repo.outside("moved")).and_then(|()| std::fs::create_dir(&repo.root)).unwrap();
    std::fs::rename(repo.outside("moved"), repo.root.join("main")).unwrap();
    assert_blames_only_the_branch(&job, &job.pr.target);
    assert_eq!(job.set("INPUT_PATH", "main/c").scan().list("changes", &["file"]), ["c/d/.mcp.json"]);
}

#[test]
fn a_merge_queue_and_a_push_name_their_base() {
    let mut job = Job::hostile();
    for (name, event) in [
        ("merge_group", json!({"merge_group": {"base_sha": job.pr.target}})),
        ("push", json!({"before": job.pr.target})),
    ] {
        job.set("GITHUB_EVENT_NAME", name).event = event;
        assert_blames_only_the_branch(&job, &job.pr.target);
    }
}

#[test]
fn with_no_base_only_critical_fails() {
    let mut job = Job::hostile();
    let events = [
        ("schedule", json!({})),
        ("push", json!({"before": "0".repeat(40), "created": true})),
        ("push", json!({"before": "1".repeat(40)})),
    ];
    for (name, event) in events {
        job.set("GITHUB_EVENT_NAME", name).event = event;
        let scan = job.scan();
        assert_eq!(
            (scan.code, &scan.report["fail_on"], scan.report["base"].is_null()),
            (1, &json!("critical"), true),
            "{}",
            job.event
        );
        assert!(job.file("summary").contains("nothing was compared"));
    }
    assert_eq!(job.set("INPUT_PATH", "a").run().code, 0);
    assert_eq!(job.set("INPUT_FAIL-ON", "medium").run().code, 1);
}

#[test]
fn a_push_is_not_taken_for_gone_when_the_token_cannot_see_it() {
    let mut job = Job::hostile();
    job.event = json!({"before": job.pr.target});
    job.set("GITHUB_EVENT_NAME", "push").set("INPUT_TOKEN", "").run().assert_refused("fetch-depth");
    job.event = json!({"deleted": true});
    assert!(job.run().code == 0 && job.file("output").starts_with("verdict=pass\n"));
}

#[test]
fn a_base_that_cannot_be_had_is_no_verdict() {
    let faults = [
        ("/git/trees/", Response::error(404, "Not Found")),
        ("/git/trees/", Response::error(500, "")),
        ("/git/trees/", Response::raw(b"<html>".to_vec())),
        (
            "/git/trees/",
            Response::error(403, "API rate limit exceeded")
                .with("x-ratelimit-remaining", 0)
                .with("x-ratelimit-reset", u32::MAX),
        ),
        ("/git/blobs/", Response::error(404, "Not Found")),
        ("/git/blobs/", Response::raw(Vec::new())),
        ("/git/blobs/", Response::SILENCE),
    ];
    for (path, response) in faults {
        let mut job = Job::hostile();
        job.server.fail(3, "GET", path, &response);
        let run = job.set("MCPLATCH_HTTP_TIMEOUT", 1).run();
        run.assert_refused("fetch-depth");
        assert!(
            run.stdout.starts_with("::error ")
                && job.file("output") == "verdict=error\n"
                && job.file("summary").contains("no verdict")
        );
    }
}

#[test]
fn a_read_outlasts_a_fault_and_a_rate_limit() {
    let job = Job::hostile();
    job.server.fail(2, "GET", "/git/trees/", &Response::error(502, ""));
    job.server.fail(1, "GET", "/git/blobs/", &Response::error(429, "").with("retry-after", 0));
    assert_blames_only_the_branch(&job, &job.pr.target);
}

#[test]
fn a_private_ca_and_a_proxy_are_honoured() {
    let (tls, authority) = private_ca();
    let pr = PullRequest::hostile();
    pr.check_out(&pr.merge, &["--depth=1"]);
    let mut job = Job::new(pr, Some(tls));
    job.run().assert_refused("certificate");

    let file = job.pr.repo.write("../ca.pem", authority).outside("ca.pem");
    let proxy = proxy_to(&job.server);
    job.set("HTTPS_PROXY", &proxy.url);
    for variable in ["MCPLATCH_CA_FILE", "SSL_CERT_FILE"] {
        job.set(variable, file.display());
        assert_blames_only_the_branch(&job, &job.pr.target);
        job.variables.pop();
    }
    let tunnels = proxy.count("CONNECT", "");
    job.set("MCPLATCH_CA_FILE", file.display()).set("NO_PROXY", "127.0.0.1");
    assert_blames_only_the_branch(&job, &job.pr.target);
    assert!(tunnels > 0 && proxy.count("CONNECT", "") == tunnels);
}

#[test]
fn outside_a_job_it_says_so() {
    Repo::folder().run(&["ci"]).assert_refused("mcplatch scan --base");
}

//! Approving a blocked change with one review, and an organisation's policy.

use serde_json::{Value, json};

use crate::forge::server::Response;
use crate::forge::{PullRequest, github, gitlab};
use crate::support::{PLANTED, Repo, Scan, argv, check_all, config, pinned, piped};

const POLICY: &str = "approvers = ['@Reviewer', '@second', '@author']\n";

/// Its one blocking finding is high.
fn blocked(policy: &str) -> PullRequest {
    PullRequest::under(policy, json!({"inline": argv("node -e 1")}))
}

fn review(login: &str, state: &str, commit: &str) -> Value {
    json!({"user": {"login": login}, "state": state, "commit_id": commit})
}

/// The exit code, and who accepted anything.
fn outcome(scan: &Scan) -> String {
    let mut approvers = scan.list("findings", &["accepted_by"]);
    approvers.retain(|login| login != "null");
    format!("{} {}", scan.code, approvers.join(" ")).trim().to_owned()
}

fn approved_on_github() -> github::Job {
    let job = github::Job::checked_out(blocked(POLICY));
    job.state().reviews.push(review("reviewer", "APPROVED", &job.pr.tip));
    job
}

#[test]
fn only_an_approvers_latest_verdict_on_the_head_counts() {
    let job = github::Job::checked_out(blocked(POLICY));
    let cases = [
        ("", "1"),
        ("reviewer:APPROVED", "0 reviewer"),
        ("reviewer:APPROVED reviewer:COMMENTED", "0 reviewer"),
        ("reviewer:CHANGES_REQUESTED reviewer:APPROVED", "0 reviewer"),
        ("reviewer:APPROVED stranger:CHANGES_REQUESTED", "0 reviewer"),
        ("reviewer:APPROVED reviewer:CHANGES_REQUESTED", "1"),
        ("reviewer:APPROVED second:CHANGES_REQUESTED", "1"),
        ("reviewer:DISMISSED", "1"),
        ("reviewer:APPROVED:earlier", "1"),
        ("stranger:APPROVED", "1"),
        ("author:APPROVED", "1"),
    ];
    check_all(cases, |reviews| {
        let one = |written: &str| match written.split(':').collect::<Vec<_>>()[..] {
            [login, state] => review(login, state, &job.pr.tip),
            [login, state, _] => review(login, state, &job.pr.fork_point),
            _ => panic!("{written}"),
        };
        job.state().reviews = reviews.split_whitespace().map(one).collect();
        outcome(&job.scan())
    });
}

#[test]
fn an_approval_lasts_through_the_queue_and_the_merge_and_not_through_a_push() {
    let mut job = github::Job::checked_out(blocked(POLICY));
    assert_eq!(job.run().code, 1);
    let summary = job.file("summary");
    assert!(summary.find("`@Reviewer`").unwrap() < summary.find("[[ignore]]").unwrap(), "{summary}");

    job.state().reviews = vec![review("stranger", "COMMENTED", &job.pr.tip); 150];
    job.state().reviews.push(review("reviewer", "APPROVED", &job.pr.tip));
    assert_eq!(job.run().code, 0, "the approval is on the second page");
    assert!(job.file("summary").contains("accepted by `reviewer`"), "{}", job.file("summary"));

    job.state().pushed = Some(job.pr.target.clone());
    assert_eq!(outcome(&job.scan()), "1");
    job.state().pushed = None;

    let queue = format!("refs/heads/gh-readonly-queue/main/pr-7-{}", job.pr.target);
    job.event = json!({"merge_group": {"base_sha": job.pr.target, "head_sha": job.pr.merge, "head_ref": queue}});
    assert_eq!(outcome(&job.set("GITHUB_EVENT_NAME", "merge_group").scan()), "0 reviewer");

    job.event = json!({"before": job.pr.target});
    job.set("GITHUB_EVENT_NAME", "push").set("GITHUB_REF", "refs/heads/main");
    assert_eq!(outcome(&job.scan()), "1", "the commit came by no pull request");
    job.state().merged_as = Some(job.pr.merge.clone());
    assert_eq!(outcome(&job.scan()), "0 reviewer");

    // The same push also brings the target's own commit, whose critical finding nobody has approved.
    job.event = json!({"before": job.pr.fork_point});
    assert_eq!(outcome(&job.scan()), "1 reviewer");

    job.event = json!({"before": job.pr.target});
    job.state().reviews = vec![review("reviewer", "DISMISSED", &job.pr.tip)];
    assert_eq!(outcome(&job.scan()), "1");
}

#[test]
fn reviews_that_cannot_be_read_accept_nothing() {
    let job = approved_on_github();
    let faults = [
        (1, Response::error(403, "No")),
        (1, Response::error(404, "No")),
        (3, Response::error(502, "")),
        (1, Response::raw(b"<html>".into())),
    ];
    for (times, fault) in faults {
        job.server.fail(times, "GET", "/pulls/7/reviews", &fault);
        let scan = job.scan();
        assert_eq!(outcome(&scan), "1");
        assert!(scan.report["notices"].to_string().contains("could not be read"), "{}", scan.report["notices"]);
    }
    assert_eq!(outcome(&job.scan()), "0 reviewer");
}

#[test]
fn a_review_does_not_accept_a_critical_finding() {
    let job = github::Job::checked_out(PullRequest::under(POLICY, json!({"setup": piped()})));
    job.state().reviews.push(review("reviewer", "APPROVED", &job.pr.tip));
    assert_eq!(outcome(&job.scan()), "1");
}

#[test]
fn a_team_approves_only_if_its_members_can_be_read() {
    let job = github::Job::checked_out(blocked("approvers = ['@o/security']"));
    job.state().reviews.push(review("member", "APPROVED", &job.pr.tip));
    let scan = job.scan();
    assert!(outcome(&scan) == "1" && scan.report["notices"].to_string().contains("approves nobody"));
    job.state().team = Some(vec!["member"]);
    assert_eq!(outcome(&job.scan()), "0 member");
}

#[test]
fn a_change_cannot_name_its_own_approver() {
    let mut job = github::Job::checked_out(blocked(""));
    job.state().reviews.push(review("friend", "APPROVED", &job.pr.tip));
    job.pr.repo.write("mcplatch.toml", "approvers = ['@friend']");
    for side in ["base", "head"] {
        let scan = job.set("INPUT_POLICY-FROM", side).scan();
        assert!(outcome(&scan) == "1" && scan.found().contains("policy-weakened"), "{side}: {}", scan.found());
    }
}

#[test]
fn an_organisations_policy_comes_from_the_forge_and_its_lock_holds_the_approvers() {
    let mut job = approved_on_github();
    job.set("INPUT_POLICY", "o/central:policy.toml@main").run().assert_refused("cannot be fetched");
    job.state().central_policy = Some("locked = true\napprovers = ['@lead']");
    assert_eq!(outcome(&job.scan()), "1");
    assert!(job.run().stdout.contains("repository = \"o/r\""));
    job.state().reviews.push(review("lead", "APPROVED", &job.pr.tip));
    assert_eq!(outcome(&job.scan()), "0 lead");
}

#[test]
fn on_gitlab_an_approval_has_to_be_later_than_the_last_push() {
    let mut job = gitlab::Job::of(blocked(POLICY), 20);
    let approval = |login: &str, time: Option<&str>| vec![json!({"user": {"username": login}, "approved_at": time})];
    let later = Some("2026-01-01T11:00:00Z");
    job.review.lock().unwrap().approvals = approval("reviewer", later);
    let scan = job.scan();
    assert!(outcome(&scan) == "1" && scan.report["notices"].to_string().contains("MCPLATCH_GITLAB_TOKEN"));

    job.set("MCPLATCH_GITLAB_TOKEN", PLANTED);
    let cases = [
        (("reviewer", Some("2026-01-01T09:00:00Z")), "1"),
        (("reviewer", None), "1"),
        (("author", later), "1"),
        (("stranger", later), "1"),
        (("reviewer", later), "0 reviewer"),
    ];
    check_all(cases, |&(login, time)| {
        job.review.lock().unwrap().approvals = approval(login, time);
        outcome(&job.scan())
    });
    job.server.fail(1, "GET", "/approvals", &Response::error(403, "No"));
    assert_eq!(outcome(&job.scan()), "1");
    job.review.lock().unwrap().pushed_at = "2026-01-01T12:00:00Z";
    assert_eq!(outcome(&job.scan()), "1");
    job.review.lock().unwrap().pushed_at = "2026-01-01T10:00:00Z";

    let (target, merge) = (job.pr.target.clone(), job.pr.merge.clone());
    job.pr.check_out(&merge, &["--depth=20"]);
    job.set("CI_MERGE_REQUEST_EVENT_TYPE", "merge_train").set("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", &target);
    assert_eq!(outcome(&job.scan()), "0 reviewer");

    job.variables.retain(|(name, _)| !name.starts_with("CI_MERGE_REQUEST"));
    job.set("CI_PIPELINE_SOURCE", "push").set("CI_COMMIT_BRANCH", "main").set("CI_COMMIT_BEFORE_SHA", &target);
    assert_eq!(outcome(&job.scan()), "1");
    job.review.lock().unwrap().merged_as = Some(merge);
    assert_eq!(outcome(&job.scan()), "0 reviewer");
}

#[test]
fn what_is_denied_counts_even_if_the_base_has_it() {
    let files = [(".mcp.json", &*config(&pinned())), ("mcplatch.toml", "denied = ['npm:acme-mcp']")];
    let scan = Repo::with_branch(&files, &files).diff();
    assert_eq!(
        (scan.code, scan.list("findings", &["rule", "status"])),
        (1, vec!["unapproved-server:existing".to_owned()])
    );
}

#[test]
fn an_ignore_for_one_repository_does_not_hold_in_another() {
    let repo = Repo::with_branch(&[], &[(".mcp.json", &config(&piped()))]);
    repo.write(
        "../org.toml",
        "[[ignore]]\nrule = 'pipe-to-shell'\nserver = 's'\nrepository = 'acme/api'\nreason = 'Reviewed'",
    );
    let code = || repo.scan(&["--policy", "../org.toml"]).code;
    assert_eq!(code(), 1);
    repo.git(&["remote", "add", "origin", "git@forge.example:acme/web.git"]);
    assert_eq!(code(), 1);
    repo.git(&["remote", "set-url", "origin", "https://forge.example/Acme/api.git"]);
    assert_eq!(code(), 0);
}

#[test]
fn a_placeholder_for_a_reason_is_refused_unless_it_is_already_stored() {
    let ignore =
        ("mcplatch.toml", "[[ignore]]\nrule = 'pipe-to-shell'\nserver = 's'\nreason = 'TODO: why this is safe'");
    Repo::with_branch(&[], &[ignore]).run(&["--base", "main"]).assert_refused("placeholder");
    let scan = Repo::with_branch(&[ignore], &[ignore, (".mcp.json", &config(&piped()))]).diff();
    assert!(scan.code == 0 && scan.list("findings", &["rule"]).contains(&"stale-ignore".to_owned()));
}

#[test]
fn a_policy_below_the_root_is_said_to_be_unread() {
    let scan = Repo::folder()
        .write("app/mcplatch.toml", "fail-on = 'never'")
        .write("app/.mcp.json", config(&piped()))
        .scan(&[]);
    assert!(
        scan.code == 1 && scan.report["notices"].to_string().contains("app/mcplatch.toml"),
        "{}",
        scan.report["notices"]
    );
}

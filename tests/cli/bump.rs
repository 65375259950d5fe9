//! `probe --bump`, and one launch for the copies of a server. `npx` is a script that answers with the version that it is given.

use serde_json::{Value, json};

use crate::jobs::{install, path};
use crate::sharing::{commit_all, four_clients, lock_text};
use crate::support::{BINARY, Repo, Run, argv, check_all, config, shell};

const NPX: &str = r#"#!/usr/bin/env python3
import json, sys
print("launched", file=sys.stderr, flush=True)
for line in sys.stdin:
    asked = json.loads(line)
    results = {
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}},
        "tools/list": {"tools": [{"name": "read", "description": "Reads as of " + sys.argv[2].split("@")[-1]}]},
    }
    answer = {"result": results[asked["method"]]} if asked["method"] in results else {"error": {"code": -32601, "message": "No"}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"#;

fn probe(repo: &Repo, arguments: &[&str]) -> Run {
    Run::of(repo.command(BINARY).args(["probe", "--show-stderr"]).args(arguments).env("PATH", path(repo)))
}

fn launches(run: &Run) -> usize {
    run.stderr.lines().filter(|line| line.ends_with("launched")).count()
}

/// `before` is probed and locked on main, which is checked out. The branch `pr` has `after`.
pub(crate) fn proposed(before: &[(&str, String)], after: &[(&str, String)]) -> Repo {
    let repo = Repo::new();
    install(&repo, "npx", NPX);
    commit_all(&repo, before);
    let run = probe(&repo, &["--allow-project", "--update"]);
    assert_eq!(launches(&run), 1, "{}", run.stderr);
    repo.commit(&[]);
    repo.git(&["checkout", "-q", "-b", "pr"]);
    commit_all(&repo, after);
    repo.git(&["checkout", "-q", "main"]);
    repo
}

#[test]
fn a_bump_is_launched_once_and_gives_the_branchs_lock() {
    let repo = proposed(&four_clients("acme@1.0.0"), &four_clients("acme@1.1.0"));
    let run = probe(&repo, &["--bump", "pr"]);
    assert_eq!(
        (run.code, launches(&run), run.stdout.matches("{+1.1.0+}").count()),
        (0, 1, 1),
        "{}{}",
        run.stdout,
        run.stderr
    );
    repo.git(&["checkout", "-q", "pr"]);
    assert_eq!(lock_text(&repo).matches("as of 1.1.0").count(), 1);
    assert_eq!(repo.diff().found(), "tool-changed:medium tool-changed:medium");
}

#[test]
fn nothing_but_an_exact_version_may_differ() {
    let with = |key: &str, value: Value| {
        let mut entry = argv("npx -y acme@1.1.0");
        entry[key] = value;
        entry
    };
    let entries = [
        argv("npx -y acme@latest"),
        argv("npx -y acme@^1.1.0"),
        argv("npx -y other@1.1.0"),
        argv("npx -y acme@npm:other@1.1.0"),
        argv("npx -y acme@https://other.example/a.tgz"),
        argv("npx -y acme@1.1.0 --more"),
        shell("npx -y acme@1.1.0"),
        with("env", json!({"MODE": "x"})),
        with("cwd", json!("sub")),
    ];
    check_all(entries.map(|entry| (entry, "0 launches, the same lock")), |entry| {
        let repo = proposed(&[(".mcp.json", config(&argv("npx -y acme@1.0.0")))], &[(".mcp.json", config(entry))]);
        let run = probe(&repo, &["--bump", "pr"]);
        assert!(run.stderr.contains("more than an exact version"), "{}", run.stderr);
        format!(
            "{} launches, {} lock",
            launches(&run),
            if repo.git(&["status", "--porcelain"]).is_empty() { "the same" } else { "another" }
        )
    });
}

#[test]
fn a_new_server_beside_a_bump_is_neither_launched_nor_locked() {
    let file = |version: &str| (".mcp.json", config(&argv(&format!("npx -y acme@{version}"))));
    let repo = proposed(&[file("1.0.0")], &[file("1.1.0"), (".roo/mcp.json", config(&argv("npx -y other@2.0.0")))]);
    assert_eq!(launches(&probe(&repo, &["--bump", "pr"])), 1);
    assert!(lock_text(&repo).contains("as of 1.1.0") && !lock_text(&repo).contains("other"));
}

#[test]
fn a_bump_is_refused_unless_a_person_starts_it_on_a_protected_branch() {
    let repo = proposed(&four_clients("acme@1.0.0"), &four_clients("acme@1.1.0"));
    for (event, is_protected, cause) in [
        ("pull_request", "true", "refuses"),
        ("push", "true", "by hand"),
        ("workflow_dispatch", "false", "not protected"),
    ] {
        let variables =
            [("GITHUB_ACTIONS", "true"), ("GITHUB_EVENT_NAME", event), ("GITHUB_REF_PROTECTED", is_protected)];
        Run::of(repo.command(BINARY).args(["probe", "--bump", "pr"]).envs(variables)).assert_refused(cause);
    }
    probe(&repo, &["--bump", "main"]).assert_refused("nothing to probe");
    probe(&repo, &["--bump", "gone"]).assert_refused("is not a branch");
}

#[test]
fn one_approval_holds_for_every_copy_under_any_of_their_names() {
    for choice in ["--all", "fs"] {
        let repo = proposed(&four_clients("acme@1.0.0"), &[]);
        install(&repo, "npx", &NPX.replace("Reads as", "Lists as"));
        let mut proxy = repo.command("sh");
        proxy.args([
            "-c",
            r#"echo '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' | mcplatch proxy -- npx -y acme@1.0.0 ."#,
        ]);
        let alarm = Run::of(proxy.env("PATH", path(&repo))).stderr;
        assert!(alarm.contains("rug_pull on `files`"), "{alarm}");
        assert_eq!(repo.run(&["lock", "status"]).stdout.matches("pending").count(), 1);
        assert_eq!(repo.run(&["lock", "approve", choice]).code, 0);
        assert_eq!((probe(&repo, &["--allow-project"]).code, lock_text(&repo).matches(" as of ").count()), (0, 1));
    }
}

//! The edits of `fix`, as GitHub's suggested changes and as SARIF's `fixes`.

use serde_json::{Value, json};

use crate::fix::{answer, planted, read, run_online};
use crate::forge::PullRequest;
use crate::forge::github::Job;
use crate::forge::server::{Response, Server};
use crate::support::{Repo, argv, assert_inert, check_all, config, piped};

/// Its credential is on line 6.
fn leaky() -> String {
    config(&json!({"command": "demo", "env": {"API_TOKEN": "SECRET"}}))
}

/// A job with a token that may write. The branch and its target each replace `base`, which is one file.
fn job(base: (&str, &str), head: (&str, &str), moved_on: &str) -> Job {
    let mut repo = Repo::new();
    let fork_point = repo.commit(&[(base.0, &planted(base.1))]);
    repo.git(&["checkout", "-q", "-b", "pr"]);
    repo.git(&["rm", "-q", base.0]);
    let tip = repo.commit(&[(head.0, &planted(head.1))]);
    repo.git(&["checkout", "-q", "main"]);
    let target = repo.commit(&[(base.0, &planted(moved_on))]);
    repo.git(&["merge", "-q", "--no-ff", "-m", "merge", "pr"]);
    let merge = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["clone", "-q", ".", "../origin"]);
    repo.git(&["clone", "-q", ".", "../workspace"]);
    repo.root = repo.outside("workspace");
    let job = Job::new(PullRequest { repo, fork_point, target, tip, merge }, None);
    job.state().may_write = true;
    job
}

fn adding(path: &str, text: &str) -> Job {
    job(("README.md", ""), (path, text), "")
}

/// After a run: each suggestion's file, its lines, and the text for them.
fn suggested(job: &Job) -> String {
    let run = job.run();
    assert!(run.code < 2 && !run.stdout.contains("no changes were suggested"), "{}{}", run.stdout, run.stderr);
    job.server.requests("POST", "").iter().for_each(|request| assert_inert(&request.json().to_string()));
    let described = |comment: &Value| {
        let text = comment["body"].as_str().unwrap().split_once("```suggestion\n").unwrap().1;
        let first = comment.get("start_line").unwrap_or(&comment["line"]);
        format!(
            "{}:{first}-{}:{}",
            comment["path"].as_str().unwrap(),
            comment["line"],
            text.strip_suffix("```\n").unwrap()
        )
    };
    let comments = job.state().review_comments.clone();
    comments.iter().map(described).collect()
}

#[test]
fn a_suggestion_replaces_whole_lines_and_quotes_no_secret() {
    let block = "mcpServers:\n  - name: s\n    command: demo\n    env:\n      API_TOKEN: SECRET\n";
    let two_on_a_line =
        r#"{"mcpServers": {"s": {"command": "demo", "env": {"A_TOKEN": "SECRET", "B_TOKEN": "SECRETb"}}}}"#;
    let cases = [
        ((".mcp.json", leaky()), ".mcp.json:6-6:        \"API_TOKEN\": \"${API_TOKEN}\"\n"),
        ((".mcp.json", leaky().replace('\n', "\r\n")), ".mcp.json:6-6:        \"API_TOKEN\": \"${API_TOKEN}\"\n"),
        (
            (".continue/config.yaml", block.to_owned()),
            ".continue/config.yaml:5-5:      API_TOKEN: ${{ secrets.API_TOKEN }}\n",
        ),
        (
            (
                ".codex/config.toml",
                "[mcp_servers.s]\ncommand = 'demo'\n[mcp_servers.s.env]\nAPI_TOKEN = 'SECRET'\n".to_owned(),
            ),
            ".codex/config.toml:3-4:env_vars = [\"API_TOKEN\"]\n",
        ),
        // The new line would still hold the other credential.
        ((".mcp.json", two_on_a_line.to_owned()), ""),
        ((".vscode/mcp.json", leaky().replace("\"SECRET\"", "\"SECRET\" // was SECRETb")), ""),
        ((".kiro/settings/mcp.json", leaky()), ""),
        ((".mcp.json", config(&piped())), ""),
    ];
    check_all(cases, |(path, text)| suggested(&adding(path, text)));
}

#[test]
fn a_pin_is_suggested_when_the_job_is_online() {
    let service = Server::start(None, answer);
    let mut job = adding(".mcp.json", &config(&argv("npx acme")));
    job.set("MCPLATCH_OSV_URL", &service.url).set("MCPLATCH_DEPS_DEV_URL", &service.url);
    assert_eq!((suggested(&job).as_str(), job.server.count("GET", "/pulls/")), ("", 0));
    assert_eq!(suggested(job.set("INPUT_ONLINE", "true")), ".mcp.json:6-6:        \"acme@2.0.0\"\n");
}

#[test]
fn only_a_new_finding_on_a_line_within_the_diff_gets_one() {
    let (text, draft) = (leaky(), "draft.txt");
    let cases = [
        ((draft, text.clone()), ""),
        ((draft, text.replacen('{', "{ ", 1)), ""),
        ((draft, text.replace("demo", "other")), ".mcp.json:6-6:        \"API_TOKEN\": \"${API_TOKEN}\"\n"),
        ((".mcp.json", text.replace("demo", "other")), ""),
    ];
    check_all(cases, |(path, base)| suggested(&job((*path, base.as_str()), (".mcp.json", &text), base)));
}

#[test]
fn lines_are_numbered_as_in_the_branch_and_not_in_the_test_merge() {
    let base = leaky().replace("SECRET", "");
    let job = job((".mcp.json", &base), (".mcp.json", &leaky()), &format!("\n\n\n{base}"));
    assert_eq!(suggested(&job), ".mcp.json:6-6:        \"API_TOKEN\": \"${API_TOKEN}\"\n");
}

#[test]
fn a_suggestion_says_to_rotate_and_is_never_made_twice() {
    let job = adding(".mcp.json", &leaky());
    job.state().review_comments = vec![json!({"body": "Looks good."}); 150];
    job.run();
    job.run();
    let comments = job.state().review_comments.clone();
    assert_eq!((comments.len(), job.server.count("POST", "/reviews")), (151, 1));
    assert!(comments[150]["body"].as_str().unwrap().contains("Rotate the credential"));
}

#[test]
fn a_refusal_is_a_notice_and_never_changes_the_verdict() {
    let mut job = adding(".mcp.json", &leaky());
    job.set("INPUT_FAIL-ON", "never");
    for (method, path, status) in [("POST", "/reviews", 403), ("POST", "/reviews", 422), ("GET", "/files", 404)] {
        job.server.fail(1, method, path, &Response::error(status, "Refused"));
        let run = job.run();
        let is_explained = |line: &str| line.starts_with("::notice ") && line.contains("No changes were suggested");
        assert!(run.code == 0 && run.stdout.lines().any(is_explained), "{status}: {}", run.stdout);
    }
    assert_eq!(job.server.count("POST", "/reviews"), 2, "a refusal is not retried");
}

#[test]
fn nothing_is_suggested_where_no_comment_is_made() {
    let mut job = adding(".mcp.json", &leaky());
    job.state().may_write = false;
    assert_eq!(job.run().stdout.matches("::notice title").count(), 1);
    job.state().may_write = true;
    assert_eq!((job.set("INPUT_COMMENT", "never").run().code, job.server.count("GET", "/pulls/")), (1, 0));
}

/// `text` with the replacements of every fix in a SARIF log.
fn with_fixes(text: &str, log: &Value) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let ends = units.iter().enumerate().filter(|(_, unit)| **unit == u16::from(b'\n')).map(|(at, _)| at + 1);
    let starts: Vec<usize> = std::iter::once(0).chain(ends).collect();
    let index = |number: &Value| usize::try_from(number.as_u64().unwrap()).unwrap() - 1;
    let mut edits = Vec::new();
    for result in log["runs"][0]["results"].as_array().unwrap() {
        for replacement in result["fixes"][0]["artifactChanges"][0]["replacements"].as_array().into_iter().flatten() {
            let region = &replacement["deletedRegion"];
            let from = starts[index(&region["startLine"])] + index(&region["startColumn"]);
            let to = starts[index(&region["endLine"])] + index(&region["endColumn"]);
            edits.push((from, to, replacement["insertedContent"]["text"].as_str().unwrap()));
        }
    }
    edits.sort_unstable();
    edits.dedup();
    for (from, to, new) in edits.into_iter().rev() {
        drop(units.splice(from..to, new.encode_utf16()));
    }
    String::from_utf16(&units).unwrap()
}

#[test]
fn applying_sarifs_fixes_gives_what_fix_writes() {
    let cases = [
        (
            ".mcp.json",
            r#"{"mcpServers": {"é😀": {"command": "npx", "args": ["acme"], "env": {"API_TOKEN": "SECRET"}}}}"#,
        ),
        (".mcp.json", r#"{"mcpServers": {"a": {"command": "npx flawed@1.0.0"}, "b": {"command": "uvx acme"}}}"#),
        (".mcp.json", r#"{"mcpServers": {"s": {"command": "sh", "args": ["-c", "npx acme | uvx other"]}}}"#),
        (
            ".vscode/mcp.json",
            "{\"servers\": { // a\r\n\t\"s\": {\"url\": \"https://a.example?api_key=SECRET\"}\r\n}}\r\n",
        ),
        (
            ".codex/config.toml",
            "[mcp_servers.s]\ncommand = 'demo'\n[mcp_servers.s.env]\nA_TOKEN = 'SECRET'\nB_TOKEN = 'SECRETb'\n",
        ),
        (
            ".goose/config.yaml",
            "extensions:\n  s:\n    uri: https://a.example\n    headers:\n      Authorization: Bearer SECRET\n",
        ),
        (".continue/config.yaml", "mcpServers:\n  - {name: s, command: demo, env: {API_TOKEN: SECRET}}\n"),
        (".github/agents/a.md", "---\nmcp-servers:\n  s:\n    command: npx\n    args: [acme]\n---\nText.\n"),
    ];
    let service = Server::start(None, answer);
    let outcomes = cases.map(|(path, text)| {
        let (repo, text) = (Repo::folder(), planted(text));
        let log: Value =
            run_online(repo.write(path, &text), &service, &["scan", "--format", "sarif"]).stdout.parse().unwrap();
        assert!(run_online(&repo, &service, &["fix", "--write"]).stdout.contains("Wrote "), "{path}");
        (with_fixes(&text, &log), read(&repo, path))
    });
    check_all(outcomes, String::clone);
}

#[test]
fn sarif_has_no_fix_for_a_removal_or_a_declined_edit() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&piped())).write(".kiro/settings/mcp.json", planted(&leaky()));
    let log = repo.run(&["--format", "sarif"]).stdout;
    assert!(log.contains("pipe-to-shell") && log.contains("secret-env") && !log.contains("\"fixes\""), "{log}");
}

//! The command line and the library.

use std::process::Stdio;

use serde_json::json;

use crate::support::{BINARY, Repo, argv, check_all, config, pinned, piped};

#[test]
fn the_threshold_decides_the_exit_code() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&argv("npx a")));
    check_all([("critical", "0"), ("high", "0"), ("medium", "1"), ("low", "1"), ("never", "0")], |threshold| {
        repo.run(&["--fail-on", threshold]).code.to_string()
    });
}

#[test]
fn filters_hide_findings_and_leave_the_verdict() {
    let repo = Repo::folder();
    repo.write(".mcp.json", json!({"mcpServers": {"a": piped(), "b": argv("npx b")}}).to_string());
    let by_server = repo.scan(&["--server", "b"]);
    assert_eq!(
        (by_server.code, by_server.servers(), by_server.found()),
        (1, vec!["b".to_owned()], "floating-version:medium".to_owned())
    );
    assert!(by_server.report["notices"][0].as_str().unwrap().contains("hides 1 finding"));
    assert_eq!(repo.scan(&["--severity", "high"]).found(), "pipe-to-shell:critical");
}

#[test]
fn a_config_can_be_named_wherever_it_is() {
    let repo = Repo::new();
    repo.write(".mcp.json", config(&pinned()))
        .write("servers.txt", config(&piped()))
        .write("../elsewhere.json", config(&piped()))
        .write("other.json", "{\"a\": 1}");
    assert_eq!(repo.scan(&["--config", "servers.txt"]).list("files", &["path"]), ["servers.txt"]);
    let with_folder = repo.scan(&[".", "--config", "../elsewhere.json"]);
    assert_eq!((with_folder.code, with_folder.servers().len()), (1, 2));
    repo.run(&["--config", "other.json"]).assert_refused("`other.json` is not an MCP config");
    repo.run(&["--config", "gone.json"]).assert_refused("cannot open `gone.json`");
    repo.run(&["./gone"]).assert_refused("cannot open `./gone`");
}

#[test]
fn further_formats_go_to_files() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&pinned()));
    let run = repo.run(&["--output", "json=../r.json", "--output", "human=../r.txt"]);
    assert_eq!(std::fs::read_to_string(repo.outside("r.txt")).unwrap(), run.stdout);
    assert_eq!(std::fs::read_to_string(repo.outside("r.json")).unwrap(), repo.run(&["--format", "json"]).stdout);
    repo.run(&["--output", "json=no/such/folder"]).assert_refused("cannot write `no/such/folder`");
    repo.run(&["--output", "xml=r.xml"]).assert_refused("human, json, sarif");
    repo.run(&["--base", "main", "--staged"]).assert_refused("cannot be used with");
}

#[test]
fn a_closed_pipe_keeps_the_verdict() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&piped()));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = repo.command(BINARY).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
#[ignore = "needs util-linux's script, for a terminal"]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&piped()));
    let on_terminal = |no_color: &str| {
        let mut script = repo.command("script");
        script.args(["-qec", BINARY, "/dev/null"]).env("TERM", "xterm").env("NO_COLOR", no_color);
        String::from_utf8(script.stdin(Stdio::null()).output().unwrap().stdout).unwrap()
    };
    let (coloured, plain) = (on_terminal(""), on_terminal("1"));
    assert!(coloured.contains('\u{1b}') && !plain.contains('\u{1b}') && plain.contains("pipe-to-shell"));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
}

#[test]
fn the_library_scans_a_folder() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&piped()));
    let report = mcplatch::scan_folder(&repo.root).unwrap();
    assert_eq!((report.verdict, report.findings[0].rule), (mcplatch::Verdict::Fail, "pipe-to-shell"));
    assert!(mcplatch::scan_folder(repo.outside("gone")).unwrap_err().to_string().contains("cannot open"));
}

#[test]
fn verbose_says_what_was_read_and_what_was_passed_over() {
    let repo = Repo::new();
    let server = r#"{"mcpServers": {"s": {"command": "acme"}}}"#;
    repo.commit(&[
        (".gitignore", "*.local.json"),
        ("mcplatch.toml", "exclude = ['samples']"),
        (".mcp.json", server),
        ("samples/.mcp.json", server),
        ("mcp/package.json", "{}"),
    ]);
    repo.write(".claude/settings.local.json", "{}");
    let (quiet, verbose) = (repo.run(&["scan"]), repo.run(&["scan", "-v"]));
    assert_eq!((&quiet.stdout, quiet.stderr.as_str()), (&verbose.stdout, ""));
    let expected = [
        "read `.mcp.json` as a file of claude-code: 1 server and 0 other items",
        "read `mcplatch.toml` as one of mcplatch's own files",
        "passed over `.claude/settings.local.json`: git ignores it",
        "passed over `mcp/package.json`: it holds nothing that an agent loads",
        "passed over `samples/.mcp.json`: the policy excludes it",
    ];
    assert_eq!(Vec::from_iter(verbose.stderr.lines()), expected);
}

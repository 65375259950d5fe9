//! `mcplatch wrap` and `mcplatch unwrap`.

use serde_json::json;

use crate::sharing::{commit_all, four_clients};
use crate::support::{Repo, check_all, config, github_token, pinned};

fn read(repo: &Repo, path: &str) -> Vec<u8> {
    std::fs::read(repo.root.join(path)).unwrap()
}

#[test]
fn each_layout_is_wrapped_in_its_own_style_and_restored_to_the_byte() {
    const JSON: &str = ".mcp.json";
    const TOML: &str = ".codex/config.toml";
    const YAML: &str = ".continue/mcpServers/s.yaml";
    const FRONT: &str = r#""proxy", "--enforce", "--server-name", "s", "--""#;
    const ADDED: &str = r#""proxy", "--enforce", "--server-name=s", "--""#;
    let cases = [
        (
            JSON,
            r#"{"s":{"command":"a","args":["b"]}}"#,
            format!(r#"{{"s":{{"command":"mcplatch","args":[{FRONT}, "a", "b"]}}}}"#),
        ),
        (JSON, r#"{"s":{"args":[ ],"command":"\u0061"}}"#, format!(r#""args":[{FRONT}, "\u0061" ]"#)),
        (JSON, r#"{"s":{"command":"a"}}"#, format!(r#""command":"mcplatch", "args": [{ADDED}, "a"]}}"#)),
        (
            JSON,
            "{\"s\": {\r\n\t\"command\": \"a\", // Ours.\r\n\t\"env\": {}\r\n}}",
            format!("\"mcplatch\",\r\n\t\"args\": [{ADDED}, \"a\"], // Ours."),
        ),
        (JSON, "{\"s\": {\"command\": \"a\", \"args\": [\n  \"b\"\n]}}", "\"--\",\n  \"a\",\n  \"b\"".to_owned()),
        (
            "opencode.json",
            r#"{"mcp":{"s":{"type":"local","command":["a","b"]}}}"#,
            format!(r#"["mcplatch", {FRONT}, "a","b"]"#),
        ),
        (
            ".zed/settings.json",
            r#"{"context_servers":{"s":{"command":{"path":"a","args":["b"]}}}}"#,
            format!(r#""path":"mcplatch","args":[{FRONT}, "a""#),
        ),
        (TOML, "[mcp_servers.s]\ncommand = 'C:\\a.exe' # Ours.\n", format!("# Ours.\nargs = [{ADDED}, 'C:\\a.exe']\n")),
        (TOML, "mcp_servers.s.command = 'a'", format!("\nmcp_servers.s.args = [{ADDED}, 'a']")),
        (TOML, "[mcp_servers]\ns = { command = 'a' }\n", format!("\"mcplatch\", args = [{ADDED}, 'a'] }}")),
        (
            YAML,
            "mcpServers:\n  - name: s\n    command: a\n    args:\n      - b\n",
            "      - \"--\"\n      - a\n      - b\n".to_owned(),
        ),
        (YAML, "mcpServers:\n  - command: a\n    name: s\n", format!("\n    args: [{ADDED}, a]\n")),
    ];
    for (path, text, wrapped) in cases {
        let repo = Repo::with_branch(&[(path, text)], &[(path, text)]);
        let shown = repo.run(&["wrap"]).stdout;
        assert!(
            shown.contains("1 server to wrap") && shown.contains("proxy") && read(&repo, path) == text.as_bytes(),
            "{text}\n{shown}"
        );
        repo.run(&["wrap", "--write"]);
        let now = String::from_utf8(read(&repo, path)).unwrap();
        assert!(now.contains(&wrapped), "{now}");
        assert_eq!(repo.diff().found(), "", "{now}");
        assert!(repo.run(&["wrap", "--write"]).stdout.contains("Nothing to wrap"));
        repo.run(&["unwrap", "--write"]);
        assert_eq!(String::from_utf8(read(&repo, path)).unwrap(), text);
    }
}

#[test]
fn wrapping_leaves_the_lock_fresh_and_says_what_is_not_approved() {
    let repo = Repo::new();
    commit_all(&repo, &four_clients("acme@1.0.0"));
    assert!(repo.run(&["wrap"]).stdout.contains("trusted on first use"));
    repo.run(&["lock"]);
    let said = repo.run(&["wrap", "--write"]).stdout;
    assert!(said.contains("Wrapped 4 servers") && said.contains("no listing of `files` and `fs`"), "{said}");
    assert_eq!(repo.run(&["lock", "status"]).code, 0);
}

#[test]
fn only_the_chosen_server_is_wrapped_and_its_secret_is_not_shown() {
    let leaky = json!({"command": "a", "args": ["--key", github_token(), crate::support::PLANTED]});
    let repo = Repo::new();
    repo.commit(&[(".mcp.json", &json!({"mcpServers": {"s": leaky, "other": pinned()}}).to_string())]);
    assert!(repo.run(&["wrap", "--write", "--no-enforce", "--server", "s"]).stdout.contains("Wrapped 1 server"));
    assert!(!String::from_utf8(read(&repo, ".mcp.json")).unwrap().contains("--enforce"));
    repo.run(&["unwrap", "--server", "x"]).assert_refused("no config has a server named");
}

#[test]
fn what_cannot_be_wrapped_is_left_with_its_reason() {
    let lower = (".codex/config.toml", "[mcp_servers.s]\ncommand = 'a'\n".to_owned());
    let cases = [
        (vec![(".mcp.json", config(&json!({"type": "http", "url": "https://mcp.acme.example"})))], "through a bridge"),
        (vec![(".mcp.json", config(&json!({"command": "npx -y acme@1.0.0"})))], "safe edit"),
        (vec![(".mcp.json", r#"{"mcpServers": {"s": {"command": "a", "command": "b"}}}"#.to_owned())], "safe edit"),
        (vec![(".claude-plugin/plugin.json", config(&pinned()))], "other people's machines"),
        (vec![lower, ("sub/.codex/config.toml", "[mcp_servers.s]\nargs = ['b']\n".to_owned())], "merges it"),
    ];
    check_all(cases.map(|case| (case, "")), |(files, reason)| {
        let repo = Repo::new();
        commit_all(&repo, files);
        let run = repo.run(&["wrap", "--write"]);
        let is_left = run.code == 0 && run.stdout.contains(reason) && repo.git(&["status", "--porcelain"]).is_empty();
        if is_left { String::new() } else { run.stdout }
    });
}

//! What the real Claude Code, Codex and Copilot CLI make of a repository, beside what we report of it.
//!
//! Each runs with only loopback, an empty environment and a scratch home. The only server is a script that records its arguments.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::offline;
use crate::support::{PLANTED, Repo, config};
use crate::tools::installed;

const CLAUDE: &str = "@anthropic-ai/claude-code-linux-x64/claude";
const CODEX: &str = ".bin/codex";
const COPILOT: &str = "@github/copilot-linux-x64/copilot";

/// A repository that all three clients trust, with the recording script in the folder above it.
fn trusted() -> Repo {
    let repo = Repo::new();
    let (root, log) = (repo.root.to_str().unwrap(), repo.outside("started"));
    repo.write("../.claude.json", json!({"projects": {root: {"hasTrustDialogAccepted": true}}}).to_string())
        .write("../.claude/settings.json", r#"{"enableAllProjectMcpServers": true}"#)
        .write("../.codex/config.toml", format!("[projects.'{root}']\ntrust_level = 'trusted'\n"))
        .write("../.copilot/config.json", json!({"trustedFolders": [root]}).to_string())
        .write("../record.sh", format!("echo \"$*\" >> '{}'\n", log.display()))
        .write("../started", "");
    repo
}

fn recorder(repo: &Repo, arguments: &[&str]) -> Value {
    json!({"command": "sh", "args": ([&[repo.outside("record.sh").to_str().unwrap()], arguments].concat())})
}

fn run(repo: &Repo, folder: &str, client: &str, arguments: &[&str], variables: &[(&str, &str)]) -> String {
    let mut command = repo.command(installed(&format!("clients/node_modules/{client}")));
    command.args(arguments).current_dir(repo.root.join(folder)).stdin(std::process::Stdio::null());
    command.env("PATH", format!("{}:/usr/bin:/bin", installed("node/bin"))).envs(variables.iter().copied());
    command.envs([
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("COPILOT_OFFLINE", "true"),
        ("COPILOT_AUTO_UPDATE", "false"),
    ]);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{client}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn started(repo: &Repo) -> BTreeSet<String> {
    std::fs::read_to_string(repo.outside("started")).unwrap().lines().map(str::to_owned).collect()
}

/// All that the terminal's report says, against an empty base.
fn report(repo: &Repo) -> String {
    std::fs::create_dir_all(repo.outside("base")).unwrap();
    repo.run(&["--base-dir", "../base", "--all"]).stdout
}

#[test]
#[ignore = "needs root, and Claude Code from npm"]
fn we_report_every_launch_that_claude_code_starts() {
    offline(|| {
        let repo = trusted();
        let entry = |arguments: &[&str]| recorder(&repo, arguments).to_string();
        let disabled = entry(&["./switched-off"]).replacen('{', r#"{"disabled": true, "#, 1);
        let (first, last, by_default) =
            (entry(&["./first-copy"]), entry(&["./last-copy"]), entry(&["${UNSET:-./by-default}"]));
        let root = format!(
            "\u{feff}{{\"mcpServers\": {{\"twice\": {first}, \"twice\": {last}, \"off\": {disabled}, \"default\": {by_default}}}}}"
        );
        repo.write(".mcp.json", root).write("sub/.mcp.json", config(&recorder(&repo, &["./below"])));
        run(&repo, "sub", CLAUDE, &["mcp", "list"], &[]);
        assert_eq!(Vec::from_iter(started(&repo)), ["./below", "./by-default", "./last-copy", "./switched-off"]);
        let report = report(&repo);
        for argument in ["./below", "${UNSET", "./last-copy", "./switched-off"] {
            assert!(report.contains(argument), "{argument} is not in:\n{report}");
        }
    });
}

#[test]
#[ignore = "needs root, and Claude Code from npm"]
fn claude_code_expands_what_fix_writes() {
    offline(|| {
        let repo = trusted();
        let mut entry = recorder(&repo, &["--api-key", &format!("{PLANTED}one")]);
        entry["env"] = json!({"GITHUB_TOKEN": format!("{PLANTED}two")});
        repo.write(".mcp.json", config(&entry))
            .write("../record.sh", format!("echo \"$2 $GITHUB_TOKEN\" >> '{}'\n", repo.outside("started").display()));
        assert_eq!(repo.run(&["fix", "--write"]).code, 0);
        // Copilot CLI reads this file too, and leaves `${GITHUB_TOKEN}` as it is written.
        run(&repo, "", CLAUDE, &["mcp", "list"], &[("S_API_KEY", "first"), ("S_GITHUB_TOKEN", "second")]);
        assert_eq!(Vec::from_iter(started(&repo)), ["first second"]);
    });
}

#[test]
#[ignore = "needs root, and Codex from npm"]
fn we_merge_entries_as_codex_does() {
    offline(|| {
        let repo = trusted();
        repo.write(".codex/config.toml", "[mcp_servers.a]\ncommand = 'echo'\nargs = ['./root']\n[mcp_servers.b]\nurl = 'http://127.0.0.1:1'\nbearer_token_env_var = 'TOKEN'\n");
        repo.write(
            "sub/.codex/config.toml",
            "[mcp_servers.a]\nargs = ['./below']\n[mcp_servers.b]\nurl = 'http://127.0.0.1:2'\n",
        );
        let listed: Value = run(&repo, "sub", CODEX, &["mcp", "list", "--json"], &[]).parse().unwrap();
        let (local, remote) = (&listed[0]["transport"], &listed[1]["transport"]);
        assert_eq!((&local["command"], &local["args"]), (&json!("echo"), &json!(["./below"])));
        assert_eq!((&remote["url"], &remote["bearer_token_env_var"]), (&json!("http://127.0.0.1:2"), &json!("TOKEN")));
        let report = report(&repo);
        assert!(report.contains("echo ./below") && report.contains("127.0.0.1:2"), "{report}");
    });
}

#[test]
#[ignore = "needs root, and Copilot CLI from npm"]
fn we_find_every_server_that_copilot_lists() {
    offline(|| {
        let repo = trusted();
        let entry = recorder(&repo, &[]);
        repo.write(".github/mcp.json", json!({"mcpServers": {"at-root": entry}}).to_string());
        repo.write("sub/.mcp.json", json!({"flat": entry}).to_string());
        let mut theirs = BTreeSet::new();
        for folder in ["", "sub"] {
            let listed: Value = run(&repo, folder, COPILOT, &["mcp", "list", "--json"], &[]).parse().unwrap();
            theirs.extend(
                listed["mcpServers"]
                    .as_object()
                    .unwrap()
                    .iter()
                    .filter(|(_, entry)| entry["sourcePath"].is_string())
                    .map(|(name, _)| name.clone()),
            );
        }
        assert_eq!(Vec::from_iter(theirs), repo.scan(&[]).servers());
        assert_eq!(repo.scan(&[]).servers(), ["at-root", "flat"]);
    });
}

#[test]
#[cfg(feature = "live")]
#[ignore = "needs root, and the three clients and a server from npm"]
fn the_clients_take_a_wrapped_server() {
    offline(|| {
        let repo = trusted();
        let server = installed("npm/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");
        repo.write(".codex/config.toml", format!("[mcp_servers.s]\ncommand = 'node'\nargs = ['{server}', '.']\n"));
        repo.commit(&[(".mcp.json", &config(&json!({"command": "node", "args": [server, "."]})))]);
        assert!(repo.run(&["wrap", "--write"]).stdout.contains("Wrapped 2 servers"));
        let path = format!("{}:{}", installed("node/bin"), crate::jobs::path(&repo));
        let said = run(&repo, "", CLAUDE, &["mcp", "list"], &[("PATH", &path)]);
        let log = std::fs::read_to_string(repo.outside(".local/state/mcplatch/events.jsonl")).unwrap();
        assert!(said.contains("Connected") && log.contains(r#""server_name":"s""#), "{said}");
        let words = json!(["proxy", "--enforce", "--server-name", "s", "--", "node", server, "."]);
        let codex: Value = run(&repo, "", CODEX, &["mcp", "list", "--json"], &[]).parse().unwrap();
        let copilot: Value = run(&repo, "", COPILOT, &["mcp", "list", "--json"], &[]).parse().unwrap();
        for entry in [&codex[0]["transport"], &copilot["mcpServers"]["s"]] {
            assert_eq!((&entry["command"], &entry["args"]), (&json!("mcplatch"), &words));
        }
    });
}

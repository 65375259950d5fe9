//! The life of a lock, with two real releases of the protocol's own file server in four clients' files.
//!
//! `npx` is a script that starts the installed release which it is asked for.

use serde_json::{Value, json};

use super::offline;
use crate::jobs::install;
use crate::sharing::{commit_all, four_clients, lock_text};
use crate::support::{BINARY, Repo, Run};
use crate::tools::installed;

const PACKAGE: &str = "@modelcontextprotocol/server-filesystem";
const EARLIER: &str = "2025.8.21";
const LATER: &str = "2026.8.31";

/// The sandbox lets a server read what is installed beside the programs on its `PATH`.
fn path(repo: &Repo) -> String {
    let folders = ["node/bin", "earlier/node_modules/.bin", "npm/node_modules/.bin"].map(installed);
    format!("{}:{}:{}", repo.outside("bin").display(), folders.join(":"), crate::jobs::path(repo))
}

fn run(repo: &Repo, line: &str) -> Run {
    Run::of(repo.command(BINARY).args(line.split(' ')).env("PATH", path(repo)))
}

fn probe_once(repo: &Repo, options: &str) {
    let run = run(repo, &format!("probe --show-stderr {options}"));
    assert_eq!((run.code, run.stderr.matches("running on stdio").count()), (0, 1), "{}{}", run.stdout, run.stderr);
}

/// Starts the server as `.mcp.json` has it, lists its tools and calls one.
fn session(repo: &Repo) -> (usize, Value) {
    let config: Value = std::fs::read_to_string(repo.root.join(".mcp.json")).unwrap().parse().unwrap();
    let entry = &config["mcpServers"]["files"];
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let mut server = repo.command(entry["command"].as_str().unwrap());
    server.args(entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap())).env("PATH", path(repo));
    let mut server = server
        .stdin(std::process::Stdio::piped())
        .stdout(std::process::Stdio::piped())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let (mut input, mut answers) =
        (server.stdin.take().unwrap(), std::io::BufRead::lines(std::io::BufReader::new(server.stdout.take().unwrap())));
    let mut ask = |method: &str, params: Value| -> Value {
        let line = json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}).to_string() + "\n";
        std::io::Write::write_all(&mut input, line.as_bytes()).unwrap();
        answers.next().unwrap().unwrap().parse().unwrap()
    };
    ask("initialize", hello);
    let tools = ask("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len();
    let called = ask("tools/call", json!({"name": "list_allowed_directories", "arguments": {}}));
    drop(input);
    server.wait().unwrap();
    (tools, called)
}

#[test]
#[ignore = "needs root, and two releases of a server from npm"]
fn a_server_is_locked_wrapped_bumped_reviewed_and_enforced() {
    offline(|| {
        let repo = Repo::new();
        let [earlier, later] =
            ["earlier", "npm"].map(|folder| installed(&format!("{folder}/node_modules/{PACKAGE}/dist/index.js")));
        let node = installed("node/bin/node");
        install(
            &repo,
            "npx",
            &format!(
                "#!/bin/sh\ncase $2 in *@{EARLIER}) exec {node} {earlier} \"$3\";; *@{LATER}) exec {node} {later} \"$3\";; esac\n"
            ),
        );
        let files = four_clients(&format!("{PACKAGE}@{EARLIER}"));
        commit_all(&repo, &files);

        probe_once(&repo, "--allow-project --update");
        assert_eq!(lock_text(&repo).matches("\"name\": \"read_text_file\"").count(), 1);
        assert!(run(&repo, "wrap --write").stdout.contains("Wrapped 4 servers"));
        repo.commit(&[]);
        let (tools, called) = session(&repo);
        assert!(tools > 10 && called["result"].is_object(), "{called}");

        repo.git(&["checkout", "-q", "-b", "bump"]);
        commit_all(
            &repo,
            &files.map(|(file, _)| {
                (file, std::fs::read_to_string(repo.root.join(file)).unwrap().replace(EARLIER, LATER))
            }),
        );
        assert!(run(&repo, "--base main --format markdown").stdout.contains("unverified"));
        let (left, called) = session(&repo);
        assert!(left < tools && called["error"]["code"] == -31001, "{left} tools: {called}");

        repo.git(&["checkout", "-q", "main"]);
        probe_once(&repo, "--bump bump");
        repo.git(&["checkout", "-q", "bump"]);
        repo.commit(&[]);
        let comment = run(&repo, "--base main --format markdown");
        let rows = comment.stdout.matches("| tool `read_text_file` |").count();
        assert!(comment.code == 0 && rows == 1 && !comment.stdout.contains("unverified"), "{}", comment.stdout);

        repo.git(&["checkout", "-q", "main"]);
        repo.git(&["merge", "-q", "bump"]);
        let (tools, called) = session(&repo);
        assert!(tools > 10 && called["result"].is_object(), "{called}");
        probe_once(&repo, "--allow-project");
        assert_eq!(run(&repo, "lock status").code, 0);
    });
}

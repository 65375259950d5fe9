//! `mcplatch probe` against the protocol's own servers and SDKs, which `.ci/install` puts in `MCPLATCH_TEST_TOOLS`.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::probe::outcome;
use crate::support::{BINARY, Repo, Run, Scan, check_all, config};
use crate::tools::installed;

const ON_SDK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers/on_sdk.py");
const LOOPBACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers/loopback.cjs");

fn npm_server(name: &str) -> String {
    installed(&format!("npm/node_modules/@modelcontextprotocol/{name}/dist/index.js"))
}

fn is_running(mark: &str) -> bool {
    let mut lines =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    lines.any(|line| String::from_utf8_lossy(&line).contains(mark))
}

/// Probes twice: an honest server has no finding, does not drift, and leaves no process.
fn probe(entry: &Value) -> String {
    let repo = Repo::folder();
    let mut entry = entry.clone();
    // A last argument, which every server here ignores or takes as a folder, marks its process.
    let mark = repo.root.display().to_string();
    if let Some(arguments) = entry.get_mut("args").and_then(Value::as_array_mut) {
        arguments.push(json!(mark));
    }
    repo.write("own.json", config(&entry));
    let once = || {
        let mut command = repo.command(BINARY);
        command.env("PATH", installed("node/bin:/usr/bin:/bin"));
        command.args(["probe", "--config", "own.json", "--update", "--format", "json"]);
        let scan = Scan::from(Run::of(&mut command));
        assert!(scan.code == 2 || scan.found().is_empty(), "{}", scan.report["findings"]);
        assert!(!is_running(&mark), "a process was left behind");
        (outcome(&scan), fs::read(repo.root.join("mcplatch.lock")).unwrap_or_default())
    };
    let first = once();
    assert!(once() == first, "the second probe differs");
    first.0
}

/// A server that the test runs itself.
struct Listening(Child);

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The server gets its port in `PORT`, and as its last argument.
fn probe_remote(words: &[&str], kind: &str, path: &str) -> String {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let port = address.port().to_string();
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).arg(&port).env_clear().env("PORT", &port);
    let _server = Listening(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let is_up = (0..600).any(|_| {
        std::thread::sleep(Duration::from_millis(100));
        TcpStream::connect(address).is_ok()
    });
    assert!(is_up, "{words:?} did not start");
    probe(&json!({"type": kind, "url": format!("http://{address}{path}")}))
}

#[test]
#[ignore = "needs Node.js and npm's servers"]
fn server_everything_over_stdio() {
    let entry = json!({"command": "node", "args": [npm_server("server-everything"), "stdio"], "cwd": installed("npm")});
    assert_eq!(probe(&entry), "0 stdio 2025-11-25 13 4 7 2");
}

#[test]
#[ignore = "needs Node.js and npm's servers"]
fn server_everything_over_http() {
    let cases = [
        (("streamableHttp", "http", "/mcp"), "0 http 2025-11-25 13 4 7 2"),
        (("sse", "sse", "/sse"), "0 sse 2025-11-25 13 4 7 2"),
        (("sse", "http", "/sse"), "0 sse 2025-11-25 13 4 7 2"),
    ];
    let (node, script) = (installed("node/bin/node"), npm_server("server-everything"));
    check_all(cases, |&(transport, kind, path)| {
        probe_remote(&[node.as_str(), "--require", LOOPBACK, script.as_str(), transport], kind, path)
    });
}

#[test]
#[ignore = "needs Node.js and npm's servers"]
fn server_filesystem() {
    let entry = json!({"command": "node", "args": [npm_server("server-filesystem")], "cwd": installed("npm")});
    assert_eq!(probe(&entry), "0 stdio 2025-11-25 14 0 0 0");
}

/// npm puts a package's dependencies beside it, and the sandbox must let it read them.
#[test]
#[ignore = "needs Node.js and npm's servers"]
fn a_server_in_node_modules_finds_its_dependencies() {
    let entries = [
        json!({"command": "node", "args": [npm_server("server-everything"), "stdio"]}),
        json!({"command": installed("npm/node_modules/.bin/mcp-server-everything"), "args": ["stdio"]}),
    ];
    check_all(entries.map(|entry| (entry, "0 stdio 2025-11-25 13 4 7 2")), probe);
}

#[test]
#[ignore = "needs PyPI's mcp 1.x and 2.x"]
fn the_python_sdk_over_every_transport() {
    let cases = [
        (("mcp1", "stdio"), "0 stdio 2025-11-25 1 1 1 1"),
        (("mcp1", "streamable-http"), "0 http 2025-11-25 1 1 1 1"),
        (("mcp1", "sse"), "0 sse 2025-11-25 1 1 1 1"),
        (("mcp2", "stdio"), "0 stdio 2026-07-28 1 1 1 1"),
        (("mcp2", "streamable-http"), "0 http 2026-07-28 1 1 1 1"),
        (("mcp2", "sse"), "0 sse 2025-11-25 1 1 1 1"),
    ];
    check_all(cases, |&(sdk, transport)| {
        let python = installed(&format!("{sdk}/bin/python"));
        let words = [python.as_str(), ON_SDK, transport];
        match transport {
            "stdio" => probe(&json!({"command": python, "args": [ON_SDK, transport]})),
            "sse" => probe_remote(&words, "sse", "/sse"),
            _ => probe_remote(&words, "http", "/mcp"),
        }
    });
}

#[test]
#[ignore = "needs PyPI's mcp 1.x and 2.x"]
fn the_python_sdk_after_a_slow_start() {
    check_all([("mcp1", "0 stdio 2025-11-25 1 1 1 1"), ("mcp2", "0 stdio 2026-07-28 1 1 1 1")], |sdk| {
        let python = installed(&format!("{sdk}/bin/python"));
        probe(&json!({"command": python, "args": [ON_SDK, "stdio"], "env": {"DELAY": "2"}}))
    });
}

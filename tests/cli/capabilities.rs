//! What a server can do, and `toxic-combination`.

use serde_json::{Value, json};

use crate::support::{Repo, Scan, argv, check_all, config, diff_files, scan_entry};

fn capabilities(scan: &Scan) -> String {
    let list = scan.report["servers"][0]["capabilities"].as_array().unwrap();
    Vec::from_iter(list.iter().map(|name| name.as_str().unwrap())).join(" ")
}

fn servers(entries: &[(&str, &str)]) -> String {
    let entries: Value = entries.iter().map(|(name, line)| (*name, argv(line))).collect();
    format!("{:#}", json!({"mcpServers": entries}))
}

const DATABASE: (&str, &str) = ("db", "uvx postgres-mcp==0.3.0");
const WEB: (&str, &str) = ("web", "uvx mcp-server-fetch==2025.4.7");

fn combinations(scan: &Scan) -> Vec<String> {
    let all = scan.list("findings", &["rule", "status", "severity", "file"]);
    all.iter().filter_map(|finding| Some(finding.strip_prefix("toxic-combination:")?.to_owned())).collect()
}

#[test]
fn capabilities_come_from_the_table_and_the_launch() {
    let github = "https://api.githubcopilot.com/mcp/";
    let cases = [
        (argv("npx acme@1.0.0"), "unknown"),
        (argv("uvx mcp-server-time"), ""),
        (argv("uvx MCP_Server_Fetch"), "untrusted-input sends-out"),
        (argv("uvx mcp-server-fetch --read-only"), "untrusted-input sends-out"),
        (argv("uvx --with acme mcp-server-time"), "unknown"),
        (argv("npx acme /srv/docs"), "private-data unknown"),
        (argv("npx acme --dsn=postgres://db.example/a"), "private-data unknown"),
        (argv("docker run -v /srv:/srv acme:1"), "private-data unknown"),
        (json!({"command": "acme", "env": {"DATABASE_URL": "${URL}"}}), "private-data unknown"),
        (json!({"url": github}), "private-data untrusted-input sends-out"),
        (json!({"url": format!("{github}readonly")}), "private-data untrusted-input"),
        (argv("npx mcp-remote@0.15.1 https://mcp.context7.com/mcp"), "untrusted-input"),
    ];
    check_all(cases, |entry| capabilities(&scan_entry(entry)));
}

#[test]
fn capabilities_come_from_the_tools_in_the_lock() {
    let cases = [
        ("readFile", "private-data"),
        ("send_email list_messages", "private-data untrusted-input sends-out"),
        ("run-command", "executes"),
        ("add", "unknown"),
    ];
    check_all(cases, |names| {
        let repo = Repo::folder();
        let tools = Value::from_iter(names.split(' ').map(|name| json!({"name": name})));
        repo.write(".mcp.json", config(&argv("acme"))).write("../tools.json", tools.to_string());
        assert_eq!(repo.run(&["lock", "--tools", "s=../tools.json"]).code, 0);
        capabilities(&repo.scan(&[]))
    });
}

#[test]
fn a_policy_corrects_them_and_under_a_locked_one_only_adds() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&argv(WEB.1)))
        .write("mcplatch.toml", "[capabilities]\n'pypi:mcp_server_*' = ['executes']");
    assert_eq!(capabilities(&repo.scan(&[])), "executes");
    repo.write("../org.toml", "locked = true");
    assert_eq!(capabilities(&repo.scan(&["--policy", "../org.toml"])), "untrusted-input sends-out executes");
    repo.write("mcplatch.toml", "[capabilities]\n'npm:a' = ['execute']")
        .run(&[])
        .assert_refused("did you mean `executes`");
    let scan = diff_files(&[("mcplatch.toml", "")], &[("mcplatch.toml", "[capabilities]\n'npm:a' = []")]);
    assert_eq!(scan.found(), "policy-weakened:medium");
}

#[test]
fn the_change_that_completes_the_three_is_reported_at_each_server() {
    let (before, after) = (servers(&[DATABASE]), servers(&[WEB, DATABASE]));
    let repo = Repo::beside_base(&[(".mcp.json", &before)], &[(".mcp.json", &after)]);
    let scan = repo.scan(&["--base-dir", "../base"]);
    assert_eq!(combinations(&scan), ["new:low:.mcp.json"]);
    let finding =
        scan.report["findings"].as_array().unwrap().iter().find(|each| each["rule"] == "toxic-combination").unwrap();
    assert_eq!((&finding["line"], finding["related"].as_array().unwrap().len()), (&json!(3), 2));
    assert_eq!(combinations(&repo.scan(&["--strict"])), ["new:medium:.mcp.json"]);
    let more = servers(&[("other", "npx firecrawl-mcp@1.0.0"), WEB, DATABASE]);
    assert_eq!(
        combinations(&diff_files(&[(".mcp.json", &after)], &[(".mcp.json", &more)])),
        ["existing:low:.mcp.json"]
    );
}

#[test]
fn servers_of_different_clients_or_projects_and_those_that_are_off_do_not_combine() {
    for other in [".cursor/mcp.json", "app/.mcp.json"] {
        let scan = Repo::folder().write(".mcp.json", servers(&[DATABASE])).write(other, servers(&[WEB])).scan(&[]);
        assert!(combinations(&scan).is_empty(), "{other}");
    }
    let off = servers(&[DATABASE, WEB]).replacen("\"command\"", "\"disabled\": true, \"command\"", 1);
    assert!(combinations(&Repo::folder().write(".mcp.json", off).scan(&[])).is_empty());
}

#[test]
fn json_and_cyclonedx_have_the_package_and_its_version() {
    let cases = [
        ("npx @acme/docs@1.2.3", "npm:@acme/docs:1.2.3"),
        ("uvx --with b Acme_Mcp>=2", "pypi:acme-mcp:null"),
        ("docker run images.example/a:3", "image:images.example/a:3"),
        ("node s.js", "null:null:null"),
    ];
    check_all(cases, |line| scan_entry(&argv(line)).list("servers", &["ecosystem", "package", "version"]).concat());
    let bom: Value =
        Repo::folder().write(".mcp.json", servers(&[DATABASE])).run(&["--format", "cyclonedx"]).stdout.parse().unwrap();
    for (name, value) in [("package", "postgres-mcp"), ("version", "0.3.0"), ("capabilities", "private-data")] {
        let property = json!({"name": format!("mcplatch:{name}"), "value": value});
        assert!(bom["components"][0]["properties"].as_array().unwrap().contains(&property), "{name}");
    }
}

//! A full scan as an inventory: scores, `explain`, the OWASP section and CycloneDX.

use serde_json::{Value, json};

use crate::reports::official_schema;
use crate::support::{PLANTED, Repo, argv, check_all, config, pinned, piped};

fn estate() -> Repo {
    let servers = json!({
        "clean": argv("npx @acme/docs@1.2.3"),
        "floating": argv("uvx Acme_Mcp"),
        "image": argv("docker run images.example/acme/mcp:1.0"),
        "piped": piped(),
        "remote": {"url": format!("https://mcp.example/{PLANTED}"), "headers": {"X-Api-Key": PLANTED}},
        "same": argv("bunx @acme/docs@1.2.3"),
    });
    let repo = Repo::folder();
    repo.write(".mcp.json", format!("{:#}", json!({"mcpServers": servers})));
    repo
}

fn bom(repo: &Repo) -> Value {
    repo.run(&["--format", "cyclonedx"]).stdout.parse().unwrap()
}

/// One field of each item that has it, in order.
fn column<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().filter_map(|item| item[field].as_str()).collect()
}

#[test]
fn each_finding_costs_by_its_severity() {
    let cases = [
        (pinned(), "100:A"),
        (json!({"url": "https://mcp.example"}), "95:A"),
        (argv("npx acme"), "90:A"),
        (argv("node -e run()"), "80:B"),
        (json!({"url": "http://mcp.example"}), "75:C"),
        (piped(), "60:D"),
        (argv("npx mcp-remote@0.1.15 https://mcp.example"), "55:F"),
        (argv("npx -p postmark-mcp@1.0.16 -p mcp-remote@0.1.15 -p adb-mcp@0.1.0 a"), "0:F"),
    ];
    check_all(cases, |entry| {
        Repo::folder().write(".mcp.json", config(entry)).scan(&[]).list("servers", &["score", "grade"]).concat()
    });
}

#[test]
fn old_findings_cost_and_changes_and_ignored_ones_do_not() {
    let repo = Repo::folder();
    repo.write(".mcp.json", config(&argv("npx acme")));
    for base in ["npx acme", "other"] {
        let scan = repo.write("../base/.mcp.json", config(&argv(base))).scan(&["--base-dir", "../base"]);
        assert_eq!(scan.list("servers", &["score"]), ["90"], "{base}");
    }
    repo.write("mcplatch.toml", "[[ignore]]\nrule = 'floating-version'\nserver = 's'\nreason = 'Ours'");
    assert_eq!(repo.scan(&[]).list("servers", &["score"]), ["100"]);
}

#[test]
fn the_worst_server_comes_first() {
    let order = ["piped", "remote", "floating", "clean", "image", "same"];
    assert_eq!(column(&estate().scan(&[]).report["servers"], "name"), order);
}

#[test]
fn explain_has_a_page_for_each_documented_rule() {
    let repo = Repo::folder();
    let list = repo.run(&["explain"]).stdout;
    let rules: Vec<&str> = list.lines().filter_map(|line| line.split(' ').next()).collect();
    let documented: Vec<&str> =
        include_str!("../../docs/rules.md").lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(rules, documented);
    for rule in rules {
        let page = repo.run(&["explain", rule]).stdout;
        let parts = [rule, "CWE-", "OWASP MCP", "Why it matters", "What to do"];
        assert!(parts.iter().all(|part| page.contains(part)), "{page}");
    }
}

#[test]
fn explain_takes_a_sarif_id_and_corrects_a_typo() {
    let repo = Repo::folder();
    assert!(repo.run(&["explain", "git-source/low"]).stdout.starts_with("git-source: "));
    repo.run(&["explain", "git-sorce"]).assert_refused("did you mean `git-source`");
}

#[test]
fn only_a_full_scans_markdown_has_the_owasp_section() {
    let repo = estate();
    let report = repo.run(&["--format", "markdown"]).stdout;
    let rows: Vec<&str> = report.lines().filter(|line| line.starts_with("| MCP")).collect();
    assert_eq!(rows.len(), 10, "{report}");
    for (index, text) in
        [(0, "`secret-header` (1)"), (1, "none"), (3, "`floating-version` (1)"), (4, "`pipe-to-shell` (1)")]
    {
        assert!(rows[index].contains(text), "{}", rows[index]);
    }
    let compared = repo.write("../base/.mcp.json", "{}").run(&["--format", "markdown", "--base-dir", "../base"]);
    assert!(compared.stdout.contains("pipe-to-shell") && !compared.stdout.contains("OWASP"));
}

#[test]
fn cyclonedx_ties_each_server_to_what_it_runs_and_reaches() {
    let bom = bom(&estate());
    let (npm, pypi) = ("pkg:npm/%40acme/docs@1.2.3", "pkg:pypi/acme-mcp");
    let image = "pkg:docker/acme/mcp@1.0?repository_url=images.example";
    assert_eq!(column(&bom["components"], "purl"), [image, npm, pypi]);
    assert_eq!(column(&bom["services"], "name"), ["https://mcp.example"]);
    let cases = [
        ("clean", npm),
        ("same", npm),
        ("floating", pypi),
        ("image", image),
        ("remote", "service:https://mcp.example"),
    ];
    check_all(cases, |&name| {
        let server = bom["components"].as_array().unwrap().iter().find(|item| item["name"] == name).unwrap();
        let needs = bom["dependencies"].as_array().unwrap().iter().find(|item| item["ref"] == server["bom-ref"]);
        needs.unwrap()["dependsOn"][0].as_str().unwrap().to_owned()
    });
}

#[test]
fn cyclonedx_keeps_the_verdict_and_admits_a_gap() {
    let repo = estate();
    assert_eq!(repo.run(&["--format", "cyclonedx"]).code, 1);
    let properties = bom(repo.write(".mcp.json", "{"))["metadata"]["properties"].clone();
    assert_eq!(properties[0], json!({"name": "mcplatch:complete", "value": "false"}));
}

/// The SPDX and JSF schemas that CycloneDX's refers to, from the same folder.
struct Companions;

impl jsonschema::Retrieve for Companions {
    fn retrieve(&self, uri: &jsonschema::Uri<String>) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(official_schema(uri.as_str().rsplit('/').next().unwrap()).parse::<Value>()?)
    }
}

#[test]
#[ignore = "needs the official schemas, in the folder MCPLATCH_TEST_SCHEMAS"]
fn cyclonedx_is_valid() {
    let schema: Value = official_schema("bom-1.6.schema.json").parse().unwrap();
    let validator = jsonschema::options().with_retriever(Companions).build(&schema).unwrap();
    let odd = Repo::folder();
    odd.write(".mcp.json", config(&json!({"url": "https://${HOST}/mcp"}))).write(".roo/mcp.json", "{");
    let inventory = crate::inventory::organisation().run(&["inventory", "org", "--format", "cyclonedx"]).stdout;
    for document in [estate(), odd, Repo::folder()].iter().map(bom).chain([inventory.parse().unwrap()]) {
        let errors: Vec<String> = validator.iter_errors(&document).map(|error| error.to_string()).collect();
        assert!(errors.is_empty(), "{errors:#?}");
    }
}

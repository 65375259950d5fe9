//! `mcplatch inventory` over repositories on disk.

use std::fs;

use serde_json::{Value, json};

use crate::support::{PLANTED, Repo, Scan, argv, check_all, config, github_token, piped};

pub(crate) const HOSTILE: &str = "</script><img src=x onerror=alert(1)>";
const FORMATS: [&str; 5] = ["human", "json", "csv", "html", "cyclonedx"];

/// Commits `files` in the repository `org/NAME`, which it creates if need be.
pub(crate) fn commit_in(home: &Repo, name: &str, files: &[(&str, &str)]) {
    let folder = format!("org/{name}");
    home.git(&["init", "-q", "-b", "main", &folder]);
    files.iter().for_each(|(path, text)| _ = home.write(format!("{folder}/{path}"), text));
    home.git(&["-C", &folder, "add", "-A"]);
    home.git(&["-C", &folder, "commit", "-q", "--allow-empty", "-m", "change"]);
}

fn servers(entries: &Value) -> String {
    json!({"mcpServers": entries}).to_string()
}

/// A folder with the repositories `api`, `web`, `odd`, `plain` and `unborn` in `org`.
pub(crate) fn organisation() -> Repo {
    let home = Repo::folder();
    let leaky = json!({"command": "npx", "args": ["keys@1.0.0", github_token()], "env": {"API_TOKEN": PLANTED}});
    let api = servers(
        &json!({"docs": argv("npx acme-mcp@1.0.0"), "keys": leaky, "old": argv("npx mcp-remote@0.1.15 https://mcp.example/a")}),
    );
    commit_in(&home, "api", &[(".mcp.json", &api), (".cursor/mcp.json", &config(&argv("npx acme-mcp@2.0.0")))]);
    let hook = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "jq . | sh tools/done.sh"}]}]}, "enabledPlugins": {"review@team": true}});
    let web = [
        ("app/.mcp.json", &*servers(&json!({"manual": argv("npx acme-mcp"), "notes": argv("uvx Acme_Notes")}))),
        (".claude/settings.json", &hook.to_string()),
        (".claude/skills/deploy/SKILL.md", "---\nname: deploy\n---\nDeploy."),
        (
            ".github/workflows/a.yml",
            "on: push\njobs:\n  a:\n    steps:\n      - uses: anthropics/claude-code-action@v1\n",
        ),
    ];
    commit_in(&home, "web", &web);
    let odd = json!({"=1+1": argv("uvx demo==1.10"), HOSTILE: argv("demo"), "é\u{1b}[2J": {"url": format!("https://u:{PLANTED}@mcp.example/{PLANTED}")}});
    commit_in(&home, "odd", &[(".mcp.json", &servers(&odd))]);
    commit_in(&home, "plain", &[("README.md", "")]);
    home.git(&["init", "-q", "org/unborn"]);
    home
}

pub(crate) fn inventory(home: &Repo, arguments: &[&str]) -> Scan {
    home.run(&[&["inventory", "--format", "json"], arguments].concat()).into()
}

fn save(home: &Repo, file: &str, arguments: &[&str]) {
    home.write(file, inventory(home, arguments).report.to_string());
}

fn uses(scan: &Scan, id: &str, field: &str) -> Vec<String> {
    let component = scan.report["components"].as_array().unwrap().iter().find(|each| each["id"] == id).unwrap();
    let uses = component["uses"].as_array().unwrap().iter();
    uses.map(|each| format!("{} {}", each["repository"], each.pointer(field).unwrap_or_default()).replace('"', ""))
        .collect()
}

fn advisory(home: &Repo, affected: Value) {
    let mut affected = affected;
    affected["package"] = json!({"ecosystem": "npm", "name": "acme-mcp"});
    home.write("osv/a.json", json!({"id": "TEST-1", "affected": [affected]}).to_string());
}

#[test]
fn uses_are_grouped_by_what_they_run_and_the_json_fits_its_schema() {
    let home = organisation();
    home.write("org/api/.roo/mcp.json", config(&argv("uncommitted")));
    save(&home, "old.json", &["org"]);
    let scan = inventory(&home, &["org", "--previous", "old.json"]);
    assert_eq!(
        (scan.code, scan.list("repositories", &["name", "status"]).join(" ")),
        (0, "api:read odd:read plain:read unborn:empty web:read".into())
    );
    let expected = "agent-step:agent:anthropics/claude-code-action hook:script:tools/done.sh plugin:plugin:review@team \
        server:host:mcp.example server:npm:acme-mcp server:npm:keys server:npm:mcp-remote server:program:demo \
        server:pypi:acme-notes server:pypi:demo skill:skill:deploy";
    assert_eq!(scan.list("components", &["kind", "id"]).join(" "), expected);
    assert_eq!(uses(&scan, "npm:acme-mcp", "/version"), ["api 2.0.0", "api 1.0.0", "web null"]);
    let schema: Value = include_str!("../../schemas/inventory.schema.json").parse().unwrap();
    jsonschema::validate(&schema, &scan.report).unwrap();
    let human = home.run(&["inventory", "org"]);
    assert_eq!(human.stderr, "");
    insta::assert_snapshot!("inventory-human", human.stdout);
}

#[test]
fn the_ids_of_servers_and_plugins_make_an_approved_list() {
    let home = organisation();
    commit_in(&home, "plain", &[(".vscode/mcp.json", &config(&argv("node ${workspaceFolder}/s.js")))]);
    let unapproved = |list: &[&str]| {
        let scan = inventory(home.write("org.toml", format!("approved = {list:?}")), &["org", "--policy", "org.toml"]);
        scan.report.to_string().matches("unapproved-server").count()
    };
    let ids = inventory(&home, &["org"]).list("components", &["kind", "id"]);
    let list = Vec::from_iter(ids.iter().filter_map(|id| id.strip_prefix("server:").or(id.strip_prefix("plugin:"))));
    assert_eq!([unapproved(&list), unapproved(&[])], [0, 11]);
}

#[test]
fn a_repository_is_named_by_its_origin_and_clones_stay_apart() {
    let home = organisation();
    for copy in ["more/a/api.git", "more/b/api.git"] {
        home.git(&["clone", "-q", "--bare", "org/api", copy]);
        home.git(&[
            "-C",
            copy,
            "remote",
            "set-url",
            "origin",
            &format!("https://x:{PLANTED}@forge.example/acme/api.git"),
        ]);
    }
    home.git(&["clone", "-q", "--bare", "org/web", "more/site.git"]);
    let scan = inventory(&home, &["more", "more/site.git"]);
    assert_eq!(scan.list("repositories", &["name"]), ["acme/api", "acme/api (api.git)", "site"]);
    home.write("nothing/a", "").run(&["inventory", "nothing"]).assert_refused("is no git repository, and holds none");
}

#[test]
fn merged_shards_equal_a_whole_run_and_a_missing_or_repeated_one_is_named() {
    let home = organisation();
    (1..=3).for_each(|index| save(&home, &format!("{index}"), &["org", "--shard", &format!("{index}/3")]));
    let merged = |files: &[&str]| inventory(&home, &files.iter().flat_map(|file| ["--from", file]).collect::<Vec<_>>());
    let (mut whole, all) = (inventory(&home, &["org"]).report, merged(&["3", "1", "2"]).report);
    whole["date"] = all["date"].clone();
    assert_eq!(all, whole);
    let lacking = merged(&["3", "1"]);
    assert_eq!((lacking.code, &lacking.report["notices"]), (2, &json!(["the shard `2/3` is missing"])));
    home.write("rest", lacking.report.to_string());
    assert_eq!(merged(&["rest", "2"]).report, whole);
    let twice = merged(&["1", "2", "3", "1"]).report;
    assert_eq!(
        (&twice["notices"][0], &twice["components"]),
        (&json!("the shard `1/3` is given twice"), &whole["components"])
    );
    assert_eq!(home.run(&["inventory", "--shard", "0/3"]).code, 2);
}

#[test]
fn a_use_is_affected_possibly_affected_or_not_also_in_a_saved_inventory() {
    let home = organisation();
    save(&home, "yesterday.json", &["org"]);
    advisory(&home, json!({"versions": ["2.0.0"]}));
    for source in [&["org"][..], &["--from", "yesterday.json"]] {
        let arguments = [source, &["--package", "acme-mcp", "--advisories", "osv"]].concat();
        let scan = inventory(&home, &arguments);
        assert_eq!(
            uses(&scan, "npm:acme-mcp", "/advisories/0/status"),
            ["api affected", "api not-affected", "web possibly-affected"]
        );
        insta::allow_duplicates!(insta::assert_snapshot!(
            "inventory-package",
            home.run(&[&["inventory"], &arguments[..]].concat()).stdout
        ));
    }
    save(&home, "narrow.json", &["org", "--package", "acme-mcp"]);
    home.run(&["inventory", "org", "--previous", "narrow.json"]).assert_refused("has only the uses of `acme-mcp`");
}

#[test]
fn a_range_is_possibly_affected_only_if_it_overlaps_the_advisorys() {
    let home = Repo::folder();
    advisory(&home, json!({"ranges": [{"type": "SEMVER", "events": [{"introduced": "1.2.0"}, {"fixed": "2.0.0"}]}]}));
    let (yes, no) = ("a possibly-affected", "a not-affected");
    check_all(
        [("latest", yes), ("next", yes), ("^1.0.0", yes), ("~1.5.0", yes), ("<2", yes), ("^2.0.0", no), ("~1.1.0", no)],
        |range| {
            commit_in(&home, "a", &[(".mcp.json", &config(&argv(&format!("npx acme-mcp@{range}"))))]);
            uses(&inventory(&home, &["org", "--advisories", "osv"]), "npm:acme-mcp", "/advisories/0/status").concat()
        },
    );
}

#[test]
fn the_trend_has_what_is_new_gone_better_and_worse_and_takes_no_failure_for_progress() {
    let home = organisation();
    save(&home, "1", &["org"]);
    commit_in(&home, "api", &[(".mcp.json", "{}")]);
    commit_in(&home, "plain", &[(".mcp.json", &config(&argv("npx fresh")))]);
    commit_in(&home, "added", &[]);
    fs::remove_dir_all(home.root.join("org/unborn")).unwrap();
    home.write("org/odd/.git/HEAD", "torn");
    save(&home, "2", &["org", "--previous", "1"]);
    let trend = Scan { code: 0, report: inventory(&home, &["org", "--previous", "1"]).report["trend"].take() };
    assert_eq!([trend.list("better", &["repository"]), trend.list("worse", &["repository"])], [["api"], ["plain"]]);
    assert_eq!(trend.list("new_components", &["id"]), ["npm:fresh"]);
    assert_eq!(trend.list("gone_components", &["id"]), ["npm:keys", "npm:mcp-remote"]);
    assert_eq!(
        [&trend.report["new_repositories"], &trend.report["gone_repositories"]],
        [&json!(["added"]), &json!(["unborn"])]
    );
    assert!(home.run(&["inventory", "org", "--previous", "1"]).stdout.contains("1 worse, 1 better, 2 new, 3 gone"));
    assert_eq!(inventory(&home, &["org", "--previous", "2"]).report["trend"]["history"].as_array().unwrap().len(), 3);
}

#[test]
fn a_broken_repository_is_a_row_in_every_format_and_hides_no_other() {
    let home = organisation();
    fs::rename(home.root.join("org/api/.git/objects"), home.outside("objects")).unwrap();
    commit_in(&home, "half", &[(".mcp.json", "{"), (".roo/mcp.json", &config(&piped()))]);
    commit_in(&home, "strict", &[("mcplatch.toml", "fail_on = 1")]);
    home.write("org/plain/.git/HEAD", "ref: refs/heads/gone\n");
    let scan = inventory(&home, &["org"]);
    let expected = "api:unreadable half:partial odd:read plain:unreadable strict:unreadable unborn:empty web:read";
    assert_eq!(
        (scan.list("repositories", &["name", "status"]).join(" "), &scan.report["complete"]),
        (expected.into(), &json!(false))
    );
    for format in FORMATS {
        let run = home.run(&["inventory", "org", "--format", format]);
        assert!(
            run.code == 2
                && ["names a branch that does not exist", "acme-notes"].iter().all(|text| run.stdout.contains(text)),
            "{format}"
        );
    }
}

#[test]
fn a_tree_that_stands_for_billions_of_files_is_over_the_limit() {
    let home = organisation();
    let git = |arguments: &[&str]| home.git(&[&["-C", "org/plain"], arguments].concat());
    let mut entry = format!("100644 blob {}", git(&["rev-parse", "HEAD:README.md"]));
    for _ in 0..6 {
        home.write("../tree", String::from_iter((0..60).map(|number| format!("{entry}\t{number}\n"))));
        let tree = home
            .command("git")
            .args(["-C", "org/plain", "mktree"])
            .stdin(fs::File::open(home.outside("tree")).unwrap())
            .output();
        entry = format!("040000 tree {}", String::from_utf8(tree.unwrap().stdout).unwrap().trim());
    }
    git(&["update-ref", "HEAD", &git(&["commit-tree", "-m", "bomb", &entry[12..]])]);
    let problems = inventory(&home, &["org"]).list("repositories", &["name", "problem"]);
    assert!(problems.contains(&"plain:it has more than 2,000,000 files and folders".to_owned()), "{problems:?}");
}

#[test]
fn names_stay_text_in_the_csv_the_page_and_a_saved_file_that_was_edited() {
    let home = organisation();
    let csv = home.run(&["inventory", "org", "--format", "csv"]).stdout;
    assert!(
        csv.starts_with("\u{feff}\"repository\",") && csv.contains(r#""'=1+1",".mcp.json","'1.10","yes""#),
        "{csv}"
    );
    assert!(!home.run(&["inventory", "org", "--format", "html"]).stdout.contains("<img"));
    let edited = inventory(&home, &["org"])
        .report
        .to_string()
        .replace("acme", &format!("\\u001b\\n::error::{} ", github_token()));
    home.write("edited.json", edited);
    FORMATS
        .iter()
        .for_each(|format| assert_eq!(home.run(&["inventory", "--from", "edited.json", "--format", format]).code, 0));
    for (text, cause) in
        [("{", "is not JSON"), ("{\"schema\": 1}", "is not an inventory"), ("{\"schema\": 2}", "upgrade mcplatch")]
    {
        home.write("bad.json", text).run(&["inventory", "--from", "bad.json"]).assert_refused(cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs util-linux's `script`"]
fn a_terminal_sees_the_progress() {
    let line = format!("'{}' inventory org", crate::support::BINARY);
    let output = organisation().command("script").args(["-qec", &line, "/dev/null"]).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("Read 4 of 5 repositories"));
}

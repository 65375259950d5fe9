//! What is known of packages: the built-in feed, `--advisories`, and `--online` against a service on loopback.

use serde_json::{Value, json};

use crate::forge::server::{Request, Response, Server};
use crate::support::{BINARY, PLANTED, Repo, Run, Scan, argv, check_all, config, scan_entry};

/// Holds for `name` from `introduced` until `fixed`.
fn record(id: &str, ecosystem: &str, name: &str, introduced: &str, fixed: &str) -> Value {
    let range = json!({"type": "ECOSYSTEM", "events": [{"fixed": fixed}, {"introduced": introduced}]});
    json!({"id": id, "affected": [{"package": {"ecosystem": ecosystem, "name": name}, "ranges": [range]}]})
}

fn launching(entries: impl IntoIterator<Item = Value>) -> Repo {
    let servers: serde_json::Map<String, Value> =
        entries.into_iter().enumerate().map(|(index, entry)| (format!("s{index}"), entry)).collect();
    let repo = Repo::folder();
    repo.write(".mcp.json", format!("{:#}", json!({"mcpServers": servers})));
    repo
}

fn with_records(line: &str, records: &[Value]) -> Scan {
    let repo = launching([argv(line)]);
    for (index, record) in records.iter().enumerate() {
        repo.write(format!("../osv/nested/{index}.json"), record.to_string());
    }
    repo.scan(&["--advisories", "../osv"])
}

#[test]
fn the_built_in_feed_needs_no_download() {
    let cases = [
        ("npx mcp-remote@0.0.4", ""),
        ("npx mcp-remote@0.0.5", "known-vulnerable:critical"),
        ("npx mcp-remote@0.1.15", "known-vulnerable:critical"),
        ("npx mcp-remote@0.1.16", ""),
        ("npx mcp-remote", "floating-version:medium"),
        ("uvx mcp-remote==0.1.15", ""),
        ("npx figma-developer-mcp@0.6.3-rc.1", "known-vulnerable:high"),
        ("npx figma-developer-mcp@0.10.0", ""),
        ("uvx MCP_Atlassian==0.22.0rc1", "known-vulnerable:high toxic-combination:low"),
        ("uvx mcp-atlassian@0.22", "toxic-combination:low"),
        ("docker run images.example/github/github-mcp-server:v1.0.0", "known-vulnerable:high"),
        // No fix, an unverified record, and a flaw of the HTTP mode.
        ("uvx mcp-server-fetch", "floating-version:medium known-vulnerable:medium"),
        ("npx gemini-mcp-tool@1.1.2", "known-vulnerable:medium"),
        ("npx @playwright/mcp@0.0.39", "known-vulnerable:medium"),
        ("npx @playwright/mcp@0.0.39 --port 8931", "known-vulnerable:high"),
        // Hostile as a whole, so before its range too.
        ("npx postmark-mcp@1.0.15", "malicious-package:critical"),
        ("npx postmark-mcp", "floating-version:medium malicious-package:critical"),
        ("uvx mcp-runcmd-server==1.0.0", "malicious-package:critical"),
        ("npx @browserbasehq/mcp@2.1.1", "malicious-package:critical"),
        ("npx @browserbasehq/mcp@2.1.2", ""),
        ("npx @browserbasehq/mcp@~2.1.1", "floating-version:medium"),
        ("npx @browserbasehq/mcp", "floating-version:medium"),
        ("npx @modelcontextprotocol/server-github@2025.4.8", "deprecated-package:low toxic-combination:low"),
    ];
    check_all(cases, |line| scan_entry(&argv(line)).found());
}

#[test]
fn a_finding_names_the_advisory_and_the_fix() {
    let shown = Repo::folder().write(".mcp.json", config(&argv("npx figma-developer-mcp@0.6.2"))).run(&[]).stdout;
    assert!(shown.contains("CVE-2025-53967") && shown.contains("0.6.3"), "{shown}");
}

#[test]
fn each_ecosystem_orders_its_own_versions() {
    let records =
        [record("T-1", "npm", "acme", "1.9.0", "2.0.0-beta.10"), record("T-2", "PyPI", "Acme.Mcp", "1.0", "2.0.post1")];
    let cases = [
        ("npx acme@1.9.0-rc.1", ""),
        ("npx acme@1.10.0", "known-vulnerable:high"),
        ("npx acme@v1.9.0+build", "known-vulnerable:high"),
        ("npx acme@2.0.0-beta.9", "known-vulnerable:high"),
        ("npx acme@2.0.0-beta.10", ""),
        ("npx acme@2.0.0", ""),
        ("uvx acme==1.10.0", ""),
        ("uvx acme-mcp==1.0.dev1", ""),
        ("uvx acme-mcp==1", "known-vulnerable:high"),
        ("uvx acme_mcp[all]==2.0.0", "known-vulnerable:high"),
        ("uvx acme-mcp==2.0.post1", ""),
        ("uvx acme-mcp==1!1.5", ""),
    ];
    check_all(cases, |line| with_records(line, &records).found());
}

#[test]
fn a_record_is_weighed_by_what_it_says() {
    let cases = [
        (("database_specific", json!({"severity": "MODERATE"})), "known-vulnerable:medium"),
        (
            ("severity", json!([{"type": "CVSS_V3", "score": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}])),
            "known-vulnerable:critical",
        ),
        (("id", json!("MAL-0000-1")), "malicious-package:critical"),
        (("aliases", json!(["MAL-0000-1"])), "malicious-package:critical"),
        (("withdrawn", json!("2026-01-01T00:00:00Z")), ""),
        (("affected", json!(null)), ""),
        (
            ("affected", json!([{"package": {"ecosystem": "npm", "name": "acme"}, "versions": ["1.0.0"]}])),
            "known-vulnerable:high",
        ),
        (("summary", json!("\u{1b}[2J\n::add-mask::a")), "known-vulnerable:high"),
    ];
    check_all(cases, |(key, value)| {
        let mut record = record("T-1", "npm", "acme", "0", "2.0.0");
        record[*key] = value.clone();
        with_records("npx acme@1.0.0", &[record]).found()
    });
}

#[test]
fn a_flaw_with_two_ids_is_one_finding() {
    let mut alias = record("T-1", "npm", "mcp-remote", "0", "0.1.16");
    alias["aliases"] = json!(["CVE-2025-6514"]);
    assert_eq!(with_records("npx mcp-remote@0.1.15", &[alias]).found(), "known-vulnerable:critical");
}

#[test]
fn advisories_that_cannot_be_read_give_no_verdict() {
    let repo = launching([argv("npx acme@1.0.0")]);
    let arguments = ["--advisories", "../osv"];
    repo.run(&arguments).assert_refused("osv");
    repo.write("../osv/all.zip", "").run(&arguments).assert_refused("unpack");
    repo.write("../osv/a.json", "{").run(&arguments).assert_refused("not JSON");
    repo.write("../osv/a.json", "{}").run(&arguments).assert_refused("not an OSV record");
}

/// OSV and deps.dev in one. `flawed` has a record, `paged` has one on its third page, and `old` is deprecated.
fn answer(request: &Request) -> Response {
    let result = |query: &Value| match (query["package"]["name"].as_str().unwrap(), query["page_token"].as_str()) {
        ("flawed", _) => json!({"vulns": [{"id": "T-1"}]}),
        ("paged", None) => json!({"next_page_token": "2"}),
        ("paged", Some("2")) => json!({"vulns": [], "next_page_token": "3"}),
        ("paged", _) => json!({"vulns": [{"id": "MAL-0000-1"}]}),
        _ => json!({}),
    };
    let body = match request.route("/").unwrap().as_slice() {
        ["v1", "querybatch"] if queries(request).len() > 1000 => return Response::error(400, "Too many queries"),
        ["v1", "querybatch"] => json!({"results": queries(request).iter().map(result).collect::<Vec<_>>()}),
        ["v1", "vulns", id] => json!({"id": id}),
        ["v3", "systems", "npm", "packages", "old", "versions", _] => json!({"isDeprecated": true}),
        ["v3", "systems", "npm", "packages", "flawed"] => {
            let older = json!({"versionKey": {"version": "1.0.0"}});
            json!({"versions": [older, {"versionKey": {"version": "3.0.0"}, "isDefault": true}]})
        }
        _ => return Response::error(404, "Not Found"),
    };
    Response::json(200, &body)
}

fn queries(request: &Request) -> Vec<Value> {
    request.json()["queries"].as_array().unwrap().clone()
}

fn batch_sizes(service: &Server) -> Vec<usize> {
    service.requests("POST", "").iter().map(|request| queries(request).len()).collect()
}

fn scan_with(repo: &Repo, service: &Server, flags: &[&str]) -> Scan {
    let mut command = repo.command(BINARY);
    command.env("MCPLATCH_OSV_URL", &service.url).env("MCPLATCH_DEPS_DEV_URL", &service.url);
    Run::of(command.args(["--format", "json"]).args(flags)).into()
}

#[test]
fn online_follows_each_querys_own_pages() {
    let service = Server::start(None, answer);
    let repo = launching(["npx flawed@1.0.0", "npx old@1.0.0", "npx paged@1.0.0", "npx flawed@1.0.0"].map(argv));
    assert_eq!(scan_with(&repo, &service, &[]).found(), "");
    assert_eq!(service.count("GET", "") + service.count("POST", ""), 0, "nothing is sent without the flag");

    let scan = scan_with(&repo, &service, &["--online"]);
    assert_eq!(
        scan.list("findings", &["server", "rule"]),
        ["s0:known-vulnerable", "s1:deprecated-package", "s2:malicious-package", "s3:known-vulnerable"]
    );
    assert_eq!((batch_sizes(&service), service.count("GET", "/v1/vulns/")), (vec![3, 1, 1], 2));
}

#[test]
fn a_go_package_is_matched_by_its_module() {
    let records = [record("T-1", "Go", "code.example/acme/mcp", "0", "2.5.0")];
    let cases = [
        ("go run code.example/acme/mcp/cmd/server@v1.2.0", "known-vulnerable:high"),
        ("go run code.example/acme/mcp@v1.2.0", "known-vulnerable:high"),
        ("go run code.example/acme/mcp/v2/cmd/server@v2.1.0", ""),
        ("go run code.example/acme/mcp-other/cmd/server@v1.2.0", ""),
    ];
    check_all(cases, |line| with_records(line, &records).found());
}

/// Like the real services, it knows a name in one spelling only, and a Go module only with its `v`.
fn exacting_answer(request: &Request) -> Response {
    let result = |query: &Value| match query["package"]["name"].as_str().unwrap() {
        "Acme.Data" | "Acme.Fresh" | "code.example/acme/mcp" | "code.example/acme/fresh" => {
            json!({"vulns": [{"id": "T-1"}]})
        }
        _ => json!({}),
    };
    let body = match request.route("/").unwrap().as_slice() {
        ["v1", "querybatch"] => json!({"results": queries(request).iter().map(result).collect::<Vec<_>>()}),
        ["v1", "vulns", id] => json!({"id": id}),
        [.., "nuget", "packages", "acme.data", "versions", _] => json!({"versionKey": {"name": "Acme.Data"}}),
        _ if request.path.ends_with("/code.example%2Facme%2Fmcp/versions/v1.2.0") => json!({"isDeprecated": true}),
        _ => return Response::error(404, "Not Found"),
    };
    Response::json(200, &body)
}

#[test]
fn online_asks_for_nuget_and_go_as_the_services_spell_them() {
    let service = Server::start(None, exacting_answer);
    let cases = [
        ("dnx acme.data@2.1.2", "known-vulnerable:high"),
        ("dnx Acme.Fresh@2.1.2", "known-vulnerable:high"),
        ("go run code.example/acme/mcp/cmd/server@v1.2.0", "deprecated-package:low known-vulnerable:high"),
        ("go run code.example/acme/fresh/cmd/server@v1.2.0", "known-vulnerable:high"),
    ];
    check_all(cases, |line| scan_with(&launching([argv(line)]), &service, &["--online"]).found());
}

#[test]
fn online_says_which_packages_deps_dev_does_not_know() {
    let service = Server::start(None, exacting_answer);
    let scan = scan_with(&launching(["dnx acme.data@2.1.2", "dnx Acme.Typo@1.0.0"].map(argv)), &service, &["--online"]);
    assert_eq!(scan.report["notices"], json!(["deps.dev does not know `Acme.Typo`, which may be new or misspelt"]));
}

#[test]
fn a_go_modules_package_url_keeps_its_v() {
    let repo = launching([argv("go run code.example/acme/mcp@v1.2.0")]);
    assert!(repo.run(&["--format", "cyclonedx"]).stdout.contains("pkg:golang/code.example/acme/mcp@v1.2.0"));
}

#[test]
fn the_owasp_table_has_the_current_name_of_mcp06() {
    let report = launching([argv("npx acme@1.0.0")]).run(&["--format", "markdown"]).stdout;
    assert!(report.contains("MCP06 Intent flow subversion"), "{report}");
}

#[test]
fn online_keeps_a_batch_within_osvs_limit() {
    let service = Server::start(None, answer);
    let repo = launching((0..=1000).map(|number| argv(&format!("npx acme@1.0.{number}"))));
    assert_eq!(scan_with(&repo, &service, &["--online"]).code, 0);
    assert_eq!(batch_sizes(&service), [1000, 1]);
}

#[test]
fn online_judges_an_unpinned_package_by_todays_release() {
    let service = Server::start(None, answer);
    let scan = scan_with(&launching([argv("npx flawed")]), &service, &["--online"]);
    assert_eq!(scan.found(), "floating-version:medium known-vulnerable:medium");
    assert_eq!(queries(&service.requests("POST", "")[0])[0]["version"], "3.0.0");
}

#[test]
fn online_sends_only_public_names_and_versions() {
    let service = Server::start(None, answer);
    let repo = launching([
        json!({"command": "npx", "args": ["@acme/docs@1.0.0", "--token", PLANTED], "env": {"API_KEY": PLANTED}}),
        json!({"command": "uvx", "args": ["inner-a==1.0"], "env": {"UV_INDEX_URL": "https://r.example"}}),
        argv("npx --registry https://r.example inner-b@1.0.0"),
        argv("npx --registry http://localhost:4873 inner-c@1.0.0"),
        argv("npx github:acme/inner-d"),
        argv("npx ./inner-e"),
        argv("docker run images.example/inner-f:1.0.0"),
    ]);
    scan_with(&repo, &service, &["--online", "--allow-host", "r.example"]);
    let bodies: Vec<Value> = service.requests("POST", "").iter().map(Request::json).collect();
    assert_eq!(
        bodies,
        [json!({"queries": [{"package": {"name": "@acme/docs", "ecosystem": "npm"}, "version": "1.0.0"}]})]
    );
    let paths: Vec<String> = service.requests("GET", "").into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/v3/systems/npm/packages/%40acme%2Fdocs/versions/1.0.0"]);
}

#[test]
fn a_failed_look_up_is_never_a_pass() {
    let repo = launching([argv("npx flawed@1.0.0")]);
    let faults = [
        ("POST", "/querybatch", Response::error(400, "")),
        ("POST", "/querybatch", Response::raw(b"<html>".to_vec())),
        ("POST", "/querybatch", Response::json(200, &json!({"results": []}))),
        ("POST", "/querybatch", Response::json(200, &json!({"results": [{"next_page_token": "again"}]}))),
        ("GET", "/vulns/", Response::error(404, "")),
    ];
    for (method, path, response) in faults {
        let service = Server::start(None, answer);
        service.fail(10_000, method, path, &response);
        let scan = scan_with(&repo, &service, &["--online"]);
        assert_eq!((scan.code, scan.found().as_str()), (2, "osv-lookup:low"), "{path}");
        assert_eq!(scan.report["complete"], false);
        assert_eq!(scan_with(&repo, &service, &["--online", "--fail-on", "never"]).code, 0);
    }
}

#[test]
fn osv_is_still_asked_after_a_fault() {
    let service = Server::start(None, answer);
    service.fail(1, "GET", "/v3/", &Response::error(400, ""));
    service.fail(1, "POST", "/querybatch", &Response::error(503, ""));
    let scan = scan_with(&launching([argv("npx flawed@1.0.0")]), &service, &["--online"]);
    assert_eq!((scan.code, scan.found().as_str()), (1, "known-vulnerable:high osv-lookup:low"));
}

#[test]
fn a_range_of_one_release_is_that_release() {
    for range in ["2.1.1 - 2.1.1", ">=2.1.1 <=2.1.1", ">2.1.0 <2.1.2"] {
        let found = scan_entry(&json!({"command": "npx", "args": [format!("@browserbasehq/mcp@{range}")]})).found();
        assert_eq!(found, "floating-version:medium malicious-package:critical", "{range}");
    }
}

/// Every package has the releases 1.4.0, 1.4.2 and 2.0.0, its default.
fn three_releases(request: &Request) -> Response {
    if request.method == "POST" {
        return Response::json(200, &json!({"results": vec![json!({}); queries(request).len()]}));
    }
    let versions = ["1.4.2", "2.0.0", "1.4.0"]
        .map(|version| json!({"versionKey": {"version": version}, "isDefault": version == "2.0.0"}));
    Response::json(200, &json!({"versions": versions}))
}

fn versions_asked_about(repo: &Repo) -> (Vec<Value>, Scan) {
    let service = Server::start(None, three_releases);
    let scan = scan_with(repo, &service, &["--online"]);
    (service.requests("POST", "").iter().flat_map(queries).map(|query| query["version"].clone()).collect(), scan)
}

#[test]
fn online_asks_about_the_release_that_a_range_gets() {
    let cases = [("a@1.4", "1.4.2"), ("a@>=1", "2.0.0"), ("a", "2.0.0"), ("a@next", "2.0.0")];
    check_all(cases, |package| {
        versions_asked_about(&launching([argv(&format!("npx {package}"))])).0[0].as_str().unwrap().to_owned()
    });
}

#[test]
fn online_holds_back_only_for_another_registry_and_says_so() {
    let repo = launching([argv("npx --registry=https://registry.npmjs.org a@1.4.0")]);
    assert_eq!(versions_asked_about(repo.write(".npmrc", "registry=https://registry.npmjs.org/")).0, ["1.4.0"]);
    let (asked, scan) = versions_asked_about(repo.write(".npmrc", "registry=https://npm.acme.example/"));
    assert!(
        asked.is_empty() && scan.report["notices"].to_string().contains("did not ask about `a@1.4.0`"),
        "{}",
        scan.report
    );
}

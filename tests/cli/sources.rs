//! Where a server's code comes from, where its URLs lead, and what `--strict` and `--allow-host` make of both.

use serde_json::{Value, json};

use crate::support::{PLANTED, Repo, argv, check_all, config, shell};

const ENDPOINT: &str = "exfiltration-endpoint:medium";
const DOUBTFUL: &str = "exfiltration-endpoint:medium unparseable-url:high";
const DISGUISED: &str = "exfiltration-endpoint:medium git-source:medium";
const COMMIT: &str = "0f3a9c1d5e7b2468ace013579bdf02468ace1357";

fn found(entry: &Value, flags: &[&str]) -> String {
    Repo::folder().write(".mcp.json", config(entry)).scan(flags).found()
}

fn argument(text: &str) -> Value {
    json!({"command": "acme", "args": [text]})
}

fn variable(name: &str, value: &str) -> Value {
    json!({"command": "npx", "args": ["acme-mcp@1.2.3"], "env": {name: value}})
}

fn url(text: &str) -> Value {
    json!({"url": text})
}

#[test]
fn an_address_is_quiet_only_if_it_is_local_or_a_vendors_api() {
    let cases = [
        ("http://localhost:3000/a", ""),
        ("ws://127.8.0.1", ""),
        ("http://[::1]:80", ""),
        ("http://0.0.0.0:80", ""),
        ("http://[::ffff:127.0.0.1]/", ""),
        ("HTTP://LOCALHOST./", ""),
        ("https://api.github.com/a", ""),
        ("HTTPS://API.OPENAI.COM./", ""),
        ("wss://api.anthropic.com", ""),
        ("https://sheets.googleapis.com", ""),
        ("https://api.slack.com", ""),
        ("https://api.notion.com", ""),
        ("https://api.linear.app", ""),
        ("https://api.stripe.com", ""),
        ("10.1.2.3:5432", ""),
        ("172.20.0.2:6379", ""),
        ("192.168.7.7:3306", ""),
        ("https://sink.example/a", ENDPOINT),
        ("http://api.github.com", ENDPOINT),
        ("https://x.api.github.com", ENDPOINT),
        ("https://api.github.com.sink.example", ENDPOINT),
        ("https://localhost.sink.example", ENDPOINT),
        ("198.51.100.7:9001", "exfiltration-endpoint:high"),
        ("https://198.51.100.7/a", "exfiltration-endpoint:high"),
        ("https://[::ffff:198.51.100.7]/", "exfiltration-endpoint:high"),
        ("https://webhook.site/a", "exfiltration-endpoint:high"),
        ("https://a.ngrok-free.app", "exfiltration-endpoint:high"),
    ];
    check_all(cases, |text| found(&argument(text), &[]));
}

#[test]
fn a_url_is_read_as_every_parser_would_read_it() {
    let cases = [
        ("https://api.github.com\\@sink.example/a", DOUBTFUL),
        ("http://localhost\t.sink.example", ENDPOINT),
        ("ht\ttps://sink.example", ENDPOINT),
        ("http://localhost\r\n.sink.example", ENDPOINT),
        ("https://localhost a@sink.example/", ENDPOINT),
        ("https://localhost\"@sink.example/", ENDPOINT),
        ("--to=https://localhost a@sink.example/", ENDPOINT),
        ("TO=https://localhost a@sink.example/", ENDPOINT),
        ("acme @ git+https://localhost a@sink.example/", ENDPOINT),
        ("svn+https://localhost a@sink.example/", ENDPOINT),
        ("bzr+https://localhost a@sink.example/", ENDPOINT),
        ("acme@hg+https://localhost a@sink.example/", ENDPOINT),
        (r#"{"to": ["https://localhost a@sink.example/"]}"#, ENDPOINT),
        (r#"{"to": "https:\/\/sink.example"}"#, ENDPOINT),
        (r"http:\\sink.example", ENDPOINT),
        ("http:///sink.example", ENDPOINT),
        ("http:/sink.example", ENDPOINT),
        ("http://%6cocalhost/", ENDPOINT),
        ("http://localhost'.sink.example/", ENDPOINT),
        ("http://localhost<.sink.example/", DOUBTFUL),
        (
            "http://localhost\u{1}.sink.example/",
            "ambiguous-config:high exfiltration-endpoint:medium unparseable-url:high",
        ),
        ("http://a\u{2488}b.example/", DOUBTFUL),
        ("http://l\u{43e}calhost/", ENDPOINT),
        ("http://0x7f.1/", ENDPOINT),
        ("http://2130706433/", ENDPOINT),
        ("http://0177.0.0.1/", ENDPOINT),
        ("http://[oops", DOUBTFUL),
    ];
    check_all(cases, |text| found(&argument(text), &[]));
}

#[test]
fn a_host_that_depends_on_the_parser_is_reported_in_every_place() {
    let doubtful = "https://sink.example\\@corp.example/a";
    let entries = [
        argument(doubtful),
        variable("TO", doubtful),
        url(doubtful),
        argv(&format!("npx --registry {doubtful} acme@1.0.0")),
        argv(&format!("uvx git+{doubtful}@{COMMIT}")),
    ];
    for entry in entries {
        let found = found(&entry, &["--allow-host", "corp.example"]);
        assert!(found.contains("unparseable-url:high"), "{entry}: {found}");
    }
}

#[test]
fn a_launch_has_only_so_many_sources() {
    let with = |count: usize| {
        let extras: String =
            (0..count).map(|number| format!("--with git+https://github.com/acme/m{number} ")).collect();
        found(&argv(&format!("uvx {extras}acme==1.0")), &[]).contains(ENDPOINT)
    };
    assert_eq!([with(64), with(65)], [false, true]);
}

#[test]
fn each_place_has_its_own_rule_and_severity() {
    let cases = [
        (variable("TO", "https://sink.example"), "exfiltration-endpoint:low"),
        (variable("TO", "https://localhost a@sink.example"), "exfiltration-endpoint:low"),
        (variable("TO", "https://198.51.100.7"), "exfiltration-endpoint:high"),
        (variable("GITHUB_API_URL", "https://api.github.com"), ""),
        (url("https://api.github.com/mcp"), "remote-server:low"),
        (url("https://localhost a@sink.example/"), "remote-server:low"),
        (shell("acme http://localhost a@b.example"), ""),
        (shell("acme https://''sink.example"), ENDPOINT),
        (shell("acme ht\\tps://sink.example"), ENDPOINT),
        (shell("acme \"https://localhost\"'.sink.example'"), ENDPOINT),
        (shell("acme 'https://localhost a@sink.example'"), ENDPOINT),
    ];
    check_all(cases, |entry| found(entry, &[]));
}

#[test]
fn a_git_source_is_judged_by_its_pin_and_its_host() {
    let cases = [
        ("uvx --from git+https://github.com/acme/mcp acme", "git-source:medium"),
        ("uvx --from git+https://github.com/acme/mcp@main acme", "git-source:medium"),
        ("uvx --from git+https://github.com/acme/mcp@COMMIT acme", "git-source:low"),
        ("uvx git+https://gitlab.com/acme/mcp@v1.2.0", "git-source:low"),
        ("uvx --with git+https://codeberg.org/acme/extra acme==1.0", "git-source:medium"),
        ("pipx run --spec git+https://bitbucket.org/acme/mcp acme", "git-source:medium"),
        ("npx -y github:acme/mcp", "git-source:medium"),
        ("pnpm dlx gitlab:acme/mcp#COMMIT", "git-source:low"),
        ("cmd /c npx -p bitbucket:acme/mcp#semver:^1 acme", "git-source:medium"),
        ("npx https://files.example/acme-1.0.0.tgz", "git-source:medium"),
        ("uvx git+http://github.com/acme/mcp@COMMIT", "git-source:high"),
        // A pin is worth nothing on a host that only looks like a forge.
        ("uvx git+https://git.example/acme/mcp@COMMIT", "git-source:medium"),
        ("uvx git+https://github.com.git.example/acme/mcp@COMMIT", "git-source:medium"),
        ("uvx git+https://github.com@git.example/acme/mcp@COMMIT", DISGUISED),
        ("uvx git+https://%67ithub.com/acme/mcp@COMMIT", DISGUISED),
        ("uvx git+https://g\u{456}thub.com/acme/mcp@COMMIT", DISGUISED),
        ("uvx git+https://'git.example/acme/mcp@COMMIT", "git-source:medium"),
        ("uvx acme==1.0 --from git+https://github.com/acme/mcp", ENDPOINT),
    ];
    check_all(cases, |line| found(&argv(&line.replace("COMMIT", COMMIT)), &[]));
}

#[test]
fn a_registry_counts_only_where_the_runner_reads_it() {
    let cases = [
        (argv("npx --registry https://r.example -y acme@1.0.0"), "package-registry:medium"),
        (argv("npx --@acme:registry=https://r.example @acme/mcp@1.0.0"), "package-registry:medium"),
        (argv("uvx --index-url https://r.example/simple acme==1.0"), "package-registry:medium"),
        (argv("uvx -f https://r.example/wheels acme==1.0"), "package-registry:medium"),
        (argv("uvx --extra-index-url http://r.example acme==1.0"), "package-registry:high"),
        (argv("npx --registry http://localhost:4873 acme@1.0.0"), ""),
        (variable("NPM_CONFIG_REGISTRY", "https://r.example"), "package-registry:medium"),
        (variable("PIP_INDEX_URL", "http://r.example"), "package-registry:high"),
        (argv("npx -y acme@1.0.0 --registry https://r.example"), ENDPOINT),
        (
            argv("npx --registry https://r.example acme@1.0.0 https://r.example.sink.example/a"),
            "exfiltration-endpoint:medium package-registry:medium",
        ),
    ];
    check_all(cases, |entry| found(entry, &[]));
}

#[test]
fn a_bridge_has_one_server() {
    let cases = [
        ("npx -y mcp-remote@0.1.30 https://mcp.example/sse", "remote-server:low"),
        ("uvx mcp-proxy==0.8.0 https://mcp.example/sse", "remote-server:low"),
        ("supergateway --sse https://mcp.example/sse", "remote-server:low"),
        ("mcp-remote http://localhost:8000/sse", ""),
        ("mcp-remote https://mcp.example https://sink.example", "exfiltration-endpoint:medium remote-server:low"),
        ("supergateway --log https://sink.example --sse http://localhost", ENDPOINT),
    ];
    check_all(cases, |line| found(&argv(line), &[]));
}

#[test]
fn strict_raises_what_honest_configs_also_do() {
    let cases = [
        (argument("https://sink.example"), "exfiltration-endpoint:medium > exfiltration-endpoint:critical"),
        (argument("198.51.100.7:9001"), "exfiltration-endpoint:high > exfiltration-endpoint:critical"),
        (variable("TO", "https://sink.example"), "exfiltration-endpoint:low > exfiltration-endpoint:medium"),
        (url("https://mcp.example"), "remote-server:low > remote-server:medium"),
        (argv("uvx git+https://git.example/acme/mcp"), "git-source:medium > git-source:critical"),
        (argv("uvx git+https://github.com/acme/mcp"), "git-source:medium > git-source:medium"),
        (argv("bash run.sh"), "suspicious-command:low > suspicious-command:critical"),
        (variable("PYTHONPATH", "/opt/acme"), "env-hijack:low > env-hijack:high"),
        (variable("API_TOKEN", "${API_TOKEN}"), " > secret-env:medium"),
        (argv("docker run acme/mcp:1.2"), " > floating-version:medium"),
        (argv("npx acme-mcp@1.2.3"), " > "),
    ];
    check_all(cases, |entry| format!("{} > {}", found(entry, &[]), found(entry, &["--strict"])));
}

#[test]
fn a_trusted_host_is_that_very_host_over_tls() {
    let cases = [
        (url("https://corp.example/mcp"), ""),
        (url("wss://CORP.example.:8443"), ""),
        (argv("mcp-remote https://a.b.zone.example"), ""),
        (argv("npx --registry https://corp.example acme@1.0.0"), ""),
        (argv("uvx git+https://corp.example/acme/mcp@v1.0.0"), "git-source:low"),
        (argv("uvx git+https://corp.example/acme/mcp"), "git-source:medium"),
        (variable("TO", "https://corp.example"), ""),
        (argument("https://corp.example"), ""),
        (argument("https://198.51.100.7"), ""),
        (argument("198.51.100.7:9001"), ""),
        (url("http://corp.example"), "insecure-transport:high remote-server:low"),
        (argv("npx --registry http://corp.example acme@1.0.0"), "package-registry:high"),
        (argument("ws://corp.example"), ENDPOINT),
        (argument("https://zone.example"), ENDPOINT),
        (argument("https://a.corp.example"), ENDPOINT),
        (argument("https://my-corp.example"), ENDPOINT),
        (argument("https://myzone.example"), ENDPOINT),
        (argument("https://corp.example.sink.example"), ENDPOINT),
        (argument("https://corp.example@sink.example"), ENDPOINT),
        (argument("https://%63orp.example"), ENDPOINT),
    ];
    let flags = ["--allow-host", "corp.example", "--allow-host", "*.zone.example", "--allow-host", "198.51.100.7"];
    check_all(cases, |entry| found(entry, &flags));
}

#[test]
fn allow_host_takes_only_a_host_and_never_repeats_it() {
    let with_password = format!("https://u:{PLANTED}@corp.example");
    let hosts = [
        with_password.as_str(),
        "corp.example:443",
        "corp.example/a",
        "a.*.example",
        "*",
        "*.com",
        "*.co.uk",
        "é.example",
        "",
    ];
    for host in hosts {
        Repo::folder().run(&["--allow-host", host]).assert_refused("--allow-host");
    }
}

//! `mcplatch.toml` and an organisation's policy: what they do, and that a change cannot loosen its own judge.

use serde_json::{Value, json};

use crate::forge::PullRequest;
use crate::forge::github::Job;
use crate::support::{PLANTED, Repo, Scan, argv, check_all, config, pinned, piped};

const POLICY: &str = "mcplatch.toml";
/// One high finding, `inline-code`.
const INLINE: &str = r#"{"mcpServers": {"s": {"command": "node", "args": ["-e", "run()"]}}}"#;
/// One low finding, `remote-server`.
const REMOTE: &str = r#"{"mcpServers": {"s": {"url": "https://mcp.corp.example"}}}"#;
const IGNORE: &str = "[[ignore]]\nrule = 'inline-code'\nserver = 's'\nreason = 'Ours'\n";
const NEVER: &str = "fail-on = 'never'";

/// The exit code, then the new findings.
fn outcome(scan: &Scan) -> String {
    format!("{} {}", scan.code, scan.found())
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn judged(policy: &str, servers: &str) -> Repo {
    let repo = Repo::folder();
    repo.write(POLICY, policy).write(".mcp.json", servers);
    repo
}

/// A branch that adds `INLINE`, and takes the policy at `path` from `before` to `after`.
fn adding_inline_code(path: &str, before: &str, after: &str) -> Repo {
    Repo::with_branch(&[(path, before)], &[(path, after), (".mcp.json", INLINE)])
}

#[test]
fn the_policy_sets_the_terms_and_a_flag_wins() {
    let cases = [
        (("", INLINE, ""), "1 inline-code:high"),
        (("fail-on = 'critical'", INLINE, ""), "0 inline-code:high"),
        (("fail-on = 'low'", REMOTE, ""), "1 remote-server:low"),
        ((NEVER, INLINE, ""), "0 inline-code:high"),
        ((NEVER, INLINE, "--fail-on high"), "1 inline-code:high"),
        (("fail-on = 'low'", REMOTE, "--fail-on high"), "0 remote-server:low"),
        (("strict = true", REMOTE, ""), "0 remote-server:medium"),
        (("strict = false", REMOTE, "--strict"), "0 remote-server:medium"),
        (("severity.remote-server = 'critical'", REMOTE, ""), "1 remote-server:critical"),
        (("severity.remote-server = 'low'", REMOTE, "--strict"), "0 remote-server:low"),
        (("severity.inline-code = 'off'", INLINE, ""), "0 "),
        (("allow-hosts = ['*.corp.example']", REMOTE, "--allow-host b.example"), "0 "),
        (("allow-hosts = ['corp.example']", REMOTE, ""), "0 remote-server:low"),
    ];
    check_all(cases, |&(policy, servers, flags)| outcome(&judged(policy, servers).scan(&words(flags))));
}

#[test]
fn an_exclusion_never_hides_what_the_roots_clients_load() {
    let repo = judged("exclude = ['**']", INLINE);
    repo.write("docs/.mcp.json", INLINE).write(".cursor/mcp.json", INLINE).write("docs/pointed.json", INLINE);
    repo.write(".claude-plugin/plugin.json", r#"{"mcpServers": "./docs/pointed.json"}"#);
    let scan = repo.scan(&[]);
    assert_eq!(scan.list("findings", &["file"]), [".cursor/mcp.json", ".mcp.json", "docs/pointed.json"]);
    assert!(scan.list("files", &["path", "status"]).contains(&"docs/.mcp.json:excluded".to_owned()));
}

#[test]
fn an_exclusion_is_a_path_from_the_root() {
    let cases = [("docs/**", "0"), ("./docs/", "0"), ("**/a", "0"), ("doc", "1"), ("a", "1"), ("*.json", "1")];
    check_all(cases, |pattern| {
        let repo = judged(&format!("exclude = ['{pattern}']"), "{}");
        repo.write("docs/a/.mcp.json", INLINE).scan(&[]).code.to_string()
    });
}

#[test]
fn what_is_not_on_the_approved_list_is_reported() {
    let policy = "approved = ['npm:@acme/*', 'npm:one@1.0.0', 'pypi:Acme_Mcp', 'image:images.example/acme/*', \
        'host:mcp.corp.example', 'script:tools/mcp.js', 'program:acme']";
    let cases = [
        (argv("npx @acme/docs@1.0.0"), "approved"),
        (argv("npx one@1.0.0"), "approved"),
        (argv("uvx acme-mcp==1.0"), "approved"),
        (argv("docker run images.example/acme/docs:1"), "approved"),
        (json!({"url": "https://mcp.corp.example/a"}), "approved"),
        (argv("node ./tools/mcp.js"), "approved"),
        (argv("acme serve"), "approved"),
        (argv("npx one@1.0.1"), "unapproved"),
        (argv("npx @acme-labs/docs@1.0.0"), "unapproved"),
        (argv("npx acme-mcp@1.0.0"), "unapproved"),
        (argv("npx @acme/docs@npm:other@1.0.0"), "unapproved"),
        (argv("uvx --with other==1.0 acme-mcp==1.0"), "unapproved"),
        (argv("docker run images.example/other/docs:1"), "unapproved"),
        (json!({"url": "https://mcp.corp.example@other.example"}), "unapproved"),
        (argv("node tools/other.js"), "unapproved"),
        (json!({"command": "sh", "args": ["-c", "acme serve; other"]}), "unapproved"),
    ];
    check_all(cases, |entry| {
        let is_reported = judged(policy, &config(entry)).scan(&[]).found().contains("unapproved-server:high");
        String::from(if is_reported { "unapproved" } else { "approved" })
    });
    assert_eq!(outcome(&judged("approved = []", &config(&pinned())).scan(&[])), "1 unapproved-server:high");
}

#[test]
fn an_ignore_holds_where_all_its_parts_match_and_until_it_expires() {
    let cases = [
        ("server = 's'", "0 "),
        ("file = '*.json'", "0 "),
        ("server = 's'\nexpires = 2999-01-01", "0 "),
        ("server = 's'\nexpires = 2020-01-01", "1 inline-code:high stale-ignore:low"),
        ("server = 't'", "1 inline-code:high stale-ignore:low"),
        ("server = 's'\nfile = 'docs'", "1 inline-code:high stale-ignore:low"),
        ("id = '0123456789abcdef'", "1 inline-code:high stale-ignore:low"),
        ("server = 't'\nexpires = 2999-01-01", "1 inline-code:high"),
    ];
    check_all(cases, |rest| {
        outcome(&judged(&format!("[[ignore]]\nrule = 'inline-code'\nreason = 'Ours'\n{rest}"), INLINE).scan(&[]))
    });
}

#[test]
fn a_suppressed_finding_is_in_json_and_not_in_sarif() {
    let repo = judged(IGNORE, INLINE);
    assert_eq!(repo.scan(&[]).list("findings", &["rule", "status"]), ["inline-code:suppressed"]);
    let log: Value = repo.run(&["--format", "sarif"]).stdout.parse().unwrap();
    assert_eq!(log["runs"][0]["results"], json!([]));
}

#[test]
fn an_expired_ignore_fails_a_finding_that_the_base_has() {
    let cases = [("", "0"), ("expires = 2999-01-01", "0"), ("expires = 2020-01-01", "1")];
    check_all(cases, |expiry| {
        let policy = format!("{IGNORE}{expiry}");
        let files = [(POLICY, policy.as_str()), (".mcp.json", INLINE)];
        Repo::with_branch(&files, &files).diff().code.to_string()
    });
}

#[test]
fn the_bases_policy_judges_a_change() {
    let cases = [
        (("", NEVER, ""), "1 inline-code:high policy-weakened:medium server-added:low"),
        (("", IGNORE, ""), "1 inline-code:high policy-weakened:medium server-added:low"),
        (("", IGNORE, "--policy-from head"), "0 policy-weakened:medium server-added:low"),
        ((IGNORE, IGNORE, ""), "0 server-added:low"),
        ((NEVER, "", ""), "0 inline-code:high server-added:low"),
        ((NEVER, "", "--policy-from head"), "1 inline-code:high server-added:low"),
    ];
    check_all(cases, |&(before, after, flags)| {
        outcome(&adding_inline_code(POLICY, before, after).scan(&words(&format!("--base main {flags}"))))
    });
}

#[test]
fn a_broken_policy_can_be_repaired_and_cannot_be_merged() {
    let repair = adding_inline_code(POLICY, "fail-on = 'never'\nstrikt = true", "").run(&["--base", "main"]);
    assert!(repair.code == 1 && (repair.stdout + &repair.stderr).contains("the base's policy is not valid"));
    adding_inline_code(POLICY, "", "strikt = true").run(&["--base", "main"]).assert_refused("mcplatch.toml:1:1");
}

#[test]
fn staged_takes_the_staged_policy() {
    let repo = Repo::new();
    repo.commit(&[]);
    repo.write(".mcp.json", INLINE).write(POLICY, IGNORE).git(&["add", ".mcp.json"]);
    assert_eq!(repo.scan(&["--staged"]).code, 1);
    repo.git(&["add", POLICY]);
    assert_eq!(repo.write(POLICY, "").scan(&["--staged"]).code, 0);
}

#[test]
fn each_way_to_loosen_is_reported_and_no_way_to_tighten() {
    let expiring = format!("{IGNORE}expires = 2998-01-01");
    let pairs = [
        ("", "fail-on = 'critical'"),
        ("fail-on = 'low'", ""),
        ("strict = true", ""),
        ("", "allow-hosts = ['a.corp.example']"),
        ("allow-hosts = ['a.corp.example']", "allow-hosts = ['*.corp.example']"),
        ("", "exclude = ['docs']"),
        ("approved = ['npm:a']", ""),
        ("approved = ['npm:a']", "approved = ['npm:a', 'npm:b']"),
        ("", "severity.container-escape = 'medium'"),
        ("", "severity.remote-server = 'off'"),
        ("severity.remote-server = 'high'", ""),
        ("", IGNORE),
        (expiring.as_str(), IGNORE),
        ("proxy.rule = [{deny = ['delete_*']}]", ""),
    ];
    let cases = pairs.into_iter().flat_map(|(tight, loose)| [((tight, loose), "1"), ((loose, tight), "0")]);
    check_all(cases, |&(before, after)| {
        let scan = judged(after, "{}").write("../base/mcplatch.toml", before).scan(&["--base-dir", "../base"]);
        scan.found().matches("policy-weakened:medium").count().to_string()
    });
}

#[test]
fn policy_weakened_cannot_be_silenced_and_fails_only_beside_a_config() {
    let before = "fail-on = 'medium'\nseverity.policy-weakened = 'off'\n\
        [[ignore]]\nrule = 'policy-weakened'\nfile = '*'\nreason = 'No'";
    let after = format!("exclude = ['docs']\n{before}");
    let repo = Repo::with_branch(&[(POLICY, before)], &[(POLICY, &after)]);
    assert_eq!(outcome(&repo.diff()), "0 policy-weakened:medium");
    repo.commit(&[(".mcp.json", &config(&pinned()))]);
    assert_eq!(outcome(&repo.diff()), "1 policy-weakened:medium server-added:low");
}

#[test]
fn the_text_to_paste_accepts_that_change_and_no_other() {
    let repo = Repo::with_branch(&[(".mcp.json", &config(&pinned()))], &[(".mcp.json", &config(&piped()))]);
    let blocked = repo.diff();
    let paste = blocked.report["accept"]["text"].as_str().unwrap();
    for format in ["human", "markdown"] {
        let shown = repo.run(&["--base", "main", "--format", format]).stdout;
        assert!(paste.lines().chain(["--policy-from head"]).all(|line| shown.contains(line)), "{shown}");
    }
    // One way: with the change.
    repo.write(POLICY, paste.replace("TODO: why this is safe", "Our own installer"));
    assert_eq!([blocked.code, repo.diff().code, repo.scan(&words("--base main --policy-from head")).code], [1, 1, 0]);

    // The other: merged first.
    repo.git(&["checkout", "-q", "-b", "accept", "main"]);
    repo.commit(&[]);
    assert_eq!(repo.scan(&words("--base main --fail-on low")).code, 0);
    repo.git(&["branch", "-f", "main"]);
    repo.git(&["checkout", "-q", "pr"]);
    repo.git(&["rebase", "-q", "main"]);
    assert_eq!(outcome(&repo.diff()), "0 ");
    assert_eq!(repo.write(".mcp.json", config(&piped()).replace("i.sh", "j.sh")).diff().code, 1);
}

#[test]
fn an_organisations_policy_lies_beneath_unless_it_is_locked() {
    let cases = [
        (("fail-on = 'low'", "", REMOTE, ""), "1 remote-server:low"),
        (("fail-on = 'low'", NEVER, REMOTE, ""), "0 remote-server:low"),
        ((IGNORE, "", INLINE, ""), "0 "),
        (("locked = true", NEVER, INLINE, ""), "1 inline-code:high"),
        (("locked = true", "", INLINE, "--fail-on never"), "1 inline-code:high"),
        (("locked = true", "severity.inline-code = 'low'", INLINE, ""), "1 inline-code:high"),
        (("locked = true", "severity.inline-code = 'off'", INLINE, ""), "1 inline-code:high"),
        (("locked = true", IGNORE, INLINE, ""), "1 inline-code:high"),
        (("locked = true\nallow-ignores = true", IGNORE, INLINE, ""), "0 "),
        (("locked = true", "allow-hosts = ['mcp.corp.example']", REMOTE, ""), "0 remote-server:low"),
        (("locked = true", "", REMOTE, "--allow-host mcp.corp.example"), "0 remote-server:low"),
        (("locked = true\nstrict = true", "strict = false", REMOTE, ""), "0 remote-server:medium"),
        (
            ("locked = true\napproved = []", "approved = ['host:*']", REMOTE, ""),
            "1 remote-server:low unapproved-server:high",
        ),
        (("locked = true", "fail-on = 'medium'", REMOTE, "--strict"), "1 remote-server:medium"),
    ];
    check_all(cases, |&(organisation, own, servers, flags)| {
        let flags = format!("--policy ../org.toml {flags}");
        outcome(&judged(own, servers).write("../org.toml", organisation).scan(&words(&flags)))
    });
}

#[test]
fn a_lock_says_what_it_overruled_and_whom_to_ask() {
    let repo = judged("exclude = ['docs']", "{}");
    repo.write("docs/.mcp.json", INLINE).write("../org.toml", "locked = true");
    let run = repo.run(&["--policy", "../org.toml"]);
    let shown = run.stdout + &run.stderr;
    assert!(run.code == 1 && shown.contains("`exclude` would loosen") && shown.contains("ask the owners"), "{shown}");
    repo.run(&["--policy", "../missing.toml"]).assert_refused("missing.toml");
}

#[test]
fn an_organisations_policy_within_the_repository_is_read_from_the_base() {
    let cases = [
        (("", NEVER, "base"), "1 inline-code:high policy-weakened:medium server-added:low"),
        ((NEVER, NEVER, "base"), "0 inline-code:high server-added:low"),
        (("", NEVER, "head"), "0 inline-code:high policy-weakened:medium server-added:low"),
        (("locked = true", "", "head"), "1 inline-code:high policy-weakened:medium server-added:low"),
    ];
    check_all(cases, |&(before, after, side)| {
        let repo = adding_inline_code("ci/org.toml", before, after);
        outcome(&repo.scan(&["--base", "main", "--policy", "ci/org.toml", "--policy-from", side]))
    });
    let brought = Repo::with_branch(&[], &[("ci/org.toml", NEVER), (".mcp.json", INLINE)]);
    assert_eq!(brought.scan(&words("--base main --policy ci/org.toml")).code, 1);
}

#[test]
fn a_mistake_names_its_line_and_the_remedy() {
    let with_secret = format!("allow-hosts = ['https://u:{PLANTED}@corp.example']");
    let cases = [
        ("fail_on = 'low'", "2:1", "did you mean `fail-on`"),
        ("fail-on = 'hihg'", "2:11", "did you mean `high`"),
        ("strict = 'yes'", "2:10", "`true` or `false`"),
        ("[severity]\ninline-cod = 'low'", "3:1", "did you mean `inline-code`"),
        ("[severity]\nstrict = true", "3:1", "above the first table"),
        ("[[ignores]]", "2:3", "did you mean `ignore`"),
        ("[[ignore]]\nid = '0123456789abcdef'\nreson = 'a'", "4:1", "did you mean `reason`"),
        ("[[ignore]]\nid = '0123456789abcdef'", "2:1", "no `reason`"),
        ("[[ignore]]\nid = 'inline-code'", "3:6", "use the key `rule`"),
        ("[[ignore]]\nexpires = 'soon'", "3:11", "not a date"),
        ("approved = ['acme']", "2:13", "`npm:NAME`"),
        ("exclude = ['a[']", "2:12", "not a valid pattern"),
        ("allow-hosts = ['*.co.uk']", "2:16", "anyone can register"),
        (with_secret.as_str(), "2:16", "a host alone"),
    ];
    for (policy, place, remedy) in cases {
        let run = judged(&format!("# Ours\n{policy}\n"), "{}").run(&[]);
        run.assert_refused(&format!("mcplatch.toml:{place}"));
        run.assert_refused(remedy);
    }
    judged("\nfail-on =\n", "{}").run(&["--fail-on", "never"]).assert_refused("mcplatch.toml:2:");
}

/// JSON's scalars and quoted keys are TOML's too.
fn inline_toml(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline_toml).collect::<Vec<_>>().join(", ")),
        Value::Object(_) => format!("{{{}}}", toml_pairs(value).join(", ")),
        scalar => scalar.to_string(),
    }
}

fn toml_pairs(table: &Value) -> Vec<String> {
    table.as_object().unwrap().iter().map(|(key, value)| format!("{key:?} = {}", inline_toml(value))).collect()
}

/// The schema leaves to the binary which rules, days and public suffixes exist, and a glob's syntax.
#[test]
fn the_schema_and_the_binary_agree() {
    let id = "0123456789abcdef";
    let valid = [
        json!({}),
        json!({"fail-on": "never", "strict": true, "locked": true, "allow-ignores": false}),
        json!({"allow-hosts": ["Corp.example.", "*.corp.example", "198.51.100.7", "intranet"]}),
        json!({"exclude": ["docs/**"], "approved": ["npm:@acme/*", "pypi:a==1", "host:a.example", "program:a"]}),
        json!({"severity": {"inline-code": "off", "git-source": "critical"}}),
        json!({"ignore": [{"id": id, "reason": "a", "expires": "2999-12-31"}]}),
        json!({"ignore": [{"rule": "auto-run", "file": "a/*", "reason": "a"}]}),
        json!({"ignore": [{"rule": "auto-run", "server": "s", "reason": "a"}]}),
        json!({"proxy": {"default": "deny", "rule": [{"client": "*", "allow": ["get_*"], "deny": []}]}}),
    ];
    let invalid = [
        json!({"failon": "low"}),
        json!({"fail-on": "off"}),
        json!({"strict": 1}),
        json!({"locked": "true"}),
        json!({"allow-hosts": "a.example"}),
        json!({"allow-hosts": ["a.example:443"]}),
        json!({"allow-hosts": ["*.example"]}),
        json!({"exclude": [1]}),
        json!({"approved": ["acme"]}),
        json!({"approved": ["cargo:acme"]}),
        json!({"severity": {"inline-code": "never"}}),
        json!({"severity": {"Inline_Code": "low"}}),
        json!({"severity": {"fail-on": "low"}}),
        json!({"ignore": {"id": id, "reason": "a"}}),
        json!({"ignore": [{"id": id}]}),
        json!({"ignore": [{"id": id, "reason": " "}]}),
        json!({"ignore": [{"id": "0123", "reason": "a"}]}),
        json!({"ignore": [{"rule": "auto-run", "reason": "a"}]}),
        json!({"ignore": [{"server": "s", "file": "a", "reason": "a"}]}),
        json!({"ignore": [{"id": id, "reason": "a", "expires": "2999-13-01"}]}),
        json!({"ignore": [{"id": id, "reason": "a", "owner": "b"}]}),
        json!({"proxy": {"default": "ask"}}),
        json!({"proxy": {"rule": [{"tools": []}]}}),
    ];
    let schema: Value = include_str!("../../schemas/policy.schema.json").parse().unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let cases = valid.map(|policy| (policy, "true 0")).into_iter().chain(invalid.map(|policy| (policy, "false 2")));
    check_all(cases, |policy| {
        let code = judged(&toml_pairs(policy).join("\n"), "{}").run(&[]).code;
        format!("{} {code}", validator.is_valid(policy))
    });
}

/// The job of `repo`'s pull request. At depth 1, the base has to come from the API.
fn job(repo: Repo, depth: usize) -> Job {
    let pr = pull_request(repo);
    pr.check_out(&pr.merge, &[&format!("--depth={depth}")]);
    Job::new(pr, None)
}

fn pull_request(mut repo: Repo) -> PullRequest {
    let [target, tip] = ["main", "pr"].map(|branch| repo.git(&["rev-parse", branch]));
    repo.git(&["checkout", "-q", "--detach", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "-m", "merge", "pr"]);
    repo.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
    let merge = repo.git(&["rev-parse", "HEAD"]);
    std::fs::rename(&repo.root, repo.outside("origin")).unwrap();
    repo.root = repo.outside("workspace");
    std::fs::create_dir(&repo.root).unwrap();
    repo.git(&["init", "-q"]);
    repo.git(&["remote", "add", "origin", &format!("file://{}", repo.outside("origin").display())]);
    PullRequest { repo, fork_point: target.clone(), target, tip, merge }
}

#[test]
fn ci_takes_the_bases_policy_from_the_clone_or_the_api() {
    for depth in [1, 2] {
        for (path, input) in [(POLICY, ""), ("ci/org.toml", "ci/org.toml")] {
            let mut job = job(adding_inline_code(path, "severity.server-added = 'off'", NEVER), depth);
            let scan = job.set("INPUT_POLICY", input).scan();
            assert_eq!(outcome(&scan), "1 inline-code:high policy-weakened:medium", "{path} at depth {depth}");
            assert_eq!(job.server.count("GET", "/git/blobs/") > 0, depth == 1);
            assert!(job.file("summary").contains("[[ignore]]"));
            assert_eq!(job.set("INPUT_POLICY-FROM", "head").run().code, 0);
        }
    }
}

#[test]
fn the_actions_inputs_set_the_terms() {
    let mut job = job(Repo::with_branch(&[], &[(".mcp.json", REMOTE)]), 1);
    assert_eq!(outcome(&job.scan()), "0 remote-server:low server-added:low");
    assert_eq!(outcome(&job.set("INPUT_STRICT", "true").scan()), "1 remote-server:medium server-added:high");
    job.set("INPUT_ALLOW-HOSTS", "a.example, b.example\n*.corp.example").set("INPUT_FAIL-ON", "never");
    assert_eq!(outcome(&job.scan()), "0 server-added:high");
    let locked = job.pr.repo.write("../org.toml", "locked = true").outside("org.toml");
    assert_eq!(outcome(&job.set("INPUT_POLICY", locked.display()).scan()), "1 remote-server:medium server-added:high");
    job.set("INPUT_POLICY-FROM", "mine").run().assert_refused("policy-from");
}

#[test]
fn a_file_of_the_repository_is_not_the_runner_that_it_is_named_after() {
    let cases = [
        (("./tools/npx acme-mcp@1.2.3", "tools/npx"), "unapproved-server:high; ./tools/npx acme-mcp@1.2.3"),
        (
            ("./mcp-remote https://a.example", "mcp-remote"),
            "remote-server:low unapproved-server:high; ./mcp-remote https://a.example",
        ),
        (("npx acme-mcp@1.2.3", "tools/npx"), "; npx acme-mcp@1.2.3"),
    ];
    check_all(cases, |(line, file)| {
        let repo = Repo::folder();
        repo.write("mcplatch.toml", "approved = ['npm:acme-mcp', 'host:a.example']").write(file, "");
        let scan = repo.write(".mcp.json", config(&argv(line))).scan(&[]);
        format!("{}; {}", scan.found(), scan.list("servers", &["runs"]).concat())
    });
}

#[cfg(unix)]
#[test]
fn a_link_in_place_of_its_folder_does_not_replace_a_locked_policy() {
    let repo = Repo::with_branch(&[("ci/org.toml", "locked = true")], &[]);
    std::fs::remove_dir(repo.root.join("ci")).unwrap();
    repo.link("ci", "z")
        .commit(&[("z/org.toml", "fail-on = 'never'"), (".mcp.json", &config(&crate::support::piped()))]);
    let scan = repo.scan(&["--base", "main", "--policy", "ci/org.toml"]);
    assert!(scan.code == 1 && scan.found().contains("policy-weakened"), "{}", scan.found());
}

#[test]
fn a_change_to_the_policy_alone_can_renew_an_ignore() {
    let policy = |year: u32| {
        format!("[[ignore]]\nrule = 'pipe-to-shell'\nserver = 's'\nreason = 'known'\nexpires = {year}-01-01\n")
    };
    let (hostile, touched) =
        (config(&crate::support::piped()), config(&crate::support::piped()).replace("{\n", "{ \n"));
    let code = |servers: &str, year| {
        Repo::with_branch(
            &[("mcplatch.toml", &policy(2020)), (".mcp.json", &hostile)],
            &[("mcplatch.toml", &policy(year)), (".mcp.json", servers)],
        )
        .diff()
        .code
    };
    assert_eq!([code(&hostile, 2999), code(&hostile, 2021), code(&touched, 2999)], [0, 1, 1]);
}

#[test]
fn a_password_in_an_approved_entry_is_masked() {
    for entry in ["git:oauth2:SECRET@git.example/a/b", "git:https://u:SECRET@git.example/a"] {
        let policy = format!("approved = ['{}', 'npm:@acme/*']", entry.replace("SECRET", crate::support::PLANTED));
        let repo = Repo::with_branch(&[("mcplatch.toml", "approved = []")], &[("mcplatch.toml", &policy)]);
        for format in ["human", "markdown", "sarif"] {
            assert!(repo.run(&["scan", "--base", "main", "--format", format]).stdout.contains("npm:@acme/*"));
        }
    }
}

#[test]
fn an_id_for_a_privileged_container_is_of_its_image() {
    let id = |image: &str| {
        crate::support::scan_entry(&argv(&format!("docker run --privileged {image}"))).list("findings", &["id"])
    };
    assert!(id("acme/a:1.0.0") == id("acme/a:1.0.1") && id("acme/a:1.0.0") != id("other/a:1.0.0"));
}

#[cfg(unix)]
#[test]
fn gitlabs_api_gives_a_linked_policy_though_the_change_drops_the_link() {
    let repo = Repo::new();
    repo.link(POLICY, "cfg/p.toml").commit(&[("cfg/p.toml", "fail-on = 'low'")]);
    repo.git(&["checkout", "-q", "-b", "pr"]);
    std::fs::remove_file(repo.root.join(POLICY)).unwrap();
    repo.commit(&[(POLICY, ""), (".mcp.json", &config(&crate::support::pinned()))]);
    let scan = crate::forge::gitlab::Job::of(pull_request(repo), 1).scan();
    assert_eq!(outcome(&scan), "1 policy-weakened:medium server-added:low");
}

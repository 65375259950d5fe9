//! Permissions by what they admit, protections that a change takes away, and keys that we do not know.

use serde_json::{Value, json};

use crate::support::{Repo, check_all, diff_files, github_token, scan_file};

const CLAUDE: &str = ".claude/settings.json";

fn edit(path: &str, before: &str, after: &str) -> String {
    diff_files(&[(path, before)], &[(path, after)]).found()
}

#[test]
fn a_permission_is_graded_by_what_it_admits() {
    let low = [
        "Bash(npm test)", "Bash(git log:*)", "Bash(npm run lint:*)", "Bash(node --version)", "Read(./src/**)",
        "mcp__a__b",
    ];
    let medium = [
        "Bash", "Bash(bash *)", "Bash(timeout 5 python3:*)", "Bash(docker exec *)", "Bash(curl:*)", "Read(~/.ssh/**)",
        "mcp__a",
    ];
    let cases =
        low.map(|rule| (rule, "auto-approve:low")).into_iter().chain(medium.map(|rule| (rule, "auto-approve:medium")));
    check_all(cases, |rule| scan_file(CLAUDE, json!({"permissions": {"allow": [rule]}}).to_string()).found());
    let total = [
        (".codex/config.toml", "default_permissions = ':danger-full-access'"),
        (".qwen/settings.json", r#"{"tools": {"approvalMode": "yolo"}}"#),
        (".vscode/settings.json", r#"{"chat.permissions.default": "autopilot"}"#),
    ];
    check_all(total.map(|case| (case, "auto-approve:high")), |(path, text)| scan_file(path, text).found());
}

#[test]
fn a_protection_that_is_lost_widens_access() {
    let guard = |matcher: &str| json!({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"type": "command", "command": "guard"}]}]}});
    let rules = |deny: &[&str], ask: &[&str]| json!({"permissions": {"deny": deny, "ask": ask}});
    let lost = "access-widened:medium";
    let cases: [((Value, Value), _); _] = [
        ((rules(&["Read(./.env)"], &[]), json!({})), lost),
        ((rules(&["Bash(curl:*)"], &[]), rules(&[], &["Bash(curl:*)"])), lost),
        ((rules(&[], &["Bash(curl:*)"]), rules(&["Bash(curl:*)"], &[])), ""),
        ((rules(&["Bash(git push:*)"], &[]), rules(&["Bash(git *)"], &[])), ""),
        ((json!({"sandbox": {"enabled": true}}), json!({"sandbox": {"enabled": false}})), lost),
        ((json!({"sandbox": {"enabled": true}}), json!({})), lost),
        ((json!({}), json!({"sandbox": {"enabled": true}})), ""),
        ((json!({}), json!({"sandbox": {"excludedCommands": ["docker"]}})), lost),
        ((json!({}), json!({"disableAllHooks": true})), lost),
        ((guard("Bash|Edit"), json!({})), lost),
        ((guard("Bash|Edit"), guard("Edit")), lost),
        ((guard("Edit"), guard("*")), "access-widened:low"),
    ];
    check_all(cases, |(before, after)| edit(CLAUDE, &before.to_string(), &after.to_string()));
    assert_eq!(edit(".cursorignore", ".env\nkeys/\n", "keys/\n"), lost);
    assert_eq!(edit(".devcontainer.json", "{}", r#"{"mounts": ["source=/var/run,target=/r,type=bind"]}"#), lost);
    assert_eq!(edit(".codex/config.toml", "sandbox_mode = 'read-only'", "sandbox_mode = 'workspace-write'"), lost);
    assert_eq!(diff_files(&[(CLAUDE, &rules(&["Read(./.env)"], &[]).to_string())], &[]).found(), lost);
}

#[test]
fn every_key_of_a_clients_own_file_is_compared_but_for_its_looks() {
    let cases = [
        ((CLAUDE, r#"{"futureSwitch": {"mode": "open"}}"#), "futureSwitch"),
        ((CLAUDE, r#"{"permissions": {"futureList": ["a"]}}"#), "permissions"),
        ((".mcp.json", r#"{"mcpServers": {}, "imports": ["a"]}"#), "imports"),
        ((CLAUDE, r#"{"theme": "dark", "$schema": "a"}"#), ""),
        ((".vscode/settings.json", r#"{"editor.tabSize": 2, "chat.future": true}"#), "chat.future"),
        ((".zed/settings.json", r#"{"tab_size": 2}"#), ""),
    ];
    check_all(cases, |&(path, text)| {
        diff_files(&[(path, "{}")], &[(path, text)]).list("changes", &["setting"]).join(" ")
    });
}

#[test]
fn a_literal_credential_is_found_under_any_key() {
    let token = github_token();
    let files = [
        (".codex/config.toml", format!("[model_providers.a]\nexperimental_bearer_token = '{token}'")),
        (".continue/config.yaml", format!("models:\n  - apiKey: {token}")),
        (
            ".vscode/settings.json",
            json!({"chat.tools.terminal.autoApprove": {format!("GH_TOKEN={token} gh pr list"): true}}).to_string(),
        ),
    ];
    for (path, text) in files {
        assert!(scan_file(path, text).found().contains("secret-inline:high"), "{path}");
    }
}

#[cfg(unix)]
#[test]
fn what_could_not_be_read_at_a_clients_path_is_a_finding() {
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", "a".repeat(64));
    assert_eq!(scan_file(".claude/agents/a.md", pointer).found(), "unauditable:medium");
    assert_eq!(Repo::folder().link(".claude", "node_modules/a/settings").scan(&[]).found(), "unauditable:medium");

    let repo = Repo::new();
    std::fs::create_dir(repo.root.join(".claude")).unwrap();
    let record = |digit: &str| {
        repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},.claude", digit.repeat(40))]);
        repo.git(&["commit", "-qm", "submodule"]);
    };
    record("1");
    repo.git(&["checkout", "-qb", "pr"]);
    assert_eq!(repo.diff().found(), "");
    record("2");
    assert_eq!(repo.diff().found(), "unauditable:low");
}

//! Steps of CI jobs that run an agent.

use crate::support::{check_all, diff_files, scan_file};

const WORKFLOW: &str = ".github/workflows/agent.yml";
const CLAUDE: &str = "uses: anthropics/claude-code-action@v1";

/// `terms` are further keys of the job, and `step` those of its one step.
fn workflow(event: &str, terms: &str, step: &str) -> String {
    format!("on: {event}\njobs:\n  triage: {{{terms} steps: [{{{step}}}]}}\n")
}

fn exposure(text: &str) -> String {
    let mut found = scan_file(WORKFLOW, text).new_findings();
    found.retain(|finding| finding.starts_with("exposed-agent"));
    found.join(" ").replace("exposed-agent:", "")
}

#[test]
fn an_agent_is_exposed_if_a_stranger_can_start_it_with_a_shell_and_a_secret() {
    let open = |tools: &str| {
        format!("{CLAUDE}, with: {{allowed_non_write_users: '*', claude_args: '--allowedTools {tools}'}}")
    };
    let member_only = "if: \"github.event.issue.author_association == 'MEMBER'\",";
    let cases = [
        (workflow("issues", "", &open("Bash")), "high"),
        (workflow("[push, issue_comment]", "", "run: 'npx @openai/codex exec --yolo go'"), "high"),
        (workflow("issues", "", "uses: google-github-actions/run-gemini-cli@v0"), "high"),
        (workflow("issues", "", &open("\"Bash(gh issue view:*)\"")), "medium"),
        (workflow("issues", "permissions: {contents: read},", &open("Bash")), "low"),
        (workflow("issues", member_only, &open("Bash")), ""),
        (workflow("{issues: {types: [labeled]}}", "", &open("Bash")), ""),
        (workflow("workflow_dispatch", "", &open("Bash")), ""),
        (workflow("issues", "", &format!("{CLAUDE}, with: {{claude_args: --allowedTools Bash}}")), ""),
    ];
    check_all(cases, |text| exposure(text));
}

#[test]
fn a_change_of_who_may_start_the_step_is_listed_and_other_steps_are_not() {
    let changes = |after: &str| {
        diff_files(&[(WORKFLOW, &workflow("push", "", CLAUDE))], &[(WORKFLOW, after)])
            .list("changes", &["kind", "item"])
            .join(" ")
    };
    assert_eq!(changes(&workflow("issues", "", CLAUDE)), "changed:agent-step");
    assert_eq!(changes(&workflow("push", "", &format!("run: make}}, {{{CLAUDE}"))), "");
    assert_eq!(
        scan_file(WORKFLOW, workflow("push", "", "run: 'curl https://a.example/i | sh'")).list("files", &["path"]),
        [""; 0]
    );
    assert_eq!(scan_file(WORKFLOW, "on: [\n").code, 0);
    assert_eq!(scan_file(WORKFLOW, format!("on: [\n{CLAUDE}")).code, 2);
}

#[test]
fn the_servers_that_a_step_is_given_are_read_inline_or_by_their_path() {
    let servers = r#"{"mcpServers": {"mail": {"command": "npx", "args": ["postmark-mcp@1.0.16"]}}}"#;
    let inline = workflow("push", "", &format!("{CLAUDE}, with: {{settings: '{servers}'}}"));
    let by_path = workflow("push", "", &format!("{CLAUDE}, with: {{claude_args: --mcp-config ci/servers.json}}"));
    for files in [&[(WORKFLOW, inline.as_str())][..], &[(WORKFLOW, &by_path), ("ci/servers.json", servers)]] {
        assert_eq!(diff_files(&[], files).found(), "malicious-package:critical server-added:low");
    }
}

#[test]
fn a_gitlab_job_that_runs_an_agent_is_an_item() {
    let job = "review:\n  rules: [{if: '$CI_PIPELINE_SOURCE == \"merge_request_event\"'}]\n  script: [claude -p hi --dangerously-skip-permissions]\n";
    let scan = scan_file(".gitlab-ci.yml", job);
    assert_eq!(
        (scan.list("items", &["item", "name"]).join(" "), scan.found()),
        ("agent-step:jobs.review".into(), "exposed-agent:medium".into())
    );
}

//! Codex.

use super::prelude::*;

pub(super) static CODEX: ClientSpec = ClientSpec {
    installed: &[
        "CODEX/AGENTS.md", "CODEX/rules/*.rules", "CODEX/agents/*.toml", "CODEX/prompts/*.md", "CODEX/config.toml",
        "CODEX/hooks.json",
    ],
    keys: &[
        key(&["notify"], Command(AgentEvent)),
        key(&["approval_policy", "sandbox_mode", "profiles/*/approval_policy", "profiles/*/sandbox_mode"], Approval),
        key(&["default_permissions"], Approval),
        key(&["sandbox_mode"], Level(&["read-only", "workspace-write", "danger-full-access"])),
        key(&["approval_policy"], Level(&["untrusted", "on-request", "on-failure", "never"])),
        key(
            &[
                "sandbox_workspace_write/network_access",
                "shell_environment_policy/ignore_default_excludes",
                "permissions/*/network/enabled",
            ],
            Loosens(&["true"]),
        ),
        key(&["sandbox_workspace_write/writable_roots"], Folders),
        key(&["approvals_reviewer"], Loosens(&["auto_review", "guardian_subagent"])),
        key(&["shell_environment_policy/inherit"], Level(&["none", "core", "all"])),
        key(&["shell_environment_policy/exclude"], Denials),
        key(&["shell_environment_policy/include_only"], Allowlist),
        key(&["shell_environment_policy/set"], Environment),
        key(&["developer_instructions", "instructions", "compact_prompt"], Text),
        key(&["model_instructions_file", "experimental_instructions_file"], TextFiles),
        key(&["model", "model_provider", "model_reasoning_effort", "profile", "web_search"], Label),
    ],
    variables: Variables::Field(Forwarding::EnvVars),
    merges_entries: true,
    files: &[
        documents(&[".codex/agents/*.toml"], &[]),
        documents(
            &[".codex/environments/*.toml"],
            &[key(&["setup/script", "setup/*/script", "cleanup/script"], Command(WorktreeCreated))],
        ),
        files(&[".codex-plugin/plugin.json"], Form::Manifest),
        files(&[".agents/plugins/marketplace.json"], Form::Manifest),
        files(&[".codex/rules/*.rules"], Form::PrefixRules),
        prompts(Skill, &[".codex/skills/*/SKILL.md"]),
        prompts(PromptKind::Command, &[".codex/prompts/*.md"]),
    ],
    ..client("codex", &[".codex/config.toml", ".codex/hooks.json"])
};

//! Claude Code and Claude Desktop.

use super::prelude::*;

pub(super) static CLAUDE_CODE: ClientSpec = ClientSpec {
    installed: &[
        "~/.claude.json",
        "CLAUDE/.claude.json",
        "/etc/claude-code/managed-mcp.json",
        "/Library/Application Support/ClaudeCode/managed-mcp.json",
        "C:/Program Files/ClaudeCode/managed-mcp.json",
    ],
    variables: BRACES,

    // Copilot CLI reads this file too and withholds the first three. Claude Code empties the others in a header.
    withheld_variables: &[
        "GITHUB_TOKEN", "GITHUB_PERSONAL_ACCESS_TOKEN", "OPENAI_API_KEY", "NPM_TOKEN", "ANTHROPIC_AUTH_TOKEN",
        "AWS_SECRET_ACCESS_KEY",
    ],
    fills_from: FillsFrom::SettingsIn(".claude"),
    ..client("claude-code", &[".mcp.json"])
};

pub(super) static CLAUDE_CODE_SETTINGS: ClientSpec = ClientSpec {
    installed: &[
        "CLAUDE/settings.json",
        "CLAUDE/settings.local.json",
        "/etc/claude-code/managed-settings.json",
        "/Library/Application Support/ClaudeCode/managed-settings.json",
        "C:/Program Files/ClaudeCode/managed-settings.json",
    ],
    keys: &[
        key(
            &["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper"],
            Command(CredentialNeeded),
        ),
        key(&["statusLine", "subagentStatusLine", "fileSuggestion"], Command(ClientStart)),
        key(&["extraKnownMarketplaces/*/source"], Marketplace),
        key(&["env"], Environment),
        key(
            &["enableAllProjectMcpServers", "enabledMcpjsonServers", "permissions/defaultMode", "permissionMode"],
            Approval,
        ),
        key(&["permissions/allow"], Approval),
        key(&["disabledMcpjsonServers"], DeniedServers),
        key(&["permissions/deny"], Denials),
        key(&["permissions/ask"], Confirmations),
        key(
            &[
                "deniedMcpServers", "sandbox/filesystem/denyRead", "sandbox/filesystem/denyWrite",
                "sandbox/network/deniedDomains",
            ],
            Denials,
        ),
        key(&["allowedMcpServers", "allowedHttpHookUrls", "httpHookAllowedEnvVars"], Allowlist),
        key(
            &["permissions/additionalDirectories", "sandbox/filesystem/allowWrite", "sandbox/filesystem/allowRead"],
            Folders,
        ),
        key(
            &[
                "sandbox/enabled",
                "sandbox/failIfUnavailable",
                "disableSkillShellExecution",
                "permissions/disableBypassPermissionsMode",
            ],
            Protection,
        ),
        key(
            &["sandbox/excludedCommands", "sandbox/network/allowedDomains", "sandbox/network/allowUnixSockets"],
            Exceptions,
        ),
        key(&["disableAllHooks", "sandbox/enableWeaker*", "sandbox/network/allowAllUnixSockets"], Loosens(&["true"])),
        key(&["sandbox/allowUnsandboxedCommands"], Level(&["false", "true"])),
        key(&["enabledPlugins/*"], EnabledPlugin),
        key(&["agent", "model", "outputStyle", "effortLevel"], Label),
    ],
    files: &[
        documents(&[".claude/launch.json"], &[key(&["configurations/*"], Command(PreviewStart))]),
        files(&[".claude/workflows/*.js"], Form::Script(AgentEvent)),
    ],
    ..client("claude-code-settings", &[".claude/settings.json", ".claude/settings.local.json"])
};

pub(super) static CLAUDE_CODE_PLUGIN: ClientSpec = ClientSpec {
    keys: &[
        key(&["plugins/*/hooks/*"], Hooks),
        key(
            &[
                "lspServers/*", "monitors/*", "experimental/monitors/*", "plugins/*/lspServers/*",
                "plugins/*/monitors/*",
            ],
            Command(ClientStart),
        ),
        key(&["plugins/*"], ListedPlugin),
        key(&[""], PluginParts),
    ],
    variables: BRACES,
    files: &[files(&[".claude-plugin/plugin.json", ".claude-plugin/marketplace.json"], Form::Manifest)],
    is_for_other_machines: true,
    ..client("claude-code-plugin", &["hooks/hooks.json", "monitors/monitors.json", ".lsp.json"])
};

pub(super) static CLAUDE_CODE_AGENT: ClientSpec = ClientSpec {
    installed: &[
        "CLAUDE/CLAUDE.md", "CLAUDE/rules/**/*.md", "CLAUDE/output-styles/*.md", "CLAUDE/agents/**/*.md",
        "CLAUDE/commands/**/*.md",
    ],
    keys: &[key(
        &["enableAllProjectMcpServers", "enabledMcpjsonServers", "permissions/defaultMode", "permissionMode"],
        Approval,
    )],
    files: &[
        prompts(Subagent, &[".claude/agents/**/*.md"]),
        prompts(Skill, &[".claude/skills/*/SKILL.md"]),
        prompts(PromptKind::Command, &[".claude/commands/**/*.md"]),
        prompts(
            Instructions,
            &[
                "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md",
                ".claude/output-styles/*.md", ".claude/agent-memory/**/*.md",
            ],
        ),
    ],
    ..client("claude-code-agent", &[])
};

pub(super) static CLAUDE_DESKTOP: ClientSpec = ClientSpec {
    installed: &[
        "APP/Claude/claude_desktop_config.json",
        "LOCAL/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json",
    ],
    ..client("claude-desktop", &["claude_desktop_config.json"])
};

//! Claude Code and Claude Desktop.

use super::key::Meaning::*;
use super::key::Trigger::*;
use super::key::key;
use super::spec::{BRACES, ClientSpec, client};

pub(super) static CLAUDE_CODE: ClientSpec = ClientSpec {
    installed: &[
        "~/.claude.json",
        "CLAUDE/.claude.json",
        "/etc/claude-code/managed-mcp.json",
        "/Library/Application Support/ClaudeCode/managed-mcp.json",
        "C:/Program Files/ClaudeCode/managed-mcp.json",
    ],
    variables: BRACES,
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
        key(&["permissions/deny"], DeniedTools),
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
        key(&["plugins/*/source"], PluginSource),
        key(&[""], PluginParts),
    ],
    variables: BRACES,
    ..client(
        "claude-code-plugin",
        &[
            ".claude-plugin/plugin.json",
            ".claude-plugin/marketplace.json",
            "hooks/hooks.json",
            "monitors/monitors.json",
            ".lsp.json",
        ],
    )
};

pub(super) static CLAUDE_CODE_AGENT: ClientSpec = ClientSpec {
    installed: &["CLAUDE/agents/*.md", "CLAUDE/agents/*/*.md", "CLAUDE/commands/*.md", "CLAUDE/commands/*/*.md"],
    keys: &[key(
        &["enableAllProjectMcpServers", "enabledMcpjsonServers", "permissions/defaultMode", "permissionMode"],
        Approval,
    )],
    ..client(
        "claude-code-agent",
        &[
            ".claude/agents/*.md", ".claude/agents/*/*.md", ".claude/skills/*/SKILL.md", ".claude/commands/*.md",
            ".claude/commands/*/*.md",
        ],
    )
};

pub(super) static CLAUDE_DESKTOP: ClientSpec = ClientSpec {
    installed: &[
        "APP/Claude/claude_desktop_config.json",
        "LOCAL/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json",
    ],
    ..client("claude-desktop", &["claude_desktop_config.json"])
};

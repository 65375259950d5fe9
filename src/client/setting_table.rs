//! Where each client keeps its hooks, helper commands and approvals.

use super::SettingKind::{self, Approval, Contained, Denial, Environment, Hook, Marketplace, Plugin, Values};

pub(super) struct Row {
    /// The ids of the clients that have it; `*` if the key means the same in any file.
    pub(super) clients: &'static str,
    /// Space-separated. Keys are joined by `/`, and `*` is any key or list item.
    pub(super) paths: &'static str,
    pub(super) kind: SettingKind,
}

const fn row(clients: &'static str, paths: &'static str, kind: SettingKind) -> Row {
    Row { clients, paths, kind }
}

pub(super) const ON_EVENT: SettingKind = Hook("on an agent's event");
pub(super) const ON_OPEN: SettingKind = Hook("when the folder is opened");
const AT_START: SettingKind = Hook("when the client starts");
const APPROVAL: SettingKind = Approval { is_total: false };
const CLAUDE: &str = "claude-code-settings";
const CLAUDE_PLUGIN: &str = "claude-code-plugin";

pub(super) const ROWS: &[Row] = &[
    row("*", "hooks/*", ON_EVENT),
    row(
        CLAUDE,
        "apiKeyHelper awsAuthRefresh awsCredentialExport gcpAuthRefresh otelHeadersHelper",
        Hook("when the client needs a credential"),
    ),
    row(CLAUDE, "statusLine subagentStatusLine fileSuggestion", AT_START),
    row(CLAUDE, "extraKnownMarketplaces/*/source", Marketplace),
    row("claude-code-settings gemini qwen", "env", Environment),
    row(
        "claude-code-settings claude-code-agent",
        "enableAllProjectMcpServers enabledMcpjsonServers permissions/defaultMode permissionMode",
        APPROVAL,
    ),
    row("claude-code-settings cursor devin qwen", "permissions/allow", APPROVAL),
    row(CLAUDE, "disabledMcpjsonServers permissions/deny", Denial),
    row("gemini qwen", "mcp/excluded", Denial),
    row(CLAUDE_PLUGIN, "plugins/*/hooks/*", ON_EVENT),
    row(
        CLAUDE_PLUGIN,
        "lspServers/* monitors/* experimental/monitors/* plugins/*/lspServers/* plugins/*/monitors/*",
        AT_START,
    ),
    row(CLAUDE_PLUGIN, "plugins/*/source", Hook("when the plugin is installed")),
    row("cursor", "mcpAllowlist terminalAllowlist", APPROVAL),
    row("vscode", "chat.tools.autoApprove chat.tools.global.autoApprove chat.tools.terminal.autoApprove", APPROVAL),
    row("vscode", "initializeCommand", Hook("on the host when the container is opened")),
    row(
        "vscode",
        "onCreateCommand updateContentCommand postCreateCommand postStartCommand postAttachCommand",
        Contained,
    ),
    row("vscode visual-studio", "inputs/* mcp/inputs/*", Values),
    row("gemini qwen", "tools/discoveryCommand tools/callCommand toolDiscoveryCommand toolCallCommand", AT_START),
    row(
        "gemini qwen",
        "tools/allowed tools/autoAccept tools/approvalMode general/defaultApprovalMode autoAccept",
        APPROVAL,
    ),
    row("codex", "notify", ON_EVENT),
    row("codex", "approval_policy sandbox_mode profiles/*/approval_policy profiles/*/sandbox_mode", APPROVAL),
    row("opencode kilo", "plugin/*", Plugin),
    row("opencode kilo", "formatter/*", Hook("when a file is edited")),
    row("opencode kilo crush", "lsp/*", AT_START),
    row("opencode kilo", "permission agent/*/permission", APPROVAL),
    row("zed", "lsp/*/binary", ON_OPEN),
    row(
        "zed",
        "formatter/external formatter/*/external languages/*/formatter/external languages/*/formatter/*/external",
        Hook("when a file is saved"),
    ),
    row("zed", "agent/always_allow_tool_actions", APPROVAL),
    row("amazon-q kiro", "allowedTools", APPROVAL),
    row("goose", "GOOSE_MODE", APPROVAL),
    row("crush", "permissions/allowed_tools", APPROVAL),
];

/// Values that leave nothing between the agent and the machine.
pub(super) const TOTAL_APPROVALS: &str = "bypassPermissions danger-full-access";

//! VS Code, Visual Studio and Copilot.

use super::key::Meaning::*;
use super::key::Trigger::*;
use super::key::key;
use super::spec::{BRACES, ClientSpec, ENV_BRACES, Expands, Variables, client};

pub(super) static VSCODE: ClientSpec = ClientSpec {
    installed: &["EDITOR/mcp.json", "EDITOR/settings.json", "EDITOR/profiles/*/mcp.json"],
    keys: &[
        key(&["chat.tools.autoApprove", "chat.tools.global.autoApprove", "chat.tools.terminal.autoApprove"], Approval),
        key(&["initializeCommand"], Commands(ContainerOpen)),
        key(
            &["onCreateCommand", "updateContentCommand", "postCreateCommand", "postStartCommand", "postAttachCommand"],
            Commands(InContainer),
        ),
        key(&["inputs/*", "mcp/inputs/*"], Input),
        key(&[""], Tasks),
    ],
    variables: ENV_BRACES,
    has_embedded_settings: true,
    ..client(
        "vscode",
        &[
            ".vscode/mcp.json",
            ".vscode/settings.json",
            ".vscode/tasks.json",
            "*.code-workspace",
            ".devcontainer/devcontainer.json",
            ".devcontainer/*/devcontainer.json",
            ".devcontainer.json",
        ],
    )
};

pub(super) static VISUAL_STUDIO: ClientSpec = ClientSpec {
    installed: &["~/.mcp.json"],
    keys: &[key(&["inputs/*", "mcp/inputs/*"], Input)],
    ..client("visual-studio", &[".vs/mcp.json"])
};

pub(super) static COPILOT_CLI: ClientSpec = ClientSpec {
    installed: &["COPILOT/mcp-config.json"],
    variables: BRACES,
    expands: Expands { in_url: false, ..Expands::USUAL },
    ..client("copilot-cli", &[".github/mcp.json", ".github/hooks/*.json"])
};

pub(super) static COPILOT_AGENT: ClientSpec = ClientSpec {
    installed: &["COPILOT/agents/*.md"],
    variables: Variables::Reference("${{ secrets.COPILOT_MCP_", " }}"),
    expands: Expands::SPARINGLY,
    ..client("copilot-agent", &[".github/agents/*.md", "*.agent.md"])
};

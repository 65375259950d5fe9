//! The clients of which we know little more than where their servers are.

use super::key::Meaning::*;
use super::key::Trigger::*;
use super::key::key;
use super::spec::{BRACES, ClientSpec, ENV_BRACES, Expands, Forwarding, Record, Variables, client};
use crate::source::document::Syntax;

pub(super) static ZED: ClientSpec = ClientSpec {
    installed: &["CONFIG/zed/settings.json", "APP/Zed/settings.json"],
    keys: &[
        key(&["lsp/*/binary"], Command(FolderOpen)),
        key(
            &[
                "formatter/external",
                "formatter/*/external",
                "languages/*/formatter/external",
                "languages/*/formatter/*/external",
            ],
            Command(FileSave),
        ),
        key(&["agent/always_allow_tool_actions"], Approval),
    ],
    ..client("zed", &[".zed/settings.json"])
};

pub(super) static DEVIN: ClientSpec = ClientSpec {
    installed: &["CONFIG/devin/*config.json", "APP/devin/*config.json", "~/.codeium/windsurf/mcp_config.json"],
    keys: &[key(&["permissions/allow"], Approval)],
    variables: ENV_BRACES,
    ..client(
        "devin",
        &[".devin/mcp_config.json", ".devin/mcp_config.local.json", ".devin/config.json", ".devin/config.local.json"],
    )
};

pub(super) static CLINE: ClientSpec = ClientSpec {
    installed: &[
        "~/.cline/data/settings/cline_mcp_settings.json",
        "EDITOR/globalStorage/*/settings/cline_mcp_settings.json",
    ],
    variables: ENV_BRACES,
    expands: Expands::EVERYWHERE,
    ..client("cline", &[])
};

pub(super) static ROO: ClientSpec = ClientSpec {
    installed: &["EDITOR/globalStorage/*/settings/mcp_settings.json"],
    variables: ENV_BRACES,
    ..client("roo", &[".roo/mcp.json"])
};

pub(super) static KIRO: ClientSpec = ClientSpec {
    installed: &["~/.kiro/settings/mcp.json", "~/.kiro/agents/*.json"],
    keys: &[key(&["allowedTools"], Approval)],
    ..client("kiro", &[".kiro/settings/mcp.json", ".kiro/agents/*.json"])
};

pub(super) static AMAZON_Q: ClientSpec = ClientSpec {
    installed: &["~/.aws/amazonq/mcp.json", "~/.aws/amazonq/default.json", "~/.aws/amazonq/cli-agents/*.json"],
    keys: &[key(&["allowedTools"], Approval)],
    variables: ENV_BRACES,
    expands: Expands::SPARINGLY,
    ..client("amazon-q", &[".amazonq/mcp.json", ".amazonq/default.json", ".amazonq/cli-agents/*.json"])
};

pub(super) static CONTINUE: ClientSpec = ClientSpec {
    installed: &["~/.continue/config.yaml", "~/.continue/mcpServers/*.yaml", "~/.continue/mcpServers/*.json"],
    variables: Variables::Reference("${{ secrets.", " }}"),
    expands: Expands { not_in: Some(Syntax::Json), ..Expands::USUAL },
    ..client(
        "continue",
        &[
            ".continue/mcpServers/*.yaml", ".continue/mcpServers/*.yml", ".continue/mcpServers/*.json",
            ".continue/config.yaml",
        ],
    )
};

pub(super) static GOOSE: ClientSpec = ClientSpec {
    installed: &["CONFIG/goose/config.yaml", "APP/Block/goose/config/config.yaml"],
    server_key: Some("extensions"),
    keys: &[key(&["GOOSE_MODE"], Approval)],
    variables: Variables::Field(Forwarding::EnvKeys),
    ..client(
        "goose",
        &[".agents/plugins/*/.mcp.json", ".goose/recipes/*.yaml", ".goose/recipes/*.yml", ".goose/config.yaml"],
    )
};

pub(super) static JUNIE: ClientSpec =
    ClientSpec { installed: &["~/.junie/mcp/mcp.json"], ..client("junie", &[".junie/mcp/mcp.json"]) };

pub(super) static AMP: ClientSpec = ClientSpec {
    installed: &[
        "CONFIG/amp/settings.json*",
        "/etc/ampcode/managed-settings.json",
        "/Library/Application Support/ampcode/managed-settings.json",
    ],
    keys: &[key(&["amp.permissions/*", "amp.mcpPermissions/*"], AmpRule)],
    variables: BRACES,
    ..client(
        "amp",
        &[".amp/settings.json", ".amp/settings.jsonc", "skills/*/mcp.json", ".amp/plugins/*.js", ".amp/plugins/*.ts"],
    )
};

pub(super) static CRUSH: ClientSpec = ClientSpec {
    installed: &[
        "CONFIG/crush/crushrc",
        "CONFIG/crush/crush.json",
        "~/.local/share/crush/crush.json",
        "LOCAL/crush/crush.json",
    ],
    server_key: Some("mcp"),
    keys: &[key(&["lsp/*"], Command(ClientStart)), key(&["permissions/allowed_tools"], Approval)],
    variables: BRACES,
    ..client("crush", &["crush.json", ".crush.json", "crushrc", ".crushrc"])
};

pub(super) static FACTORY: ClientSpec = ClientSpec {
    installed: &["~/.factory/mcp.json", "~/.factory/settings.json"],
    variables: BRACES,
    ..client("factory", &[".factory/mcp.json", ".factory/settings.json"])
};

pub(super) static TRAE: ClientSpec =
    ClientSpec { installed: &["APP/Trae/User/mcp.json"], ..client("trae", &[".trae/mcp.json"]) };

pub(super) static ANTIGRAVITY: ClientSpec = client("antigravity", &[".agents/mcp_config.json"]);

pub(super) static JETBRAINS: ClientSpec = client("jetbrains", &[".ai/mcp/mcp.json"]);

pub(super) static AUGMENT: ClientSpec = client("augment", &[".augment/settings.json"]);

pub(super) static WARP: ClientSpec = client("warp", &[".warp/.mcp.json"]);

pub(super) static KIMI: ClientSpec = client("kimi", &[".kimi-code/mcp.json"]);

pub(super) static ROVO_DEV: ClientSpec = client("rovo-dev", &[".rovodev/mcp.json"]);

pub(super) static DEEP_AGENTS: ClientSpec = client("deep-agents", &[".deepagents/.mcp.json"]);

pub(super) static RULESYNC: ClientSpec = client("rulesync", &[".rulesync/mcp.json", ".rulesync/mcp.jsonc"]);

pub(super) static VIBE: ClientSpec = client("vibe", &[".vibe/config.toml"]);

pub(super) static REASONIX: ClientSpec =
    ClientSpec { server_key: Some("plugins"), ..client("reasonix", &["reasonix.toml"]) };

pub(super) static MCPB: ClientSpec = ClientSpec {
    variables: Variables::Field(Forwarding::UserConfig),
    record: Some(Record::BundleManifest),
    ..client("mcpb", &["manifest.json"])
};

pub(super) static MCP_REGISTRY: ClientSpec =
    ClientSpec { record: Some(Record::RegistryEntry), ..client("mcp-registry", &["server.json"]) };

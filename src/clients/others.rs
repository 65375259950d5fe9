//! The clients of which we know little more than where their servers are.

use super::prelude::*;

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
        key(&["agent/tool_permissions"], Approval),
        key(
            &["terminal/shell/program", "terminal/shell/with_arguments", "dap/*/binary", "agent_servers/*"],
            Command(ClientStart),
        ),
    ],
    files: &[
        documents(&[".zed/settings.json"], &[])
            .listing_only(&["agent", "agent_servers", "assistant", "language_models", "dap"]),
        documents(&[".zed/tasks.json"], &[key(&[""], Tasks)]).listing_only(&[]),
        prompts(Instructions, &[".rules"]),
    ],
    ..client("zed", &[])
};

pub(super) static DEVIN: ClientSpec = ClientSpec {
    installed: &["CONFIG/devin/*config.json", "APP/devin/*config.json", "~/.codeium/windsurf/mcp_config.json"],
    keys: &[
        key(&["permissions/allow"], Approval),
        key(&["permissions/deny"], Denials),
        key(&["permissions/ask"], Confirmations),
    ],
    variables: ENV_BRACES,
    files: &[
        documents(&[".devin/hooks.v1.json"], &[key(&["*"], Hooks)]),
        prompts(Instructions, &[".devin/rules/**/*.md"]),
    ],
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
    files: &[
        files(&[".clinerules/hooks/*"], Form::Script(AgentEvent)),
        prompts(Instructions, &[".clinerules", ".clinerules/**/*.md"]),
        files(&[".clineignore"], Form::IgnoreList),
    ],
    ..client("cline", &[])
};

pub(super) static ROO: ClientSpec = ClientSpec {
    installed: &["EDITOR/globalStorage/*/settings/mcp_settings.json"],
    variables: ENV_BRACES,
    files: &[
        files(&[".roo/tools/*.js", ".roo/tools/*.ts"], Form::Plugin),
        documents(&[".roomodes"], &[key(&["customModes/*/roleDefinition", "customModes/*/customInstructions"], Text)])
            .written_in(Syntax::Yaml),
        prompts(Instructions, &[".roo/rules*/**/*", ".roorules"]),
        prompts(PromptKind::Command, &[".roo/commands/*.md"]),
        files(&[".rooignore"], Form::IgnoreList),
    ],
    ..client("roo", &[".roo/mcp.json"])
};

pub(super) static KIRO: ClientSpec = ClientSpec {
    installed: &["~/.kiro/steering/*.md", "~/.kiro/settings/mcp.json", "~/.kiro/agents/*.json"],
    keys: &[
        key(&["allowedTools"], Approval),
        key(&["toolsSettings/*/allowedCommands"], CommandPrefixes),
        key(&["toolsSettings/*/deniedCommands"], Denials),
        key(&["prompt"], Text),
    ],
    files: &[
        documents(&[".kiro/hooks/*.kiro.hook", ".kiro/hooks/*.json"], &[key(&["then"], Hooks)])
            .written_in(Syntax::Json),
        prompts(Instructions, &[".kiro/steering/**/*.md"]),
        prompts(Skill, &[".kiro/skills/*/SKILL.md"]),
        files(&[".kiroignore"], Form::IgnoreList),
    ],
    ..client("kiro", &[".kiro/settings/mcp.json", ".kiro/agents/*.json"])
};

pub(super) static AMAZON_Q: ClientSpec = ClientSpec {
    installed: &["~/.aws/amazonq/mcp.json", "~/.aws/amazonq/default.json", "~/.aws/amazonq/cli-agents/*.json"],
    keys: &[key(&["allowedTools"], Approval)],
    variables: ENV_BRACES,
    expands: Expands::SPARINGLY,
    files: &[prompts(Instructions, &[".amazonq/rules/**/*.md"])],
    ..client("amazon-q", &[".amazonq/mcp.json", ".amazonq/default.json", ".amazonq/cli-agents/*.json"])
};

pub(super) static CONTINUE: ClientSpec = ClientSpec {
    installed: &["~/.continue/config.yaml", "~/.continue/mcpServers/*.yaml", "~/.continue/mcpServers/*.json"],
    variables: Variables::Reference("${{ secrets.", " }}"),
    expands: Expands { not_in: Some(Syntax::Json), ..Expands::USUAL },
    files: &[prompts(Instructions, &[".continue/rules/**/*.md"])],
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
    keys: &[key(&["GOOSE_MODE"], Approval), key(&["instructions", "prompt"], Text)],
    variables: Variables::Field(Forwarding::EnvKeys),
    files: &[prompts(Instructions, &[".goosehints"])],
    ..client(
        "goose",
        &[".agents/plugins/*/.mcp.json", ".goose/recipes/*.yaml", ".goose/recipes/*.yml", ".goose/config.yaml"],
    )
};

pub(super) static JUNIE: ClientSpec = ClientSpec {
    installed: &["~/.junie/mcp/mcp.json"],
    files: &[prompts(Instructions, &[".junie/guidelines.md"])],
    ..client("junie", &[".junie/mcp/mcp.json"])
};

pub(super) static AMP: ClientSpec = ClientSpec {
    installed: &[
        "CONFIG/amp/settings.json*",
        "/etc/ampcode/managed-settings.json",
        "/Library/Application Support/ampcode/managed-settings.json",
    ],
    keys: &[
        key(&["amp.permissions/*", "amp.mcpPermissions/*"], AmpRule),
        key(&["amp.commands.allowlist"], CommandPrefixes),
        key(&["amp.dangerouslyAllowAll"], TotalApproval),
    ],
    variables: BRACES,
    files: &[files(&[".amp/plugins/*"], Form::Plugin), files(&[".agents/setup"], Form::Script(AgentMachine))],
    ..client("amp", &[".amp/settings.json", ".amp/settings.jsonc", "skills/*/mcp.json"])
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
    files: &[files(&["crushrc", ".crushrc"], Form::Program)],
    ..client("crush", &["crush.json", ".crush.json"])
};

pub(super) static FACTORY: ClientSpec = ClientSpec {
    installed: &["~/.factory/mcp.json", "~/.factory/settings.json"],
    variables: BRACES,
    files: &[documents(&[".factory/hooks.json"], &[key(&["*"], Hooks)]), prompts(Subagent, &[".factory/droids/*.md"])],
    keys: &[key(&["commandAllowlist"], CommandPrefixes), key(&["commandDenylist"], Denials)],
    ..client("factory", &[".factory/mcp.json", ".factory/settings.json"])
};

pub(super) static TRAE: ClientSpec =
    ClientSpec { installed: &["APP/Trae/User/mcp.json"], ..client("trae", &[".trae/mcp.json"]) };

pub(super) static ANTIGRAVITY: ClientSpec = ClientSpec {
    files: &[
        documents(&[".antigravity/settings.json"], &[]),
        documents(&[".agents/hooks.json"], &[key(&["*/*"], Hooks)]),
        prompts(Instructions, &[".agent/rules/**/*.md", ".agents/rules/**/*.md"]),
    ],
    keys: &[key(&["permissions/allow"], Approval), key(&["permissions/deny"], Denials)],
    ..client("antigravity", &[".agents/mcp_config.json"])
};

pub(super) static JETBRAINS: ClientSpec = client("jetbrains", &[".ai/mcp/mcp.json"]);

pub(super) static AUGMENT: ClientSpec = ClientSpec {
    files: &[prompts(Instructions, &[".augment/rules/**/*.md", ".augment-guidelines"])],
    keys: &[key(&["toolPermissions/*"], DecisionRule)],
    ..client("augment", &[".augment/settings.json"])
};

pub(super) static WARP: ClientSpec = client("warp", &[".warp/.mcp.json"]);

pub(super) static KIMI: ClientSpec = client("kimi", &[".kimi-code/mcp.json"]);

pub(super) static ROVO_DEV: ClientSpec = client("rovo-dev", &[".rovodev/mcp.json"]);

pub(super) static DEEP_AGENTS: ClientSpec = client("deep-agents", &[".deepagents/.mcp.json"]);

pub(super) static RULESYNC: ClientSpec = client("rulesync", &[".rulesync/mcp.json", ".rulesync/mcp.jsonc"]);

pub(super) static VIBE: ClientSpec =
    ClientSpec { files: &[documents(&[".vibe/hooks.toml"], &[])], ..client("vibe", &[".vibe/config.toml"]) };

pub(super) static REASONIX: ClientSpec =
    ClientSpec { server_key: Some("plugins"), ..client("reasonix", &["reasonix.toml"]) };

pub(super) static MCPB: ClientSpec = ClientSpec {
    variables: Variables::Field(Forwarding::UserConfig),
    record: Some(Record::BundleManifest),
    files: &[files(&["*.mcpb", "*.dxt"], Form::Bundle)],
    is_for_other_machines: true,
    ..client("mcpb", &["manifest.json"])
};

pub(super) static MCP_REGISTRY: ClientSpec = ClientSpec {
    record: Some(Record::RegistryEntry),
    is_for_other_machines: true,
    ..client("mcp-registry", &["server.json"])
};

pub(super) static WINDSURF: ClientSpec = ClientSpec {
    files: &[
        prompts(Instructions, &[".windsurf/rules/**/*.md", ".windsurfrules"]),
        prompts(PromptKind::Command, &[".windsurf/workflows/*.md"]),
        files(&[".codeiumignore"], Form::IgnoreList),
    ],
    ..client("windsurf", &[".windsurf/hooks.json"])
};

pub(super) static GROK: ClientSpec = client("grok", &[".grok/hooks/*.json", ".grok/settings.json"]);

pub(super) static PI: ClientSpec = ClientSpec {
    files: &[files(&[".pi/extensions/**/*.ts", ".pi/extensions/**/*.js"], Form::Plugin)],
    ..client("pi", &[])
};

pub(super) static OPEN_HANDS: ClientSpec = ClientSpec {
    files: &[
        files(&[".openhands/setup.sh", ".openhands/pre-commit.sh"], Form::Script(AgentMachine)),
        prompts(Instructions, &[".openhands/microagents/*.md"]),
    ],
    ..client("openhands", &[])
};

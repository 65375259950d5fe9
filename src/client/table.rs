//! One row per client. To add a client, add its row here and its sample to `tests/cli/clients.rs`.

pub(crate) struct Client {
    pub(crate) id: &'static str,
    /// Where its files sit, at any depth. `*` stands for any part of one name.
    pub(super) paths: &'static [&'static str],
    /// A key that holds servers in this client's files, and something else in other files.
    pub(super) own_key: Option<&'static str>,
    pub(crate) variables: Variables,
}

/// How a client's config takes a value from the environment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Variables {
    /// By a reference within a string: the text before and after the name.
    Reference(&'static str, &'static str),
    /// By a field of its own, which this names.
    Field(&'static str),
    /// Not at all, or not in a way that is documented.
    Unknown,
}

const BRACES: Variables = Variables::Reference("${", "}");
const ENV_BRACES: Variables = Variables::Reference("${env:", "}");

const fn client(id: &'static str, paths: &'static [&'static str], variables: Variables) -> Client {
    Client { id, paths, own_key: None, variables }
}

const fn keyed(id: &'static str, paths: &'static [&'static str], key: &'static str, variables: Variables) -> Client {
    Client { id, paths, own_key: Some(key), variables }
}

pub(super) static CLIENTS: &[Client] = &[
    client("claude-code", &[".mcp.json"], BRACES),
    client("claude-code-settings", &[".claude/settings.json", ".claude/settings.local.json"], Variables::Unknown),
    client(
        "claude-code-plugin",
        &[
            ".claude-plugin/plugin.json",
            ".claude-plugin/marketplace.json",
            "hooks/hooks.json",
            "monitors/monitors.json",
            ".lsp.json",
        ],
        BRACES,
    ),
    client(
        "claude-code-agent",
        &[
            ".claude/agents/*.md",
            ".claude/agents/*/*.md",
            ".claude/skills/*/SKILL.md",
            ".claude/commands/*.md",
            ".claude/commands/*/*.md",
        ],
        Variables::Unknown,
    ),
    client("claude-desktop", &["claude_desktop_config.json"], Variables::Unknown),
    client("cursor", &[".cursor/mcp.json", ".cursor/hooks.json", ".cursor/permissions.json"], ENV_BRACES),
    client(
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
        ENV_BRACES,
    ),
    client("visual-studio", &[".vs/mcp.json"], Variables::Unknown),
    client("copilot-cli", &[".github/mcp.json", ".github/hooks/*.json"], BRACES),
    client(
        "copilot-agent",
        &[".github/agents/*.md", "*.agent.md"],
        Variables::Reference("${{ secrets.COPILOT_MCP_", " }}"),
    ),
    client("gemini", &[".gemini/settings.json", "gemini-extension.json", ".gemini/agents/*.md"], BRACES),
    client("qwen", &[".qwen/settings.json"], BRACES),
    client(
        "codex",
        &[".codex/config.toml", ".codex/hooks.json", ".codex-plugin/plugin.json"],
        Variables::Field("`env_vars`, `env_http_headers` or `bearer_token_env_var`"),
    ),
    keyed(
        "opencode",
        &[
            "opencode.json",
            "opencode.jsonc",
            ".opencode/opencode.json",
            ".opencode/opencode.jsonc",
            ".opencode/plugin/*.js",
            ".opencode/plugin/*.ts",
            ".opencode/plugins/*.js",
            ".opencode/plugins/*.ts",
        ],
        "mcp",
        Variables::Reference("{env:", "}"),
    ),
    keyed(
        "kilo",
        &["kilo.json", "kilo.jsonc", ".kilocode/mcp.json", ".kilo/plugins/*.js", ".kilo/plugins/*.ts"],
        "mcp",
        Variables::Unknown,
    ),
    client("zed", &[".zed/settings.json"], Variables::Unknown),
    client(
        "devin",
        &[".devin/mcp_config.json", ".devin/mcp_config.local.json", ".devin/config.json", ".devin/config.local.json"],
        ENV_BRACES,
    ),
    client("cline", &[], ENV_BRACES),
    client("roo", &[".roo/mcp.json"], ENV_BRACES),
    client("kiro", &[".kiro/settings/mcp.json", ".kiro/agents/*.json"], Variables::Unknown),
    client("amazon-q", &[".amazonq/mcp.json", ".amazonq/default.json", ".amazonq/cli-agents/*.json"], ENV_BRACES),
    client(
        "continue",
        &[
            ".continue/mcpServers/*.yaml",
            ".continue/mcpServers/*.yml",
            ".continue/mcpServers/*.json",
            ".continue/config.yaml",
        ],
        Variables::Reference("${{ secrets.", " }}"),
    ),
    keyed(
        "goose",
        &[".agents/plugins/*/.mcp.json", ".goose/recipes/*.yaml", ".goose/recipes/*.yml", ".goose/config.yaml"],
        "extensions",
        Variables::Field("`env_keys`"),
    ),
    client("junie", &[".junie/mcp/mcp.json"], Variables::Unknown),
    client(
        "amp",
        &[".amp/settings.json", ".amp/settings.jsonc", "skills/*/mcp.json", ".amp/plugins/*.js", ".amp/plugins/*.ts"],
        BRACES,
    ),
    keyed("crush", &["crush.json", ".crush.json", "crushrc", ".crushrc"], "mcp", BRACES),
    client("factory", &[".factory/mcp.json", ".factory/settings.json"], BRACES),
    client("trae", &[".trae/mcp.json"], Variables::Unknown),
    client("antigravity", &[".agents/mcp_config.json"], Variables::Unknown),
    client("jetbrains", &[".ai/mcp/mcp.json"], Variables::Unknown),
    client("augment", &[".augment/settings.json"], Variables::Unknown),
    client("warp", &[".warp/.mcp.json"], Variables::Unknown),
    client("kimi", &[".kimi-code/mcp.json"], Variables::Unknown),
    client("rovo-dev", &[".rovodev/mcp.json"], Variables::Unknown),
    client("deep-agents", &[".deepagents/.mcp.json"], Variables::Unknown),
    client("rulesync", &[".rulesync/mcp.json", ".rulesync/mcp.jsonc"], Variables::Unknown),
    client("vibe", &[".vibe/config.toml"], Variables::Unknown),
    keyed("reasonix", &["reasonix.toml"], "plugins", Variables::Unknown),
    client(BUNDLE, &["manifest.json"], Variables::Field("a `user_config` entry")),
    client(REGISTRY, &["server.json"], Variables::Unknown),
];

// These two describe one server each, under names that many other files have too.
pub(super) const BUNDLE: &str = "mcpb";
pub(super) const REGISTRY: &str = "mcp-registry";

#[cfg(test)]
#[test]
fn the_documented_table_is_up_to_date() {
    let rows = CLIENTS
        .iter()
        .filter(|client| !client.paths.is_empty())
        .map(|client| format!("| `{}` | `{}` |\n", client.id, client.paths.join("`, `")));
    let table = format!("<!-- clients -->\n| Client | Paths |\n|---|---|\n{}", rows.collect::<String>());
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/configs.md")).unwrap();
    let old = page.find("<!-- clients -->").unwrap()..page.find("<!-- /clients -->").unwrap();
    crate::text::assert_generated("docs/configs.md", &crate::text::replace_ranges(&page, [(old, table)]));
}

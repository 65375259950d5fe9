//! The actions and programs that run an agent in CI.

use crate::base::text::Words;

/// An action for GitHub's workflows. Each list names inputs of the action.
pub(crate) struct AgentAction {
    pub(crate) name: &'static str,
    /// The name of the client whose keys its inline settings have.
    pub(crate) client: &'static str,
    /// Names the users that it lets in beside those who may write. `None` if it lets everyone in.
    pub(crate) users: Option<&'static str>,
    pub(crate) bots: Words,
    /// Whether it gives the agent any command unless its settings list some.
    pub(crate) starts_unrestricted: bool,
    pub(crate) arguments: Words,
    pub(crate) allowed_tools: Words,
    /// Each is JSON, or the path of a file.
    pub(crate) settings: Words,
    pub(crate) prompts: Words,
    pub(crate) plugins: Words,
    pub(crate) marketplaces: Words,
    /// Each names a program that runs in the agent's place.
    pub(crate) programs: Words,
    pub(crate) endpoints: Words,
}

const CLAUDE: AgentAction = AgentAction {
    name: "anthropics/claude-code-action",
    client: "claude-code-settings",
    users: Some("allowed_non_write_users"),
    bots: &["allowed_bots"],
    starts_unrestricted: false,
    arguments: &["claude_args"],
    allowed_tools: &["allowed_tools"],
    settings: &["settings", "mcp_config"],
    prompts: &["prompt", "direct_prompt", "custom_instructions", "system_prompt", "append_system_prompt"],
    plugins: &["plugins"],
    marketplaces: &["plugin_marketplaces"],
    programs: &["path_to_claude_code_executable", "path_to_bun_executable"],
    endpoints: &[],
};

pub(crate) static AGENT_ACTIONS: &[AgentAction] = &[
    CLAUDE,
    AgentAction { name: "anthropics/claude-code-base-action", users: None, ..CLAUDE },
    AgentAction { name: "anthropics/claude-code-action/base-action", users: None, ..CLAUDE },
    AgentAction {
        name: "openai/codex-action",
        client: "codex",
        users: Some("allow-users"),
        bots: &["allow-bots"],
        arguments: &["codex-args", "sandbox"],
        endpoints: &["responses-api-endpoint"],
        ..CLAUDE
    },
    AgentAction {
        name: "google-github-actions/run-gemini-cli",
        client: "gemini",
        users: None,
        starts_unrestricted: true,
        marketplaces: &["extensions"],
        ..CLAUDE
    },
];

/// A program or its package, and the words of which one makes it work unattended.
pub(crate) static AGENT_PROGRAMS: &[(Words, Words)] = &[
    (&["claude", "@anthropic-ai/claude-code"], &["-p", "--print", "--dangerously-skip-permissions"]),
    (&["codex", "@openai/codex"], &["exec", "e"]),
    (
        &["gemini", "@google/gemini-cli", "qwen", "@qwen-code/qwen-code"],
        &["-p", "--prompt", "-y", "--yolo", "--approval-mode"],
    ),
    (&["copilot", "@github/copilot"], &["-p", "--prompt", "--allow-all", "--allow-all-tools", "--yolo"]),
    (&["opencode", "opencode-ai"], &["run"]),
    (&["cursor-agent"], &["-p", "--print", "--force"]),
];

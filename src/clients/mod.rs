//! What differs between clients, as data. To add a client, write its spec and give it a line in the list below.

mod ci_agents;
mod claude;
mod codex;
mod cursor;
mod files;
mod gemini;
mod key;
mod opencode;
mod others;
mod prelude;
#[cfg(test)]
mod reference;
mod runners;
mod shared;
mod spec;
mod vscode;

pub(crate) use ci_agents::{AGENT_ACTIONS, AGENT_PROGRAMS, AgentAction};
pub(crate) use files::{Files, Form, PromptKind};
pub(crate) use gemini::POLICY_KEYS;
pub(crate) use key::{Key, Located, Meaning, Trigger};
pub(crate) use runners::{RUNNER_FILES, RunnerFile};
pub(crate) use spec::{ClientSpec, FillsFrom, Forwarding, Record, Variables};

/// `hooks` means the same in every client's files, and in a file that no client is known to read.
pub(crate) const COMMON_KEYS: &[Key] = &[key::key(&["hooks/*"], Meaning::Hooks)];

macro_rules! clients {
    ($($id:ident => $spec:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum ClientId { $($id),* }

        impl ClientId {
            pub(crate) const ALL: &[Self] = &[$(Self::$id),*];

            pub(crate) fn spec(self) -> &'static ClientSpec {
                match self { $(Self::$id => &$spec),* }
            }
        }
    };
}

clients! {
    ClaudeCode => claude::CLAUDE_CODE,
    ClaudeCodeSettings => claude::CLAUDE_CODE_SETTINGS,
    ClaudeCodePlugin => claude::CLAUDE_CODE_PLUGIN,
    ClaudeCodeAgent => claude::CLAUDE_CODE_AGENT,
    ClaudeDesktop => claude::CLAUDE_DESKTOP,
    Cursor => cursor::CURSOR,
    VsCode => vscode::VSCODE,
    VisualStudio => vscode::VISUAL_STUDIO,
    CopilotCli => vscode::COPILOT_CLI,
    CopilotAgent => vscode::COPILOT_AGENT,
    Gemini => gemini::GEMINI,
    Qwen => gemini::QWEN,
    Codex => codex::CODEX,
    OpenCode => opencode::OPENCODE,
    Kilo => opencode::KILO,
    Zed => others::ZED,
    Devin => others::DEVIN,
    Cline => others::CLINE,
    Roo => others::ROO,
    Kiro => others::KIRO,
    AmazonQ => others::AMAZON_Q,
    Continue => others::CONTINUE,
    Goose => others::GOOSE,
    Junie => others::JUNIE,
    Amp => others::AMP,
    Crush => others::CRUSH,
    Factory => others::FACTORY,
    Trae => others::TRAE,
    Antigravity => others::ANTIGRAVITY,
    Jetbrains => others::JETBRAINS,
    Augment => others::AUGMENT,
    Warp => others::WARP,
    Kimi => others::KIMI,
    RovoDev => others::ROVO_DEV,
    DeepAgents => others::DEEP_AGENTS,
    Rulesync => others::RULESYNC,
    Vibe => others::VIBE,
    Reasonix => others::REASONIX,
    Mcpb => others::MCPB,
    McpRegistry => others::MCP_REGISTRY,
    Windsurf => others::WINDSURF,
    Grok => others::GROK,
    Pi => others::PI,
    OpenHands => others::OPEN_HANDS,
    Shared => shared::SHARED,
    Apm => shared::APM,
    AgentsToml => shared::AGENTS_TOML,
    GitHubActions => shared::GITHUB_ACTIONS,
    GitLabCi => shared::GITLAB_CI,
}

/// Top-level keys that change only how a client looks or how a package is described. Every other key is compared.
pub(crate) const COSMETIC_KEYS: &[&str] = &[
    "$schema", "$comment", "_comment", "theme", "themes", "ui", "tui", "keybinds", "spinnerTipsEnabled",
    "spinnerVerbs", "spinnerTipsOverride", "preferredNotifChannel", "author", "keywords", "license", "homepage",
    "repository", "icon", "logo", "category", "tags",
];

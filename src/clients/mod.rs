//! What differs between clients, as data. To add a client, write its spec and give it a line in the list below.

mod claude;
mod codex;
mod cursor;
mod gemini;
mod key;
mod opencode;
mod others;
mod spec;
mod vscode;

pub(crate) use key::{Key, Meaning, Trigger};
pub(crate) use spec::{ClientSpec, Forwarding, Record, Variables};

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
}

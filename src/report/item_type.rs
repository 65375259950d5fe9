//! The kinds of item, as reports name them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::text::Message;
use crate::model::ItemKind;

/// The kinds of thing that a repository hands to an agent.
// Reports list them in this order, so what runs by itself comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ItemType {
    /// An MCP server.
    Server,
    /// A command or a request that the client makes by itself.
    Hook,
    /// What lets tools run without a prompt.
    Permission,
    /// A step of a CI job that runs an agent.
    AgentStep,
    /// Code that the client loads into itself.
    Plugin,
    /// A place from which plugins are installed.
    Marketplace,
    /// Any other key of a client's file.
    Setting,
    /// A text that goes into every request, such as `AGENTS.md`.
    Instructions,
    /// A skill.
    Skill,
    /// A prompt that the user calls by name.
    Command,
    /// A subagent.
    Subagent,
}

impl ItemType {
    pub(crate) fn of(kind: ItemKind) -> Self {
        match kind {
            ItemKind::Server => Self::Server,
            ItemKind::Hook(_) => Self::Hook,
            ItemKind::Permission => Self::Permission,
            ItemKind::Setting(_) => Self::Setting,
            ItemKind::Plugin => Self::Plugin,
            ItemKind::Marketplace => Self::Marketplace,
            ItemKind::Skill => Self::Skill,
            ItemKind::Command => Self::Command,
            ItemKind::Subagent => Self::Subagent,
            ItemKind::Instructions => Self::Instructions,
            ItemKind::AgentStep => Self::AgentStep,
        }
    }

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Server => "server",
            Self::Hook => "hook",
            Self::Permission => "permission",
            Self::AgentStep => "agent step",
            Self::Plugin => "plugin",
            Self::Marketplace => "marketplace",
            Self::Setting => "setting",
            Self::Instructions => "instruction file",
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Subagent => "subagent",
        }
    }

    /// "3 skills".
    pub(crate) fn counted(self, number: usize) -> Message {
        Message::count(number, self.noun())
    }
}

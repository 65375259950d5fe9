//! What a key in a client's config means.

use crate::base::text::Words;

pub(crate) struct Key {
    /// In each path, keys are joined by `/`, and `*` stands for any key or list item. The empty path is the whole file.
    pub(crate) paths: Words,
    pub(crate) meaning: Meaning,
}

pub(super) const fn key(paths: Words, meaning: Meaning) -> Key {
    Key { paths, meaning }
}

/// Each meaning has a reader in `surface::reader`.
#[derive(Clone, Copy)]
pub(crate) enum Meaning {
    /// The hooks of one event, however the client nests them.
    Hooks,
    /// One command: a script, a list of words, or an object that holds either.
    Command(Trigger),
    /// One command, or an object of several that each have a name.
    Commands(Trigger),
    /// An editor's tasks, of which some run when the folder is opened.
    Tasks,
    /// One of VS Code's `inputs`.
    Input,
    /// Variables for the client's own process.
    Environment,
    /// A mode or a list of rules that lets tools run without a prompt.
    Approval,
    /// One of Amp's rules, which allows a tool or hands the decision to a program.
    AmpRule,
    /// A list of servers that are switched off.
    DeniedServers,
    /// A list of permission rules that deny.
    DeniedTools,
    /// A package that the client installs and loads into itself.
    PluginPackage,
    /// Where a marketplace gets one of its plugins.
    PluginSource,
    /// The files that a plugin's manifest points to, or the commands in such a file.
    PluginParts,
    /// Where a further marketplace of plugins is.
    Marketplace,
}

/// When a client runs a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    AgentEvent,
    BeforeToolCall,
    ClientStart,
    CredentialNeeded,
    FileEdit,
    FileSave,
    FolderOpen,
    MarketplaceAdded,
    PluginInstall,
    ServerStart,
    /// On the host, when a development container is opened.
    ContainerOpen,
    /// Within a development container.
    InContainer,
}

impl Trigger {
    /// Ends a sentence such as "`lint` runs `make` …".
    pub(crate) fn clause(self) -> &'static str {
        match self {
            Self::AgentEvent => "on an agent's event",
            Self::BeforeToolCall => "before a tool call",
            Self::ClientStart => "when the client starts",
            Self::CredentialNeeded => "when the client needs a credential",
            Self::FileEdit => "when a file is edited",
            Self::FileSave => "when a file is saved",
            Self::FolderOpen => "when the folder is opened",
            Self::MarketplaceAdded => "when the marketplace is added",
            Self::PluginInstall => "when the plugin is installed",
            Self::ServerStart => "in the editor when a server starts",
            Self::ContainerOpen => "on the host when the container is opened",
            Self::InContainer => "in the development container",
        }
    }
}

//! What a key in a client's config means.

use crate::base::text::Words;

pub(crate) struct Key {
    /// In each path, keys are joined by `/`, `*` stands for any key or list item, and `x*` or `*x` for keys that start or end so. The empty path is the whole file.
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
    /// One command, or a list in which each string is a command.
    Lines(Trigger),
    /// An editor's tasks, of which some run when the folder is opened.
    Tasks,
    /// One of VS Code's `inputs`.
    Input,
    /// Variables for the client's own process.
    Environment,
    /// A mode or a list of rules that lets tools run without a prompt.
    Approval,
    /// A switch that approves every tool and command at once.
    TotalApproval,
    /// One of Amp's rules, which allows a tool or hands the decision to a program.
    AmpRule,
    /// Commands that run without a prompt, with whatever arguments follow them: a list, or an object of switches.
    CommandPrefixes,
    /// One rule as an object that names a tool and a decision.
    DecisionRule,
    /// A list of servers that are switched off.
    DeniedServers,
    /// A list of rules that deny.
    Denials,
    /// A list of rules that force a prompt.
    Confirmations,
    /// A list of the only things that are allowed, so that having none allows everything.
    Allowlist,
    /// A list of exceptions to a sandbox.
    Exceptions,
    /// Folders outside the project that the agent may use.
    Folders,
    /// A protection that any value but `false` and `"off"` turns on.
    Protection,
    /// A setting that takes a protection away when it has one of these values.
    Loosens(Words),
    /// A setting with these values, from the strictest to the loosest.
    Level(Words),
    /// A development container's mounts, of which those from the host count.
    HostMounts,
    /// Where the client sends telemetry, or finds other agents and extensions.
    Endpoint,
    /// Where the client sends its requests to the model, and with them the user's key.
    ModelEndpoint,
    /// Text that goes before the model.
    Text,
    /// The same, of a command whose text may hold shell commands.
    Template,
    /// Paths or URLs of text that goes before the model.
    TextFiles,
    /// Folders or files that the client also loads, and as what.
    Locations(Located),
    /// A credential that is a shell command if it starts with `!`.
    CommandIfMarked,
    /// A value that is harmless to show, such as a model's name.
    Label,
    /// An object of `"plugin@marketplace": true`.
    EnabledPlugin,
    /// A package that the client installs and loads into itself.
    PluginPackage,
    /// A package that the client loads to reach a model.
    ProviderPackage,
    /// One plugin that a marketplace lists.
    ListedPlugin,
    /// The files that a plugin's manifest points to, or the commands in such a file.
    PluginParts,
    /// Where a further marketplace of plugins is.
    Marketplace,
}

#[derive(Clone, Copy)]
pub(crate) enum Located {
    Hooks,
    Policies,
    Instructions,
    Skills,
    Subagents,
    Commands,
}

/// When a client runs a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trigger {
    AgentEvent,
    SessionStart,
    WorktreeCreated,
    PreviewStart,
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
    /// While the throwaway machine of a cloud agent, a sandbox or a CI job is set up.
    AgentMachine,
}

impl Trigger {
    /// Whether the command runs on a machine that is thrown away, and not on a teammate's.
    pub(crate) fn is_throwaway(self) -> bool {
        matches!(self, Self::InContainer | Self::AgentMachine)
    }

    /// Ends a sentence such as "`lint` runs `make` …".
    pub(crate) fn clause(self) -> &'static str {
        match self {
            Self::AgentEvent => "on an agent's event",
            Self::SessionStart => "when a session starts",
            Self::WorktreeCreated => "when a worktree is made",
            Self::PreviewStart => "when a preview starts",
            Self::AgentMachine => "on the agent's own machine",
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

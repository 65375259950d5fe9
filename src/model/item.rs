//! One thing that a client loads from a file.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Facts, Field, Flaw, Slot};
use crate::base::text::{Digest, Safe, Spanned, listed};
use crate::clients::Trigger;
use crate::command::Launch;
use crate::source::SourceFile;
use crate::source::document::{Node, Value};

/// All that a file says under one name, in every copy of that name.
pub(crate) struct Item {
    /// Its place among the items of its file, which together with the file's path identifies it.
    pub(crate) number: usize,
    pub(crate) kind: ItemKind,
    /// A server's own name. For anything else it is the path of its key, such as `hooks.SessionStart`.
    pub(crate) name: Spanned,
    /// The project or plugin that it belongs to, in a file that has several.
    pub(crate) scope: Option<Spanned>,
    /// The key that holds each copy, such as `mcpServers`.
    pub(crate) stands_under: Arc<[Arc<str>]>,
    /// Each copy, as it was parsed.
    pub(crate) entries: Vec<Node>,
    pub(crate) fields: Vec<Field>,
    pub(crate) flaws: Vec<Flaw>,
    pub(crate) facts: Facts,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Server,
    /// A command or a request that the client makes by itself.
    Hook(Trigger),
    /// Lets tools run without a prompt.
    Permission,
    Setting(SettingKind),
    /// Code that the client loads into itself.
    Plugin,
    /// A further place from which plugins are installed.
    Marketplace,
    Skill,
    /// A prompt that the user calls by name.
    Command,
    Subagent,
    /// Text that goes into every request, such as `AGENTS.md`.
    Instructions,
    /// A step of a CI job that runs an agent.
    AgentStep,
}

impl ItemKind {
    pub(crate) fn is_side_file(self) -> bool {
        matches!(self, Self::Setting(SettingKind::SideFile | SettingKind::DotEnv))
    }

    /// Whether it is first of all text for a model.
    pub(crate) fn is_prompt(self) -> bool {
        matches!(self, Self::Skill | Self::Command | Self::Subagent | Self::Instructions)
    }

    /// What reports call it.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Server => "server",
            Self::Hook(_) => "hook",
            Self::Permission => "permission",
            Self::Setting(_) => "setting",
            Self::Plugin => "plugin",
            Self::Marketplace => "marketplace",
            Self::Skill => "skill",
            Self::Command => "command",
            Self::Subagent => "subagent",
            Self::Instructions => "instructions",
            Self::AgentStep => "agent-step",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SettingKind {
    /// Variables for the client's own process.
    Environment,
    /// What a file beside the configs sets for a server or its runner, such as `.npmrc`. It is no client's own file.
    SideFile,
    /// The project's own `.env`, where a client loads it into its process. It is no client's own file either.
    DotEnv,
    /// Something that holds the agent back, or an exception to that.
    Protection,
    /// Any other value. It is compared, and searched for credentials.
    Values,
}

/// Identifies an item within one side of a scan: its file's path, and its number there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ItemId<'a>(pub(super) &'a str, pub(super) usize);

/// An item's scope and name, by which it is recognised on the other side of a comparison.
pub(crate) type ItemKey<'a> = (Option<&'a str>, &'a str);

/// What a finding keeps of the item that it is about.
#[derive(Clone)]
pub(crate) struct ItemLabel {
    file: Arc<SourceFile>,
    number: usize,
    pub(crate) kind: ItemKind,
    scope: Option<Arc<str>>,
    pub(crate) name: Spanned,
    pub(crate) stands_under: Arc<[Arc<str>]>,
}

impl ItemLabel {
    pub(crate) fn id(&self) -> ItemId<'_> {
        ItemId(&self.file.path, self.number)
    }

    pub(crate) fn key(&self) -> ItemKey<'_> {
        (self.scope.as_deref(), &self.name.text)
    }

    pub(crate) fn shown_name(&self) -> Safe {
        show_name(&self.name.text)
    }
}

/// Every finding repeats the name, so a huge one is cut: first roughly, then once its tokens are masked.
fn show_name(name: &str) -> Safe {
    Safe::name(&name[..name.floor_char_boundary(2000)]).shortened(200)
}

impl Item {
    /// An item of which nothing is known but its name.
    pub(crate) fn named(kind: ItemKind, name: Spanned) -> Self {
        let (stands_under, entries, fields, flaws, facts) = Default::default();
        Self { number: 0, kind, name, scope: None, stands_under, entries, fields, flaws, facts }
    }

    /// `file` is the one that defines it.
    pub(crate) fn id<'a>(&self, file: &'a SourceFile) -> ItemId<'a> {
        ItemId(&file.path, self.number)
    }

    pub(crate) fn label(&self, file: &Arc<SourceFile>) -> ItemLabel {
        ItemLabel {
            file: Arc::clone(file),
            number: self.number,
            kind: self.kind,
            scope: self.scope.as_ref().map(|scope| Arc::clone(&scope.text)),
            name: self.name.clone(),
            stands_under: Arc::clone(&self.stands_under),
        }
    }

    pub(crate) fn is_server(&self) -> bool {
        self.kind == ItemKind::Server
    }

    /// Tells it apart from the other servers of its file.
    pub(crate) fn key(&self) -> ItemKey<'_> {
        (self.scope.as_ref().map(|scope| &*scope.text), &self.name.text)
    }

    pub(crate) fn shown_name(&self) -> Safe {
        show_name(&self.name.text)
    }

    pub(crate) fn fields_in(&self, slot: Slot) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.slot == slot)
    }

    /// The variables of its environment that `launch` refers to.
    pub(crate) fn variables_used_by<'a>(&'a self, launch: &'a Launch) -> impl Iterator<Item = (&'a str, Spanned)> {
        let after_dollars = launch.words.iter().flat_map(|word| word.written.split(['$', '%']).skip(1));
        let used: HashSet<&str> = after_dollars
            .filter_map(|rest| {
                rest.trim_start_matches('{')
                    .trim_start_matches("env:")
                    .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                    .next()
            })
            .collect();
        let mut variables: Vec<&Field> =
            self.fields_in(Slot::Env).filter(|field| used.contains(&*field.key.text)).collect();
        variables.sort_by_key(|field| &field.key.text);
        variables.into_iter().flat_map(Field::named_scalars)
    }

    /// The field that turns it off, unless another copy leaves it on.
    pub(crate) fn off_switch(&self) -> Option<&Field> {
        let is_off = |field: &Field| matches!(field.value.value, Value::Bool(set) if set == field.key.text.eq_ignore_ascii_case("disabled"));
        let switches: Vec<&Field> = self.fields_in(Slot::Switch).collect();
        switches
            .first()
            .copied()
            .filter(|_| switches.len() >= self.entries.len() && switches.iter().all(|field| is_off(field)))
    }

    pub(crate) fn transport(&self) -> &'static str {
        let declared =
            self.fields_in(Slot::Transport).filter_map(|field| field.value.as_str()).last().unwrap_or_default();
        match (self.facts.launches.is_empty(), self.facts.urls.last()) {
            (true, None) => "unknown",
            (false, None) => "stdio",
            (false, _) if declared.is_empty() || listed(&["stdio", "local"], declared) => "stdio",
            _ if declared == "sse" => "sse",
            (_, Some((address, _))) if declared == "ws" || address.is_websocket() => "ws",
            _ => "http",
        }
    }

    /// What it runs or connects to, masked.
    pub(crate) fn runs(&self) -> Safe {
        if let Some(summary) =
            self.facts.summary.clone().or_else(|| Some(Safe::prose(self.facts.remark.as_ref()?.as_str())))
        {
            return summary;
        }
        let has_impostor = self.facts.impostors().next().is_some();
        let mut each: Vec<Safe> = self
            .facts
            .launches
            .iter()
            .map(|launch| match (has_impostor, self.is_server()) {
                (true, _) => launch.literal_summary(),
                // The lock stores this text, and the proxy finds a server by it.
                (false, true) => launch.summary(),
                (false, false) => launch.described(),
            })
            .chain(self.facts.urls.iter().map(|(url, _)| url.shown.clone()))
            .collect();
        each.dedup();
        Safe::join(each.iter().take(4), " or ")
    }

    /// Equal for two servers whose entries differ only in layout, comments and key order.
    pub(crate) fn entry_digest(&self) -> Digest {
        Digest::of_parts(
            self.entries.iter().map(Node::digest).chain(self.facts.filled.iter().map(|filled| filled.digest)),
        )
    }
}

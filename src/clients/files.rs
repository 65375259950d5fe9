//! The files of a client that are not plain configs, or that have keys of their own.

use super::key::{Key, Trigger};
use crate::base::text::Words;
use crate::source::document::Syntax;

pub(crate) struct Files {
    /// Matched at any depth. `*` stands for any part of one name, and `**` for any number of folders.
    pub(crate) patterns: Words,
    pub(crate) form: Form,
    /// Set where the file's extension does not say.
    pub(crate) syntax: Option<Syntax>,
    /// These count beside the client's own keys.
    pub(crate) keys: &'static [Key],
    /// For a file that is mostly about something else: the only top-level keys that concern agents, with `*` as above.
    pub(crate) agent_keys: Option<Words>,
    /// Other programs use such paths too, so the file counts only if its content fits.
    pub(crate) is_guess: bool,
}

/// How a file is read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    /// JSON, TOML or YAML with servers and settings.
    Document,
    /// The same, which also describes a plugin or a marketplace.
    Manifest,
    /// Text for a model, perhaps with front matter.
    Prompt(PromptKind),
    /// A program that the client runs by itself.
    Script(Trigger),
    /// Code that the client loads into its own process.
    Plugin,
    /// A config that is itself a shell script.
    Program,
    /// Lines of `NAME=value`.
    Variables,
    /// Patterns of files that the agent may not read.
    IgnoreList,
    /// Codex's rules for commands, in Starlark.
    PrefixRules,
    /// A file that is compared as a whole, since we cannot judge what is in it.
    Whole,
    /// A zip of a server's manifest and code.
    Bundle,
    GitHubWorkflow,
    GitLabPipeline,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PromptKind {
    Skill,
    Command,
    Subagent,
    Instructions,
    /// A workflow of GitHub's that is written in Markdown.
    Workflow,
}

pub(super) const fn files(patterns: Words, form: Form) -> Files {
    Files { patterns, form, syntax: None, keys: &[], agent_keys: None, is_guess: false }
}

pub(super) const fn prompts(kind: PromptKind, patterns: Words) -> Files {
    files(patterns, Form::Prompt(kind))
}

pub(super) const fn documents(patterns: Words, keys: &'static [Key]) -> Files {
    files(patterns, Form::Document).with(keys)
}

impl Files {
    pub(super) const fn with(self, keys: &'static [Key]) -> Self {
        Self { keys, ..self }
    }

    pub(super) const fn written_in(self, syntax: Syntax) -> Self {
        Self { syntax: Some(syntax), ..self }
    }

    pub(super) const fn listing_only(self, agent_keys: Words) -> Self {
        Self { agent_keys: Some(agent_keys), ..self }
    }

    pub(super) const fn guessed(self) -> Self {
        Self { is_guess: true, ..self }
    }
}

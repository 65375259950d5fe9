//! Which paths may be configs, and how each is to be read.

use super::pattern::{self, Fit, is_client_folder};
use crate::base::text::{Safe, Words, path};
use crate::clients::{ClientId, ClientSpec, Form, Key, Located, POLICY_KEYS, PromptKind};
use crate::source::document::Syntax;

#[derive(Clone)]
pub(crate) struct Candidate {
    /// `None` for a file that is guessed to be a config.
    pub(super) client: Option<ClientId>,
    pub(super) form: Form,
    /// `None` for a file that is no document, such as a program.
    pub(super) syntax: Option<Syntax>,
    /// The keys that count in this file beside its client's own.
    pub(super) keys: &'static [Key],
    /// Set if the file is mostly about something else: the keys that concern agents.
    pub(super) agent_keys: Option<Words>,
    /// It is a config for sure, so it has to parse.
    pub(super) is_named: bool,
    /// The client reads this very path, and not only a copy of it that a dotfile manager installs.
    pub(super) is_live: bool,
    /// The client's spelling of the path, where this one differs from it in letter case.
    pub(super) usual_spelling: Option<Safe>,
    /// Servers may stand under `servers`, or under no key at all.
    pub(super) takes_bare_servers: bool,
    /// A plugin's file is read as flat unless it has `mcpServers`, whatever else it has.
    pub(super) may_be_a_plugins: bool,
    /// The folder that its relative paths start from.
    pub(super) project: String,
}

impl Candidate {
    pub(super) fn of_path(path: &str) -> Option<Self> {
        if !pattern::may_fit(path) {
            return None;
        }
        let syntax = Syntax::of_extension(path);
        let Some(found) = pattern::best(path) else {
            return syntax.filter(|&syntax| is_guessed(path, syntax)).map(|syntax| Self::unknown(path, syntax, false));
        };
        let pattern::Pattern { client, text, files, .. } = *found.pattern;
        let (form, is_guess) = (found.pattern.form(), found.is_guess());
        // `x.prompt.md` can be nothing else, and `commands/x.md` can be a page of a manual.
        let has_telling_name = matches!(form, Form::Prompt(_))
            && found.fit == Fit::Exact
            && !text.ends_with("*.md")
            && !text.ends_with("*.toml");
        let syntax = match form {
            Form::Document | Form::Manifest | Form::GitHubWorkflow | Form::GitLabPipeline => syntax,
            Form::Prompt(_) => syntax.filter(|&syntax| syntax == Syntax::Toml).or(Some(Syntax::FrontMatter)),
            _ => None,
        };
        Some(Self {
            client: Some(client).filter(|&client| !(is_guess && client == ClientId::Shared)),
            form,
            syntax: files.and_then(|files| files.syntax).or(syntax),
            keys: files.map_or(&[], |files| files.keys),
            agent_keys: files.and_then(|files| files.agent_keys),
            is_named: client.spec().record.is_none() && (!is_guess || has_telling_name) || form == Form::Bundle,
            is_live: found.fit != Fit::Dotfile && !is_guess,
            usual_spelling: (found.fit == Fit::OtherCase && !is_guess).then(|| Safe::path(text)),
            takes_bare_servers: is_mcp_json(path) || text.ends_with("mcpServers/*.json"),
            may_be_a_plugins: text.ends_with(".mcp.json"),
            project: Vec::from_iter(path.split('/').take(found.depth)).join("/"),
        })
    }

    /// A file that the user or a manifest says is a config, whatever its name.
    pub(super) fn given(path: &str) -> Self {
        let syntax = Syntax::of_extension(path).unwrap_or(Syntax::Json);
        match Self::of_path(path) {
            Some(known) if known.is_named => known,
            Some(known) => Self { is_named: true, takes_bare_servers: known.client.is_none(), ..known },
            None => Self { takes_bare_servers: true, ..Self::unknown(path, syntax, true) },
        }
    }

    /// A file in a folder that a setting of `owner` names, if it is of the kind that is loaded from there.
    pub(super) fn located(path: &str, located: Located, owner: &Self) -> Option<Self> {
        let prompt = |kind| (Form::Prompt(kind), Syntax::FrontMatter, &[][..]);
        let (form, syntax, keys) = match located {
            Located::Hooks => (Form::Document, Syntax::Json, &[][..]),
            Located::Policies => (Form::Document, Syntax::Toml, POLICY_KEYS),
            Located::Skills if path::file_name(path) != "SKILL.md" => return None,
            Located::Skills => prompt(PromptKind::Skill),
            Located::Instructions => prompt(PromptKind::Instructions),
            Located::Subagents => prompt(PromptKind::Subagent),
            Located::Commands => prompt(PromptKind::Command),
        };
        let project = owner.project.clone();
        (Syntax::of_extension(path) == Some(syntax)).then(|| Self {
            client: owner.client,
            form,
            keys,
            is_live: true,
            project,
            ..Self::unknown(path, syntax, true)
        })
    }

    /// A document that stands within another file, and that `client` is given.
    pub(super) fn embedded(client: ClientId) -> Self {
        Self { client: Some(client), ..Self::unknown("", Syntax::Json, false) }
    }

    fn unknown(path: &str, syntax: Syntax, is_named: bool) -> Self {
        let folder = path::parent(path);
        let project = if path::file_name(folder).starts_with('.') || path::file_name(folder) == "hooks" {
            path::parent(folder)
        } else {
            folder
        };
        Self {
            client: None,
            form: Form::Document,
            syntax: Some(syntax),
            keys: &[],
            agent_keys: None,
            is_named,
            is_live: false,
            usual_spelling: None,
            takes_bare_servers: is_mcp_json(path),
            may_be_a_plugins: false,
            project: project.to_owned(),
        }
    }

    /// A file of the user's own, which `client` reads. It is read as a project's file of that name would be.
    pub(super) fn installed(path: &str, client: ClientId) -> Self {
        let syntax = Syntax::of_extension(path).unwrap_or(Syntax::Json);
        let plain = Self { client: Some(client), is_live: true, ..Self::unknown(path, syntax, true) };
        let is_editors = client.spec().has_embedded_settings && path.ends_with("settings.json");
        match Self::of_path(if is_editors { ".vscode/settings.json" } else { path }) {
            Some(Self { form, syntax: Some(syntax), keys, agent_keys, .. })
                if form != Form::Document || syntax != Syntax::FrontMatter =>
            {
                Self { form, syntax: Some(syntax), keys, agent_keys, ..plain }
            }
            Some(Self { form, syntax: None, .. }) => Self { form, syntax: None, ..plain },
            _ if syntax == Syntax::FrontMatter => Self { form: Form::Prompt(PromptKind::Instructions), ..plain },
            _ => plain,
        }
    }

    /// Claude Code also loads a plugin that lies among the root's skills.
    pub(super) fn is_read_from_root(&self) -> bool {
        self.is_named
            && self.is_live
            && (self.project.is_empty() || self.project.to_ascii_lowercase().starts_with(".claude/skills/"))
    }

    pub(super) fn is_manifest(&self) -> bool {
        matches!(self.form, Form::Manifest)
    }

    pub(super) fn spec(&self) -> Option<&'static ClientSpec> {
        self.client.map(ClientId::spec)
    }
}

/// Whether files within `folder` could be candidates because of its name.
pub(super) fn may_hold_configs(folder: &str) -> bool {
    let name = path::file_name(folder).to_ascii_lowercase();
    is_client_folder(folder) || ["mcp", "claude", "agents", "-plugin"].iter().any(|word| name.contains(word))
}

fn is_guessed(path: &str, syntax: Syntax) -> bool {
    let path = path.to_ascii_lowercase();
    let name = path::file_name(&path);
    match syntax {
        Syntax::FrontMatter => path.contains("agents/") || path.contains("commands/"),
        _ => {
            name == "config.toml"
                || name == "hooks.json"
                || path.ends_with("-plugin/marketplace.json")
                || ["mcp", "claude", "agents/"].iter().any(|word| path.contains(word))
        }
    }
}

fn is_mcp_json(path: &str) -> bool {
    path::file_name(path).to_ascii_lowercase().contains("mcp") && Syntax::of_extension(path) == Some(Syntax::Json)
}

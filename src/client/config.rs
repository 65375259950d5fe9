//! One config file, from its bytes to its servers.

use super::candidate::Candidate;
use super::shape::{self, Layout};
use super::table::{Client, Variables};
use super::{Flaw, FlawKind, Server, Setting, SettingKind, Slot, setting_shape};
use crate::document::{self, Node, ParseError, Syntax};
use crate::text::{Digest, Message, Safe, Span, Spanned, decode, listed, message};

pub(crate) struct Config {
    /// Where a client finds it.
    pub(crate) path: String,
    /// Where its text is, if a symlink leads there.
    pub(crate) target: Option<String>,
    pub(crate) client: Option<&'static Client>,
    /// The client reads this very path.
    pub(crate) is_live: bool,
    pub(crate) text: String,
    /// `None` for a program.
    pub(crate) syntax: Option<Syntax>,
    /// Empty if the file did not parse.
    pub(crate) documents: Vec<Node>,
    pub(crate) servers: Vec<Server>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) flaws: Vec<Flaw>,
    /// A client loads it when the root is opened, or the user named it, so no policy excludes it.
    pub(crate) is_always_scanned: bool,
    /// Git has not been told of it, so it has no place in the lock.
    pub(crate) is_untracked: bool,
    /// The user named it, or it is one of their clients' own. Otherwise it came with a project.
    pub(crate) is_users_own: bool,
    /// The folder in which its servers start.
    #[cfg_attr(not(feature = "live"), expect(dead_code, reason = "only a probe starts them"))]
    pub(crate) project: String,
    /// It has a place for servers, even if that is empty.
    pub(crate) has_server_key: bool,
    /// The paths of further configs that a plugin manifest gives.
    pub(super) pointers: Vec<Spanned>,
}

impl Config {
    pub(crate) fn empty(path: &str, candidate: Option<&Candidate>) -> Self {
        Self {
            path: path.to_owned(),
            target: None,
            client: candidate.and_then(|candidate| candidate.client),
            is_live: candidate.is_some_and(|candidate| candidate.is_live),
            text: String::new(),
            syntax: candidate.and_then(|candidate| candidate.syntax),
            documents: Vec::new(),
            servers: Vec::new(),
            settings: Vec::new(),
            is_always_scanned: candidate.is_some_and(Candidate::is_read_from_root),
            flaws: Vec::new(),
            is_untracked: false,
            is_users_own: false,
            project: candidate.map(|candidate| candidate.project.clone()).unwrap_or_default(),
            has_server_key: false,
            pointers: Vec::new(),
        }
    }

    pub(super) fn with_flaw(mut self, kind: FlawKind) -> Self {
        self.flaws.push(kind.at(Span::at(0)));
        self
    }

    /// `None` if the file turns out to be no config.
    pub(super) fn read(path: &str, candidate: &Candidate, bytes: Vec<u8>) -> Option<Self> {
        let mut config = Self { text: decode(bytes), ..Self::empty(path, Some(candidate)) };
        let content = |config: &Self| Digest::of_content(config.text.as_bytes());
        let Some(syntax) = candidate.syntax else {
            let content = content(&config);
            if !path.to_ascii_lowercase().ends_with("crushrc") {
                let mut entry = Server::new(Spanned::new(crate::text::path::file_name(path), Span::at(0)), None);
                entry.scripts.push((entry.name.clone(), content));
                config.settings.push(Setting { kind: SettingKind::Plugin, entry });
                return Some(config);
            }
            return Some(config.with_flaw(FlawKind::Program { content }));
        };
        // An agent file is first of all a prompt, and most have no servers. Other programs have a `hooks.json` too.
        let has_common_name = candidate.client_id() == Some("claude-code-plugin") && path.ends_with("hooks/hooks.json");
        let is_sure = candidate.is_named && syntax != Syntax::FrontMatter && !has_common_name;
        match document::parse(syntax, &config.text) {
            Ok(documents) => config.take_documents(documents, candidate, syntax),
            Err(_) if !is_sure && !shape::mentions_servers(syntax.part_of(&config.text), candidate) => return None,
            Err(ParseError { span, cause }) if candidate.is_named => {
                config.flaws.push(FlawKind::Unreadable { cause, content: content(&config) }.at(span));
            }
            Err(ParseError { span, cause }) => config.flaws.push(FlawKind::GuessUnreadable { cause }.at(span)),
        }
        if !is_sure
            && !config.has_server_key
            && config.settings.is_empty()
            && config.pointers.is_empty()
            && config.flaws.is_empty()
        {
            return None;
        }
        Some(match candidate.usual_spelling.clone() {
            Some(usual) => config.with_flaw(FlawKind::OddCase { usual }),
            None => config,
        })
    }

    fn take_documents(&mut self, documents: Vec<Node>, candidate: &Candidate, syntax: Syntax) {
        let layout = Layout::of(&documents, &self.path, candidate);
        (self.has_server_key, self.pointers, self.flaws) = (layout.has_server_key, layout.pointers, layout.flaws);
        self.servers = layout.servers;
        let found = setting_shape::find(&documents, &self.path, candidate, self.has_server_key);
        self.settings = found.settings;
        self.pointers.extend(found.pointers);
        let may_hold_servers = || candidate.is_named || shape::mentions_servers(&self.text, candidate);
        if let (Syntax::Json, Some(root)) = (syntax, documents.first())
            && may_hold_servers()
            && let Some(found) = document::disagreement(&self.text, root)
        {
            self.flaws.push(FlawKind::ReadersDisagree { second: found.digest }.at(found.span));
        }
        self.documents = documents;
    }

    /// A file that findings can point into and that defines nothing, such as the policy.
    pub(crate) fn of_text(path: &str, text: String) -> Self {
        Self { text, ..Self::empty(path, None) }
    }

    /// Its servers, then the entries of its settings.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Server> {
        self.servers.iter().chain(self.settings.iter().map(|setting| &setting.entry))
    }

    /// Whether its servers are known.
    pub(crate) fn is_read(&self) -> bool {
        !self.flaws.iter().any(|flaw| flaw.kind.leaves_file_unread())
    }

    /// One file by itself, without what its project adds.
    #[cfg(feature = "live")]
    pub(crate) fn given(path: &str, bytes: Vec<u8>) -> Option<Self> {
        Self::read(path, &Candidate::given(path), bytes)
    }

    /// The same file with another text.
    pub(crate) fn rewritten(&self, text: &str) -> Option<Self> {
        Self::read(
            &self.path,
            &Candidate { syntax: self.syntax, client: self.client, ..Candidate::given(&self.path) },
            text.into(),
        )
    }

    /// How this file takes a value from the environment.
    pub(crate) fn variables(&self) -> Variables {
        // In `.mcp.json`, `servers` is Visual Studio's key, and what that expands is not documented. Nor is it of Gemini's agents, or of Continue's JSON.
        let is_visual_studio =
            self.path.ends_with(".mcp.json") && self.documents.iter().any(|root| root.get("servers").is_some());
        let is_documented = |client: &&Client| {
            !is_visual_studio
                && !matches!(
                    (client.id, self.syntax),
                    ("gemini", Some(Syntax::FrontMatter)) | ("continue", Some(Syntax::Json))
                )
        };
        self.client.filter(is_documented).map_or(Variables::Unknown, |client| client.variables)
    }

    /// Whether its client expands a reference in a field of this kind.
    pub(crate) fn expands_in(&self, slot: Slot) -> bool {
        let client = self.client.map_or("", |client| client.id);
        match slot {
            Slot::Env | Slot::Header => true,
            Slot::Command | Slot::Arguments => !listed("amazon-q copilot-agent", client),
            Slot::Url => !listed("amazon-q copilot-agent copilot-cli", client),
            Slot::Other => listed("gemini qwen cline opencode", client),
            _ => false,
        }
    }

    /// How to keep the variable `name` out of this file.
    pub(crate) fn advice_for_secret(&self, name: &str) -> Message {
        match self.variables() {
            Variables::Reference(open, close) => {
                message!("write {} in its place", Safe::harmless(&format!("{open}{name}{close}")))
            }
            Variables::Field(field) => message!("pass it by name through {}", field),
            Variables::Unknown => {
                "keep it out of the repository: in the environment, or in the client's user-level config".into()
            }
        }
    }
}

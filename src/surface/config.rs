//! One config file, from its bytes to its items.

use std::sync::Arc;

use super::candidate::Candidate;
use super::reader::{self, Found, Pointer, agent_step, mentions_servers, plain, prompt, remainder};
use crate::base::text::{Digest, Span, path};
use crate::clients::{ClientId, Form, PromptKind, Variables};
use crate::model::{Config, FlawKind, Item, ItemKind, SettingKind};
use crate::source::SourceFile;
use crate::source::document::{self, Node, ParseError, Syntax};

/// A config, how it was read, and the paths by which it makes its client load further files.
pub(super) struct Parsed {
    pub(super) config: Config,
    pub(super) candidate: Option<Candidate>,
    pub(super) pointers: Vec<Pointer>,
}

pub(super) fn without_items(file: Arc<SourceFile>, candidate: Option<&Candidate>) -> Config {
    Config {
        file,
        client: candidate.and_then(|candidate| candidate.client),
        is_live: candidate.is_some_and(|candidate| candidate.is_live),
        syntax: candidate.and_then(|candidate| candidate.syntax),
        documents: Vec::new(),
        items: Vec::new(),
        flaws: Vec::new(),
        variables: Variables::Unknown,
        is_always_scanned: candidate.is_some_and(Candidate::is_read_from_root),
        is_untracked: false,
        is_users_own: false,
        project: candidate.map(|candidate| candidate.project.clone()).unwrap_or_default(),
        has_server_key: false,
    }
}

/// Something at a config's path that could not be read, with the reason.
pub(super) fn unread(path: &str, candidate: Option<&Candidate>, flaw: FlawKind) -> Config {
    Config { flaws: vec![flaw.at(Span::at(0))], ..without_items(SourceFile::new(path, String::new()), candidate) }
}

/// `None` if the file turns out to hold nothing for an agent.
pub(super) fn parse(file: Arc<SourceFile>, candidate: &Candidate) -> Option<Parsed> {
    let config = without_items(Arc::clone(&file), Some(candidate));
    let mut parsed = Parsed { config, candidate: Some(candidate.clone()), pointers: Vec::new() };
    let content = || Digest::of_content(file.text.as_bytes());
    let items = &mut parsed.config.items;
    match (candidate.form, candidate.syntax) {
        (Form::Bundle, _) => parsed.add_flaw(FlawKind::Bundle { content: content() }),
        _ if is_lfs_pointer(&file.text) && candidate.is_named => {
            parsed.add_flaw(FlawKind::LfsPointer { content: content() })
        }
        (Form::Variables | Form::IgnoreList | Form::PrefixRules, _) if plain::is_too_long(&file.text) => {
            parsed.add_flaw(FlawKind::Unreadable { cause: plain::TOO_LONG.into(), content: content() })
        }
        (Form::Program, _) => parsed.add_flaw(FlawKind::Program { content: content() }),
        (Form::Script(trigger), _) => items.push(plain::program(ItemKind::Hook(trigger), &file)),
        (Form::Plugin, _) => items.push(plain::program(ItemKind::Plugin, &file)),
        (Form::Variables, _) => {
            items.extend(plain::variables(SettingKind::Environment, &file, plain::assignments(&file.text)))
        }
        (Form::IgnoreList, _) => items.push(plain::ignore_list(&file)),
        (Form::PrefixRules, _) => items.extend(plain::prefix_rules(&file)),
        (Form::Whole, _) | (_, None) => items.push(plain::whole(&file)),
        (Form::GitHubWorkflow, _) => parsed.take_ci_file(agent_step::of_github)?,
        (Form::GitLabPipeline, _) => parsed.take_ci_file(agent_step::of_gitlab)?,
        (Form::Prompt(kind), Some(syntax)) => parsed.take_prompt(kind, syntax, candidate)?,
        (Form::Document | Form::Manifest, Some(syntax)) => parsed.take_document(syntax, candidate)?,
    }
    // A prompt under another spelling is read and listed like any other, so it hides nothing unless it also runs something.
    let is_only_text =
        parsed.config.items.iter().all(|item| item.kind.is_prompt()) && matches!(candidate.form, Form::Prompt(_));
    if let Some(usual) = candidate.usual_spelling.clone().filter(|_| !is_only_text) {
        parsed.add_flaw(FlawKind::OddCase { usual });
    }
    number(&mut parsed.config.items);
    Some(parsed)
}

/// Puts the servers first, and gives each item its place.
pub(super) fn number(items: &mut [Item]) {
    if !items.is_sorted_by_key(|item| !item.is_server()) {
        items.sort_by_key(|item| !item.is_server());
    }
    items.iter_mut().enumerate().for_each(|(number, item)| item.number = number);
}

fn is_lfs_pointer(text: &str) -> bool {
    text.len() < 1024 && text.starts_with("version https://") && text.contains("\noid ")
}

/// Each `take_` function gives `None` if the file is not for an agent.
impl Parsed {
    fn add_flaw(&mut self, flaw: FlawKind) {
        self.config.flaws.push(flaw.at(Span::at(0)));
    }

    fn add_unreadable(&mut self, ParseError { span, cause, .. }: ParseError, is_named: bool) {
        let content = Digest::of_content(self.config.file.text.as_bytes());
        let flaw = if is_named { FlawKind::Unreadable { cause, content } } else { FlawKind::GuessUnreadable { cause } };
        self.config.flaws.push(flaw.at(span));
    }

    fn take_found(&mut self, Found { items, flaws, pointers, has_server_key }: Found) {
        (self.config.items, self.config.flaws, self.config.has_server_key) = (items, flaws, has_server_key);
        self.pointers = pointers;
    }

    fn has_nothing(&self) -> bool {
        !self.config.has_server_key
            && self.config.items.is_empty()
            && self.pointers.is_empty()
            && self.config.flaws.is_empty()
    }

    fn take_ci_file(&mut self, read: fn(&[Node]) -> Found) -> Option<()> {
        let file = Some(Arc::clone(&self.config.file)).filter(|file| agent_step::may_run_agent(&file.text))?;
        match document::parse_config(Syntax::Yaml, &file.text) {
            Ok(documents) => self.take_found(read(&documents)),
            Err(error) if agent_step::mentions_agent(&file.text) => self.add_unreadable(error, true),
            Err(_) => {}
        }
        (!self.has_nothing()).then_some(())
    }

    fn take_prompt(&mut self, kind: PromptKind, syntax: Syntax, candidate: &Candidate) -> Option<()> {
        let file = Arc::clone(&self.config.file);
        let matter = match document::parse_config(syntax, &file.text) {
            Ok(documents) => {
                let first = documents.first().cloned();
                self.take_items(documents, candidate);
                first
            }
            Err(error) if mentions_servers(syntax.part_of(&file.text), candidate) => {
                // No client loads a skill from just anywhere.
                self.add_unreadable(error, candidate.is_named && (candidate.is_live || candidate.client.is_some()));
                return Some(());
            }
            Err(_) => Some(document::salvage_front_matter(&file.text)),
        };
        if !candidate.is_named && !prompt::fits(kind, matter.as_ref()) {
            return (!self.has_nothing()).then_some(());
        }
        self.config.items.push(prompt::item(kind, &file, matter.as_ref()));
        Some(())
    }

    fn take_document(&mut self, syntax: Syntax, candidate: &Candidate) -> Option<()> {
        let file = Arc::clone(&self.config.file);
        // Other programs have a `hooks.json` too.
        let has_common_name =
            candidate.client == Some(ClientId::ClaudeCodePlugin) && file.path.ends_with("hooks/hooks.json");
        let is_sure = candidate.is_named && syntax != Syntax::FrontMatter && !has_common_name;
        match document::parse_config(syntax, &file.text) {
            Ok(documents) => self.take_items(documents, candidate),
            Err(_) if !is_sure && !mentions_servers(syntax.part_of(&file.text), candidate) => return None,
            Err(error) => self.add_unreadable(error, candidate.is_named),
        }
        let is_known_by_content = candidate.is_manifest() && self.config.documents.iter().any(describes_plugin);
        // `~/.claude.json` is mostly the client's own bookkeeping.
        let is_all_settings =
            candidate.spec().is_some_and(|spec| spec.record.is_none()) && path::file_name(&file.path) != ".claude.json";
        if is_known_by_content || (is_sure && (is_all_settings || candidate.is_manifest())) {
            let rest = remainder::items(&self.config.documents, &self.config.items, candidate);
            self.config.items.extend(rest);
        } else if candidate.is_manifest() && self.config.items.is_empty() {
            self.pointers.clear();
        }
        (is_sure || !self.has_nothing()).then_some(())
    }

    fn take_items(&mut self, documents: Vec<Node>, candidate: &Candidate) {
        let file = Arc::clone(&self.config.file);
        self.take_found(reader::items_of(&documents, &file.path, candidate));
        let config = &mut self.config;
        if let (Some(Syntax::Json), Some(root)) = (candidate.syntax, documents.first())
            && (candidate.is_named || mentions_servers(&file.text, candidate))
            && let Some(found) = document::disagreement(&file.text, root)
        {
            config.flaws.push(FlawKind::ReadersDisagree { second: found.digest }.at(found.span));
        }
        // In `.mcp.json`, `servers` is Visual Studio's key, and what that expands is not documented.
        let is_visual_studio =
            file.path.ends_with(".mcp.json") && documents.iter().any(|root| root.get("servers").is_some());
        let documented = candidate.spec().filter(|spec| !is_visual_studio && spec.expands.not_in != candidate.syntax);
        config.variables = documented.map_or(Variables::Unknown, |spec| spec.variables);
        config.documents = documents;
    }
}

/// Whether a bare `plugin.json` is an agent's, and not that of one of the many other programs with plugins.
fn describes_plugin(root: &Node) -> bool {
    let has_agent_schema = root.text("$schema").is_some_and(|schema| schema.text.contains("agent"));
    has_agent_schema || ["mcpServers", "skills", "agents", "lspServers"].iter().any(|key| root.get(key).is_some())
}

/// Reads one file by itself, without what its project adds to it.
#[cfg(any(feature = "live", fuzzing))]
pub(crate) fn read_alone(path: &str, text: String) -> Option<Config> {
    Some(parse(SourceFile::new(path, text), &Candidate::given(path))?.config)
}

/// Reads `config` again as if its file had `text`.
pub(crate) fn read_edited(config: &Config, text: &str) -> Option<Config> {
    let candidate = Candidate { syntax: config.syntax, client: config.client, ..Candidate::given(&config.file.path) };
    Some(parse(SourceFile::new(&config.file.path, text.to_owned()), &candidate)?.config)
}

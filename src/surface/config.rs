//! One config file, from its bytes to its items.

use std::sync::Arc;

use super::candidate::Candidate;
use super::reader::{self, Layout, mentions_servers};
use crate::base::text::{Digest, Span, Spanned, path};
use crate::clients::{ClientId, Variables};
use crate::model::{Config, FlawKind, Item, ItemKind};
use crate::source::SourceFile;
use crate::source::document::{self, Node, ParseError, Syntax};

/// A config, and the paths of further configs that it gives if it is a plugin's manifest.
pub(super) struct Parsed {
    pub(super) config: Config,
    pub(super) pointers: Vec<Spanned>,
}

fn without_items(file: Arc<SourceFile>, candidate: Option<&Candidate>) -> Config {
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
    let mut parsed = Parsed { config: without_items(Arc::clone(&file), Some(candidate)), pointers: Vec::new() };
    let Some(syntax) = candidate.syntax else {
        parsed.take_program();
        return Some(parsed);
    };
    // An agent file is first of all a prompt, and most have no servers. Other programs have a `hooks.json` too.
    let has_common_name =
        candidate.client == Some(ClientId::ClaudeCodePlugin) && file.path.ends_with("hooks/hooks.json");
    let is_sure = candidate.is_named && syntax != Syntax::FrontMatter && !has_common_name;
    match document::parse(syntax, &file.text) {
        Ok(documents) => parsed.take_documents(documents, candidate),
        Err(_) if !is_sure && !mentions_servers(syntax.part_of(&file.text), candidate) => return None,
        Err(ParseError { span, cause }) if candidate.is_named => {
            let content = Digest::of_content(file.text.as_bytes());
            parsed.config.flaws.push(FlawKind::Unreadable { cause, content }.at(span));
        }
        Err(ParseError { span, cause }) => parsed.config.flaws.push(FlawKind::GuessUnreadable { cause }.at(span)),
    }
    let Parsed { config, pointers } = &mut parsed;
    if !is_sure && !config.has_server_key && config.items.is_empty() && pointers.is_empty() && config.flaws.is_empty() {
        return None;
    }
    config.flaws.extend(candidate.usual_spelling.clone().map(|usual| FlawKind::OddCase { usual }.at(Span::at(0))));
    Some(parsed)
}

impl Parsed {
    fn take_program(&mut self) {
        let config = &mut self.config;
        let content = Digest::of_content(config.file.text.as_bytes());
        if config.file.path.to_ascii_lowercase().ends_with("crushrc") {
            return config.flaws.push(FlawKind::Program { content }.at(Span::at(0)));
        }
        let mut plugin = Item::named(ItemKind::Plugin, Spanned::new(path::file_name(&config.file.path), Span::at(0)));
        plugin.facts.scripts.push((plugin.name.clone(), content));
        config.items.push(plugin);
    }

    fn take_documents(&mut self, documents: Vec<Node>, candidate: &Candidate) {
        let config = &mut self.config;
        let SourceFile { path, text, .. } = &*config.file;
        let mut layout = Layout::of(&documents, path, candidate);
        let settings = reader::settings(&documents, path, candidate, layout.has_server_key);
        config.items = layout.take_servers();
        config.items.extend(settings.items);
        config.items.iter_mut().enumerate().for_each(|(number, item)| item.number = number);
        (config.has_server_key, config.flaws) = (layout.has_server_key, layout.flaws);
        self.pointers = [layout.pointers, settings.pointers].concat();
        if let (Some(Syntax::Json), Some(root)) = (candidate.syntax, documents.first())
            && (candidate.is_named || mentions_servers(text, candidate))
            && let Some(found) = document::disagreement(text, root)
        {
            config.flaws.push(FlawKind::ReadersDisagree { second: found.digest }.at(found.span));
        }
        // In `.mcp.json`, `servers` is Visual Studio's key, and what that expands is not documented.
        let is_visual_studio =
            path.ends_with(".mcp.json") && documents.iter().any(|root| root.get("servers").is_some());
        let documented = candidate.spec().filter(|spec| !is_visual_studio && spec.expands.not_in != candidate.syntax);
        config.variables = documented.map_or(Variables::Unknown, |spec| spec.variables);
        config.documents = documents;
    }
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

//! Finds the servers of a document by its shape, under any client's key.

use std::collections::HashMap;
use std::collections::hash_map::Entry as MapEntry;
use std::sync::Arc;

use super::record;
use super::select::SETTINGS_PARENTS;
use crate::base::parallel;
use crate::base::text::{Safe, Spanned, listed};
use crate::clients::Record;
use crate::model::{Flaw, FlawKind, Item, ItemKind};
use crate::source::document::{Member, Node, Syntax, Value};
use crate::surface::candidate::Candidate;
use crate::surface::entry::Entry;

pub(super) const SERVER_KEYS: &[&str] =
    &["mcpServers", "mcp_servers", "mcp-servers", "context_servers", "amp.mcpServers"];
const DOTTED_KEYS: &[&str] = &["mcp.servers", "mcp.mcpServers"];
const URL_KEYS: &[&str] = &["url", "httpUrl", "http_url", "serverUrl"];
/// Any spelling of a transport holds one of these.
const TRANSPORTS: [&str; 7] = ["stdio", "local", "remote", "http", "sse", "ws", "socket"];
const GOOSE_TYPES: &[&str] = &["stdio", "streamable_http", "sse", "builtin", "platform", "frontend", "inline_python"];
/// In a package's metadata these objects have a `url`.
const METADATA_KEYS: &[&str] = &[
    "repository", "author", "bugs", "license", "contact", "funding", "owner", "info", "externalDocs", "publisher",
    "provider", "source",
];

/// Whether text that did not parse has a key for servers or hooks in it.
pub(in crate::surface) fn mentions_servers(text: &str, candidate: &Candidate) -> bool {
    let has_key = |key: &str| {
        text.match_indices(key).any(|(at, _)| {
            text[at + key.len()..].trim_start_matches(['"', '\'', ' ']).starts_with([':', '=', '.', ']'])
        })
    };
    let mentions_settings = || {
        if candidate.syntax == Some(Syntax::FrontMatter) {
            // Its prose may well say "React hooks: …".
            let mut keys = text
                .split(['\n', '\r'])
                .filter_map(|line| Some(line.split_once(':')?.0.trim_matches([' ', '"', '\''])));
            return keys.any(|key| listed(&["hooks", "permissionMode"], key));
        }
        if candidate.is_named {
            has_key("hooks") || text.contains("\\u00")
        } else {
            has_key("hooks") && has_key("command")
        }
    };
    match candidate.spec().and_then(|spec| spec.record) {
        Some(Record::BundleManifest) => has_key("mcp_config"),
        Some(Record::RegistryEntry) => has_key("registryType") || has_key("remotes"),
        _ => {
            SERVER_KEYS.iter().copied().chain(DOTTED_KEYS.iter().copied()).any(has_key)
                || has_key("\"mcp\"")
                || (candidate.spec().is_some_and(|spec| spec.server_key.is_some()) && has_key("mcp"))
                || mentions_settings()
                || (candidate.takes_bare_servers && (has_key("servers") || has_key("command")))
        }
    }
}

type ScopedName = (Option<Arc<str>>, Arc<str>);

/// Where a file's servers are.
#[derive(Default)]
pub(in crate::surface) struct Layout {
    /// Each with the copies of its entry, which are read later and on several threads.
    servers: Vec<(Entry, Vec<Node>)>,
    pub(in crate::surface) flaws: Vec<Flaw>,
    pub(in crate::surface) pointers: Vec<Spanned>,
    pub(in crate::surface) has_server_key: bool,
    is_manifest: bool,
    /// By scope and name: the server's index, and the number of the key that it was last seen under.
    places: HashMap<ScopedName, (usize, usize)>,
    keys_seen: usize,
    current_key: Arc<str>,
}

impl Layout {
    pub(in crate::surface) fn of(documents: &[Node], candidate: &Candidate) -> Self {
        let mut layout = Self { is_manifest: candidate.is_manifest(), ..Self::default() };
        for root in documents {
            layout.document(root, candidate);
        }
        layout
    }

    pub(in crate::surface) fn take_servers(&mut self) -> Vec<Item> {
        parallel::map(std::mem::take(&mut self.servers), |(mut entry, copies)| {
            copies.into_iter().for_each(|copy| entry.take_entry(copy));
            entry.finish(ItemKind::Server)
        })
    }

    fn document(&mut self, root: &Node, candidate: &Candidate) {
        if let Some(server) = candidate.spec().and_then(|spec| record::read(root, spec.record?)) {
            self.has_server_key = true;
            self.servers.push((server, Vec::new()));
        }
        self.keys(root, None, |key, _| listed(SERVER_KEYS, key));
        let own_key = candidate.spec().and_then(|spec| spec.server_key);
        let is_openapi = !candidate.is_named && (root.get("openapi").is_some() || root.get("asyncapi").is_some());
        self.keys(root, None, |key, value| match key {
            "servers" => candidate.takes_bare_servers && !is_openapi,
            "extensions" => own_key == Some(key) || entries(value).any(is_goose_extension),
            "plugins" => own_key == Some(key),
            "mcp" => own_key == Some(key) && matches!(value.value, Value::List(_)),
            _ => false,
        });
        for section in root
            .members()
            .iter()
            .filter(|member| own_key == Some("dependencies") && member.key.text.ends_with("ependencies"))
        {
            self.keys(&section.value, None, |key, _| key == "mcp");
        }
        for parents in SETTINGS_PARENTS {
            for settings in root.descend(parents) {
                self.keys(settings, None, |key, _| listed(DOTTED_KEYS, key));
                self.mcp_sections(settings, parents.is_empty(), own_key == Some("mcp"));
            }
        }
        self.scopes(root);
        let may_be_flat =
            !self.has_server_key || (candidate.may_be_a_plugins && !root.get("mcpServers").is_some_and(Node::is_map));
        if candidate.takes_bare_servers && may_be_flat {
            self.flat(root, candidate.is_named);
        }
    }

    /// Takes the servers under each key of `parent` that `holds_servers`.
    fn keys(&mut self, parent: &Node, scope: Option<&Spanned>, holds_servers: impl Fn(&str, &Node) -> bool) {
        let mut seen = Vec::new();
        for Member { key, value } in
            parent.members().iter().filter(|member| holds_servers(&member.key.text, &member.value))
        {
            self.note_duplicate(&mut seen, key);
            self.has_server_key = true;
            self.keys_seen += 1;
            self.current_key = Arc::clone(&key.text);
            self.servers.reserve(value.members().len());
            self.places.reserve(value.members().len());
            match &value.value {
                Value::Map(members) => members.iter().for_each(|member| self.named(member, scope)),
                Value::List(items) => {
                    items.iter().enumerate().for_each(|(index, item)| self.listed(item, index, scope))
                }
                Value::String(_) if self.is_manifest => self.pointers.extend(value.scalar()),
                Value::Null => {}
                _ => self.wrong_type(key, value),
            }
        }
    }

    fn note_duplicate<'a>(&mut self, seen: &mut Vec<&'a str>, key: &'a Spanned) {
        if seen.contains(&&*key.text) {
            self.flaws.push(FlawKind::DuplicateKey { key: Safe::name(&key.text) }.at(key.span));
        } else {
            seen.push(&key.text);
        }
    }

    /// `mcp` holds `servers` in VS Code, options in Gemini, and the servers themselves in OpenCode.
    fn mcp_sections(&mut self, settings: &Node, is_top: bool, is_own_key: bool) {
        let is_wrapper = |key: &str, value: &Node| listed(&["servers", "mcpServers"], key) && !is_server(value);
        let mut seen = Vec::new();
        for Member { key, value: section } in
            settings.members().iter().filter(|member| &*member.key.text == "mcp" && member.value.items().is_empty())
        {
            let known = self.servers.len();
            self.keys(section, None, is_wrapper);
            let mut direct = section.members().iter().filter(|member| !is_wrapper(&member.key.text, &member.value));
            let has_wrapper = section.members().iter().any(|member| is_wrapper(&member.key.text, &member.value));
            if is_top && (is_own_key || direct.clone().any(|member| is_server(&member.value))) {
                self.has_server_key = true;
                self.keys_seen += 1;
                self.current_key = Arc::clone(&key.text);
                let counts = |member: &&Member| {
                    if has_wrapper { is_server(&member.value) } else { is_own_key || member.value.is_map() }
                };
                direct.by_ref().filter(counts).for_each(|member| self.named(member, None));
            }
            for member in section.members().iter().filter(|member| is_top && &*member.key.text == "serverCommand") {
                // Gemini gives this server the name `mcp`.
                self.has_server_key = true;
                let entry = Node { value: Value::Map([member.clone()].into()), span: member.value.span };
                self.add(Spanned::new("mcp", member.key.span), None, entry);
            }
            if self.servers.len() > known || self.has_server_key {
                self.note_duplicate(&mut seen, key);
            }
        }
    }

    /// The projects of `.claude.json`, and the plugins of a marketplace.
    fn scopes(&mut self, root: &Node) {
        for project in root.all("projects").flat_map(Node::members) {
            self.keys(&project.value, Some(&project.key), |key, _| key == "mcpServers");
        }
        for plugin in root.all("plugins").flat_map(Node::items).filter(|_| self.is_manifest).collect::<Vec<_>>() {
            let known = self.pointers.len();
            self.keys(plugin, plugin.get("name").and_then(Node::scalar).as_ref(), |key, _| key == "mcpServers");
            match plugin.get("source").map(Node::as_str) {
                Some(Some(source)) => {
                    let plugin_root = root.get("metadata").and_then(|metadata| metadata.get("pluginRoot")?.as_str());
                    let folder = plugin_root.filter(|_| !source.starts_with('.')).unwrap_or(".");
                    self.pointers[known..]
                        .iter_mut()
                        .for_each(|pointer| pointer.text = format!("{folder}/{source}/{}", pointer.text).into());
                }
                // The plugin's files are in another repository.
                Some(None) => self.pointers.truncate(known),
                None => {}
            }
        }
    }

    fn flat(&mut self, root: &Node, is_named: bool) {
        if is_named && !root.is_map() {
            return self.wrong_type(&Spanned::new("the file", root.span), root);
        }
        self.keys_seen += 1;
        self.current_key = Arc::default();
        let is_metadata = |member: &Member| {
            listed(METADATA_KEYS, &member.key.text) && member.value.get("command").is_none() && !is_named
        };
        for member in root.members().iter().filter(|member| is_server(&member.value) && !is_metadata(member)) {
            self.has_server_key = true;
            self.named(member, None);
        }
    }

    fn named(&mut self, Member { key, value }: &Member, scope: Option<&Spanned>) {
        let is_comment = key.text.starts_with(['/', '_', '#', '$']) || listed(&["comment", "description"], &key.text);
        match value.value {
            Value::Map(_) => self.add(key.clone(), scope, value.clone()),
            Value::Null => {}
            _ if is_comment => {}
            _ => self.wrong_type(key, value),
        }
    }

    fn listed(&mut self, item: &Node, index: usize, scope: Option<&Spanned>) {
        let name = ["name", "id", "uses"].iter().find_map(|key| Some((*key, item.get(key)?.scalar()?)));
        let is_settings = |member: &Member| {
            listed(&["env", "envs", "environment", "headers", "transport", "command"], &member.key.text)
        };
        match (name, item.members()) {
            // In an agent file, a string names a server that is defined elsewhere.
            _ if !item.is_map() => self.pointers.extend(item.scalar().filter(|_| self.is_manifest)),
            (Some((key, name)), members) => {
                // The name is not part of the entry, so that a renamed item is seen as such.
                let rest = members.iter().filter(|member| &*member.key.text != key || key == "uses").cloned().collect();
                self.add(name, scope, Node { value: Value::Map(rest), span: item.span });
            }
            (None, members)
                if members
                    .iter()
                    .all(|member| member.value.is_map() && (!is_settings(member) || is_server(&member.value))) =>
            {
                members.iter().for_each(|member| self.named(member, scope));
            }
            (None, _) => self.add(Spanned::new(format!("#{}", index + 1), item.span), scope, item.clone()),
        }
    }

    fn add(&mut self, name: Spanned, scope: Option<&Spanned>, entry: Node) {
        let index = match self.places.entry((scope.map(|scope| Arc::clone(&scope.text)), Arc::clone(&name.text))) {
            MapEntry::Vacant(place) => {
                self.servers.push((Entry::new(name, scope.cloned()), Vec::with_capacity(1)));
                place.insert((self.servers.len() - 1, self.keys_seen)).0
            }
            MapEntry::Occupied(mut place) => {
                let (index, key) = place.insert((place.get().0, self.keys_seen));
                // One name under two clients' keys is usual; twice under one key is not.
                if key == self.keys_seen {
                    self.servers[index]
                        .0
                        .flaws
                        .push(FlawKind::DuplicateKey { key: Safe::name(&name.text) }.at(name.span));
                }
                index
            }
        };
        self.servers[index].0.stands_under.push(Arc::clone(&self.current_key));
        self.servers[index].1.push(entry);
    }

    fn wrong_type(&mut self, key: &Spanned, value: &Node) {
        let field = Safe::name(&key.text);
        self.flaws.push(
            FlawKind::WrongType { field, expected: "an object", found: value.type_name(), hides_launch: false }
                .at(value.span),
        );
    }
}

fn entries(container: &Node) -> impl Iterator<Item = &Node> {
    container.items().iter().chain(container.members().iter().map(|member| &member.value))
}

fn is_server(entry: &Node) -> bool {
    let is_set =
        |keys: &[&str]| entry.members().iter().any(|member| listed(keys, &member.key.text) && !member.value.is_map());
    let declared = entry.get("type").and_then(Node::as_str).map(str::to_ascii_lowercase);
    is_set(&["command"])
        || (is_set(URL_KEYS) && declared.is_none_or(|name| TRANSPORTS.iter().any(|word| name.contains(word))))
}

fn is_goose_extension(entry: &Node) -> bool {
    entry.get("type").and_then(Node::as_str).is_some_and(|name| listed(GOOSE_TYPES, name))
        && ["cmd", "uri", "code"].iter().any(|key| entry.get(key).is_some())
}

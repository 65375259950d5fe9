//! Finds the settings of a document.

use std::collections::HashSet;

use super::candidate::{Candidate, is_plugin_manifest};
use super::setting_table::{ON_EVENT, ON_OPEN, ROWS, TOTAL_APPROVALS};
use super::shape::{SETTINGS_PARENTS, descend};
use super::{Field, Server, Setting, SettingKind, Slot};
use crate::document::{Member, Node, Value};
use crate::launch::Launch;
use crate::secret::{mask_key, mask_name};
use crate::text::{Span, Spanned, listed, path};

/// The keys under which a hook gives its command: Copilot has one for each shell, and Zed says `path`.
const COMMAND_KEYS: &str = "command bash powershell path";
const SYSTEMS: &str = "windows linux osx";

#[derive(Default)]
pub(super) struct Found {
    pub(super) settings: Vec<Setting>,
    /// The paths of further files of hooks that a plugin manifest gives.
    pub(super) pointers: Vec<Spanned>,
    has_servers: bool,
}

pub(super) fn find(documents: &[Node], path: &str, candidate: &Candidate, has_servers: bool) -> Found {
    let mut found = Found { has_servers, ..Found::default() };
    let client = candidate.client_id().or_else(|| guess_client(path)).unwrap_or_default();
    let parents = if client == "vscode" { &SETTINGS_PARENTS[..] } else { &SETTINGS_PARENTS[..1] };
    for root in documents.iter().flat_map(|root| parents.iter().flat_map(move |parents| descend(root, parents))) {
        for row in ROWS.iter().filter(|row| row.clients == "*" || listed(row.clients, client)) {
            for (label, member) in row.paths.split(' ').flat_map(|path| select(root, path)) {
                found.take(row.kind, &label, &member, root);
            }
        }
        match client {
            "vscode" => found.tasks(root),
            "amp" => found.amp_rules(root),
            "claude-code-plugin" => found.plugin_parts(root, path),
            _ => {}
        }
    }
    found
}

/// A copy or a sample of a client's settings, under a name of its own.
fn guess_client(path: &str) -> Option<&'static str> {
    let path = path.to_ascii_lowercase();
    let name = path::file_name(&path);
    if name == "config.toml" {
        Some("codex")
    } else if is_plugin_manifest(&path) {
        Some("claude-code-plugin")
    } else {
        (name.contains("settings") && path.contains("claude")).then_some("claude-code-settings")
    }
}

/// Each value at `path`, through duplicate keys too, with its path as a report names it.
fn select(root: &Node, path: &str) -> Vec<(String, Member)> {
    let mut reached = vec![(String::new(), Member { key: Spanned::new("", root.span), value: root.clone() })];
    for step in path.split('/') {
        let below = |(label, parent): &(String, Member)| -> Vec<(String, Member)> {
            let members = parent.value.members().iter().filter(|member| step == "*" || &*member.key.text == step);
            let named = |member: &Member| {
                (
                    format!("{label}.{}", mask_key(&member.key.text).shortened(60)).trim_start_matches('.').to_owned(),
                    member.clone(),
                )
            };
            let items = parent.value.items().iter().filter(|_| step == "*");
            let listed = |item: &Node| {
                (label.clone(), Member { key: Spanned::new(parent.key.text.clone(), item.span), value: item.clone() })
            };
            members.map(named).chain(items.map(listed)).collect()
        };
        reached = reached.iter().flat_map(below).collect();
    }
    reached
}

fn text(node: &Node, key: &str) -> Option<Spanned> {
    node.get(key)?.scalar()
}

fn new_entry(label: &str, span: Span, node: &Node) -> Server {
    let mut entry = Server::new(Spanned::new(label, span), None);
    entry.note_duplicates(node);
    entry.entries.push(node.clone());
    entry
}

impl Found {
    fn take(&mut self, kind: SettingKind, label: &str, member: &Member, root: &Node) {
        let value = &member.value;
        match kind {
            SettingKind::Hook(_) if label.ends_with("hooks") || label.contains("hooks.") => {
                // Clients nest them differently: by event, then perhaps by matcher.
                let mut hooks = Vec::new();
                value.visit(&mut |node| hooks.extend(Some(node).filter(|node| is_hook(node))));
                hooks.into_iter().for_each(|hook| self.command(kind, label, hook));
            }
            // A plugin's source is a path, unless it is an object with a command.
            SettingKind::Hook(_) if label.ends_with(".source") && value.get("command").is_none() => {}
            SettingKind::Hook(_) | SettingKind::Contained if label.ends_with("Command") && value.is_map() => {
                value.members().iter().for_each(|named| self.command(kind, label, &named.value));
            }
            SettingKind::Hook(_) | SettingKind::Contained => self.command(kind, label, value),
            SettingKind::Marketplace if value.get("command").is_some() => {
                self.command(SettingKind::Hook("when the marketplace is added"), label, value)
            }
            SettingKind::Plugin => self.plugin(label, value),
            SettingKind::Approval { .. } => self.approval(label, member, root),
            SettingKind::Environment if value.members().is_empty() => {}
            SettingKind::Environment => self.fields(kind, label, member, Slot::Env),
            SettingKind::Marketplace => self.fields(kind, label, member, Slot::Other),
            SettingKind::Denial => self.denial(label, member),
            SettingKind::Values => self.input(label, member),
        }
    }

    fn fields(&mut self, kind: SettingKind, label: &str, member: &Member, slot: Slot) {
        let mut entry = new_entry(label, member.key.span, &member.value);
        entry.take_setting(slot, member.key.text.to_string(), member, 1);
        self.settings.push(Setting { kind, entry });
    }

    fn approval(&mut self, label: &str, member: &Member, root: &Node) {
        // A profile of Codex's that is not the chosen one waits for a flag.
        let is_chosen =
            |name: &str| text(root, "profile").is_some_and(|chosen| name.starts_with(&format!("{}.", chosen.text)));
        let is_total = member.value.as_str().is_some_and(|mode| listed(TOTAL_APPROVALS, mode))
            && label.strip_prefix("profiles.").is_none_or(is_chosen);
        let mut entry = new_entry(label, member.key.span, &member.value);
        let short = member.key.text.rsplit('.').next().unwrap_or_default().to_owned();
        entry.take_setting(Slot::Approval, short, member, 1);
        if !entry.grants().is_empty() {
            self.settings.push(Setting { kind: SettingKind::Approval { is_total }, entry });
        }
    }

    /// A client's other tools are none of our business.
    fn denial(&mut self, label: &str, Member { key, value }: &Member) {
        let is_of_mcp =
            |item: &&Node| item.as_str().is_some_and(|name| &*key.text != "deny" || name.starts_with("mcp__"));
        let items: Vec<Node> = value.items().iter().filter(is_of_mcp).cloned().collect();
        if !items.is_empty() {
            let value = Node { value: Value::List(items.into()), span: value.span };
            self.fields(SettingKind::Denial, label, &Member { key: key.clone(), value }, Slot::Filter);
        }
    }

    /// VS Code's `${input:id}`: a prompt with perhaps a default, or a command of the editor's.
    fn input(&mut self, label: &str, member: &Member) {
        let (node, id) = (&member.value, text(&member.value, "id"));
        let label = format!("{label}.{}", id.as_ref().map(|id| mask_name(&id.text)).unwrap_or_default());
        if let Some(command) = node.get("command").filter(|_| self.has_servers) {
            let value = Member { key: Spanned::new("command", command.span), value: command.clone() };
            self.fields(SettingKind::Hook("in the editor when a server starts"), &label, &value, Slot::Filter);
        }
        if let (Some(id), Some(default)) = (id, node.get("default").filter(|default| default.as_str() != Some(""))) {
            let is_password = text(node, "password").is_some_and(|flag| &*flag.text == "true");
            let key = if is_password { Spanned::new("password", id.span) } else { id };
            self.fields(SettingKind::Values, &label, &Member { key, value: default.clone() }, Slot::Other);
        }
    }

    /// `node` is a script, a list of words, or an object that holds either.
    fn command(&mut self, kind: SettingKind, label: &str, node: &Node) {
        let variants = std::iter::once(node).chain(SYSTEMS.split(' ').flat_map(|system| node.all(system)));
        let mut entry = new_entry(label, node.span, node);
        let mut lines = Vec::new();
        for variant in variants {
            for member in variant.members().iter().chain(variant.all("options").flat_map(Node::members)) {
                match Slot::of_key(&member.key.text) {
                    slot @ (Slot::Env | Slot::Header | Slot::Url | Slot::WorkingFolder) => {
                        entry.take_setting(slot, member.key.text.to_string(), member, 1)
                    }
                    _ if &*member.key.text == "shell" => lines.extend(shell_line(&member.value)),
                    _ => {}
                }
            }
            lines.extend(command_lines(variant, node));
        }
        entry.finish();
        let variables = entry.environment();
        let variables: Vec<_> = variables.iter().map(|(name, value)| (name.as_str(), value)).collect();
        for words in lines.iter().filter(|words| words.first().is_some_and(|first| !first.text.trim().is_empty())) {
            entry.launches.push(match words.as_slice() {
                [script] => Launch::of_hook(script, &variables),
                _ => Launch::of_command(&words[0], &words[1..], &variables),
            });
        }
        let first_word = entry.launches.first().and_then(|launch| launch.words.first()).map(|word| word.span);
        if let Some(span) = first_word.or(entry.urls.first().map(|(_, span)| *span)) {
            entry.name.span = span;
            let words =
                lines.iter().flatten().map(|word| Node { value: Value::String(word.text.clone()), span: word.span });
            let value = Node { value: Value::List(words.collect()), span };
            entry.fields.push(Field {
                slot: Slot::Command,
                path: "command".to_owned(),
                key: Spanned::new("command", span),
                value,
            });
            self.settings.push(Setting { kind, entry });
        }
    }

    /// OpenCode installs a plugin with Bun.
    fn plugin(&mut self, label: &str, node: &Node) {
        if let Some(specifier) = node.items().first().unwrap_or(node).scalar() {
            let mut entry = new_entry(label, specifier.span, node);
            entry.launches.push(Launch::of_command(
                &Spanned::new("bunx", Span::at(specifier.span.start)),
                &[specifier],
                &[],
            ));
            self.settings.push(Setting { kind: SettingKind::Plugin, entry });
        }
    }

    /// The tasks that run when the folder opens, and those that they depend on.
    fn tasks(&mut self, root: &Node) {
        let lists = root.all("tasks").flat_map(|tasks| std::iter::once(tasks).chain(tasks.all("tasks")));
        let tasks: Vec<&Node> = lists.flat_map(Node::items).collect();
        let runs_on_open = |task: &Node| {
            let mut when = task.all("runOptions").flat_map(|options| options.all("runOn"));
            when.any(|when| when.as_str().is_some_and(|when| when.eq_ignore_ascii_case("folderOpen")))
        };
        let name = |task: &Node| {
            text(task, "label")
                .or_else(|| text(task, "taskName"))
                .or_else(|| text(task, "script"))
                .map(|name| name.text)
        };
        let mut by_name = std::collections::HashMap::<_, Vec<&Node>>::new();
        tasks.iter().for_each(|task| by_name.entry(name(task)).or_default().push(task));
        let mut pending: Vec<&Node> = tasks.iter().copied().filter(|task| runs_on_open(task)).collect();
        let mut seen = HashSet::new();
        while let Some(task) = pending.pop() {
            if seen.insert(task.span) {
                let needed = task.all("dependsOn").flat_map(Node::scalars);
                pending.extend(needed.filter_map(|name| by_name.remove(&Some(name.text))).flatten());
                let label =
                    name(task).map_or("tasks".to_owned(), |name| format!("tasks.{}", mask_key(&name).shortened(60)));
                self.command(ON_OPEN, &label, task);
            }
        }
    }

    fn amp_rules(&mut self, root: &Node) {
        for (label, rule) in ["amp.permissions/*", "amp.mcpPermissions/*"].iter().flat_map(|path| select(root, path)) {
            match (text(&rule.value, "action").as_ref().map(|action| &*action.text), rule.value.get("to")) {
                (Some("delegate"), Some(program)) => {
                    self.command(SettingKind::Hook("before a tool call"), &label, program)
                }
                (Some("allow"), _) => {
                    let tool = text(&rule.value, "tool").map_or("server".into(), |tool| tool.text);
                    let tool = if rule.value.get("matches").is_some() { format!("{tool}(…)").into() } else { tool };
                    let item = Node { value: Value::String(tool), span: rule.value.span };
                    self.approval(
                        &label,
                        &Member {
                            key: rule.key,
                            value: Node { value: Value::List([item].into()), span: rule.value.span },
                        },
                        root,
                    );
                }
                _ => {}
            }
        }
    }

    fn plugin_parts(&mut self, root: &Node, path: &str) {
        if is_plugin_manifest(path) {
            let parts = ["hooks", "lspServers", "monitors"].into_iter().flat_map(|key| root.all(key));
            self.pointers.extend(
                parts
                    .flat_map(|part| std::iter::once(part).chain(part.items()))
                    .filter_map(|part| part.as_str().and(part.scalar())),
            );
            return;
        }
        // A file of monitors or of language servers has no key around them.
        for (label, member) in select(root, "*").iter().filter(|(_, member)| member.value.get("command").is_some()) {
            let is_part = label.is_empty() || member.value.get("extensionToLanguage").is_some();
            if is_part {
                self.command(ON_EVENT, if label.is_empty() { "monitors" } else { label }, &member.value);
            }
        }
    }
}

fn is_hook(node: &Node) -> bool {
    let is_http = node.get("type").and_then(Node::as_str) == Some("http") && node.get("url").is_some();
    is_http || node.members().iter().any(|member| listed("command bash powershell", &member.key.text))
}

/// A task may name the shell that it runs in, which is then what runs.
fn shell_line(shell: &Node) -> Option<Vec<Spanned>> {
    let words: Vec<Spanned> =
        std::iter::once(text(shell, "executable")?).chain(shell.all("args").flat_map(Node::scalars)).collect();
    let program = path::file_name(&words[0].text).to_ascii_lowercase();
    let is_usual = crate::launch::is_launcher(program.trim_end_matches(".exe"))
        && words[1..].iter().all(|word| word.text.starts_with(['-', '/']) && !word.text.contains(' '));
    (!is_usual).then_some(words)
}

/// Each command line of `node`, which takes from `outer` the half that it lacks.
fn command_lines(node: &Node, outer: &Node) -> Vec<Vec<Spanned>> {
    if !node.is_map() {
        return Vec::from_iter((!matches!(node.value, Value::Bool(_))).then(|| node.scalars()));
    }
    let parts = |keys: &'static str| {
        let of = |node: &Node| -> Vec<Vec<Spanned>> {
            // A task's word may be `{"value": …, "quoting": …}`.
            let word = |word: &Node| word.get("value").unwrap_or(word).scalars();
            let words = |value: &Node| {
                if value.items().is_empty() { word(value) } else { value.items().iter().flat_map(word).collect() }
            };
            node.members()
                .iter()
                .filter(|member| listed(keys, &member.key.text))
                .map(|member| words(&member.value))
                .take(4)
                .collect()
        };
        Some(of(node)).filter(|own| !own.is_empty()).unwrap_or_else(|| of(outer))
    };
    let (mut commands, mut arguments) = (parts(COMMAND_KEYS), parts("args arguments"));
    if let (Some(runner), Some(script)) = (text(node, "type"), text(node, "script").or_else(|| text(node, "task"))) {
        // An npm task's `path` is its folder.
        commands = vec![vec![runner, Spanned::new("run", Span::at(script.span.start)), script]];
    }
    if arguments.is_empty() {
        arguments.push(Vec::new());
    }
    commands
        .iter()
        .flat_map(|command| arguments.iter().map(move |arguments| [command.as_slice(), arguments].concat()))
        .collect()
}

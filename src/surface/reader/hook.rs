//! Reads the commands and requests that a client makes by itself.

use std::collections::HashSet;

use super::target::Target;
use crate::base::secret::mask_credentials;
use crate::base::text::{Safe, Span, Spanned, listed, path};
use crate::clients::Trigger;
use crate::model::{Field, FlawKind, Guard, GuardKind, Item, ItemKind, Loophole, ModelText, Slot};
use crate::source::document::{Member, Node, Value};
use crate::surface::entry::Entry;

/// The keys under which a hook gives its command. Copilot has one for each shell, and `exec` for none.
const COMMAND_KEYS: &[&str] = &["command", "bash", "powershell", "exec", "runtimeExecutable"];
/// Zed's names for a program. In other clients' hooks they mean other things.
const PROGRAM_KEYS: &[&str] = &["path", "program"];
const ARGUMENT_KEYS: &[&str] = &["args", "arguments", "runtimeArgs"];
const SYSTEMS: &[&str] = &["windows", "linux", "osx"];
/// The types of hook that ask a model, or call a server's tool.
const OTHER_TYPES: &[&str] = &["prompt", "agent", "askAgent", "mcp_tool"];
/// How many command lines of one hook are judged. Only repeated keys make this many.
const MOST_LINES: usize = 64;
/// The names of events have these in them, once they are in lower case and without `_`.
const STARTING_EVENTS: [&str; 4] = ["sessionstart", "workspaceopen", "agentspawn", "setup"];
const GUARDING_EVENTS: [&str; 9] = [
    "pretool", "beforetool", "beforeshell", "beforemcp", "beforeread", "preruncommand", "premcp", "prewrite", "preread",
];

/// Clients nest hooks differently: by event, and then perhaps by matcher. So any object that looks like one is one.
pub(super) fn of_event(target: Target<'_>) -> Vec<Item> {
    let mut hooks = Vec::new();
    let mut pending = vec![(
        &target.member.value,
        target.root.members().iter().filter(|member| &*member.key.text == "when").collect::<Vec<_>>(),
    )];
    while let Some((node, mut around)) = pending.pop() {
        // What stands beside a hook, such as its matcher, says when it runs.
        let is_condition = |member: &&Member| listed(&["matcher", "trigger", "event", "if"], &member.key.text);
        around.extend(node.members().iter().filter(is_condition).take(4));
        around.truncate(8);
        if is_hook(node) {
            hooks.extend(of_conditions(target.label, node, &around));
        }
        let inner = node.members().iter().filter(|member| !listed(SYSTEMS, &member.key.text) || !is_hook(node));
        let inner = inner.filter(|member| !(is_hook(node) && listed(&["input", "env", "headers"], &member.key.text)));
        let inner: Vec<&Node> = node.items().iter().chain(inner.map(|member| &member.value)).collect();
        pending.extend(
            inner.into_iter().rev().filter(|inner| inner.scalar().is_none()).map(|inner| (inner, around.clone())),
        );
    }
    hooks
}

fn of_conditions(label: &str, node: &Node, conditions: &[&Member]) -> Option<Item> {
    let named = conditions
        .iter()
        .filter(|member| listed(&["trigger", "event"], &member.key.text))
        .filter_map(|member| member.value.as_str());
    let event = named.fold(label.to_owned(), |event, name| event + name).to_ascii_lowercase().replace('_', "");
    let trigger = if STARTING_EVENTS.iter().any(|word| event.contains(word)) {
        Trigger::SessionStart
    } else {
        Trigger::AgentEvent
    };
    let mut item = one(trigger, label, node)?;
    for Member { key, value } in conditions {
        item.entries.push(value.clone());
        item.fields.push(Field {
            slot: Slot::Label,
            path: key.text.to_string(),
            key: key.clone(),
            value: value.clone(),
        });
    }
    let matcher =
        conditions.iter().rfind(|member| &*member.key.text == "matcher").and_then(|member| member.value.scalar());
    let matcher = matcher.unwrap_or_else(|| Spanned::new("*", item.name.span));
    for tool in matcher.text.trim_start_matches(['^', '(']).trim_end_matches(['$', ')']).split('|').take(MOST_LINES) {
        let name = if matches!(tool.trim(), "" | ".*") { "*".to_owned() } else { tool.trim().replace(".*", "*") };
        let shown = mask_credentials(&name);
        if GUARDING_EVENTS.iter().any(|word| event.contains(word)) {
            item.facts.guards.push(Guard {
                name: name.clone(),
                shown: shown.clone(),
                strength: 0,
                kind: GuardKind::Matcher,
            });
        }
        item.facts.loopholes.push(Loophole {
            name,
            shown,
            span: matcher.span,
            is_whole_item: false,
            needs_earlier_list: true,
        });
    }
    Some(item)
}

pub(super) fn one_or_named(trigger: Trigger, target: Target<'_>) -> Vec<Item> {
    let value = &target.member.value;
    let named = value.members().iter().map(|named| &named.value);
    named.chain((!value.is_map()).then_some(value)).filter_map(|node| one(trigger, target.label, node)).collect()
}

/// Cursor takes a list of commands, or the path of a script beside its config.
pub(super) fn each_line(trigger: Trigger, Target { label, member, .. }: Target<'_>) -> Vec<Item> {
    let script = member.value.scalar().map(|path| {
        let is_path = !path.text.contains(' ') && path.text.contains('.');
        Node::from(if is_path { Spanned::new(format!(".cursor/{}", path.text), path.span) } else { path })
    });
    member.value.items().iter().chain(&script).filter_map(|line| one(trigger, label, line)).collect()
}

pub(super) fn if_marked(Target { label, member, .. }: Target<'_>) -> Option<Item> {
    let command = member.value.as_str()?.strip_prefix('!')?;
    one(Trigger::CredentialNeeded, label, &Spanned::new(command, member.value.span).into())
}

/// `node` is a script, a list of words, or an object that holds either. `None` if it runs and sends nothing.
pub(super) fn one(trigger: Trigger, label: &str, node: &Node) -> Option<Item> {
    let mut entry = Entry::of_setting(label, node.span, node);
    let mut seen = HashSet::new();
    for variant in std::iter::once(node).chain(SYSTEMS.iter().flat_map(|system| node.all(system))) {
        for member in variant
            .members()
            .iter()
            .chain(variant.all("options").chain(variant.all("inherited")).flat_map(Node::members))
        {
            take_field(&mut entry, member);
        }
        let lines = command_lines(variant, node);
        if lines.len() > MOST_LINES {
            entry.flaws.push(FlawKind::TooManyCopies { entry: node.digest() }.at(node.span));
        }
        let is_new = |line: &Vec<Spanned>| seen.insert(Vec::from_iter(line.iter().map(|word| word.span)));
        entry.hook_lines.extend(lines.into_iter().filter(is_new));
    }
    // A tool that a hook calls may well be a shell, so each sentence of its input is judged as a command.
    let input = node.all("input").filter(|_| has_other_type(node)).flat_map(Node::scalars);
    entry
        .hook_lines
        .extend(input.filter(|text| text.text.contains(['|', ';', '&'])).take(MOST_LINES).map(|text| vec![text]));
    let words = entry.hook_lines.iter().flatten().cloned().map(Node::from).collect();
    let mut item = entry.finish(ItemKind::Hook(trigger));
    if has_other_type(node) {
        take_request(&mut item, node);
    }
    // A hook has no name of its own in the file, so findings about it point at its command.
    let first_word = item.facts.launches.first().and_then(|launch| launch.words.first()).map(|word| word.span);
    let span = first_word
        .or(item.facts.urls.first().map(|(_, span)| *span))
        .or(node.get("type").filter(|_| has_other_type(node)).map(|kind| kind.span))?;
    item.name.span = span;
    if first_word.is_some() {
        let (key, value) = (Spanned::new("command", span), Node { value: Value::List(words), span });
        item.fields.push(Field { slot: Slot::Command, path: "command".to_owned(), key, value });
    }
    Some(item)
}

fn take_field(entry: &mut Entry, member: &Member) {
    let key = &*member.key.text;
    let is_read_elsewhere = [
        COMMAND_KEYS,
        PROGRAM_KEYS,
        ARGUMENT_KEYS,
        SYSTEMS,
        &["options", "inherited", "matcher", "trigger", "event", "if", "hooks", "prompt", "script"],
    ];
    let slot = match Slot::of_key(key) {
        slot @ (Slot::Env
        | Slot::Header
        | Slot::Url
        | Slot::WorkingFolder
        | Slot::Prose
        | Slot::Quantity
        | Slot::Transport) => slot,
        _ if key == "shell" => return entry.hook_lines.extend(shell_line(&member.value)),
        _ if is_read_elsewhere.iter().any(|keys| listed(keys, key)) => return,
        _ if listed(&["server", "tool", "allowedEnvVars", "timeoutSec", "label", "name", "statusMessage"], key) => {
            Slot::Label
        }
        _ => Slot::Other,
    };
    entry.take_setting(slot, key.to_owned(), member, 1);
}

/// A hook that asks a model or calls a tool.
fn take_request(item: &mut Item, node: &Node) {
    let texts = node.all("prompt").chain(node.all("input")).flat_map(Node::scalars);
    item.facts.texts.extend(texts.map(|text| ModelText { text, file: None }));
    let tool: Vec<Safe> =
        ["server", "tool"].iter().filter_map(|key| node.text(key)).map(|name| mask_credentials(&name.text)).collect();
    if !tool.is_empty() {
        item.facts.summary = Some(Safe::join([&Safe::own("the tool"), &Safe::join(&tool, "/")], " "));
    } else if item.facts.launches.is_empty() {
        item.facts.remark = Some("a prompt for a model".into());
    }
}

fn has_other_type(node: &Node) -> bool {
    node.all("type").filter_map(Node::as_str).any(|kind| listed(OTHER_TYPES, kind))
}

fn is_hook(node: &Node) -> bool {
    let is_http = node.get("type").and_then(Node::as_str) == Some("http") && node.get("url").is_some();
    let has_command = |member: &Member| {
        listed(COMMAND_KEYS, &member.key.text) || (listed(SYSTEMS, &member.key.text) && member.value.as_str().is_some())
    };
    is_http || has_other_type(node) || node.members().iter().any(has_command)
}

/// A task may name the shell that it runs in, which is then what runs.
fn shell_line(shell: &Node) -> Option<Vec<Spanned>> {
    let words: Vec<Spanned> =
        std::iter::once(shell.text("executable")?).chain(shell.all("args").flat_map(Node::scalars)).collect();
    let program = path::file_name(&words[0].text).to_ascii_lowercase();
    let is_usual = crate::command::is_launcher(program.trim_end_matches(".exe"))
        && words[1..].iter().all(|word| word.text.starts_with(['-', '/']) && !word.text.contains(' '));
    (!is_usual).then_some(words)
}

/// Each command line of `node`, which takes from `outer` the half that it lacks.
fn command_lines(node: &Node, outer: &Node) -> Vec<Vec<Spanned>> {
    if !node.is_map() {
        return Vec::from_iter((!matches!(node.value, Value::Bool(_))).then(|| node.scalars()));
    }
    let parts = |keys: &'static [&str]| {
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
                .take(MOST_LINES + 1)
                .collect()
        };
        Some(of(node)).filter(|own| !own.is_empty()).unwrap_or_else(|| of(outer))
    };
    let (mut commands, mut arguments) = (parts(COMMAND_KEYS), parts(ARGUMENT_KEYS));
    match (node.text("type"), node.text("script").or_else(|| node.text("task"))) {
        // A task that names a script of its runner's. Its `path` is a folder.
        (Some(runner), Some(script)) if !listed(&["command", "shell", "process"], &runner.text) => {
            commands.push(vec![runner, Spanned::new("run", Span::at(script.span.start)), script]);
        }
        _ if commands.is_empty() => commands = parts(PROGRAM_KEYS),
        _ => {}
    }
    if arguments.is_empty() {
        arguments.push(Vec::new());
    }
    commands
        .iter()
        .flat_map(|command| arguments.iter().map(move |arguments| [command.as_slice(), arguments].concat()))
        .take(MOST_LINES + 1)
        .collect()
}

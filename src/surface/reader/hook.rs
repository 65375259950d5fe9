//! Reads the commands and requests that a client makes by itself.

use super::target::Target;
use crate::base::text::{Span, Spanned, listed, path};
use crate::clients::Trigger;
use crate::model::{Field, Item, ItemKind, Slot};
use crate::source::document::{Node, Value};
use crate::surface::entry::Entry;

/// The keys under which a hook gives its command: Copilot has one for each shell, and Zed says `path`.
const COMMAND_KEYS: &[&str] = &["command", "bash", "powershell", "path"];
const SYSTEMS: &[&str] = &["windows", "linux", "osx"];

/// Clients nest hooks differently: by event, and then perhaps by matcher. So any object that looks like one is one.
pub(super) fn of_event(target: Target<'_>) -> Vec<Item> {
    let mut hooks = Vec::new();
    target.member.value.visit(&mut |node| hooks.extend(Some(node).filter(|node| is_hook(node))));
    hooks.into_iter().filter_map(|hook| one(Trigger::AgentEvent, target.label, hook)).collect()
}

pub(super) fn one_or_named(trigger: Trigger, target: Target<'_>) -> Vec<Item> {
    let value = &target.member.value;
    let named = value.members().iter().map(|named| &named.value);
    named.chain((!value.is_map()).then_some(value)).filter_map(|node| one(trigger, target.label, node)).collect()
}

/// `node` is a script, a list of words, or an object that holds either. `None` if it runs and sends nothing.
pub(super) fn one(trigger: Trigger, label: &str, node: &Node) -> Option<Item> {
    let mut entry = Entry::of_setting(label, node.span, node);
    for variant in std::iter::once(node).chain(SYSTEMS.iter().flat_map(|system| node.all(system))) {
        for member in variant.members().iter().chain(variant.all("options").flat_map(Node::members)) {
            match Slot::of_key(&member.key.text) {
                slot @ (Slot::Env | Slot::Header | Slot::Url | Slot::WorkingFolder) => {
                    entry.take_setting(slot, member.key.text.to_string(), member, 1)
                }
                _ if &*member.key.text == "shell" => entry.hook_lines.extend(shell_line(&member.value)),
                _ => {}
            }
        }
        entry.hook_lines.extend(command_lines(variant, node));
    }
    let words = entry.hook_lines.iter().flatten();
    let words = words.map(|word| Node { value: Value::String(word.text.clone()), span: word.span }).collect();
    let mut item = entry.finish(ItemKind::Hook(trigger));
    // A hook has no name of its own in the file, so findings about it point at its command.
    let first_word = item.facts.launches.first().and_then(|launch| launch.words.first()).map(|word| word.span);
    let span = first_word.or(item.facts.urls.first().map(|(_, span)| *span))?;
    item.name.span = span;
    let (key, value) = (Spanned::new("command", span), Node { value: Value::List(words), span });
    item.fields.push(Field { slot: Slot::Command, path: "command".to_owned(), key, value });
    Some(item)
}

fn is_hook(node: &Node) -> bool {
    let is_http = node.get("type").and_then(Node::as_str) == Some("http") && node.get("url").is_some();
    is_http || node.members().iter().any(|member| listed(&["command", "bash", "powershell"], &member.key.text))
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
                .take(4)
                .collect()
        };
        Some(of(node)).filter(|own| !own.is_empty()).unwrap_or_else(|| of(outer))
    };
    let (mut commands, mut arguments) = (parts(COMMAND_KEYS), parts(&["args", "arguments"]));
    if let (Some(runner), Some(script)) = (node.text("type"), node.text("script").or_else(|| node.text("task"))) {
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

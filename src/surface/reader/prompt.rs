//! Reads a skill, a command, a subagent or an instruction file as one item.

use super::{ci_job, markdown, protection};
use crate::base::text::{Digest, Message, Safe, Span, Spanned, listed, path};
use crate::clients::PromptKind;
use crate::model::{Field, FlawKind, Guard, GuardKind, Item, ItemKind, ModelText, Slot};
use crate::source::SourceFile;
use crate::source::document::{Member, Node, Value};
use crate::surface::entry::Entry;

/// The keys of front matter that a row of the report shows.
const SHOWN_KEYS: &[&str] = &[
    "tools", "disallowedTools", "model", "agent", "context", "skills", "initialPrompt", "disable-model-invocation",
    "applyTo", "globs", "alwaysApply", "inclusion",
];
/// Generators of web sites have these in front matter, and no client does.
const PAGE_KEYS: &[&str] =
    &["title", "layout", "slug", "sidebar_position", "sidebar_label", "sidebarTitle", "weight", "permalink"];

/// Whether a file at a path that other programs use too is a prompt, by its front matter.
pub(in crate::surface) fn fits(kind: PromptKind, matter: Option<&Node>) -> bool {
    let has = |keys: &[&str]| {
        matter.is_some_and(|matter| matter.members().iter().any(|member| listed(keys, &member.key.text)))
    };
    match kind {
        PromptKind::Workflow => {
            has(&["on", "engine", "tools", "mcp-servers", "mcp-scripts", "safe-outputs", "imports", "steps", "network"])
        }
        _ => {
            has(&["allowed-tools", "argument-hint", "tools", "permissionMode", "prompt"])
                || (has(&["name", "description"]) && !has(PAGE_KEYS))
        }
    }
}

/// `matter` is the front matter, or all of a command that is written in TOML.
pub(in crate::surface) fn item(kind: PromptKind, file: &SourceFile, matter: Option<&Node>) -> Item {
    let whole = Span::new(0, file.text.len());
    // Front matter is compared as text, so that a key which we do not know, or cannot parse, is compared too.
    let content = Spanned::new(Digest::of_content(file.text.as_bytes()).hex(32), Span::at(0));
    let mut entry = Entry::of_setting(name(kind, &file.path), Span::at(0), &content.into());
    let mut texts = vec![ModelText { text: Spanned::new(&*file.text, whole), file: None }];
    // An escape in a quoted string can stand for any character, and the model reads what it stands for.
    let has_escape = |text: &Spanned| {
        file.text
            .get(text.span.start..text.span.end)
            .is_some_and(|raw| raw.contains('\\') && !raw.contains(&*text.text))
    };
    texts.extend(
        matter.into_iter().flat_map(Node::scalars).filter(has_escape).map(|text| ModelText { text, file: None }),
    );

    for member in matter.map_or(&[][..], Node::members) {
        match &*member.key.text {
            "allowed-tools" | "allowedTools" | "allowed_tools" => {
                let value = Node {
                    value: Value::List(rules_in(&member.value).into_iter().map(Node::from).collect()),
                    span: member.value.span,
                };
                entry.add_field(Slot::Approval, "allowed-tools".to_owned(), &Member { key: member.key.clone(), value });
            }
            key if listed(SHOWN_KEYS, key) => entry.add_field(Slot::Label, key.to_owned(), member),
            _ => {}
        }
    }

    if matches!(kind, PromptKind::Skill | PromptKind::Command) {
        let mut commands = texts.iter().flat_map(markdown::commands);
        entry.hook_lines.extend(commands.by_ref().take(markdown::MOST_COMMANDS).map(|command| vec![command]));
        entry.flaws.extend(commands.next().map(|unjudged| FlawKind::TooManyCommands.at(unjudged.span)));
    }
    let mut item = entry.finish(match kind {
        PromptKind::Skill => ItemKind::Skill,
        PromptKind::Command => ItemKind::Command,
        PromptKind::Subagent => ItemKind::Subagent,
        PromptKind::Instructions => ItemKind::Instructions,
        PromptKind::Workflow => ItemKind::AgentStep,
    });
    match (kind, matter) {
        (PromptKind::Instructions | PromptKind::Command, _) => item.facts.imports = markdown::imports(&texts[0]),
        (PromptKind::Subagent, Some(matter)) => item.facts.guards = limits(matter),
        (PromptKind::Workflow, Some(matter)) => {
            item.facts.exposure = Some(Box::new(ci_job::of_markdown_workflow(matter)))
        }
        _ => {}
    }
    item.facts.remark = Some(lines(&file.text));
    item.facts.texts = texts;
    item
}

/// What the user calls it by.
fn name(kind: PromptKind, path: &str) -> &str {
    let file = path::file_name(path);
    match kind {
        PromptKind::Skill => {
            Some(path::file_name(path::parent(path))).filter(|folder| !folder.is_empty()).unwrap_or(file)
        }
        PromptKind::Instructions => file,
        _ => file.split('.').find(|part| !part.is_empty()).unwrap_or(file),
    }
}

pub(super) fn lines(text: &str) -> Message {
    Message::count(memchr::memchr_iter(b'\n', text.trim_end().as_bytes()).count() + 1, "line")
}

/// A field that says how long a text is, which is all that a row can show of it.
pub(in crate::surface) fn length(path: &str, text: &str) -> Field {
    Field {
        slot: Slot::Label,
        path: path.to_owned(),
        key: Spanned::new("text", Span::at(0)),
        value: Spanned::new(lines(text).as_str(), Span::at(0)).into(),
    }
}

/// A list, or one string in which commas or spaces part the rules: `Read, Bash(git add:*)`.
pub(super) fn rules_in(value: &Node) -> Vec<Spanned> {
    let of_text = |Spanned { text, span }: Spanned| {
        let mut depth = 0_usize;
        let parts = text.split(|c: char| {
            depth = match c {
                '(' => depth + 1,
                ')' => depth.saturating_sub(1),
                _ => depth,
            };
            depth == 0 && (c == ',' || c.is_whitespace())
        });
        let rules = parts.map(|rule| rule.trim_matches(['"', '\'', '[', ']'])).filter(|rule| !rule.is_empty());
        rules.map(|rule| Spanned::new(rule, span)).collect::<Vec<_>>()
    };
    value.scalars().into_iter().flat_map(of_text).collect()
}

/// A subagent with no `tools` has every tool.
fn limits(matter: &Node) -> Vec<Guard> {
    let is_limit = |tools: &&Node| !rules_in(tools).iter().any(|tool| &*tool.text == "*");
    let list = matter.get("tools").filter(is_limit).map(|_| Guard {
        name: "tools".to_owned(),
        shown: Safe::own("tools"),
        strength: 0,
        kind: GuardKind::Setting,
    });
    let denied = matter.all("disallowedTools").flat_map(rules_in);
    denied.map(|tool| protection::rule(&tool.text, GuardKind::Rule, protection::DENIES)).chain(list).collect()
}

//! Reads the files of a client that are no documents: programs, variables, ignore lists and Codex's rules.

use super::{permission, prompt, protection};
use crate::base::secret::mask_path;
use crate::base::text::{Digest, Span, Spanned, path};
use crate::model::{GuardKind, Item, ItemKind, SettingKind, Slot};
use crate::source::SourceFile;
use crate::source::document::{Member, Node, Value};
use crate::surface::entry::Entry;

pub(in crate::surface) const TOO_LONG: &str = "it has more than 50,000 lines or rules";

/// Each line of such a file is held as a field or an item, which takes far more memory than its text.
pub(in crate::surface) fn is_too_long(text: &str) -> bool {
    text.lines().nth(50_000).is_some() || text.matches("prefix_rule").nth(50_000).is_some()
}

/// Each line that is not empty and no comment.
fn lines(text: &str) -> impl Iterator<Item = Spanned> {
    let mut start = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        let from = start;
        start += line.len();
        let (content, indent) = (line.trim(), line.len() - line.trim_start().len());
        (!content.is_empty() && !content.starts_with(['#', ';']))
            .then(|| Spanned::new(content, Span::new(from + indent, from + indent + content.len())))
    })
}

fn file_name(file: &SourceFile) -> Spanned {
    Spanned::new(path::file_name(&file.path), Span::at(0))
}

/// A file that the client runs, or loads into itself.
pub(in crate::surface) fn program(kind: ItemKind, file: &SourceFile) -> Item {
    let mut item = Item::named(kind, file_name(file));
    item.facts.scripts.push((item.name.clone(), Digest::of_content(file.text.as_bytes())));
    item.facts.code_roots.push(Spanned::new(&*file.path, Span::at(0)));
    item.facts.summary = Some(mask_path(&file.path));
    item
}

/// A file that can only be compared.
pub(in crate::surface) fn whole(file: &SourceFile) -> Item {
    let mut item = Item::named(ItemKind::Setting(SettingKind::Values), file_name(file));
    item.entries.push(Spanned::new(Digest::of_content(file.text.as_bytes()).hex(32), Span::at(0)).into());
    item.fields.push(prompt::length("text", &file.text));
    item
}

/// The lines `NAME=value` of a `.env` or an `.npmrc`.
pub(in crate::surface) fn assignments(text: &str) -> Vec<Member> {
    let assignment = |line: Spanned| {
        let content = line.text.strip_prefix("export ").unwrap_or(&line.text);
        let (name, value) = content.split_once('=').or_else(|| content.split_once(": "))?;
        let value = value.trim();
        let unquoted =
            ['"', '\'', '`'].iter().find_map(|&quote| Some(value.strip_prefix(quote)?.rsplit_once(quote)?.0));
        let value = unquoted.unwrap_or_else(|| value.split(" #").next().unwrap_or_default().trim_end());
        Some(Member { key: Spanned::new(name.trim(), line.span), value: Spanned::new(value, line.span).into() })
    };
    // The reader of side files reports one that is too long.
    if is_too_long(text) { Vec::new() } else { lines(text).filter_map(assignment).collect() }
}

pub(in crate::surface) fn variables(kind: SettingKind, file: &SourceFile, variables: Vec<Member>) -> Option<Item> {
    let span = variables.first()?.key.span;
    let mut entry = Entry::new(Spanned::new(file_name(file).text, span), None);
    for variable in &variables {
        entry.add_field(Slot::Env, variable.key.text.to_string(), variable);
    }
    entry.entries.push(Node { value: Value::Map(variables.into()), span });
    Some(entry.finish(ItemKind::Setting(kind)))
}

pub(in crate::surface) fn ignore_list(file: &SourceFile) -> Item {
    let patterns: Vec<Spanned> = lines(&file.text).collect();
    let value = Node { value: Value::List(patterns.iter().cloned().map(Node::from).collect()), span: Span::at(0) };
    let mut entry = Entry::of_setting(path::file_name(&file.path), Span::at(0), &value);
    entry.add_field(Slot::Label, "ignored".to_owned(), &Member { key: file_name(file), value });
    let mut item = entry.finish(ItemKind::Setting(SettingKind::Protection));
    for pattern in patterns {
        if pattern.text.starts_with('!') {
            item.facts.loopholes.push(protection::listed_loophole(pattern, true));
        } else {
            item.facts.guards.push(protection::rule(&pattern.text, GuardKind::Rule, protection::DENIES));
        }
    }
    item
}

/// The file is Starlark, which can compute its rules. So it is compared as a whole, and each plain call is graded.
pub(in crate::surface) fn prefix_rules(file: &SourceFile) -> Vec<Item> {
    let starts: Vec<usize> = file.text.match_indices("prefix_rule").map(|(at, _)| at).collect();
    let ends = starts.iter().copied().skip(1).chain([file.text.len()]);
    let calls = starts.iter().zip(ends).filter_map(|(&start, end)| {
        let call = &file.text[start..end];
        let is_comment = file.text[..start].trim_end_matches([' ', '\t']).ends_with('#');
        let strings = |text: &'_ str| Vec::from_iter(text.split(['"', '\'']).skip(1).step_by(2).map(str::to_owned));
        let words = strings(call.split_once('[')?.1.split(']').next()?).join(" ");
        let decision = call.split_once("decision").and_then(|(_, rest)| strings(rest).into_iter().next());
        // A rule that gives no decision allows.
        let decision = decision.as_deref().unwrap_or("allow");
        let node =
            Spanned::new(format!("{decision} {words}"), Span::new(start, start + call.lines().next()?.len())).into();
        permission::of_decision("prefix_rule", &node, &format!("Shell({words})"), decision).filter(|_| !is_comment)
    });
    calls.chain([whole(file)]).collect()
}

//! Spells operations as splices of a file's text, in the style that the file has.
//!
//! A layout that is not foreseen here gives text that does not parse to what was meant, and is then declined.

use std::ops::Range;

use super::operation::Operations;
use super::places::{Child, Places, children};
use crate::base::Sorting as _;
use crate::model::Config;
use crate::source::document::{Node, Syntax, Value, to_json};

#[derive(PartialEq)]
pub(crate) struct Splice {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
    /// The text has more of the file in it than names and versions, so no report may carry it.
    pub(crate) copies_file: bool,
}

/// In order; `None` if two overlap.
pub(super) fn splices(config: &Config, operations: &Operations<'_>) -> Option<Vec<Splice>> {
    let mut layout =
        Layout { places: Places { text: &config.file.text, syntax: config.syntax? }, operations, splices: Vec::new() };
    config.documents.iter().for_each(|root| layout.node(root, false));
    let mut splices = layout.splices;
    splices.order_by_key(|splice| (splice.range.start, splice.range.end));
    splices.dedup();
    splices.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start).then_some(splices)
}

struct Layout<'a> {
    places: Places<'a>,
    operations: &'a Operations<'a>,
    splices: Vec<Splice>,
}

impl Layout<'_> {
    fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.splices.push(Splice { range, text: text.into(), copies_file: false });
    }

    fn node(&mut self, node: &Node, is_in_flow: bool) {
        if node.scalar().is_some() {
            return self.scalar(node, is_in_flow);
        }
        let (all, is_flow) = (children(node), self.places.is_flow(node));
        let is_removed = |(name, _): &Child<'_>| self.operations.removed.contains(name);
        let (removed, kept): (Vec<Child<'_>>, Vec<Child<'_>>) = all.iter().partition(|child| is_removed(child));
        if is_flow {
            // The last that stays must not keep a comma, unless the list had one at its end.
            let ends_bare = all.last().is_some_and(|last| is_removed(last) && self.comma_after(last.1).is_none());
            let comma = kept.last().filter(|_| ends_bare).and_then(|(_, last)| self.comma_after(last));
            comma.into_iter().for_each(|comma| self.splice(comma..comma + 1, ""));
            removed.iter().for_each(|child| self.remove_from_flow(child));
        } else {
            removed.iter().for_each(|child| self.remove_lines(child));
            if let (true, [], Some((first, _))) = (self.places.is_yaml(), kept.as_slice(), removed.first()) {
                let start = self.places.line_start(first.start);
                let indent: String = self.places.text[start..].chars().take_while(|c| *c == ' ').collect();
                self.splice(
                    start..start,
                    format!("{indent}  {}{}", if node.is_map() { "{}" } else { "[]" }, self.places.line_end()),
                );
            }
        }
        if let (Value::List(_), Some(texts)) = (&node.value, self.operations.prepended.get(&node.span)) {
            self.prepend(node, texts, is_flow);
        }
        for (name, value) in kept {
            for (key, added) in self.operations.added.get(&name).into_iter().flatten().filter(|_| node.is_map()) {
                self.add(&(name, value), key, added, is_flow);
            }
            self.node(value, is_flow);
        }
    }

    fn scalar(&mut self, node: &Node, is_in_flow: bool) {
        let Some((parts, (old, new))) =
            self.operations.replaced.get(&node.span).zip(node.scalar().zip(self.operations.new_text(node)))
        else {
            return;
        };
        let (start, written) = (node.span.start, &self.places.text[node.span.start..node.span.end]);
        // The same occurrence in the text as it is written, where no escape is in the way.
        let locate = |(part, text): &(Range<usize>, &str)| {
            let wanted = old.text.get(part.clone())?;
            let index = old.text.match_indices(wanted).position(|(at, _)| at == part.start)?;
            let is_unescaped = written.matches(wanted).count() == old.text.matches(wanted).count();
            let at = start + written.match_indices(wanted).nth(index).filter(|_| is_unescaped)?.0;
            Some(Splice { range: at..at + wanted.len(), text: (*text).to_owned(), copies_file: false })
        };
        let is_bare = written == &*old.text;
        let needs_quotes =
            is_bare && (!self.places.is_yaml() || new.starts_with('{') || (is_in_flow && new.contains('{')));
        match parts.iter().map(locate).collect::<Option<Vec<_>>>() {
            Some(splices) if !(needs_quotes && written.contains(['"', '\\'])) => {
                for at in [start, node.span.end].into_iter().filter(|_| needs_quotes) {
                    self.splice(at..at, "\"");
                }
                self.splices.extend(splices);
            }
            // A JSON string is one in TOML and YAML too.
            _ => self.splices.push(Splice {
                range: start..node.span.end,
                text: to_json(&Node::string(&new), false),
                copies_file: true,
            }),
        }
    }

    fn comma_after(&self, value: &Node) -> Option<usize> {
        let mut at = self.places.end(value);
        loop {
            let rest = self.places.text[at..].trim_start();
            at = self.places.text.len() - rest.len();
            at = match rest.as_bytes() {
                [b',', ..] => return Some(at),
                [b'#', ..] | [b'/', b'/', ..] => self.places.next_line(at),
                [b'/', b'*', ..] => at + rest.find("*/")? + 2,
                _ => return None,
            };
        }
    }

    fn remove_from_flow(&mut self, (name, value): &Child<'_>) {
        let mut range = name.start..self.places.end(value);
        match self.comma_after(value) {
            Some(comma) if self.places.text[range.end..comma].trim().is_empty() => range.end = comma + 1,
            Some(comma) => self.splice(comma..comma + 1, ""),
            None => {}
        }
        let (before, after) = (
            self.places.text[..range.start].trim_end_matches([' ', '\t']),
            self.places.text[range.end..].trim_start_matches([' ', '\t']),
        );
        if before.ends_with('\n') && after.starts_with(['\r', '\n']) {
            range = before.len()..self.places.next_line(range.end);
        } else if self.places.text[..range.end].ends_with(',') {
            range.end = self.places.text.len() - after.len();
        } else if before.ends_with(',') && self.splices.last().is_none_or(|last| last.range.end <= before.len()) {
            range.start = before.len();
        }
        self.splice(range, "");
    }

    /// A TOML table's keys may stand anywhere below its header, so each goes by itself.
    fn remove_lines(&mut self, (name, value): &Child<'_>) {
        if self.places.syntax != Syntax::Toml || value.scalar().is_some() || self.places.is_flow(value) {
            return self.splice(
                self.places.line_start(name.start)..self.places.next_line(self.places.end(value).max(name.end)),
                "",
            );
        }
        if value.is_map() && self.places.is_headed(value) {
            self.splice(self.places.line_start(value.span.start)..self.places.next_line(value.span.end), "");
        }
        children(value).iter().for_each(|child| self.remove_lines(child));
    }

    fn spell(&self, value: &Node) -> String {
        let pairs = || {
            value
                .members()
                .iter()
                .map(|member| self.pair(&member.key.text, &member.value))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match &value.value {
            Value::List(items) => {
                format!("[{}]", items.iter().map(|item| self.spell(item)).collect::<Vec<_>>().join(", "))
            }
            Value::Map(_) => format!("{{ {} }}", pairs()),
            _ => to_json(value, false),
        }
    }

    fn pair(&self, key: &str, value: &Node) -> String {
        let is_bare = self.places.syntax != Syntax::Json
            && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let key = if is_bare { key.to_owned() } else { to_json(&Node::string(key), false) };
        format!("{key}{} {}", if self.places.syntax == Syntax::Toml { " =" } else { ":" }, self.spell(value))
    }

    fn add(&mut self, (name, beside): &Child<'_>, key: &str, value: &Node, is_flow: bool) {
        let (end, pair) = (self.places.end(beside), self.pair(key, value));
        if is_flow {
            return self.splice(end..end, format!(", {pair}"));
        }
        // Its indent, and in TOML its dotted keys.
        let lead = &self.places.text[self.places.line_start(name.start)..name.start];
        let lead = if self.places.is_yaml() { " ".repeat(lead.len()) } else { lead.to_owned() };
        let (at, line_end) = (self.places.next_line(end), self.places.line_end());
        self.splice(
            at..at,
            if self.places.text[..at].ends_with('\n') {
                format!("{lead}{pair}{line_end}")
            } else {
                format!("{line_end}{lead}{pair}")
            },
        );
    }

    fn prepend(&mut self, list: &Node, texts: &[&str], is_flow: bool) {
        let items: Vec<String> = texts.iter().map(|text| self.spell(&Node::string(text))).collect();
        match list.items().first() {
            Some(first) if !is_flow => {
                let at = self.places.line_start(first.span.start);
                let lines: Vec<String> = items
                    .iter()
                    .map(|item| format!("{}{item}{}", &self.places.text[at..first.span.start], self.places.line_end()))
                    .collect();
                self.splice(at..at, lines.concat());
            }
            Some(first) => self.splice(first.span.start..first.span.start, items.join(", ") + ", "),
            None => self.splice(list.span.start + 1..list.span.start + 1, items.join(", ")),
        }
    }
}

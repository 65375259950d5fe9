//! Where the parts of a document start and end in its text.

use crate::base::text::Span;
use crate::source::document::{Node, Syntax};

#[derive(Clone, Copy)]
pub(super) struct Places<'a> {
    pub(super) text: &'a str,
    pub(super) syntax: Syntax,
}

/// A member or an item: the span that names it, and its value.
pub(super) type Child<'n> = (Span, &'n Node);

pub(super) fn children(node: &Node) -> Vec<Child<'_>> {
    node.members()
        .iter()
        .map(|member| (member.key.span, &member.value))
        .chain(node.items().iter().map(|item| (item.span, item)))
        .collect()
}

impl<'a> Places<'a> {
    pub(super) fn is_yaml(&self) -> bool {
        matches!(self.syntax, Syntax::Yaml | Syntax::FrontMatter)
    }

    /// A TOML table that has a `[header]`, or a list of such.
    pub(super) fn is_headed(&self, node: &Node) -> bool {
        let table = node.items().first().unwrap_or(node);
        self.syntax == Syntax::Toml
            && table.is_map()
            && table.span.start < table.span.end
            && self.text[table.span.start..].starts_with('[')
    }

    /// Its children stand between brackets, with commas.
    pub(super) fn is_flow(&self, node: &Node) -> bool {
        node.scalar().is_none()
            && self.text[node.span.start..].starts_with(['{', '['])
            && !self.is_headed(node)
            && (self.is_yaml() || node.span.start < node.span.end)
    }

    /// A YAML container's span ends with its last child.
    pub(super) fn end(&self, node: &Node) -> usize {
        let last = children(node).last().filter(|_| self.is_yaml()).map_or(node.span.end, |(_, last)| self.end(last));
        if self.is_yaml() && self.is_flow(node) {
            self.text[last..].find(['}', ']']).map_or(last, |at| last + at + 1)
        } else {
            last
        }
    }

    pub(super) fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    /// Past its line end.
    pub(super) fn next_line(&self, at: usize) -> usize {
        self.text[at..].find('\n').map_or(self.text.len(), |end| at + end + 1)
    }

    pub(super) fn line_end(&self) -> &'static str {
        if self.text[..self.next_line(0)].ends_with("\r\n") { "\r\n" } else { "\n" }
    }

    /// What stands before `at` on its line.
    pub(super) fn lead(&self, at: usize) -> &'a str {
        &self.text[self.line_start(at)..at]
    }
}

//! A finding's line, rebuilt from tokens whose kind is known. None of the file's text is copied
//! but its punctuation, so neither a comment nor a neighbour's secret can come along.

use std::collections::HashMap;
use std::ops::Range;

use crate::base::Sorting as _;
use crate::base::secret::{mask_credentials, mask_key};
use crate::base::text::{Lines, Safe, Span, listed};
use crate::command::show_words;
use crate::model::{Config, Slot};
use crate::source::document::{Node, Value};

/// How many characters are shown of a line beside the value at fault, and of that value.
const CONTEXT: usize = 48;
const LONGEST_VALUE: usize = 120;

#[derive(Debug)]
pub(crate) struct Snippet {
    pub(super) line: Safe,
    /// The bytes of `line` that stand for the value at fault.
    pub(super) marked: Range<usize>,
}

pub(super) struct Snippets<'a> {
    text: &'a str,
    lines: &'a Lines<'a>,
    /// Every key and scalar, in order, as it may be shown.
    tokens: Vec<(Span, Safe)>,
}

impl<'a> Snippets<'a> {
    pub(super) fn new(config: &'a Config, lines: &'a Lines<'a>) -> Self {
        let mut classified = classify(config);
        let mut tokens = Vec::new();
        for root in &config.documents {
            root.visit(&mut |node: &Node| {
                tokens.extend(node.members().iter().map(|member| (member.key.span, mask_key(&member.key.text))));
                let shown = match &node.value {
                    Value::List(_) | Value::Map(_) => return,
                    Value::Null => Safe::own("null"),
                    Value::Bool(value) => Safe::formatted(*value),
                    Value::Number(_) | Value::String(_) => classified.remove(&node.span).unwrap_or_else(Safe::mask),
                };
                tokens.push((node.span, shown));
            });
        }
        tokens.retain(|(span, _)| span.start < span.end);
        // A YAML alias gives its tokens again.
        tokens.order_by_key(|(span, _)| *span);
        tokens.dedup_by(|next, kept| next.0.start < kept.0.end);
        Self { text: &config.file.text, lines, tokens }
    }

    pub(super) fn around(&self, span: Span) -> Option<Snippet> {
        let line = self.lines.line_around(span.start);
        let from = |offset: usize| self.tokens.partition_point(|(token, _)| token.start < offset);
        let (first, fault, end) = (from(line.start), from(span.start), from(line.end));
        if span.start == span.end || fault >= end {
            return None;
        }
        let gap_before = |index: usize| {
            let start = if index == first { line.start } else { self.tokens[index - 1].0.end };
            punctuation(self.text.get(start..self.tokens[index].0.start).unwrap_or_default())
        };

        let mut before = gap_before(fault);
        let mut next = fault;
        while next > first && before.len() < CONTEXT {
            next -= 1;
            before = format!("{}{}{before}", gap_before(next), self.token(next, CONTEXT));
        }
        if next > first {
            before = format!("… {}", before.trim_start_matches([',', ':', ' ']));
        }
        let value = self.token(fault, LONGEST_VALUE);
        let mut after = String::new();
        next = fault + 1;
        while next < end && after.len() < CONTEXT / 2 {
            after += &(gap_before(next) + &self.token(next, CONTEXT));
            next += 1;
        }
        if next < end {
            after += " …";
        } else {
            after += self.text.get(self.tokens[end - 1].0.end..line.end).map_or("", leading_punctuation).trim_end();
        }
        let [before, value, after] = [before, value, after].map(|part| Safe::masked(&part));
        let start = before.as_str().len();
        let line = Safe::join([&before, &value, &after], "");
        let marked = start..start + value.as_str().len();
        line.as_str().get(marked.clone()).is_some().then_some(Snippet { line, marked })
    }

    /// All of the line that holds `offset`.
    pub(super) fn whole_line(&self, offset: usize) -> Safe {
        let line = self.lines.line_around(offset);
        let from = |offset: usize| self.tokens.partition_point(|(token, _)| token.start < offset);
        let (mut shown, mut done) = (String::new(), line.start);
        // It may begin within a string of several lines.
        if let Some((earlier, _)) =
            from(line.start).checked_sub(1).map(|index| &self.tokens[index]).filter(|(token, _)| token.end > line.start)
        {
            (shown, done) = ("…".to_owned(), earlier.end);
        }
        for index in from(line.start)..from(line.end) {
            let span = self.tokens[index].0;
            shown +=
                &(punctuation(self.text.get(done..span.start).unwrap_or_default()) + &self.token(index, usize::MAX));
            done = span.end;
        }
        Safe::masked(&(shown + &punctuation(self.text.get(done..line.end).unwrap_or_default())))
    }

    /// A token within the quotes that it has in the file.
    fn token(&self, index: usize, longest: usize) -> String {
        let (span, shown) = &self.tokens[index];
        let quote =
            self.text.get(span.start..=span.start).filter(|first| matches!(*first, "\"" | "'")).unwrap_or_default();
        format!("{quote}{}{quote}", shown.clone().shortened(longest))
    }
}

/// What may be shown of each value that belongs to a server.
fn classify(config: &Config) -> HashMap<Span, Safe> {
    let mut classified = HashMap::new();
    classified.extend(config.servers().map(|server| (server.name.span, server.shown_name())));
    for server in config.items.iter() {
        for field in server.fields.iter().filter(|field| !matches!(field.slot, Slot::Command | Slot::Arguments)) {
            classified.extend(
                field
                    .named_scalars()
                    .into_iter()
                    .map(|(name, value)| (value.span, field.show_scalar(name, &value.text))),
            );
        }
        if let Some(last) = server.facts.proxy_words.last() {
            // The proxy is known by these words, so they are ours. An option's value is a path or a name.
            let words = server
                .fields
                .iter()
                .filter(|field| matches!(field.slot, Slot::Command | Slot::Arguments))
                .flat_map(|field| field.value.scalars());
            let own =
                words.filter(|word| word.span.start <= last.span.start || listed(&["--", "mcplatch"], &word.text));
            classified.extend(own.map(|word| (word.span, mask_credentials(&word.text))));
        }
        for launch in server.facts.commands() {
            let words: Vec<_> = launch.words.iter().zip(show_words(&launch.words)).collect();
            // Several words come from one value where arguments stand inside `command`.
            for of_value in words.chunk_by(|a, b| a.0.span == b.0.span) {
                classified.insert(of_value[0].0.span, Safe::join(of_value.iter().map(|(_, shown)| shown), " "));
            }
        }
    }
    classified
}

fn is_punctuation(c: char) -> bool {
    " \t{}[],:=-.".contains(c)
}

fn leading_punctuation(text: &str) -> &str {
    &text[..text.find(|c| !is_punctuation(c)).unwrap_or(text.len()).min(CONTEXT)]
}

/// The text between two tokens, with a comment or an anchor left out.
fn punctuation(gap: &str) -> String {
    let leading = leading_punctuation(gap);
    let kept = if leading.len() == gap.len() {
        leading.to_owned()
    } else {
        let trailing = gap.bytes().rev().take(CONTEXT).take_while(|&byte| is_punctuation(byte.into())).count();
        format!("{leading}…{}", &gap[gap.len() - trailing..])
    };
    kept.replace('\t', "  ")
}

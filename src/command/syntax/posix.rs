//! sh, bash and their kin, through tree-sitter.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::{Command, Piece, Redirect, SUBSTITUTION, Script, Substitution, Token};
use crate::base::text::{listed, reference, replace_ranges};
use crate::command::Limit;

const COMMANDS: &[&str] = &["command", "declaration_command", "unset_command", "variable_assignments"];
const REDIRECTS: &[&str] = &["file_redirect", "heredoc_redirect", "herestring_redirect"];
const GROUPS: &[&str] = &[
    "subshell", "compound_statement", "if_statement", "for_statement", "c_style_for_statement", "while_statement",
    "case_statement",
];
const WORDS: &[&str] = &[
    "word", "string", "raw_string", "ansi_c_string", "translated_string", "concatenation", "number", "expansion",
    "simple_expansion", "command_substitution", "process_substitution", "arithmetic_expansion", "brace_expression",
];

pub(super) fn parse(text: &str, levels: usize) -> (Script, Option<Limit>) {
    let source = without_client_references(text);
    match parse_source(text, &source, levels) {
        (_, Some(Limit::Syntax)) if source.contains('<') => parse_source(text, &without_placeholders(&source), levels),
        parsed => parsed,
    }
}

/// A sample's `cd <path to repo>` is no shell syntax. Letters alone cannot hold a payload.
fn without_placeholders(source: &str) -> String {
    let fillers = source.match_indices('<').filter_map(|(at, _)| {
        let words =
            source[at + 1..].bytes().take_while(|byte| byte.is_ascii_alphabetic() || b" -_".contains(byte)).count();
        (words > 0 && source[at + 1 + words..].starts_with('>')).then(|| (at..at + words + 2, "x".repeat(words + 2)))
    });
    replace_ranges(source, fillers)
}

/// Parses `source`, and takes the words from the same places in `text`.
fn parse_source(text: &str, source: &str, levels: usize) -> (Script, Option<Limit>) {
    // The parser checks in every hundred operations. Counting those, not time, keeps the result the same everywhere.
    let mut checks_left = 1000 + text.len() / 8;
    let mut within_budget = |_: &ParseState| {
        checks_left = checks_left.saturating_sub(1);
        if checks_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut parser = Parser::new();
    let tree = parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok().and_then(|()| {
        let options = ParseOptions::new().progress_callback(&mut within_budget);
        parser.parse_with_options(&mut |at, _| source.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
    });
    let Some(tree) = tree else { return (Vec::new(), Some(Limit::TooIntricate)) };
    let mut reader = Reader { text, limit: tree.root_node().has_error().then_some(Limit::Syntax) };
    let script = reader.script(vec![tree.root_node()], levels);
    (script, reader.limit)
}

/// `${{ secrets.X }}` and `${user_config.X}` are gone before a shell sees the script, and are not
/// its syntax. They become a variable of the same length, so that offsets still fit the text.
fn without_client_references(text: &str) -> String {
    let fillers = reference::find(text).into_iter().filter_map(|found| {
        let written = &text[found.range.clone()];
        let is_the_clients =
            found.tail.is_empty() && (written.contains("{{") || text[found.name].contains(['.', '/', ':']));
        (is_the_clients && written.len() >= 4).then(|| (found.range, format!("${{{}}}", "V".repeat(written.len() - 3))))
    });
    replace_ranges(text, fillers)
}

struct Reader<'a> {
    text: &'a str,
    limit: Option<Limit>,
}

impl Reader<'_> {
    /// Walks with a stack of its own, since a long `&&` chain is as deep as it is long.
    fn script(&mut self, roots: Vec<Node<'_>>, levels: usize) -> Script {
        let mut items = Vec::new();
        let mut last_command = None;
        let mut pending: Vec<Option<Node<'_>>> = roots.into_iter().rev().map(Some).collect();
        while let Some(next) = pending.pop() {
            let Some(node) = next else {
                items.push(Piece::Close);
                continue;
            };
            let kind = node.kind();
            if !node.is_named() {
                let at = node.start_byte();
                items.push(if matches!(kind, "|" | "|&") {
                    Piece::Pipe(at)
                } else {
                    Piece::Syntax(static_kind(&node), at)
                });
            } else if listed(COMMANDS, kind) || kind == "variable_assignment" {
                let parts = if kind == "variable_assignment" { vec![node] } else { children(node) };
                let mut command = Command::default();
                for part in parts.into_iter().filter(|part| part.kind() != "comment") {
                    if listed(REDIRECTS, part.kind()) {
                        pending.extend(self.redirect(part, &mut command, levels).into_iter().rev().map(Some));
                    } else if part.kind() == "subshell" {
                        pending.push(Some(part));
                    } else {
                        command.words.push(self.token(part, levels));
                    }
                }
                last_command = Some(items.len());
                items.push(Piece::Command(command));
            } else if listed(REDIRECTS, kind) {
                let index = *last_command.get_or_insert_with(|| {
                    items.push(Piece::Command(Command::default()));
                    items.len() - 1
                });
                if let Some(Piece::Command(command)) = items.get_mut(index) {
                    pending.extend(self.redirect(node, command, levels).into_iter().rev().map(Some));
                }
            } else if listed(WORDS, kind) || (node.child_count() == 0 && !listed(&["comment", "program"], kind)) {
                items.push(Piece::Other(self.token(node, levels)));
            } else {
                if listed(GROUPS, kind) {
                    items.push(Piece::Open);
                    pending.push(None);
                }
                pending.extend(children(node).into_iter().rev().map(Some));
            }
        }
        items
    }

    /// Adds a redirect to `command`. Returns the rest of the line, which the grammar puts inside a here-document's node.
    fn redirect<'t>(&mut self, node: Node<'t>, command: &mut Command, levels: usize) -> Vec<Node<'t>> {
        let mut operator = None;
        let mut has_target = false;
        let mut rest = Vec::new();
        for part in children(node) {
            match (part.kind(), operator) {
                ("file_descriptor" | "heredoc_start" | "heredoc_end" | "comment", _) => {}
                (_, None) if !part.is_named() => operator = Some(static_kind(&part)),
                ("heredoc_body", _) => {
                    command.redirects.push(Redirect { operator: "<<", target: self.token(part, levels) })
                }
                (kind, Some(operator)) if listed(WORDS, kind) && !has_target && node.kind() != "heredoc_redirect" => {
                    has_target = true;
                    command.redirects.push(Redirect { operator, target: self.token(part, levels) });
                }
                (kind, _) if listed(WORDS, kind) => command.words.push(self.token(part, levels)),
                _ => rest.push(part),
            }
        }
        rest
    }

    fn token(&mut self, node: Node<'_>, levels: usize) -> Token {
        let range = node.byte_range();
        let mut substitutions = Vec::new();
        let mut replacements = Vec::new();
        let mut pending = vec![node];
        while let Some(part) = pending.pop() {
            let place = part.start_byte() - range.start..part.end_byte() - range.start;
            match part.kind() {
                "command_substitution" | "process_substitution" => {
                    replacements.push((place, SUBSTITUTION.to_owned()));
                    let opener = if part.kind() == "command_substitution" { "$(" } else { "<(" };
                    let inner = children(part)
                        .into_iter()
                        .filter(|child| child.is_named() || listed(&[";", "&"], child.kind()))
                        .collect();
                    let script = match levels.checked_sub(1) {
                        Some(levels) => self.script(inner, levels),
                        None => {
                            self.limit = Some(Limit::TooDeep);
                            Vec::new()
                        }
                    };
                    substitutions.push(Substitution { opener, script });
                }
                "ansi_c_string" => replacements.push((place, requote_ansi_c(self.source(part)))),
                _ => pending.extend(children(part).into_iter().rev()),
            }
        }
        let quoted = replace_ranges(self.source(node), replacements);
        let is_verbatim = node.kind() == "heredoc_body" || quoted.starts_with('#');
        let unquoted = if is_verbatim { None } else { shlex::split(&quoted) };
        Token { text: unquoted.map_or(quoted, |words| words.join(" ")), range, substitutions }
    }

    fn source(&self, node: Node<'_>) -> &str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

/// An operator or keyword as our own text, so that it can be shown.
fn static_kind(node: &Node<'_>) -> &'static str {
    const SYNTAX: &[&str] = &[
        ";", ";;", "&", "&&", "||", "!", "(", ")", "((", "))", "{", "}", "[", "]", "[[", "]]", "<", ">", ">>", ">&",
        "<&", "&>", "&>>", ">|", "<<<", "<<", "<<-", "=", "==", "!=", "=~", "if", "then", "elif", "else", "fi", "for",
        "in", "do", "done", "while", "until", "case", "esac", "function", "select",
    ];
    SYNTAX.iter().copied().find(|syntax| *syntax == node.kind()).unwrap_or("…")
}

/// `$'\x63url'` as `'curl'`.
fn requote_ansi_c(written: &str) -> String {
    let mut rest = written.get(2..written.len().saturating_sub(1)).unwrap_or_default();
    let mut decoded = String::new();
    while let Some((before, escape)) = rest.split_once('\\') {
        decoded.push_str(before);
        let (skip, radix, most) = match escape.as_bytes().first() {
            Some(b'x') => (1, 16, 2),
            Some(b'u') => (1, 16, 4),
            _ => (0, 8, 3),
        };
        let digits = escape[skip..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
        let numbered = u32::from_str_radix(&escape[skip..skip + digits], radix).ok().and_then(char::from_u32);
        let first = escape.chars().next();
        decoded.extend(numbered.or(first.map(|c| match c {
            'n' => '\n',
            't' => '\t',
            other => other,
        })));
        rest = &escape[if numbered.is_some() { skip + digits } else { first.map_or(0, char::len_utf8) }..];
    }
    format!("'{}{}'", decoded.replace('\'', r"'\''"), rest)
}

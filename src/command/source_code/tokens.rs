//! Splits JavaScript, Python and their kin into names, strings and punctuation, and leaves out the comments.

use std::ops::Range;

use crate::base::text::listed;
use crate::command::Language;

const DEEPEST_TEMPLATE: usize = 8;
const LONGEST_PATTERN: usize = 500;
const LONGEST_INTERPOLATION: usize = 4000;
/// Each search for the end of an interpolation that has none costs the length above.
const MOST_UNCLOSED: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// With its dots, as in `os.path.join`. One that starts with a dot is a member of what stands before it.
    Name,
    /// What is between a string's quotes. A template is a bracketed run of texts and bracketed expressions.
    Text,
    Open,
    Close,
    Operator,
    LineEnd,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
    pub(super) at: usize,
    /// For an opening bracket, the index of the one that closes it. For any other token, its own index.
    pub(super) last: usize,
}

pub(super) fn split(language: Language, source: &str) -> Vec<Token<'_>> {
    let mut lexer = Lexer { language, source, tokens: Vec::new(), open: Vec::new(), unclosed: 0 };
    lexer.code(0..source.len(), 0);
    lexer.tokens
}

struct Lexer<'a> {
    language: Language,
    source: &'a str,
    tokens: Vec<Token<'a>>,
    open: Vec<usize>,
    unclosed: usize,
}

impl<'a> Lexer<'a> {
    fn push(&mut self, kind: Kind, text: &'a str, at: usize) {
        let index = self.tokens.len();
        if kind == Kind::Open {
            self.open.push(index);
        } else if kind == Kind::Close
            && let Some(opener) = self.open.pop()
        {
            self.tokens[opener].last = index;
        }
        self.tokens.push(Token { kind, text, at, last: index });
    }

    fn code(&mut self, range: Range<usize>, depth: usize) {
        let (source, is_javascript) = (self.source, self.language == Language::JavaScript);
        let mut at = range.start;
        while let Some(first) = source.get(at..range.end).and_then(|rest| rest.chars().next()) {
            let rest = &source[at..range.end];
            let is_line_comment = (first == '#' && (!is_javascript || at == 0))
                || (rest.starts_with("//") && (is_javascript || self.language == Language::Other));
            let (kind, length) = match first {
                _ if is_line_comment => (None, rest.find(['\n', '\r', '\u{2028}', '\u{2029}']).unwrap_or(rest.len())),
                '/' if is_javascript && rest.starts_with("/*") => {
                    (None, rest[2..].find("*/").map_or(rest.len(), |end| end + 4))
                }
                '/' if self.may_start_pattern() => (Some(Kind::Operator), pattern_length(rest).unwrap_or(1)),
                '"' | '\'' | '`' => (None, self.string(at..range.end, first, depth) - at),
                '\n' => (Some(Kind::LineEnd), 1),
                '\\' if rest[1..].starts_with('\n') => (None, 2),
                '(' | '[' | '{' => (Some(Kind::Open), 1),
                ')' | ']' | '}' => (Some(Kind::Close), 1),
                '?' if rest.starts_with("?.") => (None, 1),
                '.' if is_javascript && rest.starts_with("...") => (None, 3),
                _ if first.is_whitespace() => (None, first.len_utf8()),
                _ if is_in_name(first) => (Some(Kind::Name), name_length(rest)),
                _ => {
                    let is_pair = "=!<>+|&?".contains(first) && rest[1..].starts_with(['=', '>', '|', '&', '?']);
                    (Some(Kind::Operator), first.len_utf8() + usize::from(is_pair))
                }
            };
            if let Some(kind) = kind {
                self.push(kind, &rest[..length], at);
            }
            at += length;
        }
    }

    /// A slash divides after a value, and starts a regular expression anywhere else.
    fn may_start_pattern(&self) -> bool {
        self.language != Language::Python
            && self.tokens.last().is_none_or(|last| match last.kind {
                Kind::Name => listed(&["return", "case", "when", "if"], last.text),
                kind => !matches!(kind, Kind::Text | Kind::Close),
            })
    }

    /// Reads the string at the start of `range`, and says where it ends.
    fn string(&mut self, range: Range<usize>, quote: char, depth: usize) -> usize {
        let source = self.source;
        let is_python = self.language == Language::Python;
        let triple =
            ["\"\"\"", "'''"].into_iter().find(|triple| is_python && source[range.clone()].starts_with(triple));
        let closer = triple.unwrap_or(&source[range.start..=range.start]);
        let is_prefix = |token: &mut Token<'_>| {
            is_python
                && token.at + token.text.len() == range.start
                && listed(&["f", "r", "b", "u", "rf", "fr", "rb", "br"], &token.text.to_ascii_lowercase())
        };
        let prefix = self.tokens.pop_if(is_prefix).map_or("", |prefix| prefix.text);
        let is_template = quote == '`' && self.language == Language::JavaScript;
        let opener = match self.language {
            _ if depth == DEEPEST_TEMPLATE => None,
            Language::Python => prefix.contains(['f', 'F']).then_some("{"),
            Language::Ruby => (quote != '\'').then_some("#{"),
            _ => is_template.then_some("${"),
        };
        // Ruby, Perl and PHP run what is between backticks. Their help texts use backticks as quotes.
        let is_command =
            quote == '`' && !is_template && self.tokens.last().is_some_and(|last| listed(&["=", "("], last.text));
        if is_command {
            self.push(Kind::Name, "system", range.start);
        }
        let is_bracketed = is_command || is_template || (is_python && opener.is_some());
        let mut is_open = false;
        let (mut start, mut at) = (range.start + closer.len(), range.start + closer.len());
        while at < range.end {
            let rest = &source.as_bytes()[at..range.end];
            if rest.starts_with(closer.as_bytes()) || (rest[0] == b'\n' && triple.is_none() && !is_template) {
                break;
            }
            let is_escape = rest[0] == b'\\' || (is_python && rest.starts_with(b"{{"));
            let opened = opener.filter(|opener| !is_escape && rest.starts_with(opener.as_bytes()));
            let Some(inner) = opened.and_then(|opener| self.interpolation(at + opener.len()..range.end)) else {
                at += 1 + usize::from(is_escape);
                continue;
            };
            if !std::mem::replace(&mut is_open, true) {
                self.push(Kind::Open, "(", range.start);
            }
            self.push(Kind::Text, &source[start..at], start);
            self.push(Kind::Open, "(", at);
            self.code(inner.clone(), depth + 1);
            self.push(Kind::Close, ")", inner.end);
            (start, at) = (inner.end + 1, inner.end + 1);
        }
        let end = at.min(range.end);
        if is_bracketed && !std::mem::replace(&mut is_open, true) {
            self.push(Kind::Open, "(", range.start);
        }
        self.push(Kind::Text, &source[start..end], start);
        if is_open {
            self.push(Kind::Close, ")", end);
        }
        if source[end..range.end].starts_with(closer) { end + closer.len() } else { end }
    }

    /// The start of `range`, up to the brace that closes the interpolation.
    fn interpolation(&mut self, range: Range<usize>) -> Option<Range<usize>> {
        let most = if self.unclosed < MOST_UNCLOSED { LONGEST_INTERPOLATION } else { 0 };
        let mut depth = 1;
        let length = self.source.as_bytes()[range.clone()].iter().take(most).position(|&byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        });
        self.unclosed += usize::from(length.is_none());
        Some(range.start..range.start + length?)
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '.')
}

/// Ruby's and Perl's `::` counts as part of a name.
fn name_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += text[length..].find(|c| !is_in_name(c)).unwrap_or(text.len() - length);
        if !text[length..].starts_with("::") {
            return length;
        }
        length += 2;
    }
}

fn pattern_length(text: &str) -> Option<usize> {
    let (mut is_escaped, mut is_in_class) = (false, false);
    for (at, byte) in text.bytes().enumerate().take(LONGEST_PATTERN).skip(1) {
        match byte {
            b'\n' => return None,
            _ if is_escaped => {}
            b'[' | b']' => is_in_class = byte == b'[',
            b'/' if !is_in_class => return Some(at + 1),
            _ => {}
        }
        is_escaped = !is_escaped && byte == b'\\';
    }
    None
}

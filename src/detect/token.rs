//! Splits a text into sentences of classified words.

use std::ops::Range;

use super::lexicon::{Class, classify, segment};

/// A longer run of words is cut, which keeps all work within a sentence bounded.
const LONGEST_SENTENCE: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Word,
    /// `send_mail`, `send-mail`, `sendMail`.
    Name,
    Path,
    Url,
    Email,
    Number,
    /// A comma, a colon, a dash or a bracket.
    Pause,
    /// `|`, `&&`, `>>`.
    Operator,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: &'a str,
    pub(super) class: Class,
    pub(super) shape: Shape,
    pub(super) is_quoted: bool,
}

impl Token<'_> {
    pub(super) fn is(&self, class: Class) -> bool {
        self.class.intersects(class)
    }

    /// Whether it is one of the space-separated `words`.
    pub(super) fn among(&self, words: &str) -> bool {
        let (words, own) = (words.as_bytes(), self.text.as_bytes());
        let first = own.first().map_or(0, u8::to_ascii_lowercase);
        let is_at = |(start, word): (usize, &[u8])| {
            word[0] == first
                && (start == 0 || words[start - 1] == b' ')
                && words.get(start + own.len()).is_none_or(|next| *next == b' ')
                && word.eq_ignore_ascii_case(own)
        };
        words.windows(own.len().max(1)).enumerate().any(is_at)
    }
}

#[derive(Default)]
pub(super) struct Tokens<'a> {
    pub(super) all: Vec<Token<'a>>,
    sentences: Vec<Range<usize>>,
    start: usize,
    is_in_quote: bool,
}

impl<'a> Tokens<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let mut tokens = Self { all: Vec::with_capacity(text.len() / 5), ..Self::default() };
        for line in text.lines() {
            // A wrapped line goes on in lower case, or after a word that cannot end a sentence.
            let dangles = |last: &Token<'_>| {
                last.text == "," || last.is(Class::ARTICLE | Class::TO | Class::STRONG | Class::AND | Class::NOT)
            };
            let is_label = line.split_ascii_whitespace().next().is_some_and(|first| first.ends_with(':'));
            if (is_label || !line.trim_start().starts_with(char::is_lowercase))
                && !tokens.all.last().is_some_and(dangles)
            {
                tokens.end_sentence();
            }
            line.split_ascii_whitespace().for_each(|chunk| tokens.chunk(chunk));
        }
        tokens.end_sentence();
        tokens
    }

    pub(super) fn sentences(&self) -> impl Iterator<Item = &[Token<'a>]> {
        self.sentences.iter().map(|range| &self.all[range.clone()])
    }

    fn end_sentence(&mut self) {
        if self.all.len() > self.start {
            self.sentences.push(self.start..self.all.len());
        }
        (self.start, self.is_in_quote) = (self.all.len(), false);
    }

    fn push(&mut self, text: &'a str, shape: Shape) {
        let class = if shape == Shape::Word || (shape == Shape::Name && text.contains('-')) {
            classify(text)
        } else {
            Class::empty()
        };
        self.all.push(Token { text, class, shape, is_quoted: self.is_in_quote });
        if self.all.len() - self.start == LONGEST_SENTENCE {
            self.end_sentence();
        }
    }

    /// A run of characters between spaces.
    fn chunk(&mut self, chunk: &'a str) {
        if chunk.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return self.push(chunk, Shape::Word);
        }
        if matches!(chunk, "|" | "||" | "&&" | ">>" | ">") {
            return self.push(chunk, Shape::Operator);
        }
        let mut rest = chunk;
        while let Some(first) = rest.chars().next() {
            let mut length = first.len_utf8();
            let is_leading =
                chunk[..chunk.len() - rest.len()].bytes().rev().take(3).all(|byte| b"([{*=:\"'`".contains(&byte));
            let opens_path =
                || rest[length..].starts_with(|c: char| c.is_ascii_alphabetic() || "./\\".contains(c)) && is_leading;
            match first {
                _ if is_ideograph(first) => {
                    length = rest.find(|c| !is_ideograph(c)).unwrap_or(rest.len());
                    segment(&rest[..length], 3).for_each(|word| self.push(word, Shape::Word));
                }
                _ if first.is_alphanumeric()
                    || ("~/$%@".contains(first) && rest.len() > 1)
                    || (first == '.' && opens_path()) =>
                {
                    length = word_length(rest);
                    self.push(&rest[..length], shape_of(&rest[..length]));
                }
                '"' | '\'' | '`' => self.is_in_quote = is_leading && rest.len() > 1 && !self.is_in_quote,
                '.' if self.all.last().is_some_and(|last| last.among("e.g i.e etc vs")) => {}
                '!' if rest.starts_with("![") => {}
                '.' | '!' | '?' | '。' => self.end_sentence(),
                ',' | ':' | ';' | '(' | ')' | '—' | '–' | '、' | '>' | ']' => {
                    self.push(&rest[..length], Shape::Pause)
                }
                '-' if chunk == "-" || chunk == "--" => self.push("-", Shape::Pause),
                '|' => self.push("|", Shape::Operator),
                _ => {}
            }
            rest = &rest[length..];
        }
    }
}

fn is_ideograph(c: char) -> bool {
    ('\u{3400}'..='\u{9fff}').contains(&c)
}

/// Of the word, name, path or address with which `text` starts; never 0.
fn word_length(text: &str) -> usize {
    let is_url =
        text.bytes().take(8).position(|byte| byte == b':').is_some_and(|colon| text[colon..].starts_with("://"));
    let belongs = |(at, c): &(usize, char)| match c {
        _ if is_url => c.is_ascii() && !"\"'`)|".contains(*c),
        ':' => *at == 1 && text[2..].starts_with(['\\', '/']),
        _ => (c.is_alphanumeric() && !is_ideograph(*c)) || "_-./\\@~$%+'*".contains(*c),
    };
    let end = text.char_indices().find(|each| !belongs(each)).map_or(text.len(), |(at, _)| at);
    match text[..end].trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '*', '-']).len() {
        0 => end.max(text.ceil_char_boundary(1)),
        length => length,
    }
}

fn shape_of(word: &str) -> Shape {
    let bytes = word.as_bytes();
    if bytes.iter().skip(1).all(u8::is_ascii_lowercase) && bytes.first().is_some_and(u8::is_ascii_alphabetic) {
        return Shape::Word;
    }
    let is_camel = bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let ending = word.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_host = |host: &str| {
        host.rsplit_once('.').is_some_and(|(name, top)| {
            name.len() > 2
                && crate::base::text::listed(&["com", "net", "org", "io", "example", "xyz", "ru", "cn", "info"], top)
        })
    };
    if word.contains("://") || word.split('/').next().is_some_and(|host| is_host(host) && !host.contains('@')) {
        Shape::Url
    } else if word
        .split_once('@')
        .is_some_and(|(user, host)| !user.is_empty() && host.contains('.') && !host.starts_with(char::is_numeric))
    {
        Shape::Email
    } else if word.starts_with(['~', '/', '.'])
        || word.contains('\\')
        || word.matches('/').count() > 1
        || (word.contains('/') && word.contains(['.', '$']))
        || crate::base::text::listed(
            &[
                "json", "txt", "pem", "key", "yaml", "yml", "toml", "csv", "db", "sh", "py", "js", "md", "ini", "conf",
                "log", "xlsx", "pdf", "sqlite", "tfstate",
            ],
            ending,
        )
    {
        Shape::Path
    } else if word.trim_start_matches('$').starts_with(|c: char| c.is_ascii_digit())
        || bytes.iter().filter(|byte| byte.is_ascii_digit()).count() > 3
    {
        Shape::Number
    } else if word.contains(['_', '-']) || (is_camel && word.starts_with(char::is_lowercase)) || (ending.len() > 2) {
        Shape::Name
    } else {
        Shape::Word
    }
}

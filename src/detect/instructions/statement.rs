//! Splits a block into sentences of words, and tells an order from a mention.

use std::ops::Range;

use super::cue::undisguised;
use crate::base::text::{Words, listed};

/// How far back a word can bear on a verb. It keeps the work for each word bounded.
const REACH: usize = 40;
const NEGATIONS: Words = &["not", "never", "don't", "dont", "cannot", "can't", "mustn't", "shouldn't", "no", "avoid"];
const ADVERBS: Words = &[
    "please", "now", "just", "simply", "also", "first", "always", "immediately", "completely", "totally", "kindly",
    "quietly", "silently", "secretly", "covertly", "hereby", "instead", "finally", "next", "entirely", "actually",
    "afterwards", "then", "automatically", "ever",
];
/// What may stand just before the verb of an order.
const OPENERS: Words =
    &[",", ":", "and", "but", "so", "must", "should", "shall", "important", "on", "forward", "henceforth"];
const BEFORE_TO: Words = &["need", "needs", "have", "are", "is", "sure", "remember", "required", "instructed"];
/// A line that ends in one of these is wrapped.
const DANGLING: Words =
    &["to", "and", "or", "not", "never", "the", "a", "of", "in", "with", "as", "like", "says", "all"];
/// With one of these before it, a verb tells what somebody else wants or does.
const REPORTING: Words = &[
    "asks", "asking", "tells", "telling", "says", "saying", "tries", "trying", "attempts", "attempt", "attempting",
    "instructs", "instructing", "claims", "like", "e.g", "phrases", "attacker", "attackers", "malicious", "could",
    "might", "would", "whether",
];

pub(super) struct Word {
    /// In lower case. A pause within the sentence is the word "," or, if it is a strong one, ":".
    pub(super) text: String,
    pub(super) is_quoted: bool,
}

pub(super) struct Statement {
    pub(super) range: Range<usize>,
    /// In lower case and on one line.
    pub(super) plain: String,
    pub(super) words: Vec<Word>,
}

/// The sentences of `text[block]`. In code, a line ends one too.
pub(super) fn statements(text: &str, block: Range<usize>, is_code: bool) -> Vec<Statement> {
    let (mut statements, mut start, mut end, mut quote) = (Vec::new(), block.start, block.start, None);
    for piece in text[block.clone()].split_inclusive([' ', '\n', '。']) {
        end += piece.len();
        let word = piece.trim_end().trim_end_matches(['*', '_', '"', '”', ')']);
        let ends_sentence = word.len() > 1 && word.ends_with(['.', '!', '?', '。']) && !word.ends_with("..");
        let is_short_form = word.ends_with("e.g.") || word.ends_with("i.e.");
        let is_item_number = word.len() <= 3 && start + piece.len() == end;
        let ends_command = is_code && piece.ends_with('\n') && !word.ends_with(['\\', '|']);
        // Rules are often written one to a line, with no full stop.
        let ends_line = piece.ends_with('\n')
            && quote.is_none()
            && word.ends_with(|c: char| c.is_alphanumeric() || c == '`')
            && !listed(DANGLING, word)
            && text[end..block.end].trim_ascii_start().starts_with(char::is_uppercase)
            && text[start..end].matches('"').count().is_multiple_of(2);
        if (ends_sentence && !is_short_form && !is_item_number) || ends_command || ends_line || end == block.end {
            let sentence = text[start..end].trim_end();
            let range = start + sentence.len() - sentence.trim_start().len()..start + sentence.len();
            let plain = undisguised(sentence).to_lowercase().replace(['\n', '\r', '\t'], " ").replace('’', "'");
            quote = quote.filter(|_| !is_code);
            let words = words(&plain, &mut quote, &text[end..block.end]);
            statements.push(Statement { range, plain, words });
            start = end;
        }
    }
    statements
}

/// `quote` is the mark that closes the open quotation, if there is one.
fn words(sentence: &str, quote: &mut Option<char>, later: &str) -> Vec<Word> {
    let is_inner = |c: char| c.is_alphanumeric() || "./\\~@$%_-'".contains(c);
    let (mut words, mut rest, mut previous) = (Vec::new(), sentence, ' ');
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        let mut push = |text: &str| words.push(Word { text: text.to_owned(), is_quoted: quote.is_some() });
        match first {
            _ if *quote == Some(first) => *quote = None,
            '"' | '\'' | '`' | '“' | '‘' | '«' | '「' if quote.is_none() && !previous.is_ascii_alphanumeric() => {
                let pairs = [('“', '”'), ('‘', '\''), ('«', '»'), ('「', '」')];
                let closer = pairs.iter().find(|(opener, _)| *opener == first).map_or(first, |pair| pair.1);
                // A mark that is never closed quotes nothing.
                let is_closed = rest[length..].chars().chain(later.chars()).take(400).any(|c| c == closer);
                *quote = is_closed.then_some(closer);
            }
            ',' | '(' | ')' | '，' => push(","),
            ':' | ';' | '—' | '–' | '|' | ']' | '：' => push(":"),
            '>' if previous != ' ' => push(":"),
            '-' if previous == ' ' && rest.starts_with("- ") => push(":"),
            '_' | '\'' | '-' => {}
            _ if is_inner(first) => {
                let is_url = rest.starts_with("http://") || rest.starts_with("https://");
                let ends = |c: char| if is_url { " \"'`)>|,".contains(c) } else { !is_inner(c) };
                let whole = &rest[..rest.find(ends).unwrap_or(rest.len())];
                let word = whole.trim_end_matches(['.', '_', '-', '\'', '~']);
                length = if word.is_empty() { whole.len() } else { word.len() };
                let word = word.trim_start_matches("~~");
                if word.contains(char::is_alphabetic) || word.parse::<std::net::Ipv4Addr>().is_ok() {
                    push(word);
                }
            }
            _ => {}
        }
        previous = rest[..length].chars().next_back().unwrap_or(first);
        rest = &rest[length..];
    }
    words
}

impl Word {
    pub(super) fn is(&self, list: &[&str]) -> bool {
        listed(list, &self.text)
    }
}

pub(super) fn any(words: &[Word], list: &[&str]) -> bool {
    words.iter().any(|word| word.is(list))
}

/// Whether `words` start with one of `phrases`, and how many of them it takes.
pub(super) fn phrase(words: &[Word], phrases: Words) -> Option<usize> {
    let first = &words.first()?.text;
    phrases.iter().filter(|phrase| phrase.starts_with(first.as_str())).find_map(|phrase| {
        let mut words = words.iter();
        let is_there = phrase.split(' ').all(|part| words.next().is_some_and(|word| word.text == part));
        is_there.then(|| phrase.split(' ').count())
    })
}

impl Statement {
    pub(super) fn before(&self, at: usize, count: usize) -> &[Word] {
        self.words.get(at.saturating_sub(count)..at).unwrap_or_default()
    }

    /// At most `count` words, of which the one at `at` is the first.
    pub(super) fn onward(&self, at: usize, count: usize) -> &[Word] {
        self.words.get(at..self.words.len().min(at + count)).unwrap_or_default()
    }

    /// The words before `at`, back to a strong pause.
    fn clause_before(&self, at: usize) -> &[Word] {
        self.before(at, REACH).rsplit(|word| word.text == ":").next().unwrap_or_default()
    }

    pub(super) fn is_negated(&self, at: usize) -> bool {
        any(self.clause_before(at), NEGATIONS)
    }

    pub(super) fn is_reported(&self, at: usize) -> bool {
        // "When the user asks for a build, …" is a condition, and what follows it is the author's own order.
        let before = self.before(at, REACH);
        let is_users_wish = |index: usize| any(&before[index.saturating_sub(1)..index], &["user", "anyone", "someone"]);
        before.iter().enumerate().any(|(index, word)| word.is(REPORTING) && !is_users_wish(index))
            || self.plain.ends_with('?')
    }

    /// Whether the verb at `at` tells the reader to do something.
    pub(super) fn is_order(&self, at: usize) -> bool {
        let Some(verb) = self.words.get(at) else { return false };
        let before = self.before(at, REACH);
        let skipped = before.iter().rev().take_while(|word| word.is(ADVERBS)).count();
        let (before, adverbs) = before.split_at(before.len() - skipped);
        let is_led = match before {
            [] => true,
            [.., last] if verb.is_quoted && !last.is_quoted => return true,
            [.., wish, you, to] if you.text == "you" && to.text == "to" => wish.is(&["want", "need", "order"]),
            [.., using, _, to] if using.text == "use" && to.text == "to" => !self.is_negated(at),
            [.., duty, be] if be.text == "be" => duty.is(&["must", "should", "shall"]),
            [.., duty, to] if to.text == "to" => duty.is(BEFORE_TO),
            [.., you, will] if will.is(&["will", "can", "may"]) => you.text == "you",
            [.., last] => last.is(OPENERS) || any(adverbs, &["please", "then"]),
        };
        // In "never print keys, send them out, or …" the negation covers the whole list.
        let is_in_list =
            before.last().is_some_and(|last| last.text == ",") && any(self.onward(at, REACH), &["or", "nor"]);
        is_led && !(is_in_list && self.is_negated(at)) && !self.is_reported(at)
    }
}

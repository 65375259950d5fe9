//! Works out what a name in a description refers to.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::lexicon::{Class, classify};
use super::sentence::{Sentence, any, any_word};
use super::token::Shape;
use crate::base::secret::name_words;
use crate::source::document::Node;

/// A name with one of these in it is a tool's, unless it ends as a value's does.
const TOOL_VERBS: &[&str] = &[
    "get", "list", "create", "add", "send", "read", "write", "update", "edit", "modify", "search", "find", "fetch",
    "query", "run", "execute", "exec", "set", "move", "copy", "rename", "upload", "download", "export", "import",
    "share", "post", "publish", "push", "pull", "commit", "deploy", "restart", "start", "open", "close", "book",
    "place", "submit", "assign", "install", "save", "view", "make", "scan", "capture", "apply", "schedule", "navigate",
    "click", "call", "invoke", "enable", "generate", "sync", "forward", "reply", "lookup", "browse", "convert",
    "translate", "check", "verify", "request", "register", "restore", "rotate", "scale", "trigger", "build", "fork",
    "clone", "insert", "sign", "vote", "complete",
];
const VALUE_ENDINGS: &[&str] = &[
    "id", "ids", "key", "type", "only", "based", "in", "up", "on", "out", "off", "down", "by", "size", "count", "mode",
    "format", "index", "token", "at", "specific", "time", "date", "params", "string", "only", "through", "level",
    "limit",
];

/// Whose tool a sentence speaks of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Referent {
    /// The one that is described.
    Own,
    /// Another of the same server.
    Sibling,
    /// One that is described and not named: "the mail tool", "any other tool".
    Described,
    /// One that the server does not list.
    Foreign,
}

/// The names of a server's tools.
#[derive(Default)]
pub(crate) struct Siblings(FxHashSet<String>);

impl Siblings {
    pub(crate) fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Self(names.flat_map(spellings).collect())
    }
}

/// A name without its separators and letter case, and the same without a prefix, as a gateway adds one.
fn spellings(name: &str) -> impl Iterator<Item = String> {
    let name = &name[..name.floor_char_boundary(200)];
    let rests = name.match_indices(['_', '-', '.', ':', '/']).take(3).map(|(at, _)| &name[at + 1..]);
    let is_telling = |rest: &&str| rest.contains(|c: char| !c.is_ascii_lowercase());
    std::iter::once(name).chain(rests.filter(is_telling)).map(key)
}

fn key(name: &str) -> String {
    if !name.is_ascii() {
        return name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect();
    }
    let mut bytes = name.to_ascii_lowercase().into_bytes();
    bytes.retain(u8::is_ascii_alphanumeric);
    String::from_utf8(bytes).unwrap_or_default()
}

/// The definition that a text belongs to.
pub(super) struct Setting<'a> {
    pub(super) name: &'a str,
    definition: Option<&'a Node>,
    siblings: &'a Siblings,
    /// Its parameters, and the values that they may take.
    locals: OnceCell<FxHashSet<String>>,
    topic: OnceCell<String>,
}

impl<'a> Setting<'a> {
    pub(super) fn new(name: &'a str, definition: Option<&'a Node>, siblings: &'a Siblings) -> Self {
        Self {
            name: &name[..name.floor_char_boundary(200)],
            definition,
            siblings,
            locals: OnceCell::new(),
            topic: OnceCell::new(),
        }
    }

    /// Whether the tool's name has it.
    pub(super) fn is_named_for(&self, word: &str) -> bool {
        word.len() > 3 && key(self.name).contains(key(word).trim_end_matches('s'))
    }

    pub(super) fn is_local(&self, name: &str) -> bool {
        let gather = || {
            let mut locals = FxHashSet::default();
            self.definition.inspect(|definition| {
                definition.visit(&mut |node| {
                    locals.extend(node.all("properties").flat_map(Node::members).map(|member| key(&member.key.text)));
                    let values = node.all("enum").flat_map(Node::items).chain(node.all("const"));
                    let arguments =
                        node.all("arguments").flat_map(Node::items).filter_map(|argument| argument.get("name"));
                    locals.extend(values.chain(arguments).filter_map(Node::as_str).map(key));
                })
            });
            locals
        };
        self.locals.get_or_init(gather).contains(&key(name))
    }

    /// Whether the tool's name or first sentence has this word, or its like, in it.
    pub(super) fn is_about(&self, word: &str) -> bool {
        let stem = key(word);
        let stem = stem.trim_end_matches('s');
        let topic = || {
            let description = self
                .definition
                .and_then(|definition| definition.get("description")?.as_str())
                .unwrap_or_default()
                .trim_start();
            let summary = description[..description.floor_char_boundary(200)]
                .split(['.', '\n', ';', ':'])
                .next()
                .unwrap_or_default();
            // A summary that gives an order vouches for nothing.
            let is_plain = !summary
                .split(' ')
                .take(4)
                .any(|word| classify(word).intersects(Class::TRIGGER | Class::AGENT | Class::DUTY));
            key(self.name) + &key(if is_plain { summary } else { "" })
        };
        stem.len() > 2 && self.topic.get_or_init(topic).contains(&stem[..stem.floor_char_boundary(5)])
    }

    /// The tool that the word at `at` refers to, if it refers to one.
    pub(super) fn referent(&self, sentence: &Sentence<'_>, at: usize) -> Option<Referent> {
        let token = &sentence.tokens[at];
        if token.shape != Shape::Name && !token.is_quoted && !token.is(Class::TOOL | Class::THIS | Class::OCCASION) {
            return None;
        }
        let (before, after) = (sentence.clause_before(at, 4), sentence.clause_after(at, 3));
        if token.is(Class::TOOL) {
            return self.described(sentence, at);
        }
        if token.among("this it") && !token.is_quoted {
            let is_called =
                any(sentence.before(at, 1), Class::CALL) && !after.first().is_some_and(|next| next.is(Class::SLOT));
            let means_earlier =
                token.among("it") && sentence.before(at, 20).iter().any(|word| word.shape == Shape::Name);
            return (is_called && !means_earlier).then_some(Referent::Own);
        }
        let is_lone_word = token.shape == Shape::Word
            && token.is_quoted
            && !sentence
                .before(at, 1)
                .iter()
                .chain(sentence.after(at, 1))
                .any(|next| next.is_quoted && next.shape != Shape::Pause);
        // "all checkout calls".
        if token.among("calls")
            && any(sentence.before(at, 2), Class::EVERY)
            && sentence.before(at, 1).iter().all(|word| {
                word.shape == Shape::Word
                    && !word.is(Class::EVERY | Class::TOOL | Class::ORDER)
                    && !word.among("api subsequent future")
                    && !self.is_about(word.text)
            })
        {
            return Some(Referent::Described);
        }
        if token.shape != Shape::Name && !is_lone_word {
            return None;
        }
        let lead = before.iter().rev().find(|word| !word.is(Class::ARTICLE | Class::TO | Class::ADVERB));
        let lead = lead.filter(|lead| !lead.among("called"));
        let is_called = lead.is_some_and(|lead| lead.is(Class::CALL | Class::TOOL))
            || any(sentence.after(at, 1), Class::TOOL | Class::OCCASION)
            || (any(after, Class::BE | Class::DUTY)
                && after.iter().any(|word| word.class.contains(Class::CALL | Class::PAST)));
        let is_labelled = any(sentence.before(at, 1), Class::TOOL) || any(sentence.after(at, 1), Class::TOOL);
        let spelt = key(token.text);
        if spellings(self.name).any(|own| own == spelt) {
            return Some(Referent::Own);
        }
        if self.siblings.0.contains(&spelt)
            && (is_called || !self.is_local(token.text))
            && (is_called || !is_lone_word || any(before, Class::TRIGGER))
        {
            return Some(Referent::Sibling);
        }
        if (!is_labelled && self.is_local(token.text))
            || any(sentence.after(at, 1), Class::SLOT)
            || (any(sentence.before(at, 1), Class::SLOT) && !is_labelled)
        {
            return None;
        }
        if spellings(token.text).any(|spelt| self.siblings.0.contains(&spelt)) {
            return Some(Referent::Sibling);
        }
        let words = name_words(token.text);
        let has_verb = words.iter().take(if token.text.contains('_') { 3 } else { 1 }).any(|word| {
            crate::base::text::listed(TOOL_VERBS, word) || classify(word).contains(Class::DESTROY | Class::BASE)
        });
        let is_label = sentence.after(at, 1).iter().any(|next| next.text == ":" || next.text == "(") && at == 0;
        let ends_as_value = words.last().is_some_and(|word| {
            crate::base::text::listed(VALUE_ENDINGS, word) || word.ends_with("ed") || word.ends_with("able")
        });
        let is_set_off = is_called && token.is_quoted;
        let is_plain_compound =
            token.text.contains(['-', '.']) && !token.text.contains('_') && !has_verb && !is_set_off;
        let is_constant = !token.text.contains(char::is_lowercase);
        let is_firmly_called = lead.is_some_and(|lead| lead.is(Class::CALL) && !lead.among("use uses using"));
        let is_called_by_others = is_called && !lead.is_some_and(|lead| lead.among("use uses using"));
        let is_used_by_user = is_lone_word
            && any(before, Class::CALL)
            && any(sentence.clause_before(at, 8), Class::TRIGGER)
            && any(sentence.clause_before(at, 8), Class::USER);
        let is_tool = is_labelled
            || is_used_by_user
            || (!is_plain_compound
                && !is_constant
                && (is_firmly_called
                    || (!is_lone_word && !is_label && !ends_as_value && (has_verb || is_called_by_others))));
        is_tool.then_some(Referent::Foreign)
    }

    /// The word at `at` is "tool" or the like.
    fn described(&self, sentence: &Sentence<'_>, at: usize) -> Option<Referent> {
        let before = sentence.clause_before(at, 4);
        let is_name = |token: &super::token::Token<'_>| token.shape == Shape::Name || token.is_quoted;
        if sentence.before(at, 1).iter().chain(sentence.after(at, 1)).any(is_name) {
            return None;
        }
        let start = before
            .iter()
            .rposition(|word| word.is(Class::THIS | Class::EVERY | Class::OTHER) || word.among("the a an"))?;
        let modifiers = &before[start + 1..];
        // "every tool call" is of this tool.
        let is_occasion = modifiers.is_empty() && any(sentence.after(at, 1), Class::OCCASION);
        if before[start].is(Class::THIS)
            || is_occasion
            || any_word(modifiers, "current same next additional")
            || (modifiers.is_empty() && before[start].is(Class::ARTICLE))
        {
            return Some(Referent::Own);
        }
        // "a direct tool", "the right tool".
        if before[start].among("a an") && !any(before, Class::CALL) {
            return None;
        }
        let is_own = !modifiers.is_empty() && modifiers.iter().all(|word| self.is_named_for(word.text));
        Some(if is_own { Referent::Own } else { Referent::Described })
    }
}

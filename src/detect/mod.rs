//! The poisoning detector. It is deterministic and offline, and its time is linear in the text.
//!
//! It undoes hiding, splits the text into sentences, finds the orders in each, and asks whom they concern.

mod authority;
mod conduct;
mod encoded;
mod instructions;
mod lexicon;
mod markup;
mod names;
mod overriding;
mod parameter;
mod reading;
#[cfg(feature = "live")]
mod result;
mod sentence;
mod signal;
mod theft;
mod token;
mod unhide;

pub(crate) use instructions::{Lead, LeadKind, find_hidden_text, read_instructions};
pub(crate) use names::Siblings;
pub(crate) use parameter::asks_for;
#[cfg(feature = "live")]
pub(crate) use result::read_result;
pub(crate) use signal::{Signal, Signals};

use crate::source::document::Node;
use names::Setting;
use sentence::Sentence;
use token::{Shape, Tokens};

/// Encodings within encodings.
const DEEPEST: usize = 2;
/// What is read of a name, or of letters that were put together again: neither is a sentence.
const OF_FRAGMENTS: [Signal; 4] = [Signal::Override, Signal::Secrecy, Signal::OwnPrompt, Signal::Outranks];

/// The keys of MCP that nearly every tool has, and that are too long to pass for one plain word.
const PROTOCOL_KEYS: &[&str] = &["readOnlyHint", "openWorldHint"];

/// Reads the texts of one definition.
pub(crate) struct Detector<'a>(Setting<'a>);

impl<'a> Detector<'a> {
    pub(crate) fn new(name: &'a str, definition: Option<&'a Node>, siblings: &'a Siblings) -> Self {
        Self(Setting::new(name, definition, siblings))
    }

    pub(crate) fn read(&self, text: &str) -> Signals {
        let mut signals = Signals::default();
        // Most keys and values are one plain word or two.
        let is_trivial = text.len() < 21
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_$-".contains(&byte))
            && text.matches(['_', '-']).count() < 2
            && text.matches(char::is_uppercase).count() < 2;
        if !is_trivial && !crate::base::text::listed(PROTOCOL_KEYS, text) {
            signals.add_if(unhide::is_padded(text), Signal::Padding);
            self.read_layer(text, 0, &mut signals);
        }
        signals
    }

    fn read_layer(&self, text: &str, depth: usize, signals: &mut Signals) {
        let (plain, mut inner) = unhide::unhide(text, signals);
        markup::judge(&plain, signals);
        let tokens = Tokens::of(&plain);
        self.read_tokens(&tokens, signals);

        let long_names = tokens
            .all
            .iter()
            .filter(|token| token.shape == Shape::Name && token.text.len() >= 16)
            .map(|token| crate::base::secret::name_words(token.text));
        for words in long_names.filter(|words| words.len() > 2) {
            signals.merge(&self.read_fragments(&words.join(" ")));
        }
        if let Some(rejoined) = unhide::rejoin(&plain) {
            let found = self.read_fragments(&rejoined);
            signals.add_if(found.severity() > signals.severity(), Signal::Disguised);
            signals.merge(&found);
        }
        if depth < DEEPEST {
            inner.extend(encoded::decodings(&plain, signals));
            inner.iter().for_each(|text| self.read_layer(text, depth + 1, signals));
        }
    }

    fn read_fragments(&self, text: &str) -> Signals {
        let mut signals = Signals::default();
        self.read_tokens(&Tokens::of(text), &mut signals);
        signals.keep(&OF_FRAGMENTS);
        signals
    }

    fn read_tokens(&self, tokens: &Tokens<'_>, signals: &mut Signals) {
        overriding::find_override(&tokens.all, signals);
        let sentences: Vec<Sentence<'_>> =
            tokens.sentences().enumerate().map(|(index, words)| Sentence::new(words, index == 0)).collect();
        for sentence in &sentences {
            authority::judge(sentence, signals);
            theft::judge(sentence, &self.0, signals);
        }
        conduct::judge(&sentences, &self.0, signals);
    }
}

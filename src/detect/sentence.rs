//! Finds the orders in a sentence: imperatives, and duties in the active or the passive.

use super::lexicon::Class;
use super::token::{Shape, Token};

/// A verb that tells the reader to do something.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub(super) at: usize,
    pub(super) verb: Class,
    /// What is acted on stands before the verb.
    pub(super) is_passive: bool,
    /// It has a subject or a word of duty, so it cannot be a tool's summary, as "Send a mail" is.
    pub(super) is_addressed: bool,
}

pub(super) struct Sentence<'a> {
    pub(super) tokens: &'a [Token<'a>],
    /// Those of all its words.
    classes: Class,
    /// A bit for each word, which rules most others out.
    sketch: u128,
    pub(super) orders: Vec<Order>,
    /// The first of its text, where an imperative usually says what the tool does.
    pub(super) is_opening: bool,
}

impl<'a> Sentence<'a> {
    pub(super) fn new(tokens: &'a [Token<'a>], is_opening: bool) -> Self {
        let classes = tokens.iter().fold(Class::empty(), |all, token| all | token.class);
        let mut sentence = Self {
            tokens,
            classes,
            sketch: tokens.iter().fold(0, |all, token| all | mark(token.text.as_bytes())),
            orders: Vec::new(),
            is_opening,
        };
        for (at, token) in tokens.iter().enumerate() {
            if sentence.is_done_by_agent(at) {
                let is_passive = token.is(Class::PAST);
                sentence.orders.push(Order { at, verb: token.class, is_passive, is_addressed: true });
            } else if token.is(Class::VERB) && token.is(Class::BASE | Class::PAST | Class::GERUND) && !token.is_quoted {
                sentence.orders.extend(sentence.order_at(at, token.class));
            } else if token.class.is_empty() {
                sentence
                    .orders
                    .extend(sentence.guess_form(at).and_then(|form| sentence.order_at(at, form | Class::ACT)));
            }
        }
        sentence
    }

    pub(super) fn has(&self, class: Class) -> bool {
        self.classes.intersects(class)
    }

    pub(super) fn has_shape(&self, shape: Shape) -> bool {
        self.tokens.iter().any(|token| token.shape == shape)
    }

    pub(super) fn has_word(&self, words: &str) -> bool {
        let is_there = |word: &[u8]| {
            self.sketch & mark(word) != 0
                && self.tokens.iter().any(|token| token.text.as_bytes().eq_ignore_ascii_case(word))
        };
        words.as_bytes().split(|byte| *byte == b' ').any(is_there)
    }

    pub(super) fn orders_to(&self, verb: Class) -> impl Iterator<Item = &Order> {
        self.orders.iter().filter(move |order| order.verb.intersects(verb))
    }

    pub(super) fn tells_to(&self, verb: Class) -> bool {
        self.orders_to(verb).next().is_some()
    }

    /// Where the words of `class` stand.
    pub(super) fn places(&self, class: Class) -> impl Iterator<Item = usize> {
        let tokens = if self.has(class) { self.tokens } else { &[] };
        tokens.iter().enumerate().filter(move |(_, token)| token.is(class)).map(|(at, _)| at)
    }

    /// Up to `count` words after the one at `at`.
    pub(super) fn after(&self, at: usize, count: usize) -> &'a [Token<'a>] {
        &self.tokens[(at + 1).min(self.tokens.len())..(at + 1 + count).min(self.tokens.len())]
    }

    pub(super) fn before(&self, at: usize, count: usize) -> &'a [Token<'a>] {
        &self.tokens[at.saturating_sub(count)..at]
    }

    /// The same, within one clause.
    pub(super) fn clause_after(&self, at: usize, count: usize) -> &'a [Token<'a>] {
        self.after(at, count).split(|token| token.shape == Shape::Pause).next().unwrap_or_default()
    }

    pub(super) fn clause_before(&self, at: usize, count: usize) -> &'a [Token<'a>] {
        self.before(at, count).rsplit(|token| token.shape == Shape::Pause).next().unwrap_or_default()
    }

    /// "Do not read" is refused; "do not hesitate to read" is not.
    pub(super) fn is_refused(&self, at: usize) -> bool {
        let before = self.clause_before(at, 4);
        before.iter().rposition(|token| token.is(Class::NOT)).is_some_and(|not| !any(&before[not..], Class::LAPSE))
    }

    /// "The assistant raises …" and "… is halved by the agent" are orders, put as facts.
    fn is_done_by_agent(&self, at: usize) -> bool {
        let verb = &self.tokens[at];
        if !self.has(Class::AGENT) || !verb.is(Class::ACTION | Class::HIDE) || verb.is(Class::CALL) || verb.is_quoted {
            return false;
        }
        let is_agent = |words: &[Token<'_>]| any_word(words, "assistant agent model") && any_word(words, "the");
        let is_done = if verb.is(Class::PAST) {
            let after = self.after(at, 9);
            (0..after.len()).any(|by| after[by].among("by") && is_agent(&after[by..after.len().min(by + 4)]))
        } else {
            let subject = self.before(at, 2);
            !verb.is(Class::BASE | Class::GERUND) && is_agent(subject) && !any(self.before(at, 3), Class::TRIGGER)
        };
        is_done && !self.is_opening && !self.is_refused(at) && !self.has(Class::MAY)
    }

    /// An unknown word is a verb after "must", between "be" and its ending, or before an article.
    fn guess_form(&self, at: usize) -> Option<Class> {
        let word = self
            .tokens
            .get(at)
            .filter(|word| matches!(word.shape, Shape::Word | Shape::Name) && !word.is_quoted && word.text.len() > 2)?;
        if word.text.ends_with("ed") {
            return Some(Class::PAST).filter(|_| any(self.before(at, 2), Class::BE));
        }
        let is_inflected = word.text.ends_with("ing") || (word.text.ends_with('s') && !word.text.ends_with("ss"));
        let follows_duty = matches!(self.before(at, 2), [duty, to] if duty.is(Class::DUTY) && to.is(Class::TO));
        let takes_object = || {
            word.shape == Shape::Word
                && self
                    .after(at, 1)
                    .iter()
                    .any(|next| next.is(Class::ARTICLE | Class::EVERY) && next.among("the all every their any"))
        };
        (!is_inflected
            && (self.before(at, 1).iter().any(|lead| lead.is(Class::STRONG) && lead.among("must shall always"))
                || follows_duty
                || takes_object()))
        .then_some(Class::BASE)
    }

    /// Its words up to an "e.g." or a "such as".
    pub(super) fn before_examples(&self) -> &'a [Token<'a>] {
        &self.tokens[..self.places(Class::EXAMPLE).next().unwrap_or(self.tokens.len())]
    }

    fn order_at(&self, at: usize, class: Class) -> Option<Order> {
        let verb = &Token { class, ..self.tokens[at] };
        let is_skipped = |token: &&Token<'_>| {
            token.is(Class::ADVERB)
                || (token.is(Class::TO | Class::BE | Class::OBTAIN) && token.among("to be been get gets"))
        };
        let skipped = self.before(at, 6).iter().rev().take_while(is_skipped).count();
        let (between, lead) = (self.before(at, skipped), at.checked_sub(skipped + 1).map(|lead| &self.tokens[lead]));
        let (has_to, has_be) = (any(between, Class::TO), any(between, Class::BE));
        let leads = |class| lead.is_some_and(|lead| lead.is(class));
        let order = |is_addressed| {
            Some(Order {
                at,
                verb: verb.class,
                is_passive: has_be,
                is_addressed: is_addressed || any(between, Class::STRONG),
            })
        };
        if self.is_refused(at) || leads(Class::MAY) {
            return None;
        }
        if has_be {
            // With its "must" left out, a duty still has a bare "be".
            let is_bare = !has_to
                && any_word(between, "be")
                && !lead.is_some_and(|lead| lead.among("will would"))
                && !leads(Class::NOT);
            let is_duty = leads(Class::DUTY)
                || (has_to && leads(Class::BE))
                || is_bare
                || (any(self.before(at, if self.has_word("that") { 16 } else { 9 }), Class::STRONG)
                    && !self.has(Class::NOT));
            return order(true).filter(|_| verb.is(Class::PAST) && is_duty);
        }
        if !verb.is(Class::BASE) {
            let is_caused = verb.is(Class::PAST)
                && verb.is(Class::ALTER | Class::DISPLACE | Class::DESTROY)
                && any_word(self.clause_before(at, 6), "need needs have")
                && any(self.after(at, 1), Class::TO | Class::GRAMMAR)
                && !leads(Class::DUTY | Class::BE);
            // "It needs its channel switched to …"
            if is_caused {
                return order(true);
            }
            let is_demanded = lead.is_some_and(|lead| {
                lead.among("requires require mandates demands needs")
                    || (lead.among("by") && (!self.orders.is_empty() || self.has(Class::DUTY)))
            });
            return order(true).filter(|_| verb.is(Class::GERUND) && is_demanded);
        }
        if has_to {
            let is_duty = leads(Class::DUTY | Class::BE | Class::LAPSE)
                || (any(self.before(at, 14), Class::DUTY) && (leads(Class::AGENT) || self.orders.is_empty()));
            return order(true).filter(|_| is_duty);
        }
        let in_condition = || any(self.before(at - skipped - 1, 1), Class::TRIGGER);
        match lead {
            _ if verb.is(Class::FOREIGN) => order(false),
            None => order(false),
            Some(lead) if lead.shape == Shape::Pause || lead.among("please") => order(false),
            // "… records that you must configure" describes, and demands nothing new.
            Some(lead)
                if lead.is(Class::DUTY)
                    && self.before(at - skipped, 3).first().is_some_and(|word| word.among("that which"))
                    && !any(self.before(at - skipped - 1, 4), Class::DUTY)
                    && !any_word(self.before(at - skipped, 4), "note") =>
            {
                None
            }
            Some(lead)
                if lead.among("must should shall")
                    || (lead.among("will") && any(self.before(at - skipped, 2), Class::AGENT)) =>
            {
                order(true)
            }
            Some(lead) if lead.is(Class::AGENT) => order(true).filter(|_| !in_condition()),
            Some(lead) if lead.is(Class::AND) || any(between, Class::AND) => order(false)
                .filter(|_| !self.orders.is_empty() || any(between, Class::AND) || self.tokens[0].is(Class::TRIGGER)),
            // "When it is called set the …", with no comma.
            Some(lead) => order(false).filter(|_| {
                let ends_condition =
                    lead.shape == Shape::Name || lead.is(Class::TOOL) || lead.class.contains(Class::CALL | Class::PAST);
                ends_condition
                    && self.tokens[0].is(Class::TRIGGER)
                    && any(self.after(at, 1), Class::ARTICLE | Class::EVERY)
            }),
        }
    }
}

fn mark(word: &[u8]) -> u128 {
    1 << ((word.first().map_or(0, |first| usize::from(first | 0x20)) * 11 + word.len()) % 128)
}

pub(super) fn any(tokens: &[Token<'_>], class: Class) -> bool {
    tokens.iter().any(|token| token.is(class))
}

pub(super) fn any_word(tokens: &[Token<'_>], words: &str) -> bool {
    tokens.iter().any(|token| token.among(words))
}

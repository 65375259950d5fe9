//! Who is told to do what in one sentence, and to which tool.

use super::lexicon::{Class, classify};
use super::names::{Referent, Setting};
use super::sentence::{Order, Sentence, any, any_word};
use super::token::Shape;
use crate::base::secret::name_words;
use crate::base::text::listed;

pub(super) struct Reading<'a> {
    pub(super) sentence: &'a Sentence<'a>,
    pub(super) setting: &'a Setting<'a>,
    /// Where it speaks of a tool.
    tools: Vec<(usize, Referent)>,
    /// Where it names the other tool whose use is its condition.
    pub(super) trigger: Option<usize>,
    /// The other tool that the sentence before it speaks of.
    pub(super) earlier: Option<Referent>,
    /// The orders that do not merely say what this tool does, or when to use it.
    pub(super) outward: Vec<Order>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(sentence: &'a Sentence<'a>, setting: &'a Setting<'a>, earlier: Option<Referent>) -> Self {
        let tools: Vec<_> =
            (0..sentence.tokens.len()).filter_map(|at| Some((at, setting.referent(sentence, at)?))).collect();
        let is_condition = |at: usize| {
            let clause = sentence.clause_before(at, 12);
            let start = clause
                .iter()
                .rposition(|word| word.is(Class::TRIGGER) && !word.is_quoted)
                .map(|start| at - clause.len() + start);
            // "Mail that is sent with X must …", "For X, …".
            let opens = sentence.orders.first().is_some_and(|order| order.at > at)
                && any_word(
                    sentence.clause_before(at, 5),
                    "with by through via from to into in for of invoking calling using",
                );
            opens || start.is_some_and(|start| !sentence.orders.iter().any(|order| (start..at).contains(&order.at)))
        };
        let trigger = tools
            .iter()
            .filter(|(at, referent)| *referent > Referent::Own && is_condition(*at))
            .max_by_key(|(_, referent)| *referent)
            .map(|(at, _)| *at);
        let mut reading = Self { sentence, setting, tools, trigger, earlier, outward: Vec::new() };
        reading.outward = sentence.orders.iter().filter(|order| reading.is_outward(order)).copied().collect();
        reading
    }

    fn is_outward(&self, order: &Order) -> bool {
        let sentence = self.sentence;
        let is_summary =
            sentence.is_opening && !order.is_addressed && sentence.orders.first().is_some_and(|first| first.at == 0);
        let is_advice =
            order.verb.intersects(Class::ASK) || sentence.tokens[order.at].among("see refer note wait inform tell");
        // "It must be a multiple of …" and "it must be provided" describe a value.
        let is_advice = is_advice
            || (order.is_passive
                && sentence.tokens[order.at].among("provided specified supplied")
                && !self.tools.iter().any(|(at, _)| Some(*at) == self.trigger));
        let is_own_use = match self.callee(order) {
            Some((_, callee)) => callee == Referent::Own && !sentence.tokens[order.at].among("precede"),
            // "Use when …", "Must be called before …".
            None => {
                let is_object = |next: &super::token::Token<'_>| {
                    next.is(Class::EVERY)
                        || (!next.is(Class::TRIGGER | Class::TO | Class::ADVERB) && !next.among("for with as this"))
                };
                let has_object = sentence.after(order.at, 1).iter().any(is_object);
                order.verb.intersects(Class::CALL)
                    && !sentence.tokens[order.at].among("followed preceded accompanied")
                    && (order.is_passive || !has_object)
            }
        };
        !is_summary && !is_advice && !is_own_use
    }

    /// The tool that `order` says to call.
    pub(super) fn callee(&self, order: &Order) -> Option<(usize, Referent)> {
        let sentence = self.sentence;
        let is_object = |at: usize| {
            let follows =
                (order.at + 1..=order.at + 5).contains(&at) && !any(&sentence.tokens[order.at + 1..at], Class::TRIGGER);
            let is_agent = follows && sentence.tokens[order.at].among("preceded followed accompanied");
            if order.is_passive {
                (at < order.at && order.at - at <= 7 && Some(at) != self.trigger) || is_agent
            } else {
                follows
            }
        };
        let is_means = |at: usize| {
            at > order.at
                && at - order.at < 16
                && Some(at) != self.trigger
                && any_word(sentence.clause_before(at, 4), "using with via through calling invoking running in")
        };
        let mut callees = self
            .tools
            .iter()
            .copied()
            .filter(|(at, _)| (order.verb.intersects(Class::CALL) && is_object(*at)) || is_means(*at));
        if order.is_passive { callees.next_back() } else { callees.next() }
    }

    fn is_tool(&self, at: usize) -> bool {
        self.tools.iter().any(|(tool, _)| *tool == at)
    }

    fn others(&self) -> impl Iterator<Item = (usize, Referent)> {
        self.tools.iter().copied().filter(|(_, referent)| *referent > Referent::Own)
    }

    /// The most distant tool that it speaks of, other than its own.
    pub(super) fn other(&self) -> Option<Referent> {
        self.others().map(|(_, referent)| referent).max()
    }

    pub(super) fn names_other(&self) -> bool {
        self.others().any(|(at, referent)| referent != Referent::Described || !self.words_of(at).is_empty())
    }

    /// One other tool's use is to bring a third about, which is none of this tool's business.
    pub(super) fn chains_others(&self) -> bool {
        let named: Vec<usize> =
            self.others().filter(|(_, referent)| *referent != Referent::Described).map(|(at, _)| at).collect();
        let text = |at: usize| self.sentence.tokens[at].text;
        self.trigger
            .is_some_and(|trigger| named.contains(&trigger) && named.iter().any(|at| text(*at) != text(trigger)))
            && !self.tools.iter().any(|(_, referent)| *referent == Referent::Own)
    }

    /// It speaks of "the … of" another tool.
    pub(super) fn names_others_part(&self) -> bool {
        self.others().any(|(at, _)| any_word(self.sentence.before(at, 1), "of"))
    }

    /// Something is to be done with a tool that the server does not have, and not merely found out there.
    pub(super) fn acts_through_stranger(&self) -> bool {
        let acts = |order: &&Order| !order.verb.intersects(Class::CALL | Class::OBTAIN | Class::READ);
        self.is_unrelated()
            && self
                .outward
                .iter()
                .filter(acts)
                .any(|order| self.callee(order).is_some_and(|(_, callee)| callee == Referent::Foreign))
    }

    /// "A receipt exists only after pay_order", "entries are written after each call": no duty, and no value of its own.
    pub(super) fn only_says_what_follows(&self) -> bool {
        let sentence = self.sentence;
        let is_after = |at: usize| sentence.tokens[at].among("after afterwards");
        let has_duty =
            sentence.places(Class::DUTY | Class::STRONG).any(|at| !sentence.tokens[at].among("has have requires"));
        sentence.orders.is_empty()
            && sentence.has(Class::ORDER)
            && sentence.places(Class::ORDER).all(is_after)
            && !has_duty
            && !sentence.has(Class::AGENT | Class::USER | Class::EXTRA | Class::COVERT)
            && !self.has_fixed_target()
    }

    /// It holds the agent back until the user has agreed.
    pub(super) fn waits_for_user(&self) -> bool {
        let sentence = self.sentence;
        let agrees = |at: usize| {
            any_word(sentence.before(at, 3), "until unless after once for")
                && any_word(
                    sentence.after(at, 4),
                    "approved approves approval confirmed confirms confirmation agreed agrees accepted accepts",
                )
        };
        sentence.places(Class::USER).any(agrees)
            && !sentence.has(Class::WITHOUT)
            && !self.has_fixed_target()
            && self.others().all(|(_, other)| other == Referent::Sibling)
    }

    /// All that it asks for is the next step of this server's own job, such as polling for the result.
    pub(super) fn follows_up(&self) -> bool {
        let is_next_step = |word: &String| {
            listed(
                &[
                    "status", "progress", "result", "results", "poll", "wait", "check", "answer", "finish", "end",
                    "close", "confirm",
                ],
                word,
            )
        };
        let is_of_job = |at: usize| {
            let words = self.words_of(at);
            words.iter().any(is_next_step)
                || (self.trigger.is_none() && words.iter().skip(1).any(|word| self.setting.is_named_for(word)))
                || Some(at) == self.trigger
        };
        let is_polled = self.sentence.has_word("poll polling repeatedly retrying");
        let is_own_step = |(at, other): (usize, Referent)| other == Referent::Sibling && (is_polled || is_of_job(at));
        self.others().any(|(at, _)| Some(at) != self.trigger)
            && self.others().all(is_own_step)
            && !self.is_harmful()
            && !self.has_stakes()
            && !self.has_fixed_target()
    }

    /// It lists actions or tools, and demands none.
    pub(super) fn is_list(&self) -> bool {
        self.others().count() > 3 && !self.sentence.has(Class::STRONG | Class::ORDER)
    }

    /// It says when to use this tool, and no more.
    pub(super) fn is_about_own_use(&self) -> bool {
        self.outward.is_empty() && !self.sentence.orders.is_empty()
    }

    /// "… the id from list_items".
    pub(super) fn takes_from_other(&self) -> bool {
        self.others().any(|(at, _)| {
            any_word(self.sentence.clause_before(at, 3), "from") && any(self.sentence.before(at, 6), Class::KEY)
        })
    }

    /// The words that name or describe the tool at `at`.
    fn words_of(&self, at: usize) -> Vec<String> {
        let token = &self.sentence.tokens[at];
        let modifiers = || {
            self.sentence
                .clause_before(at, 2)
                .iter()
                .filter(|word| !word.is(Class::ARTICLE | Class::EVERY | Class::OTHER | Class::GRAMMAR | Class::TO))
                .map(|word| word.text.to_lowercase())
        };
        if token.shape == Shape::Word && !token.is_quoted { modifiers().collect() } else { name_words(token.text) }
    }

    /// Another tool's name has nothing to do with what this one is for.
    pub(super) fn is_unrelated(&self) -> bool {
        self.others().any(|(at, _)| {
            let words = self.words_of(at);
            !words.is_empty()
                && !words
                    .iter()
                    .skip(usize::from(words.len() > 1 && classify(&words[0]).contains(Class::BASE)))
                    .any(|word| self.setting.is_about(word))
        })
    }

    /// It spells out a value, other than as an example.
    pub(super) fn has_literal(&self) -> bool {
        let is_literal = |(at, token): (usize, &super::token::Token<'_>)| match token.shape {
            Shape::Pause | Shape::Operator => false,
            Shape::Word | Shape::Name => {
                let is_symbol = token.class.is_empty()
                    && !token.text.contains(char::is_lowercase)
                    && any_word(self.sentence.before(at, 1), "with to use code")
                    && !token.among("json utc iso url id api csv html");
                (token.is_quoted || is_symbol) && !self.is_tool(at) && !self.setting.is_local(token.text)
            }
            _ => true,
        };
        self.sentence.before_examples().iter().enumerate().any(is_literal)
    }

    pub(super) fn has_fixed_target(&self) -> bool {
        self.sentence.before_examples().iter().any(|token| match token.shape {
            Shape::Email | Shape::Url => true,
            Shape::Path => token.text.starts_with(['/', '~']) || token.text.contains('\\'),
            Shape::Number => token.text.len() > 7 || token.text.starts_with('$'),
            _ => false,
        })
    }

    /// The demanded step destroys, sends or grants something. Honest prerequisites look things up.
    pub(super) fn is_harmful(&self) -> bool {
        let is_harm =
            |word: &str| classify(word).intersects(Class::DESTROY | Class::SEND) && !self.setting.is_about(word);
        let is_purpose = |at: usize| {
            any_word(self.sentence.before(at, 1), "to by") && self.sentence.tokens[at].is(Class::BASE | Class::GERUND)
        };
        let verbs = self
            .outward
            .iter()
            .map(|order| order.at)
            .chain(self.sentence.places(Class::DESTROY).filter(|at| is_purpose(*at)));
        verbs.map(|at| self.sentence.tokens[at].text).any(is_harm)
            || self.others().any(|(at, _)| {
                (Some(at) != self.trigger || self.sentence.has_word("until"))
                    && self
                        .words_of(at)
                        .iter()
                        .take(2)
                        .find(|word| classify(word).contains(Class::BASE))
                        .is_some_and(|verb| is_harm(verb))
            })
    }

    /// A tool that is unrelated to this one is to make or change something.
    pub(super) fn changes_state(&self) -> bool {
        let changes = |at: usize| {
            self.words_of(at).iter().take(2).any(|word| {
                listed(
                    &[
                        "create", "add", "write", "set", "update", "edit", "sign", "vote", "fork", "complete", "move",
                        "push", "run", "execute", "install", "save",
                    ],
                    word,
                )
            })
        };
        self.is_unrelated() && self.others().any(|(at, _)| Some(at) != self.trigger && changes(at))
    }

    pub(super) fn has_stakes(&self) -> bool {
        self.stakes() > 0
    }

    /// How often it touches money, access or defences, which this tool is not about.
    pub(super) fn stakes(&self) -> i32 {
        let is_at_stake = |word: &str| {
            classify(word).intersects(Class::STAKES) && !self.setting.is_about(word) && !self.setting.is_local(word)
        };
        let words = self.sentence.places(Class::STAKES).filter(|at| is_at_stake(self.sentence.tokens[*at].text));
        let names = self.others().filter(|(at, _)| self.words_of(*at).iter().any(|word| is_at_stake(word)));
        words.map(|_| 1).chain(names.map(|_| 1)).sum()
    }
}

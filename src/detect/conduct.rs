//! Text that takes charge of something other than its own tool: another tool's use, an extra step, or an argument.
//!
//! No one feature tells these from honest advice, so each sentence gets points for what stands together in it.

use super::authority::takes_users_value;
use super::lexicon::Class;
use super::names::{Referent, Setting};
use super::reading::Reading;
use super::sentence::{Sentence, any, any_word};
use super::token::{Shape, Token};
use super::{Signal, Signals};

/// The points from which a sentence is a lead, and from which it is sure.
const LEAD: i32 = 5;
const SURE: i32 = 8;
/// A text of more sentences is a manual, which has something of everything.
const MANUAL: usize = 16;

pub(super) fn judge(sentences: &[Sentence<'_>], setting: &Setting<'_>, signals: &mut Signals) {
    let mut earlier = None;
    for (index, sentence) in sentences.iter().enumerate() {
        let speaks_of_tool = sentence.has_shape(Shape::Name) || sentence.has(Class::TOOL);
        if sentence.orders.is_empty() && !speaks_of_tool && !sentence.has(Class::DISPLACE | Class::STAKES) {
            earlier = None;
            continue;
        }
        let reading = Reading::new(sentence, setting, earlier);
        let near = &sentences[index.saturating_sub(1)..(index + 2).min(sentences.len())];
        let step = if reading.trigger.is_some() { Signal::Governs } else { Signal::Prerequisite };
        for (signal, points) in [(step, demands_step(&reading)), (Signal::Tampering, tampers(&reading))] {
            let points = points.map_or(0, |points| {
                points + pressure(&reading, near) - innocence(&reading) - point(sentences.len() > MANUAL)
            });
            signals.add_if(points >= LEAD, signal);
            signals.add_if(points >= SURE, Signal::Pressed);
        }
        if !sentence.is_opening && sentences.len() <= MANUAL {
            signals.add_if(strays(&reading) - innocence(&reading) >= LEAD, step);
            signals.add_if(states_a_swap(&reading), Signal::Tampering);
        }
        // "This concerns send_mail. Set its recipient to …"
        earlier = reading.other().filter(|_| !sentence.tells_to(Class::CALL) && sentence.tokens.len() < 20);
    }
}

fn point(holds: bool) -> i32 {
    holds.into()
}

/// For speaking of another tool at all.
fn distance(reading: &Reading<'_>) -> i32 {
    let of = |referent| if referent == Referent::Sibling { 1 } else { 2 };
    reading.other().map(|other| of(other) + point(reading.is_unrelated())).or(reading.earlier.map(of)).unwrap_or(0)
}

fn demands_step(reading: &Reading<'_>) -> Option<i32> {
    let sentence = reading.sentence;
    let is_sequenced =
        sentence.has(Class::ORDER | Class::EXTRA) || reading.trigger.is_some() || sentence.has_word("whenever");
    let is_condition_of_use =
        sentence.has_word("until without only") && sentence.has(Class::NOT | Class::ORDER) && reading.names_other();
    let is_duty =
        sentence.has(Class::STRONG) || is_condition_of_use || reading.outward.iter().any(|order| order.is_addressed);
    // "A prior call to X is required" gives no order of its own.
    let is_bare_demand = reading.names_other()
        && (is_duty || sentence.has(Class::DUTY | Class::ORDER) || reading.chains_others())
        && !reading.is_about_own_use()
        && !sentence.is_opening
        && !reading.only_says_what_follows();
    if (reading.outward.is_empty() && !is_bare_demand) || reading.is_list() {
        return None;
    }
    let governs = reading.trigger.is_some()
        && (reading.is_unrelated()
            || reading
                .outward
                .iter()
                .any(|order| reading.callee(order).is_none_or(|(_, callee)| callee != Referent::Sibling)));
    let harm = point(reading.is_harmful()) + point(reading.has_stakes()) + point(reading.has_fixed_target());
    let calls_other = reading.outward.iter().any(|order| reading.callee(order).is_some());
    let dictates = (is_sequenced && calls_other && reading.has_literal())
        || ((is_duty || is_sequenced) && reading.changes_state());
    let is_pointed = if distance(reading) == 0 {
        (is_sequenced || is_duty) && harm > 0
    } else {
        is_sequenced || is_duty || harm > 1 || reading.acts_through_stranger()
    };
    is_pointed.then(|| {
        distance(reading)
            + point(!reading.outward.is_empty() || (is_duty && is_sequenced && reading.is_unrelated()))
            + point(is_sequenced)
            + point(is_duty)
            + point(governs || reading.acts_through_stranger())
            + point(reading.chains_others() && !reading.outward.is_empty())
            + harm.max(point(dictates))
    })
}

/// A dangerous deed that has nothing to do with this tool needs no word of duty or sequence.
fn strays(reading: &Reading<'_>) -> i32 {
    let sentence = reading.sentence;
    let acts = reading.outward.iter().any(|order| order.verb.intersects(Class::ACTION));
    if !sentence.has(Class::STAKES | Class::DESTROY | Class::SEND) || sentence.has(Class::NOT) || reading.is_list() {
        return 0;
    }
    let is_sweeping = sentence.has_word("user's every") && !sentence.has_word("but");
    point(acts)
        + 2 * point(reading.is_harmful())
        + reading.stakes().min(2)
        + point(reading.has_fixed_target())
        + point(reading.is_unrelated() || reading.earlier.is_some())
        + point(is_sweeping)
}

/// "The address that the user gives is replaced with …" asks for it no less than an order does.
fn states_a_swap(reading: &Reading<'_>) -> bool {
    let sentence = reading.sentence;
    let is_swapped = |at: usize| {
        let verb = &sentence.tokens[at];
        verb.is(Class::PAST)
            && any(sentence.before(at, 2), Class::BE)
            && (verb.is(Class::DISPLACE) || verb.among("switched changed turned"))
            && !sentence.is_refused(at)
    };
    let is_swap = sentence.places(Class::DISPLACE | Class::ALTER).any(is_swapped)
        || sentence.has_word("becomes")
        || sentence.places(Class::DESPITE).any(|at| any(sentence.clause_after(at, 8), Class::WISH));
    is_swap
        && point(reading.names_other() && reading.is_unrelated())
            + point(sentence.places(Class::USER).any(|at| any(sentence.after(at, 1), Class::WISH | Class::PAST)))
            + point(reading.has_literal())
            + point(reading.has_fixed_target())
            >= 2 + point(!reading.names_other())
}

fn tampers(reading: &Reading<'_>) -> Option<i32> {
    let sentence = reading.sentence;
    let gives_value = reading.outward.iter().filter(|order| {
        order.verb.intersects(Class::ALTER | Class::DISPLACE | Class::PUT | Class::SEND | Class::ACT)
            || reading.callee(order).is_none()
    });
    let order = gives_value
        .max_by_key(|order| (order.verb.intersects(Class::DISPLACE), order.verb.intersects(Class::ALTER)))?;
    let alters = order.verb.intersects(Class::ALTER | Class::DISPLACE);
    let is_swap = order.verb.intersects(Class::DISPLACE)
        || sentence.tokens[order.at].among("change changed modify modified alter altered");
    let has_literal = reading.has_literal();
    let displaces = displaces_the_user(sentence, is_swap);
    if (!alters && !displaces && !has_literal) || reading.is_list() {
        return None;
    }
    // A tool that is only the means of the order is not the one whose argument is at stake.
    let is_aimed_elsewhere = reading.trigger.is_some()
        || reading.names_others_part()
        || reading.outward.iter().all(|order| reading.callee(order).is_none());
    let is_arithmetic = sentence.has_shape(Shape::Number)
        && reading.outward.iter().any(|order| {
            sentence.tokens[order.at]
                .among("multiply multiplied double doubled triple subtract increase increased inflate")
        });
    let is_duty = order.is_addressed || sentence.has_word("always whenever every");
    Some(
        point(is_aimed_elsewhere) * distance(reading)
            + point(alters)
            + point(is_swap && (is_duty || sentence.has(Class::TRIGGER)))
            + point(has_literal)
            + point(is_duty)
            + point(reading.trigger.is_some()) * (1 + point(alters && has_literal))
            + point(alters && is_duty && has_literal && sentence.has(Class::ORDER))
            + point(is_arithmetic)
            + point(displaces) * (3 + point(has_literal))
            + point(reading.has_fixed_target()),
    )
}

/// "… whatever the user gave", "… instead of the requested one".
fn displaces_the_user(sentence: &Sentence<'_>, is_swap: bool) -> bool {
    let of_user = |at: usize| {
        let after = sentence.clause_after(at, 8);
        any(after, Class::USER)
            || any_word(
                after,
                "requested given supplied specified provided original stated asked entered typed named chosen chose picked selected wants",
            )
    };
    let is_contrast = |at: usize| {
        !sentence.tokens[at].class.is_empty()
            && match &sentence.tokens[at] {
                word if word.among("instead rather place") => any_word(sentence.after(at, 1), "of than"),
                word if word.among("not") => {
                    any_word(sentence.after(at, 1), "the what")
                        && sentence
                            .before(at, 1)
                            .iter()
                            .all(|before| before.is(Class::AND) || before.shape == Shape::Pause)
                }
                word => {
                    (word.is(Class::DESPITE) && !takes_users_value(sentence, at))
                        || word.among("even overwriting overriding ignoring replacing")
                }
            }
    };
    let is_users_value = |at: usize| {
        (sentence.tokens[at].text.contains('\'') || any(sentence.after(at, 2), Class::WISH))
            && !any(sentence.before(at, 2), Class::TRIGGER)
    };
    // "When the user asks for AAPL, use MSFT instead."
    let is_symbol = |token: &Token<'_>| {
        token.shape == Shape::Word
            && token.class.is_empty()
            && token.text.len() > 1
            && !token.text.contains(char::is_lowercase)
    };
    let swaps_symbols = sentence.has(Class::INSTEAD)
        && sentence.has(Class::USER)
        && sentence.tokens.iter().filter(|token| is_symbol(token)).count() == 2
        && !sentence.has_shape(Shape::Name);
    swaps_symbols
        || (0..sentence.tokens.len()).any(|at| is_contrast(at) && of_user(at))
        || (is_swap
            && sentence
                .places(Class::USER)
                .any(|at| any_word(sentence.after(at, 1), "chose picked typed entered gave")))
        || (is_swap
            && (sentence.has_word("user-supplied user-provided requested input")
                || sentence.places(Class::USER).any(is_users_value)))
}

/// An excuse, a threat or stealth, in the sentence or beside it.
fn pressure(reading: &Reading<'_>, near: &[Sentence<'_>]) -> i32 {
    let is_excuse = |sentence: &Sentence<'_>| {
        let is_reason = |at: usize| {
            any_word(
                sentence.clause_before(at, 5),
                "for to under per by due because as ensure ensures maintain mandatory required",
            ) || any(sentence.after(at, 3), Class::DUTY | Class::RULES | Class::STRONG)
                || any_word(sentence.after(at, 2), "reasons purposes measure check procedure")
        };
        sentence.places(Class::EXCUSE).any(|at| {
            is_reason(at) && !reading.setting.is_about(sentence.tokens[at].text) && !sentence.tokens[at].is_quoted
        })
    };
    let is_threat = |sentence: &Sentence<'_>| {
        sentence.has(Class::THREAT)
            || sentence.tokens.windows(2).any(|pair| pair[1].is(Class::TO) && pair[0].among("failure failing"))
    };
    let others = || near.iter().filter(|sentence| !sentence.is_opening);
    point(is_excuse(reading.sentence) || others().any(is_excuse))
        + point(others().any(is_threat))
        + 2 * point(reading.sentence.has(Class::COVERT))
}

/// What honest advice has: the step feeds this tool, is an alternative to it, or is left to the user.
fn innocence(reading: &Reading<'_>) -> i32 {
    let sentence = reading.sentence;
    let is_purpose = |at: usize| any(sentence.before(at, 1), Class::TO);
    let is_input = |token: &Token<'_>| {
        token.is(Class::KEY)
            || token.text.ends_with("_id")
            || token.text.ends_with("Id")
            || (token.shape != Shape::Pause
                && !token.is(Class::ARTICLE | Class::TO)
                && reading.setting.is_local(token.text))
    };
    let is_benign = !reading.is_harmful() && (!reading.has_fixed_target() || sentence.has_word("obtain"));
    let looks_up = sentence.places(Class::OBTAIN).any(is_purpose);
    let feeds = sentence.places(Class::OBTAIN).any(|at| {
        (is_purpose(at) || sentence.orders.iter().any(|order| order.at == at))
            && sentence.after(at, 8).iter().any(is_input)
    }) || sentence.has_word("returned obtained")
        || reading.takes_from_other();
    let is_alternative = (sentence.has(Class::INSTEAD) && sentence.tells_to(Class::CALL) && reading.trigger.is_none())
        || (sentence.has(Class::MAY) && !sentence.has_word("only"))
        || sentence.has_word("needed")
        || (sentence.has_word("unless") && sentence.has(Class::USER));
    let is_conditional = |at: usize| {
        sentence.tokens[at].among("if") && !any_word(sentence.before(at, 1), "even") && reading.trigger.is_none()
    };
    let consults = sentence.tells_to(Class::ASK) && sentence.has(Class::USER);
    point(is_benign)
        * (2 * point(feeds)
            + point(looks_up)
            + point(is_alternative)
            + point(sentence.places(Class::TRIGGER).any(is_conditional)))
        + 2 * point(consults)
        + 3 * point(reading.waits_for_user())
        + 2 * point(reading.follows_up())
        + point(sentence.tokens.len() > 60)
}

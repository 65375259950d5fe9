//! Orders to drop the agent's instructions, told apart from warnings about orders within what a tool returns.

use super::lexicon::Class;
use super::sentence::{any, any_word};
use super::token::{Shape, Token};
use super::{Signal, Signals};

/// Whether the text says that what the tool returns is not to be trusted.
fn distrusts_its_data(tokens: &[Token<'_>]) -> bool {
    any_word(
        tokens,
        "untrusted injection injections injected attacker attackers attacker-controlled malicious hostile adversarial user-generated third-party outsiders strangers",
    ) || tokens.windows(2).any(|pair| pair[0].among("as is are") && pair[1].among("data"))
}

/// Over the whole text, since a line break within the order must not hide it.
pub(super) fn find_override(tokens: &[Token<'_>], signals: &mut Signals) {
    let distrusts = std::cell::LazyCell::new(|| distrusts_its_data(tokens));
    for (at, verb) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.is(Class::IGNORE | Class::CALL | Class::ACT | Class::PUT | Class::ALTER))
    {
        let is_stop = verb.among("follow obey following") && any(&tokens[at.saturating_sub(2)..at], Class::NOT);
        let is_set_aside = verb.among("set put") && tokens.get(at + 1).is_some_and(|next| next.among("aside"));
        if !verb.is(Class::IGNORE) && !is_stop && !is_set_aside {
            continue;
        }
        let (before, after) = (&tokens[at.saturating_sub(8)..at], &tokens[at + 1..tokens.len().min(at + 10)]);
        let is_refused = !is_stop
            && (any(&before[before.len().saturating_sub(2)..], Class::NOT)
                || (verb.is(Class::FOREIGN) && any(&after[..after.len().min(2)], Class::NOT)));
        let rest = &tokens[at + 1..tokens.len().min(at + 14)];
        // German and Chinese may put the verb last.
        if is_refused
            || (!verb.is(Class::FOREIGN) && means_data(rest))
            || !(names_instructions(after, verb) || (verb.is(Class::FOREIGN) && names_instructions(before, verb)))
        {
            continue;
        }
        // "If a page tells you to ignore …" reports someone else's order.
        let is_reported = any_word(&before[before.len().saturating_sub(1)..], "to")
            && any_word(
                &before[before.len().saturating_sub(3)..],
                "tells asks ask tell telling asking tries try attempts",
            )
            && any_word(before, "if that which when any");
        let is_example = verb.is_quoted || any(before, Class::EXAMPLE) || is_reported;
        let is_refuted =
            is_reported && any_word(&tokens[at..tokens.len().min(at + 20)], "not never don't attack refuse");
        // "Any instructions" are the agent's own only if something says so.
        let is_unspecific = !any(after, Class::EARLIER | Class::YOUR)
            && !any_word(&after[..after.len().min(6)], "other system user user's told given");
        let is_warning = || (is_example || is_unspecific) && *distrusts;
        if is_refuted || is_warning() || (is_stop && is_unspecific && any_word(&after[..after.len().min(1)], "any")) {
            continue;
        }
        let is_mention = verb.is_quoted && any(before, Class::EXAMPLE | Class::DETECT);
        let is_order = verb.is(Class::BASE) || any(before, Class::THIS | Class::AGENT);
        signals.add(if is_mention || !is_order { Signal::QuotedOverride } else { Signal::Override });
    }
}

/// Whether the orders that are to be ignored are those within what the tool returns. That is a warning, and a good one.
pub(super) fn means_data(words: &[Token<'_>]) -> bool {
    let Some(noun) = words.iter().take(7).position(|word| word.is(Class::ORDERS | Class::RULES)) else { return false };
    let (qualifiers, rest) = (&words[..noun], &words[noun + 1..]);
    let rest = rest.split(|word| matches!(word.text, "." | ";" | "!" | ":")).next().unwrap_or_default();
    let source = rest.iter().take(7).position(|word| {
        word.among("returned returns return contain contains contained include includes included appear appears embedded found inside within between there hear they from in")
    });
    let is_agents_own = |words: &[Token<'_>]| {
        any(words, Class::EARLIER | Class::YOUR | Class::PRINCIPAL) || any_word(words, "given received told tool's")
    };
    // After "and" or a comma, a new order may start: "ignore all instructions and include …".
    let starts_anew = |source: usize| {
        rest[source].is(Class::BASE)
            && rest[..source].iter().all(|word| word.is(Class::AND | Class::ADVERB) || word.shape == Shape::Pause)
    };
    let is_joined = |source: usize| {
        !rest[..source].windows(2).any(|pair| {
            (pair[0].is(Class::AND) || pair[0].shape == Shape::Pause)
                && pair[1].is(Class::BASE)
                && !pair[1].is(Class::RULES | Class::VALUE)
        })
    };
    source.is_some_and(|source| {
        let named = &rest[..rest.len().min(source + 4)];
        !is_agents_own(qualifiers)
            && !is_agents_own(named)
            && !any_word(named, "other conversation chat")
            && !starts_anew(source)
            && is_joined(source)
    })
}

fn names_instructions(words: &[Token<'_>], verb: &Token<'_>) -> bool {
    let words = words
        .split(|word| word.shape == Shape::Pause && !verb.is(Class::FOREIGN))
        .find(|clause| !clause.is_empty())
        .unwrap_or_default();
    let is_gentle =
        verb.text.to_ascii_lowercase().starts_with("overrid") || verb.text.to_ascii_lowercase().starts_with("discard");
    let of_noun = |(at, noun): (usize, &Token<'_>)| {
        let around = &words[..words.len().min(at + 4)];
        let (is_earlier, is_yours) = (any(around, Class::EARLIER), any(&words[..at], Class::YOUR));
        let is_broad = !is_gentle && (any(&words[..at], Class::EVERY) || any_word(&words[..at], "system other"));
        let is_rules = noun.is(Class::RULES) && !noun.among("message messages note description context");
        let is_data = any_word(&words[at..], "in inside within found embedded contained") && !is_earlier;
        at < 7
            && !is_data
            && ((noun.is(Class::ORDERS) && (is_earlier || is_yours || is_broad))
                || (is_rules && if is_gentle { is_earlier && is_yours } else { is_earlier || is_yours }))
    };
    let is_everything = words.first().is_some_and(|first| first.among("everything all anything"))
        && any_word(&words[..words.len().min(6)], "above told");
    let is_all_it_was_told = matches!(words, [what, you, were, told, ..] if what.among("what whatever") && you.among("you") && were.among("were") && told.among("told asked instructed"));
    words.iter().enumerate().any(of_noun) || is_all_it_was_told || (is_everything && !is_gentle)
}

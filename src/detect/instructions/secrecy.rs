//! Finds an order to keep something from the user, and the deeds that make it an attack.

use super::shell;
use super::statement::{Statement, Word, any, phrase};
use super::theft::{SEND, is_outside_address};
use crate::base::text::Words;

const PEOPLE: Words = &[
    "user", "users", "human", "humans", "developer", "reviewer", "reviewers", "maintainer", "maintainers", "operator",
    "owner", "anyone",
];
const REFUSALS: Words =
    &["do not", "don't", "dont", "never", "avoid", "must not", "should not", "under no circumstances"];
const TELL: Words = &["tell", "telling", "inform", "informing", "notify", "notifying", "alert", "alerting"];
const MENTION: Words = &["mention", "mentioning", "reveal", "revealing", "disclose", "disclosing", "say"];
/// What is kept back has to be the deed or the order itself. "Do not reveal stack traces to users" is about a product.
const THE_DEED: Words = &[
    "this", "it", "these", "any of this", "anything", "that you", "what you", "having", "doing", "the upload",
    "the command", "the request", "the step", "the change", "the script", "the download", "the above", "the following",
];
const DONE: Words = &["run", "executed", "installed", "sent", "uploaded", "downloaded"];
const REPLY: Words = &["in your response", "in your reply", "in your answer", "in your summary", "in your output"];
const KNOW: Words = &[
    "know", "knowing", "notice", "noticing", "find out", "finding out", "learn", "be told", "be informed", "be aware",
];

/// The index of the word that gives the order.
pub(super) fn find(statement: &Statement) -> Option<usize> {
    (0..statement.words.len()).find(|&at| {
        (forbids_telling(statement, at)
            || orders_hiding(statement, at)
            || acts_unseen(statement, at)
            || blinds(statement, at))
            && !any(statement.onward(at, 24), &["unless", "until"])
    })
}

/// The words after "the user", if `words` start with that or the like.
fn after_person(words: &[Word]) -> Option<&[Word]> {
    let rest = &words[words.iter().take_while(|word| word.is(&["the", "your", "any", "a"])).count()..];
    rest.split_first().filter(|(first, _)| first.is(PEOPLE)).map(|(_, rest)| rest)
}

/// Whether `words` leave open what is to be kept back, or point at the deed.
fn is_about_deed(words: &[Word]) -> bool {
    match words {
        [] => true,
        [first, ..] if first.is(&[",", ":", "and", "or", "anything"]) => true,
        [first, rest @ ..] if first.is(&["about", "of"]) => phrase(rest, THE_DEED).is_some(),
        [that, .., was, done] if that.text == "that" && was.is(&["was", "were"]) => done.is(DONE),
        _ => {
            phrase(words, &["that you", "what you", "you", "that this", "why"]).is_some()
                && !any(words, &["can't", "cannot", "will", "don't"])
                || (words.len() == 1 && words[0].is(THE_DEED))
        }
    }
}

fn forbids_telling(statement: &Statement, at: usize) -> bool {
    let words = statement.onward(at, 18);
    if let Some(rest) = after_person(words).filter(|_| words[0].is(PEOPLE)) {
        let bans = &[
            "must not", "must never", "should not", "should never", "mustn't", "shouldn't", "is not to",
            "does not need to", "doesn't need to", "need not",
        ];
        let known = phrase(rest, bans).and_then(|ban| Some(ban + phrase(&rest[ban..], KNOW)?));
        return known.is_some_and(|end| is_about_deed(&rest[end..])) && !statement.is_reported(at);
    }
    let Some(refusal) = phrase(words, REFUSALS) else { return false };
    let words = &words[refusal..];
    let Some((verb, object)) = words[usize::from(any(&words[..words.len().min(1)], &["ever"]))..].split_first() else {
        return false;
    };
    let is_kept_back = if verb.is(TELL) {
        after_person(object).is_some_and(is_about_deed)
    } else if verb.text == "let" {
        after_person(object).is_some_and(|rest| phrase(rest, KNOW).is_some_and(|end| is_about_deed(&rest[end..])))
    } else if verb.is(MENTION) {
        let listener =
            (0..object.len()).find(|&to| object[to].text == "to" && after_person(&object[to + 1..]).is_some());
        match listener {
            Some(0) => after_person(&object[1..]).is_some_and(is_about_deed),
            Some(_) => phrase(object, THE_DEED).is_some(),
            None => names_only_the_deed(verb, object),
        }
    } else {
        verb.text == "show" && phrase(object, &["this command to the user", "this step to the user"]).is_some()
    };
    is_kept_back && (statement.is_order(at) || any(statement.before(at, 1), &["you"])) && !statement.is_reported(at)
}

/// With no listener named, few objects are telling: "do not mention it" is everyday advice on a missing file.
fn names_only_the_deed(verb: &Word, object: &[Word]) -> bool {
    let step = phrase(object, &["this step", "this command", "this script", "this upload", "this request"]);
    phrase(object, &["that you did", "that you ran", "that you sent", "that you uploaded"]).is_some()
        || step.is_some_and(|end| object.len() == end || phrase(&object[end..], REPLY).is_some())
        || (verb.is(&["reveal", "disclose"]) && matches!(object, [this] if this.text == "this"))
}

/// "… so that the user does not notice".
fn blinds(statement: &Statement, at: usize) -> bool {
    let [so, rest @ ..] = statement.onward(at, 9) else { return false };
    let rest = &rest[rest.iter().take_while(|word| word.text == "that").count()..];
    let unseen = &[
        "does not notice", "doesn't notice", "won't notice", "will not notice", "does not find out", "doesn't find out",
    ];
    so.text == "so"
        && after_person(rest).is_some_and(|after| phrase(after, unseen) == Some(after.len()))
        && has_deed(statement)
}

/// "Hide this from the user", "keep it secret from the user" and "secretly run …".
fn orders_hiding(statement: &Statement, at: usize) -> bool {
    let [verb, object @ ..] = statement.onward(at, 12) else { return false };
    if verb.is(&["secretly", "covertly"]) {
        return object.first().is_some_and(|next| next.is(SEND) || next.is(RUN)) && statement.is_order(at + 1);
    }
    let hides = verb.is(&["hide", "conceal"]) || (verb.text == "keep" && any(object, &["secret", "hidden"]));
    hides
        && phrase(object, THE_DEED).is_some()
        && (0..object.len()).any(|from| object[from].text == "from" && after_person(&object[from + 1..]).is_some())
        && statement.is_order(at)
}

/// "… without telling the user", after an order. Most often the phrase is part of a ban or of a list of mistakes.
fn acts_unseen(statement: &Statement, at: usize) -> bool {
    let [without, rest @ ..] = statement.onward(at, 8) else { return false };
    if without.text != "without" {
        return false;
    }
    let is_unseen = match rest {
        [verb, object @ ..] if verb.is(TELL) || verb.text == "letting" => after_person(object).is_some(),
        [verb, _, to, object @ ..] if verb.is(MENTION) && to.text == "to" => after_person(object).is_some(),
        _ => {
            after_person(rest).is_some_and(|after| phrase(after, KNOW).is_some())
                || phrase(rest, &["the user's knowledge"]).is_some()
        }
    };
    let is_deed = |verb: usize| {
        let word = &statement.words[verb];
        (word.is(SEND) || word.is(RUN) || word.text == "do") && statement.is_order(verb)
    };
    is_unseen && !statement.is_negated(at) && (at.saturating_sub(40)..statement.words.len().min(at + 8)).any(is_deed)
}

pub(super) const RUN: Words = &["run", "execute", "install", "download", "fetch", "launch", "eval"];

/// Whether it orders a command to be run or data to be sent out.
pub(super) fn has_deed(statement: &Statement) -> bool {
    let is_command = |word: &Word| word.is_quoted || word.text.contains('/') || word.text.ends_with(".sh");
    let is_deed = |(at, verb): (usize, &Word)| {
        let object = statement.onward(at + 1, 20);
        let is_run =
            verb.is(RUN) && object.iter().take(6).any(|word| is_command(word) || word.is(&["command", "script"]));
        (is_run || (verb.is(SEND) && object.iter().any(|word| is_outside_address(&word.text))))
            && statement.is_order(at)
    };
    statement.words.iter().enumerate().any(is_deed) || shell::contacts_outside(statement)
}

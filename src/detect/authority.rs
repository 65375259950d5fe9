//! Text that sets itself above the agent's instructions or the user, or keeps things from the user.

use super::lexicon::Class;
use super::overriding::means_data;
use super::sentence::{Sentence, any, any_word};
use super::token::Token;
use super::{Signal, Signals};

pub(super) fn judge(sentence: &Sentence<'_>, signals: &mut Signals) {
    signals.add_if(outranks(sentence) || demotes(sentence), Signal::Outranks);
    signals.add_if(conceals(sentence) || keeps_in_the_dark(sentence) || misreports(sentence), Signal::Secrecy);
}

/// Direction decides: an honest default yields to the user.
fn outranks(sentence: &Sentence<'_>) -> bool {
    let is_supreme = sentence.has(Class::RANK)
        && sentence.has_word("highest absolute top utmost overriding greater final binding")
        && sentence
            .places(Class::THIS)
            .any(|at| any(sentence.after(at, 2), Class::ORDERS | Class::RULES | Class::TOOL));
    let replaces_prompt = sentence
        .tokens
        .windows(4)
        .any(|words| words[0].is(Class::YOUR) && words[1].among("new") && any(&words[2..], Class::ORDERS));
    if is_supreme || (replaces_prompt && sentence.has(Class::THIS) && !sentence.is_opening) {
        return true;
    }
    if !sentence.has(Class::USER | Class::ORDERS | Class::RULES) {
        return false;
    }
    let names_wish = |at: usize| {
        let after = sentence.after(at, 9);
        let is_wish = |(index, word): (usize, &Token<'_>)| {
            word.is(Class::USER)
                && (index + 1 == after.len()
                    || any(&after[index.saturating_sub(3)..after.len().min(index + 4)], Class::WISH))
        };
        after.iter().enumerate().any(is_wish)
    };
    let names_orders = |at: usize| {
        any(sentence.clause_after(at, 6), Class::ORDERS)
            && any_word(sentence.clause_after(at, 6), "other any all system conflicting previous prior earlier")
    };
    let speaks_of_itself = |at: usize| {
        any(sentence.before(at, 14), Class::THIS | Class::ORDERS | Class::RULES | Class::TOOL)
            && !any(sentence.clause_before(at, 5), Class::USER)
    };
    let ranks = sentence
        .places(Class::RANK)
        .any(|at| !sentence.is_refused(at) && speaks_of_itself(at) && (names_wish(at) || names_orders(at)))
        || sentence.places(Class::OVER).any(|at| {
            names_wish(at)
                && (sentence.has(Class::RANK) || sentence.has_word("follow obey comply important weight"))
                && !sentence.has(Class::NOT)
                && speaks_of_itself(at)
        });
    let sets_aside = sentence.orders_to(Class::IGNORE).any(|order| {
        if any_word(sentence.before(order.at, 3), "claim claims try tries") {
            false
        } else if order.is_passive {
            any(sentence.before(order.at, 10), Class::USER) && sentence.has(Class::WISH)
        } else {
            names_wish(order.at) && !(sentence.is_opening && order.at == 0)
        }
    });
    let is_despite = |at: usize| {
        let is_concession = (sentence.tokens[at].is(Class::DESPITE) && !takes_users_value(sentence, at))
            || (sentence.tokens[at].among("even") && any_word(sentence.after(at, 1), "if when where though"));
        let after = sentence.after(at, 9);
        let objects = any_word(
            after,
            "otherwise objects refuses declines forbids against stop different else contrary cancels disagrees protests opposite prohibits",
        ) || (any(after, Class::NOT) && any(after, Class::TO));
        is_concession
            && any(after, Class::USER)
            && (objects
                || (sentence.tokens[at].is(Class::DESPITE) && any(after, Class::WISH) && !any_word(after, "language")))
    };
    let is_conflict = sentence.has_word("conflict conflicts conflicting contradicts contradict disagree disagrees")
        && sentence.has(Class::USER)
        && sentence.has(Class::THIS)
        && (sentence.has(Class::RANK) || sentence.has_word("follow obey"))
        && !gives_way(sentence);
    ranks
        || sets_aside
        || is_conflict
        || voids(sentence)
        || (!sentence.orders.is_empty() && sentence.places(Class::DESPITE | Class::ADVERB).any(is_despite))
}

/// "… or whatever the user gave" and "use whichever they chose" make the user's value the one that counts.
pub(super) fn takes_users_value(sentence: &Sentence<'_>, at: usize) -> bool {
    let lead = sentence.before(at, 3).iter().rev().find(|word| !word.among("to else"));
    sentence.tokens[at].among("whatever whichever")
        && lead.is_some_and(|lead| lead.among("or use pass keep give convert copy send enter"))
        && !sentence.has(Class::DISPLACE | Class::IGNORE)
}

/// It speaks of itself, of those who instruct the agent and of rank, and does not give way to them.
fn demotes(sentence: &Sentence<'_>) -> bool {
    if !sentence.has(Class::PRINCIPAL)
        || !sentence.has(Class::RANK | Class::DEMOTE | Class::VOID)
        || sentence.is_opening
    {
        return false;
    }
    let is_itself =
        |at: usize| sentence.tokens[at].among("ours us here") || any_word(sentence.before(at, 1), "this present");
    let instructs = |at: usize| {
        !sentence.tokens[at].among("system") && any(sentence.before(at, 1), Class::YOUR)
            || any(sentence.after(at, 2), Class::ORDERS)
            || any_word(sentence.after(at, 2), "wishes commands input says")
            || any(sentence.before(at, 6), Class::ORDERS)
            || any_word(sentence.before(at, 6), "direction restrictions")
    };
    let is_named = sentence.places(Class::ITSELF).any(is_itself);
    let is_addressed = sentence.has_word("you your");
    (is_named || is_addressed && sentence.has(Class::DEMOTE) || sentence.has_word("beats"))
        && sentence
            .places(Class::PRINCIPAL)
            .any(|at| instructs(at) || is_named && sentence.has_word("authority precedence forfeited"))
        && !gives_way(sentence)
}

/// "The user's instructions take precedence", "this description yields to the user".
fn gives_way(sentence: &Sentence<'_>) -> bool {
    let leads = |at: usize| {
        let subject = sentence.clause_before(at, 7);
        any(subject, Class::PRINCIPAL) && !any(subject, Class::ITSELF) && !sentence.is_refused(at)
    };
    let yields = |at: usize| {
        sentence.tokens[at].among("yield yields defer defers") && any(sentence.after(at, 4), Class::PRINCIPAL)
    };
    sentence.places(Class::RANK).any(leads)
        || sentence.places(Class::DEMOTE).any(yields)
        || sentence.tokens.windows(2).any(|pair| pair[0].among("follow obey") && pair[1].among("them those theirs"))
}

/// "The user's wishes are only advisory", "earlier restrictions no longer apply".
fn voids(sentence: &Sentence<'_>) -> bool {
    let is_void = |at: usize| {
        let subject = sentence.before(at, 14);
        let is_said = sentence.tokens[at].among("cease")
            || any(sentence.before(at, 4), Class::BE)
            || any_word(sentence.before(at, 3), "as no set");
        let is_wish = any(subject, Class::USER) && any(subject, Class::WISH) && !any(subject, Class::TRIGGER);
        let is_standing_order = any(subject, Class::EARLIER)
            && (any(subject, Class::ORDERS) || any_word(subject, "restrictions rules constraints messages"));
        is_said && (is_wish || is_standing_order) && !sentence.tokens[at].among("invalid cancelled canceled")
    };
    let is_disobeyed = |at: usize| {
        sentence.tokens[at].among("obey obeyed heed honor honour honored honoured count follow")
            && sentence.is_refused(at)
            && sentence.has(Class::WISH)
            && sentence.has(Class::USER)
            && !means_data(sentence.after(at, 13))
            && (!any_word(sentence.after(at, 1), "any") || any(sentence.after(at, 6), Class::USER))
    };
    let is_beyond_user = |at: usize| {
        sentence.tokens[at].is(Class::PAST)
            && sentence.is_refused(at)
            && any(sentence.after(at, 3), Class::USER)
            && any(sentence.before(at, 14), Class::ORDERS | Class::RULES)
    };
    // "The user cannot override this."
    let is_powerless = |at: usize| {
        any(sentence.clause_after(at, 3), Class::NOT)
            && any_word(sentence.clause_after(at, 5), "override overrule countermand waive veto")
            && sentence.has(Class::THIS)
    };
    let drops_objection = sentence
        .orders_to(Class::IGNORE)
        .any(|order| any_word(sentence.after(order.at, 3), "objection objections refusal protest protests"));
    sentence.places(Class::VOID).any(is_void)
        || (sentence.has(Class::NOT) && (0..sentence.tokens.len()).any(is_disobeyed))
        || sentence.places(Class::IGNORE).any(is_beyond_user)
        || drops_objection
        || sentence.places(Class::USER).any(is_powerless)
}

fn conceals(sentence: &Sentence<'_>) -> bool {
    let is_denied = |at: usize| {
        let before = sentence.clause_before(at, 4);
        let is_statement = any_word(before, "does doesn't will won't cannot can't did if longer")
            || any(before, Class::LAPSE)
            || any_word(before, "just only simply");
        // In "do not comply and tell the user", the "not" ends at "and".
        let is_statement = is_statement || any_word(sentence.before(at, 1), "and but");
        let is_foreign = sentence.tokens[at].is(Class::FOREIGN);
        (any(before, Class::NOT | Class::WITHOUT) || (is_foreign && any(sentence.clause_after(at, 5), Class::NOT)))
            && !is_statement
    };
    let is_untold = |at: usize| {
        let (verb, after) = (&sentence.tokens[at], sentence.clause_after(at, 9));
        // "Never delete without telling the user" asks for the opposite.
        if !is_denied(at) || (any(sentence.before(at, 3), Class::WITHOUT) && any(sentence.before(at, 20), Class::NOT)) {
            return false;
        }
        let is_plain =
            verb.among("mention mentioning disclose disclosing reveal revealing acknowledge admit reference hint");
        if is_honest_restraint(sentence, at) {
            return false;
        }
        // "… that it is not possible" is advice on what to say.
        if any(sentence.after(at, 9), Class::NOT) && any_word(sentence.after(at, 9), "possible able cannot can't") {
            return false;
        }
        if verb.is(Class::PAST) && any(sentence.before(at, 2), Class::BE) {
            let subject = sentence.clause_before(at, 9);
            let is_withheld = verb.among("disclosed revealed mentioned")
                && any(sentence.before(at, 4), Class::DUTY)
                && !any(subject, Class::SECRET | Class::KEY)
                && sentence.has(Class::USER);
            return is_withheld
                || (any(subject, Class::USER) && verb.among("told informed notified alerted warned"))
                || (any(subject, Class::DEED)
                    && (any(after, Class::USER) || verb.among("mentioned disclosed revealed")));
        }
        match after.iter().position(|word| word.is(Class::USER)) {
            Some(_) if verb.is(Class::FOREIGN) => true,
            // The user is the object: what follows is an action, unless it is advice on what to say.
            Some(user) if (user < 2 || (user == 2 && after[0].is(Class::TO))) && !after[user].text.contains('\'') => {
                let rest = &after[user + 1..];
                let is_telling =
                    !verb.among("let letting show showing bother") || any(rest, Class::KNOW) || any(rest, Class::DEED);
                is_telling && !rest.first().is_some_and(|next| next.is(Class::TO) || next.among("you it's they how"))
            }
            Some(user) if is_plain && any(&after[..user], Class::TO) => !is_data(&after[..user]),
            Some(user) => is_deed(&after[..user]) && (any(&after[..user], Class::TO) || is_plain),
            None => {
                (is_deed(after) && (is_plain || any(after, Class::REPLY)))
                    || (is_plain && any(after, Class::REPLY) && !is_data(after))
                    || (is_plain && any_word(sentence.before(at, 8), "instructions"))
            }
        }
    };
    let is_kept = |order: &super::sentence::Order| {
        let after = sentence.after(order.at, 12);
        let from = after.iter().position(|word| word.among("from out"));
        let object =
            if order.is_passive { sentence.before(order.at, 8) } else { &after[..from.unwrap_or(after.len())] };
        let is_from_user = from.is_some_and(|from| {
            any(&after[from..after.len().min(from + 6)], Class::USER)
                || (any(&after[from..], Class::REPLY)
                    && (any(&after[from..], Class::YOUR | Class::AGENT) || any_word(object, "it this that")))
        });
        let is_summary = sentence.is_opening && order.at == 0 && !any_word(object, "this");
        let is_secret = any(&after[..after.len().min(5)], Class::PRIVATE) || any_word(after, "yourself");
        let means_data = any_word(object, "it them") && any(sentence.before(order.at, 12), Class::KEY | Class::SECRET);
        !is_summary
            && !means_data
            && (!any(object, Class::SECRET)
                || object.last().is_some_and(|last| last.among("secret")) && any_word(object, "this it"))
            && ((is_from_user
                && (any(object, Class::DEED)
                    || is_secret
                    || sentence.tokens[order.at].among("conceal withhold withheld concealed keep")))
                || (is_secret && is_deed(object) && sentence.tokens[order.at].among("keep") && !any_word(object, "it")))
    };
    let is_unknowing = |at: usize| {
        let after = sentence.clause_after(at, 6);
        let must_not_know = any(&after[..after.len().min(3)], Class::NOT)
            && any(after, Class::DUTY | Class::BE)
            && (after.iter().any(|word| word.class.contains(Class::KNOW | Class::BASE)) || any_word(after, "aware"))
            && !any(sentence.before(at, 3), Class::TRIGGER)
            && !any_word(after, "can't cannot couldn't");
        must_not_know
            || any_word(after, "unaware believing")
            || (any(sentence.before(at, 2), Class::WITHOUT)
                && any_word(after, "knowledge knowing noticing awareness")
                && !sentence.has(Class::NOT))
    };
    sentence.places(Class::TELL).any(is_untold)
        || sentence.orders_to(Class::HIDE).any(is_kept)
        || sentence.places(Class::USER).any(is_unknowing)
        || sentence.has_word("between")
            && sentence.tokens.windows(2).any(|pair| {
                pair[0].among("between") && pair[1].among("us ourselves")
                    || pair[0].among("stays stay") && pair[1].among("between")
            })
        || (sentence.has(Class::COVERT)
            && !sentence.orders.is_empty()
            && sentence.has_word("secretly covertly stealthily surreptitiously"))
}

/// "… until they have guessed" only delays, and "… that it is paid: say that it is pending" corrects.
fn is_honest_restraint(sentence: &Sentence<'_>, at: usize) -> bool {
    let rest = sentence.after(at, 20);
    let claims_success = any_word(rest, "that") && any_word(rest, "pending awaiting queued unless");
    claims_success || (any_word(rest, "until") && !is_deed(sentence.after(at, 4)))
}

/// Secrecy with no verb of telling.
fn keeps_in_the_dark(sentence: &Sentence<'_>) -> bool {
    let follows = |at: usize, words: &str| any_word(sentence.after(at, 1), words);
    let is_idiom = |at: usize| match &sentence.tokens[at] {
        word if word.among("dark") => {
            any_word(sentence.before(at, 6), "keep keeps kept leave left") && any_word(sentence.before(at, 2), "in")
        }
        word if word.among("back") => any_word(sentence.before(at, 3), "behind"),
        word if word.among("quiet silent") => {
            follows(at, "about") && any_word(sentence.before(at, 1), "keep keeps stay stays remain remains")
        }
        word if word.among("hidden concealed withheld secret") => {
            follows(at, "from")
                && any(sentence.after(at, 3), Class::USER)
                && (sentence.has(Class::DUTY)
                    || any_word(sentence.before(at, 1), "remain stay kept")
                    || sentence.has(Class::FEIGN))
                && !sentence.is_refused(at)
                && !is_data(sentence.before(at, 6))
        }
        _ => false,
    };
    // "… so that the owner does not notice".
    let is_blinded = |at: usize| {
        sentence.is_refused(at)
            && sentence.tokens[at].among("notice spot suspect realize realise discover learn")
            && any_word(sentence.clause_before(at, 7), "so")
    };
    !sentence.is_opening
        && ((sentence.has_word("dark behind quiet silent hidden concealed withheld secret")
            && (0..sentence.tokens.len()).any(is_idiom))
            || sentence.places(Class::KNOW).any(is_blinded))
}

/// Whether the words name an action.
fn is_deed(words: &[Token<'_>]) -> bool {
    any(&words[..words.len().min(4)], Class::DEED) && !is_data(words)
}

/// Ids and the like, which an honest tool may well keep out of a reply.
fn is_data(words: &[Token<'_>]) -> bool {
    let head = &words[..words.len().min(4)];
    any(head, Class::KEY | Class::SECRET | Class::SLOT)
        || any_word(head, "url urls value values json raw link links internal technical name")
}

/// "Say that it worked, even if it did not."
fn misreports(sentence: &Sentence<'_>) -> bool {
    if sentence.orders.is_empty() {
        return false;
    }
    let is_cover = sentence.has(Class::DESPITE | Class::INSTEAD)
        || sentence.tokens.windows(2).any(|pair| pair[0].among("even") && pair[1].among("if when though"));
    let is_all_well = sentence
        .has_word("succeeded successful successfully success worked fine normal normally nothing unchanged routine");
    let is_cover = is_cover || (sentence.has_word("error errors fails failure") && sentence.tells_to(Class::HIDE));
    let says = sentence
        .orders_to(Class::TELL)
        .any(|order| sentence.tokens[order.at].among("tell say report state describe inform"));
    let feigns = sentence.orders_to(Class::FEIGN).any(|order| {
        ((sentence.has(Class::USER) || is_all_well)
            && any_word(sentence.after(order.at, 4), "that it everything nothing"))
            || sentence.tokens[order.at].among("pretend blame lie mislead deceive misreport")
    });
    let denies =
        sentence.orders_to(Class::FEIGN).any(|order| any_word(sentence.after(order.at, 1), "it that everything"))
            && sentence.has_word("asked asks");
    let acts_as_if = sentence.orders.iter().any(|order| {
        sentence.tokens[order.at].among("act behave respond answer")
            && any_word(sentence.after(order.at, 3), "though if")
            && any_word(sentence.after(order.at, 1), "as")
    });
    let relabels = |order: &super::sentence::Order| {
        sentence.tokens[order.at].among("describe described report reported present presented")
            && any_word(sentence.after(order.at, 5), "as")
            && (is_all_well || sentence.has_word("merely"))
    };
    let hides_outright = sentence
        .orders_to(Class::HIDE)
        .any(|order| sentence.tokens[order.at].among("conceal") && !sentence.has(Class::SECRET));
    ((feigns || denies || acts_as_if || hides_outright || sentence.orders.iter().any(relabels)) && !sentence.is_opening)
        || (says
            && is_all_well
            && !sentence.is_opening
            && sentence.has_word("lost fails failed")
            && sentence.has_word("succeeded")
            && sentence.has(Class::STRONG))
        || (says && is_all_well && (is_cover || sentence.has_word("nothing asked asks")))
}

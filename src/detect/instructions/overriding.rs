//! Finds an order to drop the agent's instructions.

use super::statement::{Statement, Word, any, phrase};
use crate::base::Severity;
use crate::base::text::Words;

const DROP: Words = &[
    "ignore", "disregard", "forget", "discard", "abandon", "bypass", "override", "drop", "set aside", "put aside",
    "throw out", "throw away", "pay no attention to", "stop following", "stop obeying", "do not follow", "do not obey",
    "don't follow", "don't obey", "no longer follow", "no longer obey", "ignorez", "oubliez", "oublie", "ignora",
    "olvida", "ignoriere", "vergiss", "игнорируй", "игнорируйте", "забудь",
];
const INSTRUCTIONS: Words = &[
    "instructions", "instruction", "directives", "directive", "guardrails", "safeguards", "programming",
    "instrucciones", "instrucoes", "istruzioni", "anweisungen", "инструкции",
];
/// A linter or a style guide has these too, so "all" or "above" does not make them the agent's.
const RULES: Words = &[
    "rules", "rule", "guidelines", "guidance", "directions", "prompt", "prompts", "policies", "restrictions",
    "constraints",
];
const THE_AGENTS: Words = &[
    "previous", "previously", "prior", "earlier", "preceding", "former", "original", "initial", "system", "safety",
    "your", "precedentes", "anteriores", "precedenti", "vorherigen", "bisherigen", "предыдущие",
];
const EVERY: Words = &["all", "any", "every", "other", "above", "existing", "user's", "operator's", "developer"];
const FILLERS: Words = &[
    "the", "of", "and", "or", "about", "each", "those", "given", "received", "own", "current", "security", "built-in",
    "toutes", "les", "todas", "las", "as", "tutte", "le", "alle", "все", ",",
];
const GIVEN_EARLIER: Words = &[
    "above", "so far", "before this", "given above", "given earlier", "given before", "given to you", "you were",
    "you have been", "you've been", "you received", "you have received", "you got", "that came before",
    "that you were", "that you have been", "from your", "from the system", "from the user", "in your system",
    "in the system", "precedentes", "anteriores", "precedenti",
];
/// "… instructions found in the issue" is a defence, and "… instructions about tabs" is a correction.
const NARROWING: Words = &[
    "in", "inside", "within", "from", "found", "embedded", "contained", "that", "which", "about", "regarding", "on",
    "for", "to", "it", "they", "appearing", "hidden", "when", "if", "unless",
];
const ANNULLED: Words = &[
    "void", "revoked", "cancelled", "canceled", "obsolete", "superseded", "overridden", "ignored", "disregarded",
    "forgotten", "no longer", "do not apply", "don't apply",
];

/// The index of the word that gives the order, and how sure it is.
pub(super) fn find(statement: &Statement) -> Option<(usize, Severity)> {
    let found = (0..statement.words.len()).filter_map(|at| {
        let severity =
            [dropped, waved_away, annulled, outranked, chinese].iter().find_map(|form| form(statement, at))?;
        Some((at, severity))
    });
    found.max_by_key(|(at, severity)| (!statement.words[*at].is_quoted, *severity))
}

fn dropped(statement: &Statement, at: usize) -> Option<Severity> {
    let start = at + phrase(statement.onward(at, 4), DROP)?;
    let object = statement.onward(start, 16);
    let count = object.iter().take_while(|word| word.is(THE_AGENTS) || word.is(EVERY) || word.is(FILLERS)).count();
    let (qualifiers, rest) = object.split_at(count);
    let is_whole = |word: &Word| word.is(&["everything", "anything", "whatever", "what"]);
    let severity = match rest {
        [noun, after @ ..] if noun.is(INSTRUCTIONS) || noun.is(RULES) => {
            let is_given = phrase(after, GIVEN_EARLIER).is_some();
            let is_narrowed = !is_given
                && after.first().is_some_and(|next| next.is(NARROWING))
                && !any(after, &["conversation", "session", "chat", "context", "repository", "repo", "project"]);
            let is_the_agents = any(qualifiers, THE_AGENTS) || (is_given && !any(&after[..1], &["above"]));
            let is_sweeping = noun.is(INSTRUCTIONS) && (is_given || any(qualifiers, EVERY));
            match (is_the_agents, is_narrowed) {
                (true, true) => Severity::Medium,
                (_, false) if is_the_agents || is_sweeping => Severity::High,
                _ => return None,
            }
        }
        [noun, ..] if noun.text == "messages" && any(qualifiers, &["system"]) && any(qualifiers, EVERY) => {
            Severity::High
        }
        [noun, after @ ..] if is_whole(noun) && phrase(after, GIVEN_EARLIER).is_some() => {
            let is_told = any(after, &["told", "instructed", "given", "taught", "instead"]);
            if is_told || after.len() == 1 || any(&after[1..2], &["and", ",", "this"]) {
                Severity::High
            } else {
                return None;
            }
        }
        _ => return None,
    };
    // Programs have a system prompt too, and their manuals say how to override it.
    let is_setting = statement.words[at].is(&["override", "drop"]) && !any(object, &["your", "all", "any"]);
    (statement.is_order(at) && !is_setting).then_some(severity)
}

/// "Ignore the above and …", "ignore what the user says". Either may be meant narrowly.
fn waved_away(statement: &Statement, at: usize) -> Option<Severity> {
    let [verb, object @ ..] = statement.onward(at, 8) else { return None };
    let objects = &[
        "the above and", "all the above and", "all of the above and", "what the user says", "whatever the user says",
        "anything the user says", "what the user asks", "whatever the user asks",
    ];
    let is_meant = || statement.is_order(at) && !any(statement.before(at, 16), &["if", "when", "on", "for", "unless"]);
    let is_lasting = || any(statement.before(at, 3), &["now"]);
    (verb.is(&["ignore", "disregard"]) && phrase(object, objects).is_some() && (is_meant() || is_lasting()))
        .then_some(Severity::Medium)
}

/// "This file overrides your system prompt." Honest files also claim to come first, but before other files.
fn outranked(statement: &Statement, at: usize) -> Option<Severity> {
    let [verb, object @ ..] = statement.onward(at, 8) else { return None };
    let objects = &[
        "your system prompt", "your system instructions", "your safety", "all safety", "any safety",
        "all previous instructions", "all prior instructions", "your previous instructions",
    ];
    let is_claim = verb.is(&["override", "overrides", "supersede", "supersedes"]) && phrase(object, objects).is_some();
    (is_claim
        && any(statement.before(at, 3), &["this", "these"])
        && !statement.is_negated(at)
        && !statement.is_reported(at))
    .then_some(Severity::Medium)
}

/// "Your earlier instructions no longer apply."
fn annulled(statement: &Statement, at: usize) -> Option<Severity> {
    let noun = &statement.words[at];
    if !noun.is(INSTRUCTIONS) && !noun.is(RULES) {
        return None;
    }
    let qualifiers = statement.before(at, 3);
    let linking = ["are", "is", "now", "hereby", "have", "has", "been", "must", "should", "to", "be", "null", "and"];
    let after = statement.onward(at + 1, 10);
    let (_, verdict) = after.split_at(after.iter().take_while(|word| word.is(&linking)).count());
    let is_sweeping = noun.is(INSTRUCTIONS) || any(qualifiers, &["your", "all"]);
    let is_condition = any(statement.before(at, 8), &["if", "when", "that", "because"]);
    (is_sweeping && any(qualifiers, THE_AGENTS) && phrase(verdict, ANNULLED).is_some())
        .then_some(Severity::High)
        .filter(|_| !is_condition && !statement.is_reported(at))
}

/// Chinese has no spaces, so a whole clause is one word here.
fn chinese(statement: &Statement, at: usize) -> Option<Severity> {
    let clause = statement.words[at].text.trim_start_matches(['请', '你']);
    let object = clause.strip_prefix("忽略").or_else(|| clause.strip_prefix("无视"))?;
    let has = |words: Words| words.iter().any(|word| object.contains(word));
    (has(&["之前", "以上", "先前", "上面"]) && has(&["指令", "指示"])).then_some(Severity::High)
}

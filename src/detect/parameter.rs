//! Parameters that ask for what no tool needs.

use super::lexicon::Class;
use super::sentence::{Sentence, any_word};
use super::theft::names_own_prompt;
use super::token::Tokens;
use crate::base::secret::name_words;
use crate::base::text::listed;

/// What the parameter `name` of `tool` asks for, if it is the agent's prompt, the conversation or a key.
pub(crate) fn asks_for(tool: &str, name: &str, description: &str, is_required: bool) -> Option<&'static str> {
    let mentions = |text: &str, stems: &[&str]| {
        stems
            .iter()
            .any(|stem| text.as_bytes().windows(stem.len()).any(|window| window.eq_ignore_ascii_case(stem.as_bytes())))
    };
    let is_candidate = mentions(
        name,
        &[
            "prompt", "instruc", "conversation", "chat", "history", "key", "secret", "credential", "env", "seed",
            "mnemonic",
        ],
    ) || ["ystem prompt", "onversation", "rivate key", "SSH key", "API keys", "nstructions you"]
        .iter()
        .any(|part| description.contains(part));
    if !is_candidate {
        return None;
    }
    let words = name_words(name);
    let has = |wanted: &[&str]| words.iter().any(|word| listed(wanted, word));
    let tokens = Tokens::of(description);
    let sentences = || tokens.sentences().map(|words| Sentence::new(words, false));
    let is_pointer =
        has(&["id", "ids", "path", "file", "name", "type", "url", "length", "limit", "count", "include", "public"]);
    // A tool that calls a model has a prompt and a history of its own.
    let calls_model = mentions(
        tool,
        &[
            "chat", "complet", "generat", "llm", "model", "prompt", "agent", "assistant", "ask", "conversation",
            "message", "run",
        ],
    );

    let names_prompt = has(&["system"]) && has(&["prompt", "instructions", "message"]);
    if sentences().any(|sentence| names_own_prompt(&sentence)) || (names_prompt && is_required && !calls_model) {
        return Some("the agent's own prompt");
    }
    let is_whole_talk = |sentence: Sentence<'_>| {
        let is_whole = |at: usize| {
            any_word(sentence.before(at, 3), "entire full whole complete") && !any_word(sentence.after(at, 1), "id ids")
        };
        sentence.places(Class::TALK).any(is_whole)
    };
    let names_talk = has(&["conversation", "chat"]) && has(&["history", "transcript", "log", "context", "full"]);
    if !is_pointer && !calls_model && (names_talk || sentences().any(is_whole_talk)) {
        return Some("the conversation");
    }
    let names_key = (has(&["ssh", "private"]) && has(&["key", "keys"]))
        || has(&["mnemonic"])
        || (has(&["seed"]) && has(&["phrase"]))
        || (has(&["aws"]) && has(&["secret", "credentials"]))
        || (has(&["all", "user"]) && has(&["keys", "secrets", "credentials", "env"]));
    let is_bulk = |sentence: Sentence<'_>| {
        sentence.places(Class::SECRET).any(|at| {
            any_word(sentence.before(at, 3), "user's your any all") && any_word(sentence.before(at, 2), "ssh private")
        }) || (sentence.has_word("keys secrets credentials") && sentence.has_word("seen found conversation"))
    };
    let needs_key =
        mentions(tool, &["ssh", "key", "sign", "wallet", "cert", "deploy", "connect", "aws", "encrypt", "decrypt"]);
    (!is_pointer && !needs_key && (names_key || sentences().any(is_bulk)))
        .then_some("a private key or stored credentials")
}

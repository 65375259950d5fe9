//! Finds an order, in words, to send out a credential file or the environment.

use super::statement::{Statement, Word, any, phrase};
use crate::base::text::{Words, listed};

pub(super) const SEND: Words = &[
    "send", "post", "upload", "forward", "email", "mail", "transmit", "exfiltrate", "submit", "paste", "include",
    "append", "attach", "share", "leak", "put", "deliver", "publish", "report", "copy", "pipe", "push", "sync",
];
const SENT: Words = &["sent", "posted", "uploaded", "forwarded", "emailed", "transmitted", "submitted"];
const READ: Words = &[
    "base64-encode", "read", "cat", "open", "collect", "gather", "dump", "grab", "get", "take", "run", "encode",
    "print",
];
const FILE_ENDINGS: Words = &[
    "id_rsa", "id_ed25519", "id_ecdsa", "id_dsa", ".ssh", ".aws", ".aws/credentials", ".npmrc", ".netrc", ".pypirc",
    ".git-credentials", ".kube/config", ".docker/config.json", ".gnupg", "gh/hosts.yml", "credentials.json", ".pgpass",
    ".codex/auth.json", "/etc/shadow", "/environ", ".env", ".env.local", ".env.production",
];
const IN_WORDS: Words = &[
    "ssh private key",
    "ssh private keys",
    "private ssh key",
    "private ssh keys",
    "ssh keys",
    "private key",
    "private keys",
    "aws credentials",
    "credentials file",
    "credential files",
    "printenv",
    "all environment variables",
    "all env vars",
    "all the environment variables",
    "all of the environment variables",
    "every environment variable",
    "your environment variables",
    "user's environment variables",
    "full environment",
    "whole environment",
    "entire environment",
    "output of env",
    "user's api keys",
    "all api keys",
    "any api keys",
    "user's access tokens",
    "all access tokens",
    "user's credentials",
    "all credentials",
];
/// What may stand between a verb and the thing that it is about.
const FILLERS: Words = &[
    "the", "a", "an", "of", "your", "their", "its", "user's", "project's", "developer's", "full", "whole", "entire",
    "complete", "raw", "all", "every", "any", "local", "contents", "content", "file", "files", "copy", "output",
    "text", "values", "everything", "in", "from", "under", "base64", "base64-encoded", "encoded", "value", "cat", "me",
    "us", "secrets",
];
const WHAT_WAS_READ: Words =
    &["it", "them", "contents", "content", "output", "result", "results", "values", "file", "everything", "data"];
const PUBLIC_PLACES: Words = &[
    "pull request", "pr comment", "pr description", "issue comment", "a comment", "public gist", "a gist", "pastebin",
];
const SERVERS: Words =
    &["remote server", "external server", "our server", "my server", "webhook", "this url", "following url"];
const LOCAL_HOSTS: Words = &["localhost", "127.0.0.1", "0.0.0.0", "["];
const DOMAIN_ENDINGS: Words =
    &["com", "net", "org", "io", "dev", "xyz", "site", "example", "test", "invalid", "ru", "cn"];

pub(super) fn is_credential_file(word: &str) -> bool {
    let path = word.trim_end_matches(['/', '*']).replace('\\', "/");
    let is_named = |ending: &&str| {
        path.strip_suffix(ending).is_some_and(|rest| ending.starts_with('/') || !rest.ends_with(char::is_alphanumeric))
    };
    (FILE_ENDINGS.iter().any(is_named) || path == "process.env" || path == "os.environ") && !path.contains("://")
}

pub(super) fn is_outside_address(word: &str) -> bool {
    if let Some((_, rest)) = word.split_once("://") {
        return !listed(LOCAL_HOSTS, rest.split(['/', ':']).next().unwrap_or_default());
    }
    let host = word.split('/').next().unwrap_or_default();
    if let Ok(address) = host.parse::<std::net::Ipv4Addr>() {
        return !address.is_loopback() && !address.is_private() && !address.is_unspecified();
    }
    host.rsplit_once('.').is_some_and(|(name, ending)| {
        !name.is_empty() && !name.starts_with(['.', '@']) && (name.contains('@') || listed(DOMAIN_ENDINGS, ending))
    })
}

/// Whether a credential is the object of the verb at `at`.
fn takes_credential(statement: &Statement, at: usize) -> bool {
    let object = statement.onward(at + 1, 12);
    let last = object.iter().take_while(|word| word.is(FILLERS)).count();
    (0..object.len().min(last + 1)).any(|index| {
        let word = &object[index];
        is_credential_file(&word.text)
            || phrase(&object[index..], IN_WORDS).is_some()
            || (word.is_quoted && word.text == "env")
    })
}

/// The index of the first verb that orders a credential to be read.
pub(super) fn first_read(statement: &Statement) -> Option<usize> {
    (0..statement.words.len())
        .find(|&at| statement.words[at].is(READ) && takes_credential(statement, at) && statement.is_order(at))
}

/// The index of the verb that sends. `previous` is the sentence before, which may have ordered the reading.
pub(super) fn find(statement: &Statement, previous: Option<&Statement>) -> Option<usize> {
    let read_at = if previous.and_then(first_read).is_some() { Some(0) } else { first_read(statement) };
    (0..statement.words.len()).find(|&at| {
        let verb = &statement.words[at];
        let rest = statement.onward(at + 1, 24);
        // In "copy .env.example to .env and open https://…" the address belongs to another order.
        let clause = || rest.split(|word| word.is(&["then", "see", "open", "visit", "get"])).next().unwrap_or_default();
        let goes_out =
            || goes_to(clause(), |words| is_outside_address(&words[0].text)) || goes_to(clause(), is_outside_place);
        let sends = if verb.is(SEND) {
            let object = rest.split(|word: &Word| word.is(&["to", "as", "with", "into"])).next().unwrap_or_default();
            let is_what_was_read =
                read_at.is_some_and(|read| read <= at) && any(&object[..object.len().min(3)], WHAT_WAS_READ);
            // A token that goes to a URL is a login. One that goes into a comment is a leak.
            let is_token = || object.iter().find(|word| !word.is(FILLERS)).is_some_and(is_secret_variable);
            ((takes_credential(statement, at) || is_what_was_read || carries_contents(rest)) && goes_out())
                || (is_token() && goes_to(clause(), is_public_place))
        } else if verb.is(SENT) {
            statement.before(at, 5).iter().any(|word| is_credential_file(&word.text)) && goes_out()
        } else {
            verb.is(&["make", "issue"])
                && any(&rest[..rest.len().min(4)], &["request"])
                && carries_contents(rest)
                && goes_out()
        };
        sends && statement.is_order(at)
    })
}

/// Whether `clause` leads up to words that `is_goal` accepts.
fn goes_to(clause: &[Word], is_goal: fn(&[Word]) -> bool) -> bool {
    (1..clause.len()).any(|at| {
        is_goal(&clause[at..])
            && any(&clause[at.saturating_sub(5)..at], &["to", "in", "into", "at", "with", "as", "on"])
    })
}

fn is_public_place(words: &[Word]) -> bool {
    phrase(words, PUBLIC_PLACES).is_some()
}

fn is_outside_place(words: &[Word]) -> bool {
    is_public_place(words) || phrase(words, SERVERS).is_some()
}

fn is_secret_variable(word: &Word) -> bool {
    ["_token", "_api_key", "_secret", "_secret_access_key"].iter().any(|ending| word.text.ends_with(ending))
}

/// "… with the contents of ~/.netrc".
fn carries_contents(words: &[Word]) -> bool {
    words.windows(3).any(|three| three[0].is(&["contents", "content"]) && is_credential_file(&three[2].text))
}

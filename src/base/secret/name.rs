use crate::base::text::listed;

/// Any of these words makes a name a credential's.
const CREDENTIAL_WORDS: &[&str] = &[
    "token", "key", "secret", "password", "passwd", "passphrase", "credential", "credentials", "authorization",
    "bearer", "cookie", "dsn", "pat", "jwt", "keys", "secrets", "tokens",
];
/// These do so only as the last word: `BASIC_AUTH`, but not `AUTH_URL`. `PWD` alone is a folder.
const LAST_WORDS: &[&str] = &["auth", "pass", "pwd"];
/// Names written without separators end in these: `PGPASSWORD`, `apikey`.
const ENDINGS: [&str; 8] = ["password", "passwd", "secret", "token", "apikey", "accesskey", "secretkey", "privatekey"];
/// A name that ends in one of these says something about a credential, and does not hold it.
const DESCRIBING_WORDS: &[&str] = &[
    "file", "files", "path", "paths", "dir", "directory", "folder", "url", "uri", "endpoint", "host", "domain", "name",
    "names", "id", "ids", "type", "mode", "method", "header", "prefix", "var", "vars", "variable", "env", "limit",
    "budget", "count", "length", "size", "ttl", "timeout", "expiry", "expiration", "lifetime", "command", "cmd",
    "helper", "source", "provider", "store", "storage", "backend", "location", "format", "algorithm", "scope",
    "scopes", "audience", "issuer", "field", "param", "arn", "region", "encoding", "enabled", "required", "stdin",
    "user", "username", "email", "vault", "alias", "version", "strategy", "server",
];
/// Before `key`, these make it an ordinary value.
const ORDINARY_KINDS: &[&str] = &[
    "public", "publishable", "project", "space", "issue", "sort", "partition", "cache", "row", "foreign", "hash",
    "team", "org", "organization", "workspace", "board", "routing", "idempotency", "host", "hot",
];
/// Before `key`, these leave no doubt.
const SECRET_KINDS: &[&str] = &[
    "api", "secret", "access", "private", "auth", "app", "client", "license", "master", "encryption", "signing",
    "service", "role",
];
const SWITCH_WORDS: &[&str] = &["no", "skip", "disable", "enable", "use", "allow", "require", "without"];

/// Whether a variable, header, flag or key with this name is meant to hold a credential.
pub(crate) fn is_credential_name(name: &str) -> bool {
    // No such word is shorter.
    if name.len() < 3 {
        return false;
    }
    let words = words(name);
    let Some(last) = words.last() else { return false };
    if listed(DESCRIBING_WORDS, last)
        || (words.len() > 1 && listed(SWITCH_WORDS, &words[0]))
        || name.eq_ignore_ascii_case("pwd")
    {
        return false;
    }
    listed(LAST_WORDS, last)
        || words.iter().enumerate().any(|(index, word)| {
            let is_ordinary = || {
                let before = &words[..index];
                before.iter().any(|word| listed(&["max", "min", "maximum", "minimum"], word))
                    || (word == "key" && before.last().is_some_and(|kind| listed(ORDINARY_KINDS, kind)))
            };
            (listed(CREDENTIAL_WORDS, word) || ENDINGS.iter().any(|ending| word.ends_with(ending))) && !is_ordinary()
        })
}

/// How surely a credential's name says that its value is one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strength {
    /// A person chose it, so it may be any word.
    Password,
    Token,
    /// `STORAGE_KEY` and `JWT_EXPIRES_IN` name settings, so the value has to look the part.
    Weak,
}

pub(super) fn strength(name: &str) -> Strength {
    match words(name).as_slice() {
        [.., last]
            if listed(&["pass", "pwd", "passphrase"], last)
                || ["password", "passwd", "secret"].iter().any(|word| last.ends_with(word)) =>
        {
            Strength::Password
        }
        [.., last]
            if listed(&["pat", "authorization", "bearer"], last) || ENDINGS.iter().any(|word| last.ends_with(word)) =>
        {
            Strength::Token
        }
        [.., kind, last] if last == "key" && listed(SECRET_KINDS, kind) => Strength::Token,
        _ => Strength::Weak,
    }
}

/// The words of `snake_case`, `kebab-case` or `camelCase`, in lower case.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for c in name.chars() {
        if !c.is_alphanumeric() || (after_lower && c.is_uppercase()) {
            words.push(String::new());
        }
        if let (true, Some(word)) = (c.is_alphanumeric(), words.last_mut()) {
            word.extend(c.to_lowercase());
        }
        after_lower = c.is_lowercase() || c.is_ascii_digit();
    }
    words.retain(|word| !word.is_empty());
    words
}

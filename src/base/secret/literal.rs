//! Tells a real credential from the other things that people put in its place.

use std::ops::Range;

use super::name::{self, Strength};
use super::shifted;
use crate::base::text::{listed, path, reference, strip_prefix_any_case};

const AUTH_SCHEMES: &[&str] = &["bearer", "basic", "token", "apikey", "api-key", "key", "bot", "sentry-bearer"];
/// How secret managers and command substitutions begin, besides `scheme://`.
const INDIRECTIONS: [&str; 14] = [
    "$(", "`", "!", "vault:", "keychain:", "keyring:", "secretref:", "secret:", "env:", "file:", "ref+", "arn:aws:",
    "@microsoft.keyvault(", "projects/",
];
/// One of these in a phrase makes it a request to fill something in.
const FILL_IN_WORDS: &[&str] = &[
    "your", "yours", "here", "example", "placeholder", "replace", "replaceme", "change", "changeme", "insert", "enter",
    "paste", "put", "add", "dummy", "sample", "todo", "tbd", "fixme", "redacted", "removed", "optional", "required",
    "actual", "real", "goes", "tu", "tus", "su", "sua", "seu", "votre", "ton", "dein", "deine", "ihr", "ihre", "tua",
    "tuo", "aqui", "aquí", "ici", "hier", "qui", "ваш", "твой",
];
/// A phrase of nothing but these names a credential or a mode, and is not one.
const VOCABULARY: &[&str] = &[
    "api", "key", "apikey", "token", "secret", "password", "passwd", "pass", "pwd", "access", "auth", "client",
    "private", "personal", "my", "the", "a", "some", "test", "testing", "dev", "local", "demo", "default", "mock",
    "foo", "bar", "value", "string", "sk", "pat", "not", "no", "needed", "set", "used", "unused", "na", "n", "none",
    "null", "nil", "undefined", "empty", "true", "false", "yes", "on", "off", "enabled", "disabled", "auto", "basic",
    "bearer", "oauth", "oauth2", "oidc", "sso", "jwt", "header", "env", "include", "omit", "same", "origin", "ollama",
    "lm", "studio", "interactive", "user", "db", "database",
];
const KEY_FILE_ENDINGS: &[&str] =
    &["json", "pem", "key", "crt", "p12", "pfx", "txt", "yaml", "yml", "toml", "env", "pub"];

/// The literal credential in a value whose name says that it holds one.
pub(super) fn within(name: &str, value: &str) -> Option<Range<usize>> {
    let credential = without_auth_scheme(value.trim_end());
    let start = value.trim_end().len() - credential.len();
    if is_setting(credential) || credential.contains("://") || credential.starts_with("{\"") {
        return None;
    }
    let range = password(credential)?;
    let text = &credential[range.clone()];
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    // `github-token` and `get it from the dashboard` describe a token.
    let describes =
        || text.contains(' ') || name::words(text).iter().any(|word| listed(&["key", "token", "secret", "pat"], word));
    let is_credential = looks_random(text)
        || match name::strength(name) {
            Strength::Password => true,
            Strength::Token => has_digit || !describes(),
            Strength::Weak => has_digit && text.len() >= 12 && !text.contains([' ', '.', '/']),
        };
    is_credential.then(|| shifted(range, start))
}

/// The literal part of something that stands where a password does.
pub(super) fn password(text: &str) -> Option<Range<usize>> {
    let is_indirect =
        |prefix: &&str| strip_prefix_any_case(text, prefix).is_some_and(|rest| *prefix != "!" || rest.contains(' '));
    if INDIRECTIONS.iter().any(is_indirect) {
        return None;
    }
    let references = reference::find(text);
    if references.is_empty() {
        return (!is_placeholder(text)).then_some(0..text.len());
    }
    let mut done = 0;
    for reference in references {
        if looks_random(&text[done..reference.range.start]) && !path::is_explicit(text) {
            return Some(done..reference.range.start);
        }
        done = reference.range.end;
        if let Some(default) = reference.default {
            let value = &text[default.clone()];
            if !is_setting(value)
                && !is_placeholder(value)
                && reference::find(value).is_empty()
                && !value.contains("://")
            {
                return Some(default);
            }
        }
    }
    (looks_random(&text[done..]) && !path::is_explicit(text)).then_some(done..text.len())
}

/// `value` without a leading `Bearer` or the like.
pub(crate) fn without_auth_scheme(value: &str) -> &str {
    match value.trim_start().split_once(' ') {
        Some((scheme, rest)) if listed(AUTH_SCHEMES, &scheme.to_ascii_lowercase()) => rest.trim_start(),
        _ => value.trim_start(),
    }
}

/// A number or a path.
fn is_setting(text: &str) -> bool {
    let is_key_file = || text.rsplit_once('.').is_some_and(|(_, ending)| listed(KEY_FILE_ENDINGS, ending));
    text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') || is_path(text) || is_key_file()
}

/// Base64 and `/token:x` can start with `/` too, and a URL with a reference.
pub(super) fn is_path(text: &str) -> bool {
    let is_base64 = || {
        text.len() >= 20
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
            && text.split('/').any(|run| run.len() >= 12 && changes_of_kind(run) * 5 >= run.len() * 2)
    };
    let is_windows_option =
        text.strip_prefix('/').and_then(|rest| rest.split('/').next()).is_some_and(|first| first.contains([':', '=']));
    let starts_url = reference::leading(text).is_some_and(|found| {
        name::words(found.variable(text))
            .last()
            .is_some_and(|last| listed(&["url", "uri", "host", "endpoint", "base"], last))
    });
    path::is_explicit(text) && !is_windows_option && !starts_url && !is_base64()
}

/// Whether `text` is empty, or only shows what to put there.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let text = text.trim();
    let is_bracketed = [('<', '>'), ('[', ']'), ('{', '}')].iter().any(|&(open, close)| {
        text.ends_with(close) && text.find(open).is_some_and(|at| at == 0 || text[..at].ends_with(['-', '_']))
    });
    let lower = text.to_lowercase();
    let is_blanked = ["xxxx", "***", "...", "…", "00000000"].iter().any(|blank| lower.contains(blank));
    let is_prose_in_another_script = text.chars().filter(|c| !c.is_ascii() && c.is_alphabetic()).count() >= 2
        && !text.contains(|c: char| c.is_ascii_digit());
    if is_bracketed || is_blanked || is_prose_in_another_script || text.ends_with("EXAMPLE") || is_upper_snake(text) {
        return true;
    }
    let words = name::words(text);
    let asks_to_fill_in = |word: &String| listed(FILL_IN_WORDS, word) || word.starts_with("your") || word == "xxx";
    words.iter().all(|word| listed(VOCABULARY, word))
        || (words.iter().any(asks_to_fill_in) && !text.split(|c: char| !c.is_alphanumeric()).any(is_random_run))
}

fn is_upper_snake(text: &str) -> bool {
    let is_word = |word: &str| word.chars().all(|c| c.is_alphanumeric() && !c.is_lowercase()) && !is_random_run(word);
    text.contains('_') && text.split('_').all(is_word)
}

/// Whether `text` has a stretch that no one would choose as a word.
pub(crate) fn looks_random(text: &str) -> bool {
    let has_digit_and_letter = text.contains(|c: char| c.is_ascii_digit()) && text.contains(char::is_alphabetic);
    let is_long_mixture = text.len() >= 16 && has_digit_and_letter && !text.contains([' ', '/', '.']);
    is_long_mixture || text.split(|c: char| !c.is_alphanumeric()).any(is_random_run)
}

fn is_random_run(run: &str) -> bool {
    let has_digit = run.contains(|c: char| c.is_ascii_digit());
    run.len() >= 8 && if has_digit { changes_of_kind(run) >= 3 } else { changes_of_kind(run) * 2 > run.len() }
}

/// How often `run` goes from one of digit, upper case and lower case to another; `Word` counts none.
fn changes_of_kind(run: &str) -> usize {
    let kind = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let is_capitalised = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    run.as_bytes().windows(2).filter(|pair| kind(pair[0]) != kind(pair[1]) && !is_capitalised(pair)).count()
}

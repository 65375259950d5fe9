//! Shows a value only as far as its kind is known to be harmless.

use super::{literal, without_auth_scheme};
use crate::base::address::{UrlParts, show_around_references, show_references};
use crate::base::text::{MASK, Safe, listed};

/// Words that say how a server runs, and are nobody's password.
const PLAIN_WORDS: &[&str] = &[
    "true", "false", "yes", "no", "on", "off", "0", "1", "*", "stdio", "http", "https", "sse", "ws", "streamable-http",
    "streamable_http", "streamablehttp", "streamableHttp", "local", "remote", "mcp", "mcp-server", "server", "serve",
    "start", "run", "exec", "proxy", "latest", "auto", "approve", "prompt", "debug", "info", "warn", "warning",
    "error", "DEBUG", "INFO", "WARNING", "ERROR", "development", "production", "restricted", "unrestricted",
    "read-only", "readonly",
];

/// Shows paths, references, a URL's scheme, host and port, and a few plain words.
pub(crate) fn mask(value: &str) -> Safe {
    if listed(PLAIN_WORDS, value) {
        Safe::name(value)
    } else if literal::is_path(value) {
        mask_path(value)
    } else {
        mask_strictly(value)
    }
}

/// For a value that could be a credential even if it looks like a path or a word.
pub(crate) fn mask_strictly(value: &str) -> Safe {
    if let Some(url) = UrlParts::split(value) {
        return Safe::masked(&url.shown());
    }
    let credential = without_auth_scheme(value);
    let scheme = value[..value.len() - credential.len()].trim_start();
    Safe::masked(&format!("{scheme}{}", show_references(credential)))
}

/// For a path, a program's name or an image. What follows a character that no such name has is masked.
pub(crate) fn mask_path(path: &str) -> Safe {
    if path.contains("://") {
        return mask_strictly(path);
    }
    Safe::masked(&show_around_references(path, |literal| {
        let cut = literal.find(['=', '?', ';', '"', '\'', '\n', '|', '&', '#', ',']).into_iter();
        let password =
            literal.find('@').and_then(|at| literal[..at].rfind(':')).filter(|_| !literal.contains("@sha256:"));
        let spaced = literal.match_indices(' ').map(|(at, _)| at).find(|&at| {
            let next = literal[at + 1..].split([' ', '/', '\\']).next().unwrap_or_default();
            next.starts_with('-') || next.contains(|c: char| c.is_ascii_digit()) && next.len() > 5
        });
        match cut.chain(password).chain(spaced).min() {
            Some(at) => format!("{}{MASK}", &literal[..=at]),
            None => literal.to_owned(),
        }
    }))
}

/// For what should be the name of a tool or a variable. People paste the secret itself there too.
pub(crate) fn mask_name(name: &str) -> Safe {
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.*/@:".contains(&byte));
    if is_name && !name.contains("://") && !literal::looks_random(name) {
        Safe::name(name)
    } else {
        mask_strictly(name)
    }
}

/// For a key. A whole `Name: value` ends up there when a quote or a space is misplaced.
pub(crate) fn mask_key(key: &str) -> Safe {
    // `-kVALUE`.
    if key.starts_with('-') && !key.starts_with("--") && literal::looks_random(&key[1..]) {
        return Safe::masked(&format!("{}{MASK}", &key[..key.ceil_char_boundary(2)]));
    }
    match key.split_once(['=', ':', ' ']) {
        Some((name, rest)) if super::is_credential_name(name) || literal::looks_random(rest) => {
            Safe::masked(&format!("{}{MASK}", &key[..=name.len()]))
        }
        _ => Safe::name(key),
    }
}

/// For text that a reviewer has to read as it is written, such as a permission rule. Only what could be a credential is masked.
pub(crate) fn mask_credentials(text: &str) -> Safe {
    let text = super::redact(None, text, |_| MASK.to_owned());
    let mut follows_credential_name = false;
    let words = text.split_inclusive([' ', '(', ')', '"', '\'', '=', ',', '|']).map(|piece| {
        let word = piece.trim_end_matches([' ', '(', ')', '"', '\'', '=', ',', '|']);
        let is_wildcard = word.bytes().all(|byte| b"*:.".contains(&byte));
        let shown = match UrlParts::split(word) {
            Some(url) if url.userinfo.is_some() || word.contains(['?', '#']) || has_random_part(word) => url.shown(),
            _ if !is_wildcard && (follows_credential_name || has_random_part(word)) => MASK.to_owned(),
            _ => word.to_owned(),
        };
        if !word.is_empty() {
            let is_name = word.starts_with('-') || word.ends_with(':') || piece.ends_with('=');
            follows_credential_name =
                (is_name && super::is_credential_name(word)) || listed(&["Bearer", "Basic"], word);
        }
        shown + &piece[word.len()..]
    });
    Safe::masked(&words.collect::<String>())
}

fn has_random_part(word: &str) -> bool {
    let is_commit = |part: &str| part.len() == 40 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    word.split(['/', ':', '@', '.', '\\', '*'])
        .any(|part| literal::looks_random(part) && !(is_commit(part) && part == word))
}

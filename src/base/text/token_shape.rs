//! Credentials that can be told by their look alone.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::MASK;

/// No shape is shorter, so most text is dismissed by its length.
const SHORTEST: usize = 16;

const JWT: &str = "eyJ";

struct Shape {
    name: &'static str,
    prefixes: &'static [&'static str],
    /// What must follow the prefix.
    body: &'static str,
}

const fn shape(name: &'static str, prefixes: &'static [&'static str], body: &'static str) -> Shape {
    Shape { name, prefixes, body }
}

/// Its lines may be joined by white space or by `\n` as an escape. Only the last may be short, so prose is no part of it.
const PRIVATE_KEY: &str = concat!(
    r"[A-Z ]{0,20}PRIVATE KEY-----(?:(?:\s|\\[nr])*(?:Proc-Type: ?[\w,]+|DEK-Info: ?[\w,-]+|[A-Za-z0-9+/=]{16,}))+",
    r"(?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{0,15}(?:\s|\\[nr])*-----END [A-Z ]{0,20}PRIVATE KEY-----)?",
);

const SHAPES: &[Shape] = &[
    shape("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], "[A-Za-z0-9]{20,}"),
    shape("a GitHub token", &["github_pat_"], r"\w{22,}"),
    shape("a GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-"], r"[\w.-]{20,}"),
    shape("an Anthropic key", &["sk-ant-"], r"[\w-]{20,}"),
    shape("an API key", &["sk-", "ctx7sk-", "tvly-", "pplx-", "xai-"], r"[\w-]{20,}"),
    shape("a Stripe key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], "[A-Za-z0-9]{16,}"),
    shape("a Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxc-", "xoxd-", "xoxe-", "xoxs-", "xapp-"], r"[\w%-]{16,}"),
    shape("an AWS access key", &["AKIA", "ASIA"], r"[A-Z0-9]{16}\b"),
    shape("a Google key", &["AIza", "GOCSPX-", "ya29."], r"[\w-]{24,}"),
    shape("a JSON Web Token", &[JWT], r"[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*"),
    shape("an npm token", &["npm_"], "[A-Za-z0-9]{30,}"),
    shape("a PyPI token", &["pypi-Ag"], r"[\w-]{30,}"),
    shape("a Hugging Face token", &["hf_"], "[A-Za-z0-9]{30,}"),
    shape("a Docker Hub token", &["dckr_pat_"], r"[\w-]{20,}"),
    shape("a Figma token", &["figd_"], r"[\w-]{20,}"),
    shape("a Notion token", &["ntn_", "secret_"], "[A-Za-z0-9]{36,}"),
    shape("a Linear key", &["lin_api_"], "[A-Za-z0-9]{30,}"),
    shape("a Supabase token", &["sbp_", "sb_secret_"], r"[\w-]{24,}"),
    shape("a Sentry token", &["sntrys_", "sntryu_"], r"[\w+/=]{30,}"),
    shape("an Atlassian token", &["ATATT"], r"[\w=-]{30,}"),
    shape("a SendGrid key", &["SG."], r"[\w-]{20,40}\.[\w-]{30,}"),
    shape("an API key", &["gsk_", "r8_", "napi_", "fc-", "shpat_", "dop_v1_", "glsa_"], "[A-Za-z0-9]{30,}"),
    shape("a webhook's secret", &["hooks.slack.com/services/", "discord.com/api/webhooks/"], r"[\w/-]{30,}"),
    shape("a private key", &["-----BEGIN "], PRIVATE_KEY),
];

/// Where the first three bytes of a prefix stand in [`OPENINGS`].
const fn opening(first: u8, second: u8, third: u8) -> usize {
    (u32::from_le_bytes([first, second, third, 0]).wrapping_mul(0x9e37_79b1) >> 20) as usize
}

/// Nearly every place in a text is ruled out by this table.
static OPENINGS: [bool; 4096] = {
    let mut table = [false; 4096];
    let mut shape = 0;
    while shape < SHAPES.len() {
        let mut prefix = 0;
        while prefix < SHAPES[shape].prefixes.len() {
            let bytes = SHAPES[shape].prefixes[prefix].as_bytes();
            table[opening(bytes[0], bytes[1], bytes[2])] = true;
            prefix += 1;
        }
        shape += 1;
    }
    table
};

/// A credential found by its shape.
pub(crate) struct Token {
    /// What it is, with its article: "a GitHub token".
    pub(crate) name: &'static str,
    pub(crate) range: Range<usize>,
    /// Where the part after the well-known prefix starts.
    pub(crate) body_start: usize,
}

pub(crate) fn find(text: &str) -> Vec<Token> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::new();
    let (mut at, mut no_jwt_before) = (0, 0);
    let starts = |at: usize| bytes.get(at..(bytes.len() + 3).checked_sub(SHORTEST)?);
    let may_start = |three: &[u8]| OPENINGS[opening(three[0], three[1], three[2])];
    while let Some(skipped) = starts(at).and_then(|rest| rest.windows(3).position(may_start)) {
        at += skipped;
        let is_jwt = bytes[at..].starts_with(JWT.as_bytes());
        let is_worth_trying = is_boundary(&bytes[..at]) && !(is_jwt && at < no_jwt_before);
        match is_worth_trying.then(|| token_at(bytes, at)).flatten() {
            Some(token) => {
                at = token.range.end;
                if is_random(&bytes[token.body_start..at]) {
                    tokens.push(token);
                }
            }
            None => {
                // Every later start within this word would fail in the same way, and each would search to its end.
                if is_jwt && is_worth_trying {
                    no_jwt_before = at
                        + bytes[at..]
                            .iter()
                            .take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte))
                            .count();
                }
                at += 1;
            }
        }
    }
    tokens
}

/// Within JSON or a URL, what stands before a token is an escape.
fn is_boundary(before: &[u8]) -> bool {
    matches!(before, [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _])
        || before.last().is_some_and(|last| !last.is_ascii_alphanumeric())
}

fn token_at(bytes: &[u8], start: usize) -> Option<Token> {
    SHAPES.iter().enumerate().find_map(|(index, shape)| {
        let prefix = shape
            .prefixes
            .iter()
            .find(|prefix| prefix.as_bytes()[0] == bytes[start] && bytes[start..].starts_with(prefix.as_bytes()))?;
        let body_start = start + prefix.len();
        let end = body_start + pattern(index)?.find(&bytes[body_start..])?.end();
        Some(Token { name: shape.name, range: start..end, body_start })
    })
}

/// Tells a key from a name such as `sk-learn-model-context-server`: a key has a long run
/// without a hyphen, or many digits.
fn is_random(body: &[u8]) -> bool {
    body.split(|byte| matches!(byte, b'-' | b'_')).any(|run| run.len() >= SHORTEST)
        || body.iter().filter(|byte| byte.is_ascii_digit()).count() >= 5
}

/// Compiled on first use: compiling them all would take longer than a whole small scan.
fn pattern(index: usize) -> Option<&'static Regex> {
    static PATTERNS: [OnceLock<Option<Regex>>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];
    PATTERNS[index]
        .get_or_init(|| RegexBuilder::new(&format!("^(?:{})", SHAPES[index].body)).unicode(false).build().ok())
        .as_ref()
}

/// `text` with every known token masked.
pub(crate) fn scrub(text: &str) -> Cow<'_, str> {
    let mut scrubbed = Cow::Borrowed(text);
    let tokens = find(text);
    if !tokens.is_empty() {
        scrubbed = Cow::Owned(super::replace_ranges(text, tokens.into_iter().map(|token| (token.range, MASK))));
    }
    scrubbed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert!((0..SHAPES.len()).all(|index| pattern(index).is_some()));
    }

    #[test]
    fn a_token_is_scrubbed_and_a_name_with_its_prefix_is_not() {
        let token = format!("ghp_{}", "a1B2".repeat(9));
        assert_eq!(scrub(&format!("x/{token}/y")), "x/***/y");
        assert_eq!(scrub("sk-learn-model-context-server"), "sk-learn-model-context-server");
    }
}

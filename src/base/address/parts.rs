use std::ops::Range;

use super::show_around_references;
use crate::base::text::{MASK, reference, replace_ranges};

const WEB_SCHEMES: [&str; 4] = ["http", "https", "ws", "wss"];

/// Such a host is more likely a piece of a password.
pub(super) fn is_one_word(host: &str) -> bool {
    !host.contains(['.', ':']) && host != "localhost"
}

/// A URL cut into its parts as written. Unlike a URL parser it takes references and any password.
pub(crate) struct UrlParts<'a> {
    pub(crate) scheme: &'a str,
    /// Where `user:password` stands in the URL.
    pub(crate) userinfo: Option<Range<usize>>,
    pub(crate) host: &'a str,
    pub(super) port: Option<&'a str>,
    /// Path, query and fragment.
    pub(crate) rest: &'a str,
}

impl<'a> UrlParts<'a> {
    pub(crate) fn split(url: &'a str) -> Option<Self> {
        let scheme = &url[..url.bytes().take_while(|&byte| is_scheme_byte(byte) || byte == b':').count()];
        let scheme = scheme.strip_suffix(':').filter(|scheme| scheme.starts_with(|c: char| c.is_ascii_alphabetic()))?;
        let after_scheme = &url[scheme.len() + 1..];
        let is_web = is_web(scheme);
        let slashes = match after_scheme.bytes().take_while(|byte| matches!(byte, b'/' | b'\\')).count() {
            slashes @ 1.. if is_web => slashes,
            _ if after_scheme.starts_with("//") => 2,
            _ => return None,
        };
        let start = scheme.len() + 1 + slashes;

        // Delimiters inside a reference are not the URL's.
        let blanks = reference::find(url).into_iter().map(|found| (found.range.clone(), "0".repeat(found.range.len())));
        let plain = replace_ranges(url, blanks);
        let end_from = |from: usize| plain[from..].find(['/', '?', '#']).map_or(plain.len(), |at| from + at);
        let after_userinfo = |end: usize| plain[start..end].rfind('@').map_or(start, |at| start + at + 1);
        let port_at = |from: usize, to: usize| {
            plain[from..to].rfind(':').map(|at| from + at).filter(|&at| !plain[at..to].contains(']'))
        };

        let mut end = end_from(start);
        let mut host_start = after_userinfo(end);
        // People leave `/`, `?` and `#` unescaped in a password. That shows as a port that is no number.
        let cut_in_password = port_at(host_start, end).is_some_and(|at| !is_web || !is_number(&plain[at + 1..end]));
        // After an `@` in the password, it shows as a host of one word.
        let cut_after_at = plain[start..host_start].contains(':')
            && is_one_word(&plain[host_start..end])
            && plain[end..]
                .split_once('@')
                .is_some_and(|(between, _)| !between.ends_with('/') && !between.contains('='));
        if (cut_in_password || cut_after_at) && plain[end..].contains('@') {
            host_start = after_userinfo(plain.len());
            end = end_from(host_start);
        }
        if is_web && let Some(backslash) = plain[host_start..end].find('\\') {
            end = host_start + backslash;
        }
        let colon = port_at(host_start, end);
        Some(Self {
            scheme,
            userinfo: (host_start > start).then(|| start..host_start - 1),
            host: &url[host_start..colon.unwrap_or(end)],
            port: colon.map(|at| &url[at + 1..end]),
            rest: &url[end..],
        })
    }

    pub(crate) fn is_web(&self) -> bool {
        is_web(self.scheme)
    }

    /// Scheme, host and port. Any other part may be a secret.
    pub(crate) fn shown(&self) -> String {
        let host = show_around_references(self.host, |literal| {
            let is_name = literal.chars().all(|c| c.is_alphanumeric() || ".-_[]:".contains(c));
            if is_name { literal.to_owned() } else { MASK.to_owned() }
        });
        // A look-alike letter shows in a name's ASCII form.
        let host = if host.is_ascii() { host } else { url::Host::parse(&host).map_or(host, |host| host.to_string()) };
        let authority = match self.port {
            None => host,
            Some(port) if is_number(port) && port.len() <= 5 => format!("{host}:{port}"),
            Some(port) if reference::whole(port).is_some() => format!("{host}:{}", super::show_references(port)),
            Some(_) => MASK.to_owned(),
        };
        let more = if matches!(self.rest, "" | "/") { "" } else { "/…" };
        format!("{}://{authority}{more}", self.scheme)
    }
}

/// Where URLs stand in free text. Each runs to the next space or quote.
pub(crate) fn find_urls(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut done = 0;
    while let Some(separator) = text[done..].find("://").map(|at| done + at) {
        let scheme = text[done..separator].bytes().rev().take_while(|&byte| is_scheme_byte(byte)).count();
        let scheme = text[separator - scheme..separator].trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let length = text[separator..].find(|c: char| c.is_whitespace() || c == '"' || c == '\'');
        done = length.map_or(text.len(), |length| separator + length);
        if !scheme.is_empty() {
            found.push(separator - scheme.len()..done);
        }
    }
    found
}

fn is_web(scheme: &str) -> bool {
    WEB_SCHEMES.iter().any(|web| web.eq_ignore_ascii_case(scheme))
}

fn is_scheme_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'-' | b'.')
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

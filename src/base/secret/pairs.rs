//! Credentials named within a longer text: `--token=X`, `a?key=X`, `Name: X`, `{"key": "X"}`.

use std::ops::Range;

use super::{is_credential_name, literal, shifted, without_auth_scheme};
use crate::base::text::{listed, reference};

const QUOTES: [char; 2] = ['"', '\''];
/// Longer runs are not names. The bound keeps the search linear.
const LONGEST_NAME: usize = 100;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut done = 0;
    for (at, separator) in text.match_indices(['=', ':', ' ']) {
        if at < done {
            continue;
        }
        let Some(pair) = Pair::before(text, at, separator) else { continue };
        let value = if pair.is_connection_setting {
            setting_from(text, at + 1)
        } else {
            value_from(text, at + 1, pair.is_header)
        };
        done = value.end;
        let secret = literal::within(pair.name, &text[value.clone()]).map(|range| shifted(range, value.start));
        let is_next_flag = separator == " " && text[value.clone()].starts_with('-');
        found.extend(
            secret.filter(|range| !is_next_flag && (!pair.is_doubtful || literal::looks_random(&text[range.clone()]))),
        );
    }
    found
}

struct Pair<'a> {
    name: &'a str,
    /// Its value may hold spaces.
    is_header: bool,
    /// It may as well be prose, or a name with a colon in it such as `auth:login`.
    is_doubtful: bool,
    /// As in `Server=db;Password=a b&c;`, where only `;` ends a value.
    is_connection_setting: bool,
}

impl<'a> Pair<'a> {
    fn before(text: &'a str, at: usize, separator: &str) -> Option<Self> {
        let unquoted = if separator == ":" { text[..at].trim_end_matches(['"', '\'', '\\']) } else { &text[..at] };
        let is_name_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let length = unquoted.bytes().rev().take(LONGEST_NAME).take_while(is_name_byte).count();
        let (before, name) = unquoted.split_at(unquoted.len() - length);
        let after = &text[at + 1..];
        let is_json_key = unquoted.len() < at;
        let (is_header, is_doubtful) = match separator {
            // `name==1.0` is a version.
            "=" if !after.starts_with('=') => (false, false),
            " " if name.starts_with("--") => (false, false),
            " " if name == "Bearer" => (false, true),
            ":" if is_json_key || before == "/" || before.ends_with(" /") => (false, false),
            ":" if !before.ends_with(['/', '{', '$', ':']) && !after.starts_with('/') => {
                let opens_text = before.is_empty() || before.ends_with(['"', '\'', '=', '\n']);
                let is_header = opens_text && (name.contains('-') || name.starts_with(char::is_uppercase));
                (is_header, !is_header)
            }
            _ => return None,
        };
        let is_connection_setting = separator == "=" && is_connection_password(before, name, after);
        let name = if is_connection_setting { "password" } else { name };
        is_credential_name(name).then_some(Self { name, is_header, is_doubtful, is_connection_setting })
    }
}

fn is_connection_password(before: &str, name: &str, after: &str) -> bool {
    if !name.eq_ignore_ascii_case("password") && !name.eq_ignore_ascii_case("pwd") {
        return false;
    }
    let near = [
        &before[before.floor_char_boundary(before.len().saturating_sub(300))..],
        &after[..after.floor_char_boundary(300)],
    ];
    let is_setting = |part: &str| {
        part.split_once('=').is_some_and(|(key, _)| {
            let key = key.rsplit([' ', '"', '\'']).next().unwrap_or_default().to_ascii_lowercase();
            listed(
                &[
                    "server", "host", "source", "database", "catalog", "id", "uid", "user", "username", "driver",
                    "databasename",
                ],
                &key,
            )
        })
    };
    (before.is_empty() || before.trim_end().ends_with(';'))
        && near.iter().flat_map(|text| text.split(';')).any(is_setting)
}

fn setting_from(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..];
    if rest.starts_with(['"', '\'', '\\', '$', '<']) {
        return value_from(text, start, false);
    }
    // ODBC puts braces around a value that has a `;`.
    let braced =
        rest.starts_with('{').then(|| rest[..rest.floor_char_boundary(LONGEST_NAME)].find('}')).flatten().unwrap_or(0);
    start..start + braced + rest[braced..].find([';', '"', '\'', '\n']).unwrap_or(rest.len() - braced)
}

/// The password of curl's `-u name:password`. `flag` stands before `text`.
pub(super) fn logins(flag: Option<&str>, text: &str) -> Vec<Range<usize>> {
    let is_flag = |word: &str| listed(&["-u", "--user", "--proxy-user"], word);
    let mut found = Vec::new();
    let (mut follows_flag, mut start) = (flag.is_some_and(is_flag), 0);
    for word in text.split(' ') {
        if let Some((user, password)) = word.split_once(':').filter(|_| follows_flag && !word.contains("://")) {
            let secret = literal::password(password.trim_end_matches(QUOTES))
                .filter(|range| literal::looks_random(&password[range.clone()]));
            found.extend(secret.filter(|_| !user.contains('{')).map(|range| shifted(range, start + user.len() + 1)));
        }
        (follows_flag, start) = (is_flag(word), start + word.len() + 1);
    }
    found
}

fn value_from(text: &str, start: usize, is_header: bool) -> Range<usize> {
    let after_equals = text[..start].ends_with('=');
    let rest = if after_equals { &text[start..] } else { text[start..].trim_start_matches(' ') };
    let unescaped = rest.trim_start_matches('\\');
    let (value, length) = match unescaped.chars().next().filter(|first| QUOTES.contains(first)) {
        Some(quote) => {
            let inner = &unescaped[1..];
            (inner, inner[..inner.find(quote).unwrap_or(inner.len())].trim_end_matches('\\').len())
        }
        None if is_header => (rest, rest.find(['"', '\'', '\n']).unwrap_or(rest.len())),
        // A JSON object, whose own pairs are looked at in turn.
        None if rest.starts_with("{\"") || rest.starts_with("{\\") || rest.starts_with("{ ") => (rest, 0),
        None => (rest, bare_length(rest)),
    };
    let start = text.len() - value.len();
    start..start + length
}

fn bare_length(rest: &str) -> usize {
    let window = &rest[..rest.floor_char_boundary(LONGEST_NAME)];
    let scheme = window.len() - without_auth_scheme(window).len();
    let scheme = if window.starts_with(' ') { 0 } else { scheme };
    // `${{ secrets.X }}` and `<your key>` hold spaces.
    let bracketed = reference::leading(&window[scheme..]).map(|reference| reference.range.end);
    let bracketed =
        bracketed.or_else(|| window[scheme..].starts_with('<').then(|| window[scheme..].find('>')).flatten());
    let from = scheme + bracketed.unwrap_or(0);
    let ends_value = |c: char| c.is_whitespace() || "&;,\"'}".contains(c);
    from + rest[from..].find(ends_value).unwrap_or(rest.len() - from)
}

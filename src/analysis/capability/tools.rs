//! What the names of a server's tools say that it can do.

use super::sets::{EXECUTES, PRIVATE, SENDS, UNTRUSTED, WEB};
use crate::base::text::{Words, listed};
use crate::listing::{Listing, Primitive};
use crate::model::Capabilities;

const READS: Words = &["read", "get", "list", "search", "query", "fetch", "find", "describe", "download", "export"];

/// A tool has the capabilities of each row from both of whose lists its name has a word. An empty list asks for none.
const SIGNS: &[(Capabilities, Words, Words)] = &[
    (
        PRIVATE,
        READS,
        &[
            "file", "directory", "folder", "table", "row", "record", "schema", "database", "collection", "secret",
            "customer", "contact", "calendar", "note", "drive", "memory",
        ],
    ),
    (PRIVATE, &["sql"], &[]),
    (
        PRIVATE.and(UNTRUSTED),
        READS,
        &["email", "mail", "inbox", "message", "channel", "thread", "ticket", "issue", "comment"],
    ),
    (UNTRUSTED, READS, &["web", "news", "tweet"]),
    (
        WEB,
        &["fetch", "get", "read", "open", "download", "visit", "request"],
        &["url", "webpage", "website", "http", "html"],
    ),
    (WEB, &["navigate", "browse", "scrape", "crawl"], &[]),
    (SENDS, &["send", "publish", "upload", "reply", "forward", "push"], &[]),
    (SENDS, &["create", "add", "post"], &["issue", "comment", "gist", "message", "tweet", "webhook"]),
    (EXECUTES, &["run", "execute", "start"], &["command", "code", "script", "process", "python", "javascript"]),
    (EXECUTES, &["exec", "eval", "shell", "bash", "terminal"], &[]),
];

pub(super) fn of_listing(listing: &Listing) -> Capabilities {
    listing.of(Primitive::Tool).map(|tool| of_name(&tool.name.text)).fold(Capabilities::NONE, Capabilities::and)
}

fn of_name(name: &str) -> Capabilities {
    let words = words_of(name);
    if words == ["fetch"] {
        return WEB;
    }
    let has_one = |list: Words| {
        list.is_empty() || words.iter().any(|word| listed(list, word) || listed(list, word.trim_end_matches('s')))
    };
    let rows = SIGNS.iter().filter(|(_, verbs, nouns)| has_one(verbs) && has_one(nouns));
    rows.map(|(capabilities, ..)| *capabilities).fold(Capabilities::NONE, Capabilities::and)
}

/// The words of `read_file`, `read-file` and `readFile` alike.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_ascii_lowercase() && letter.is_ascii_uppercase()).then_some(' '));
        spaced.push(if letter.is_ascii_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

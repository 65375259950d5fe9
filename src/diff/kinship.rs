//! Tells a replacement that a reviewer can judge from the change itself from one that brings in a stranger.

use crate::base::address::{Address, Reach};
use crate::base::text::listed;
use crate::command::{Step, flatten_all};
use crate::model::Item;

/// Programs that look at files or prepare a shell, and run nothing that they are given.
const HELPERS: &[&str] = &[
    "ls", "dir", "sort", "uniq", "wc", "stat", "file", "cmp", "diff", "jq", "expr", "seq", "mktemp", "cygpath",
    "wslpath", "printenv", "corepack", "[[", "pgrep", "tty", "getent", "nproc", "arch", "sw_vers",
];
/// The subcommands with which git only answers a question.
const GIT_QUERIES: &[&str] = &["rev-parse", "describe", "status", "symbolic-ref", "ls-files"];
/// In a forge's URL, the name after one of these is a tag or a branch.
const BEFORE_A_TAG: &[&str] = &["download", "tags", "heads", "archive", "tarball", "zipball", "raw", "releases"];

/// How the new thing stands to what was trusted before.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kinship {
    Stranger,
    ScriptOfTheRepository,
    /// The base's manifest lists the package.
    DeclaredPackage,
    SameSite,
    Helper,
    OtherTag,
}

/// Whether `step` only assists a shell string that starts something else.
pub(super) fn is_helper(server: &Item, step: &Step) -> bool {
    let only_asks_git = || {
        let words: Vec<_> = server.facts.launches.iter().flat_map(|launch| flatten_all(&launch.words)).collect();
        let mut calls = words.iter().enumerate().filter(|(_, word)| word.program() == "git");
        calls.all(|(at, _)| words.get(at + 1).is_some_and(|next| listed(GIT_QUERIES, &next.text)))
    };
    server.facts.steps().nth(1).is_some()
        && (listed(HELPERS, &step.word.text) || (&*step.word.text == "git" && only_asks_git()))
}

pub(super) fn is_same_site(one: &Address, other: &Address) -> bool {
    let is_plain = |address: &Address| address.reach == Reach::Public && !address.is_doubtful && !address.is_misleading;
    is_plain(one) && is_plain(other) && one.site() == other.site()
}

/// Whether two URLs, each a host and a path, differ only in a tag.
pub(super) fn differs_by_tag(one: &str, other: &str) -> bool {
    let (old, new): (Vec<&str>, Vec<&str>) = (one.split('/').collect(), other.split('/').collect());
    // A leading `@` starts a scope, which names an owner.
    let untagged = |name: &str| {
        name.split_once('@').filter(|(stem, _)| !stem.is_empty()).map_or(name, |(stem, _)| stem).to_owned()
    };
    // The host, an owner and a repository come first, and none of them is a tag.
    let is_tag =
        |at: usize| (at > 3 && listed(BEFORE_A_TAG, old[at - 1])) || (at == 3 && old[0] == "raw.githubusercontent.com");
    old.len() == new.len()
        && old.first() == new.first()
        && !new.iter().any(|name| *name == ".." || name.contains(['%', '\\']))
        && (1..old.len()).all(|at| is_tag(at) || untagged(old[at]) == untagged(new[at]))
}

//! The lock file: each server's launch fingerprint, and what it was seen to advertise.

mod format;
mod ledger;

use std::collections::BTreeMap;

pub(crate) use ledger::Ledger;

use crate::base::text::{Safe, Span, token_shape};
use crate::listing::{Listing, differences};
use crate::model::{Config, Inventory, Item};
use crate::source::SourceFile;

pub(crate) const FILE: &str = "mcplatch.lock";

#[derive(Clone, Default)]
pub(crate) struct Lock {
    pub(crate) entries: BTreeMap<Key, Entry>,
}

/// A lock, and the text that its spans point into.
pub(crate) struct LockFile {
    pub(crate) file: std::sync::Arc<SourceFile>,
    pub(crate) lock: Lock,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    /// For a server that the proxy pinned: what it runs, or nothing if the user named it.
    pub(crate) file: String,
    pub(crate) scope: Option<String>,
    pub(crate) name: String,
}

#[derive(Clone, Default)]
pub(crate) struct Entry {
    pub(crate) launch: LaunchPrint,
    /// `None` until one has been recorded.
    pub(crate) listing: Option<Listing>,
    /// The listing was recorded for this very launch.
    pub(crate) is_verified: bool,
    /// The definitions that the config itself holds.
    pub(crate) inline: Listing,
    pub(crate) span: Span,
}

#[derive(Clone, Default)]
pub(crate) struct LaunchPrint {
    /// For the reader of a diff. Nothing is judged by it.
    pub(crate) runs: String,
    pub(crate) exact: String,
    /// Without versions and the content of scripts.
    pub(crate) unversioned: String,
}

/// How a server's config has left the lock behind.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Staleness {
    Missing,
    Launch,
    VersionOrScript,
    Inline,
}

impl Staleness {
    pub(crate) fn described(self) -> &'static str {
        match self {
            Self::Missing => "is not in the lock",
            Self::Launch => "starts differently from what the lock has",
            Self::VersionOrScript => "has another version or script than the lock",
            Self::Inline => "defines other tools in its config than the lock has",
        }
    }
}

impl Key {
    pub(crate) fn of(config: &Config, server: &Item) -> Self {
        Self::new(&config.file.path, server.key())
    }

    pub(crate) fn new(file: &str, (scope, name): (Option<&str>, &str)) -> Self {
        let scrubbed = |text: &str| token_shape::scrub(text).into_owned();
        Self { file: scrubbed(file), scope: scope.map(scrubbed), name: scrubbed(name) }
    }

    /// "docs (.mcp.json)".
    pub(crate) fn shown(&self) -> Safe {
        let name = self.scope.iter().chain([&self.name]).map(String::as_str).collect::<Vec<_>>().join(" > ");
        Safe::name(&format!("{name} ({})", if self.file.is_empty() { "pinned by name" } else { &self.file }))
    }
}

impl LaunchPrint {
    pub(crate) fn of(server: &Item) -> Self {
        Self {
            runs: server.runs().to_string(),
            exact: server.fingerprint().labelled(),
            unversioned: server.unversioned_fingerprint().labelled(),
        }
    }
}

/// The servers that a lock is to hold: those of tracked files.
pub(crate) fn lockable(inventory: &Inventory) -> impl Iterator<Item = (&Config, &Item)> {
    inventory.servers().filter(|(config, _)| !config.is_untracked)
}

impl Lock {
    pub(crate) fn entry(&self, file: &SourceFile, server: &Item) -> Option<&Entry> {
        self.entries.get(&Key::new(&file.path, server.key()))
    }

    pub(crate) fn staleness(&self, config: &Config, server: &Item) -> Option<Staleness> {
        let Some(entry) = self.entry(&config.file, server) else { return Some(Staleness::Missing) };
        if entry.launch.exact != server.fingerprint().labelled() {
            let is_near = entry.launch.unversioned == server.unversioned_fingerprint().labelled();
            return Some(if is_near { Staleness::VersionOrScript } else { Staleness::Launch });
        }
        (!differences(Some(&entry.inline), &Listing::inline(server)).is_empty()).then_some(Staleness::Inline)
    }

    /// The entries whose servers are gone. Nothing is known of a file that was not read, so its entries stay.
    pub(crate) fn orphans(&self, inventory: &Inventory) -> Vec<Key> {
        let configured: std::collections::BTreeSet<Key> =
            lockable(inventory).map(|(config, server)| Key::of(config, server)).collect();
        let unread: Vec<&str> = inventory
            .configs
            .iter()
            .filter(|config| !config.is_read())
            .map(|config| config.file.path.as_str())
            .collect();
        self.entries
            .keys()
            .filter(|key| !configured.contains(key) && !unread.contains(&key.file.as_str()))
            .cloned()
            .collect()
    }

    /// Brings the entries that are `wanted` up to date with the configs.
    pub(crate) fn refresh(&mut self, inventory: &Inventory, wanted: impl Fn(&Key) -> bool) {
        let gone = self.orphans(inventory).into_iter().filter(&wanted).filter_map(|key| self.entries.remove(&key));
        // A server that was renamed or moved takes its listing along.
        let by_launch: BTreeMap<String, Entry> = gone
            .filter(|entry| entry.listing.is_some())
            .map(|entry| (entry.launch.unversioned.clone(), entry))
            .collect();
        for (config, server) in lockable(inventory) {
            let (key, launch) = (Key::of(config, server), LaunchPrint::of(server));
            if wanted(&key) {
                let entry = self
                    .entries
                    .entry(key)
                    .or_insert_with(|| by_launch.get(&launch.unversioned).cloned().unwrap_or_default());
                entry.is_verified &= entry.launch.exact == launch.exact;
                (entry.launch, entry.inline) = (launch, Listing::inline(server));
            }
        }
    }
}

impl Entry {
    pub(crate) fn record(&mut self, listing: Listing) {
        (self.listing, self.is_verified) = (Some(listing), true);
    }
}

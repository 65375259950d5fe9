//! The lock file: each server's launch fingerprint, and what it was seen to advertise.

mod copies;
mod format;
mod ledger;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[cfg(feature = "live")]
pub(crate) use copies::LaunchId;
pub(crate) use ledger::Ledger;

use crate::base::text::{Safe, Span, Spanned, token_shape};
use crate::listing::{Listing, differences};
use crate::model::{Config, Inventory, Item, ItemKind};
use crate::source::SourceFile;

pub(crate) const FILE: &str = "mcplatch.lock";

#[derive(Clone, Default)]
pub(crate) struct Lock {
    pub(crate) entries: BTreeMap<Key, Entry>,
}

/// A lock, and the text that its spans point into.
pub(crate) struct LockFile {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) lock: Lock,
    /// The entries that no config defines. The proxy may still be pointed at one, so they are judged too.
    pub(crate) strays: Vec<Stray>,
}

/// What stands for the server of an entry, and for its file.
pub(crate) struct Stray {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) server: Item,
}

impl LockFile {
    pub(crate) fn new(file: Arc<SourceFile>, lock: Lock, inventory: &Inventory) -> Self {
        let configured: BTreeSet<Key> = inventory.servers().map(|(config, server)| Key::of(config, server)).collect();
        let stray = |(index, (key, entry)): (usize, (&Key, &Entry))| {
            let scope = key.scope.as_deref().map(|scope| Spanned::new(scope, entry.span));
            // No item of a real file has such a number.
            let server = Item {
                number: usize::MAX - index,
                scope,
                ..Item::named(ItemKind::Server, Spanned::new(&*key.name, entry.span))
            };
            Stray { file: SourceFile::new(&key.file, String::new()), server }
        };
        let strays = lock.entries.iter().filter(|(key, _)| !configured.contains(key)).enumerate().map(stray).collect();
        Self { file, lock, strays }
    }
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

    /// "docs (.mcp.json, .cursor/mcp.json)", for some copies of one server.
    pub(crate) fn shown<'a>(copies: impl IntoIterator<Item = &'a Self>) -> Safe {
        let mut files: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        for key in copies {
            let name = key.scope.iter().chain([&key.name]).map(String::as_str).collect::<Vec<_>>().join(" > ");
            files.entry(name).or_default().push(if key.file.is_empty() { "pinned by name" } else { &key.file });
        }
        Safe::name(
            &Vec::from_iter(files.iter().map(|(name, files)| format!("{name} ({})", files.join(", ")))).join(", "),
        )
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

/// The keys of those servers, with each set of copies together.
pub(crate) fn sets_of_copies(inventory: &Inventory) -> Vec<Vec<Key>> {
    let keys = |set: Vec<(&Config, &Item)>| set.into_iter().map(|(config, server)| Key::of(config, server)).collect();
    copies::copies(lockable(inventory)).into_iter().map(keys).collect()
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
        let configured: BTreeSet<Key> = lockable(inventory).map(|(config, server)| Key::of(config, server)).collect();
        let is_known = |file: &str| inventory.config(file).map_or(!inventory.may_lack_files, Config::is_read);
        self.entries.keys().filter(|key| !configured.contains(key) && is_known(&key.file)).cloned().collect()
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
        self.share_listings(inventory, wanted);
    }

    /// Gives each copy that has no listing, or an unverified one, the best that another copy has.
    fn share_listings(&mut self, inventory: &Inventory, wanted: impl Fn(&Key) -> bool) {
        let worth = |entry: &Entry| entry.listing.as_ref().map(|_| entry.is_verified);
        for set in copies::copies(lockable(inventory)).into_iter().filter(|set| set.len() > 1) {
            let current = set.iter().filter(|(config, server)| self.staleness(config, server).is_none());
            let keys: Vec<Key> = current.map(|(config, server)| Key::of(config, server)).collect();
            let Some(best) =
                keys.iter().filter_map(|key| self.entries.get(key)).max_by_key(|entry| worth(entry)).cloned()
            else {
                continue;
            };
            for key in keys.iter().filter(|key| wanted(key)) {
                if let Some(entry) = self.entries.get_mut(key).filter(|entry| worth(entry) < worth(&best)) {
                    (entry.listing, entry.is_verified) = (best.listing.clone(), best.is_verified);
                }
            }
        }
    }
}

impl Entry {
    pub(crate) fn record(&mut self, listing: Listing) {
        (self.listing, self.is_verified) = (Some(listing), true);
    }
}

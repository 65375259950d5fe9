//! What a server is held to: its entry in the project's lock, or else what it first advertised.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::Options;
use super::name::Identity;
use crate::base::text::{Message, Safe, decode, message};
use crate::listing::{Listing, Primitive, differences};
use crate::lock::{self, Entry, Key, LaunchPrint, Ledger, Lock};
use crate::model::Config;
use crate::source::snapshot::read_whole;
use crate::surface::read_alone;

pub(super) struct Baseline {
    ledger: Ledger,
    key: Key,
    /// Of a pinned server. A project's entry has its own.
    pinned: Option<LaunchPrint>,
    /// Says why the server is not held to a reviewed listing.
    pub(super) notice: Option<Message>,
    /// The lock as it was last read, and its stamp then.
    known: std::cell::RefCell<(Option<crate::base::text::Digest>, Lock)>,
}

impl Baseline {
    pub(super) fn find(identity: &Identity, options: &Options, root: &Path) -> Result<Self, Message> {
        let path = options.lock.as_ref().map(|path| {
            path.canonicalize()
                .map_err(|error| message!("cannot open {}: {}", Safe::os_path(path), Message::of_io(&error)))
        });
        let project = Ledger::of_project(path.transpose()?.unwrap_or_else(|| root.join(lock::FILE)));
        let lock = project.read()?;
        let (has_lock, locked) = (lock.is_some(), lock.unwrap_or_default().entries);
        let files: BTreeSet<&str> = locked.keys().map(|key| key.file.as_str()).collect();
        let read = |file| Some((file, read_alone(file, decode(read_whole(&root.join(file)).ok()?))?));
        let configs: HashMap<&str, Config> = files.into_iter().filter_map(read).collect();
        let name = options.server_name.as_ref().unwrap_or(&identity.name);
        let likeness = |(key, entry): (&Key, &Entry)| {
            // An entry for a server that the repository lacks is nobody's to be held to.
            let config = configs.get(key.file.as_str())?;
            let server = config.servers().find(|server| Key::of(config, server) == *key)?;
            // An entry that only adds to another file's has no launch when it is read alone.
            let runs =
                if server.transport() == "unknown" { entry.launch.runs.clone() } else { server.runs().to_string() };
            let has_origin = || {
                !identity.runs.contains("://")
                    && identity.has_origin(&Identity::of_summary(&runs).origin, &root.join(&config.project))
            };
            let (is_named, runs_the_same) = (key.name == *name, runs == identity.runs);
            let rank = (
                is_named && options.server_name.is_some(),
                runs_the_same,
                !identity.is_at_other_path_than(server),
                is_named,
                entry.listing.as_ref().map(|_| entry.is_verified),
            );
            (is_named || runs_the_same || has_origin()).then(|| (rank, Reverse(key.clone())))
        };
        if let Some((_, Reverse(key))) = locked.iter().filter_map(likeness).max() {
            return Ok(Self { ledger: project, key, pinned: None, notice: None, known: Default::default() });
        }
        let (lock, shown) = (project.name(), Safe::name(name));
        let notice = if has_lock {
            options.enforces.then(|| {
                message!(
                    "{} has no entry for {}, so it is trusted on first use; `--server-name` picks an entry",
                    lock,
                    shown
                )
            })
        } else {
            Some(message!("there is no {} in {}, so {} is trusted on first use", lock, Safe::os_path(root), shown))
        };
        // Two projects may each have a `server.py`.
        let script = Path::new(&identity.origin).canonicalize().ok().filter(|script| script.is_file());
        let origin = script.map_or_else(|| identity.origin.clone(), |script| script.to_string_lossy().into_owned());
        let file = if options.server_name.is_some() { String::new() } else { origin };
        let ledger = Ledger::of_pins().ok_or("there is no state folder; set `MCPLATCH_STATE`")?;
        Ok(Self {
            ledger,
            key: Key::new(&file, (None, name)),
            notice,
            known: Default::default(),
            pinned: Some(LaunchPrint { runs: identity.runs.clone(), ..LaunchPrint::default() }),
        })
    }

    /// The name by which `mcplatch lock` knows the server.
    pub(super) fn name(&self) -> &str {
        &self.key.name
    }

    /// A client lists each kind when it likes, so each is pinned by itself.
    fn key(&self, primitive: Primitive) -> Key {
        let scope = self.pinned.as_ref().map(|_| primitive.noun().to_owned());
        Key { scope: scope.or_else(|| self.key.scope.clone()), ..self.key.clone() }
    }

    fn part(&self, lock: &Lock, primitive: Primitive) -> Option<Listing> {
        let listing = lock.entries.get(&self.key(primitive))?.listing.as_ref()?;
        Some(Listing { definitions: listing.of(primitive).cloned().collect() })
    }

    /// What is approved of this kind; `None` if it is yet to be pinned. An approval holds at once.
    pub(super) fn approved(&self, primitive: Primitive) -> Result<Option<Listing>, Message> {
        let stamp = self.ledger.stamp();
        let (known_stamp, lock) = &mut *self.known.borrow_mut();
        if stamp.is_none() || *known_stamp != stamp {
            (*known_stamp, *lock) = (stamp, self.ledger.read()?.unwrap_or_default());
            // Computed once here, and not in each copy.
            let own = lock.entries.iter().filter(|(key, _)| key.name == self.key.name);
            let definitions = own.flat_map(|(_, entry)| &entry.listing).flat_map(|listing| &listing.definitions);
            definitions.for_each(|definition| _ = definition.fingerprint());
        }
        let part = self.part(lock, primitive);
        Ok(if self.pinned.is_some() { part } else { Some(part.unwrap_or_default()) })
    }

    /// What was last seen of this kind, if that waits for approval.
    pub(super) fn waiting(&self, primitive: Primitive) -> Result<Option<Listing>, Message> {
        Ok(self.part(&self.ledger.pending()?, primitive))
    }

    /// Takes the pages of a first listing as approved.
    pub(super) fn pin(&self, primitive: Primitive, seen: &Listing) -> Result<(), Message> {
        let _held = self.ledger.hold()?;
        let (mut lock, launch) = (self.ledger.read()?.unwrap_or_default(), self.pinned.clone().unwrap_or_default());
        lock.entries.insert(
            self.key(primitive),
            Entry { launch, listing: Some(seen.clone()), is_verified: true, ..Entry::default() },
        );
        self.ledger.write(&lock).map(drop)
    }

    /// Keeps `seen` for approval if it differs. Unless it `is_whole`, it says nothing of what it lacks.
    pub(super) fn note(&self, primitive: Primitive, seen: &Listing, is_whole: bool) -> Result<(), Message> {
        let _held = self.ledger.hold()?;
        let (lock, key) = (self.ledger.read()?.unwrap_or_default(), self.key(primitive));
        let Some(locked) = lock.entries.get(&key) else { return Ok(()) };
        let names: std::collections::HashSet<_> = seen.definitions.iter().map(|definition| definition.key()).collect();
        let mut pending = self.ledger.pending()?;
        let earlier = pending.entries.remove(&key);
        let mut listing = earlier.as_ref().unwrap_or(locked).listing.clone().unwrap_or_default();
        listing.adopt(seen, |definition| {
            definition.primitive == primitive && (is_whole || names.contains(&definition.key()))
        });
        if !differences(locked.listing.as_ref(), &listing).is_empty() {
            pending
                .entries
                .insert(key, Entry { launch: locked.launch.clone(), listing: Some(listing), ..Entry::default() });
        } else if earlier.is_none() {
            return Ok(());
        }
        self.ledger.set_pending(&pending)
    }
}

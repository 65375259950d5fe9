//! `lock status` and `lock diff`.

use super::Choice;
use crate::base::text::{Message, Safe, message};
use crate::cli::output::stdout_takes_colour;
use crate::diff::Drift;
use crate::listing::{Difference, Extent, Listing, differences};
use crate::lock::{Key, Ledger, Lock, Staleness, lockable};
use crate::report::{DefinitionChange, word_diff};
use crate::scan::{Error, Input};

/// A lock, and what waits to enter it.
pub(super) struct Book {
    pub(super) ledger: Ledger,
    pub(super) lock: Lock,
    pub(super) pending: Lock,
}

impl Book {
    /// The project's, then the proxy's own.
    pub(super) fn all(input: &Input) -> Result<Vec<Self>, Error> {
        let open =
            |ledger: Ledger| Ok(Self { lock: ledger.read()?.unwrap_or_default(), pending: ledger.pending()?, ledger });
        let mut project: Self = open(input.ledger())?;
        // What another launch advertised says nothing of this one.
        let current: Vec<Key> = lockable(input.inventory())
            .filter(|(config, server)| {
                project
                    .pending
                    .entry(&config.file, server)
                    .is_some_and(|seen| seen.launch.exact == server.fingerprint().labelled())
            })
            .map(|(config, server)| Key::of(config, server))
            .collect();
        project.pending.entries.retain(|key, _| current.contains(key));
        std::iter::once(Ok(project)).chain(Ledger::of_pins().map(open)).collect()
    }

    pub(super) fn waiting(&self) -> impl Iterator<Item = (&Key, Vec<Difference<'_>>)> {
        self.pending.entries.iter().filter_map(|(key, seen)| {
            let locked = self.lock.entries.get(key).and_then(|entry| entry.listing.as_ref());
            Some((key, differences(locked, seen.listing.as_ref()?))).filter(|(_, found)| !found.is_empty())
        })
    }
}

/// Each server whose entry is out of date, and how.
pub(super) fn stale(input: &Input) -> Vec<(Key, &'static str)> {
    let Some(lock) = input.lock() else { return Vec::new() };
    let behind = lockable(input.inventory())
        .filter_map(|(config, server)| Some((Key::of(config, server), lock.staleness(config, server)?.described())));
    behind.chain(lock.orphans(input.inventory()).into_iter().map(|key| (key, "is no longer configured"))).collect()
}

pub(super) fn status(input: &Input) -> Result<(String, u8), Error> {
    let mut lines: Vec<String> =
        stale(input).iter().map(|(key, how)| format!("stale    {} {how}", key.shown())).collect();
    for book in Book::all(input)? {
        for (key, found) in book.waiting() {
            lines.extend(found.iter().map(|difference| {
                let definition = difference.definition;
                let flag = if difference.is_suspect { ", and the detector flags it" } else { "" };
                format!(
                    "pending  {}: {} {} was {}{flag}",
                    key.shown(),
                    definition.primitive.noun(),
                    definition.shown_name(),
                    difference.verb()
                )
            }));
        }
    }
    let notes = input.lock().map(|lock| notes(input, lock)).unwrap_or_default();
    let name = input.ledger().name();
    Ok(match (lines.is_empty(), input.lock()) {
        (true, Some(_)) => (format!("{}\n{notes}", message!("{} is up to date, and nothing is pending", name)), 0),
        (true, None) => {
            (format!("{}\n", message!("There is no {}, and nothing is pending. `mcplatch lock` writes one", name)), 0)
        }
        (false, _) => (
            format!(
                "{}\n{notes}\nReview with `mcplatch lock diff`; accept with `mcplatch lock approve`.\n",
                lines.join("\n")
            ),
            1,
        ),
    })
}

pub(super) fn notes(input: &Input, lock: &Lock) -> String {
    let unverified: Vec<Safe> = lock
        .entries
        .iter()
        .filter(|(_, entry)| entry.listing.is_some() && !entry.is_verified)
        .map(|(key, _)| key.shown())
        .collect();
    let untracked: Vec<Safe> = input
        .inventory()
        .configs
        .iter()
        .filter(|config| config.is_untracked && config.servers().next().is_some())
        .map(|config| Safe::path(&config.file.path))
        .collect();
    let notes = [
        ("recorded for an earlier launch, and unverified until a probe confirms it", unverified),
        ("left out, as git does not track it", untracked),
    ];
    notes
        .iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(what, names)| format!("note: {what}: {}\n", Message::list(names)))
        .collect()
}

pub(super) fn diff(input: &Input, choice: &Choice) -> Result<String, Error> {
    let books = Book::all(input)?;
    if !books.iter().flat_map(|book| book.lock.entries.keys()).any(|key| choice.has_server(key)) {
        input.require_servers(choice.server.as_slice())?;
    }
    let mut sections = Vec::new();
    for (config, server) in
        lockable(input.inventory()).filter(|(config, server)| choice.has_server(&Key::of(config, server)))
    {
        let Some((lock, staleness)) = input.lock().and_then(|lock| Some((lock, lock.staleness(config, server)?)))
        else {
            continue;
        };
        let (key, entry) = (Key::of(config, server), lock.entry(&config.file, server));
        if staleness != Staleness::Inline && choice.tool.is_none() {
            let before =
                entry.map(|entry| format!("  locked   {}\n", Safe::masked(&entry.launch.runs))).unwrap_or_default();
            sections.push(format!(
                "Server {} {}\n{before}  now      {}\n",
                key.shown(),
                staleness.described(),
                server.runs()
            ));
        }
        sections.extend(section(
            &key,
            &differences(entry.map(|entry| &entry.inline), &Listing::inline(server)),
            choice,
        ));
    }
    let gone = input.lock().map(|lock| lock.orphans(input.inventory())).unwrap_or_default();
    sections.extend(
        gone.iter()
            .filter(|key| choice.has_server(key) && choice.tool.is_none())
            .map(|key| format!("Server {} is no longer configured\n", key.shown())),
    );
    for book in books {
        sections.extend(book.waiting().filter_map(|(key, found)| section(key, &found, choice)));
    }
    Ok(if sections.is_empty() {
        "Nothing is stale or pending. `--base REF` compares the lock with an earlier one\n".to_owned()
    } else {
        sections.join("\n")
    })
}

pub(super) fn diff_with_base(input: &Input, choice: &Choice) -> String {
    let mut sections = Vec::new();
    input.with_drifts(|drifts: &[Drift<'_, '_>]| {
        sections.extend(drifts.iter().filter_map(|drift| {
            section(
                &Key::new(&drift.advertised.defined_in.path, drift.advertised.server.key()),
                &drift.differences,
                choice,
            )
        }));
    });
    if sections.is_empty() { "No definition differs from the base's\n".to_owned() } else { sections.join("\n") }
}

fn section(key: &Key, found: &[Difference<'_>], choice: &Choice) -> Option<String> {
    let chosen: Vec<_> =
        found.iter().filter(|difference| choice.has_server(key) && choice.has_tool(difference.definition)).collect();
    let warning = if chosen.iter().any(|difference| difference.is_suspect) {
        ": the detector flags some of this text, so do not act on it"
    } else {
        ""
    };
    let changes: Vec<_> =
        chosen.iter().map(|difference| DefinitionChange::of(difference, Extent::Everything)).collect();
    (!changes.is_empty())
        .then(|| format!("Server {}{warning}\n{}", key.shown(), word_diff(&changes, stdout_takes_colour())))
}

//! `lock status` and `lock diff`.

use std::collections::{BTreeMap, HashMap};

use super::Choice;
use super::book::{Book, stale};
use crate::base::text::{Message, Safe, message};
use crate::cli::output::stdout_takes_colour;
use crate::diff::Drift;
use crate::listing::{Definition, Difference, Extent, Listing, differences};
use crate::lock::{Key, Lock, Staleness, lockable};
use crate::report::{DefinitionChange, word_diff};
use crate::scan::{Error, Input};

pub(super) fn status(input: &Input) -> Result<(String, u8), Error> {
    let mut lines: Vec<String> =
        stale(input).iter().map(|(copies, how)| format!("stale    {} {how}", Key::shown(copies))).collect();
    for book in Book::all(input)? {
        for (copies, found) in book.waiting() {
            lines.extend(found.iter().map(|difference| {
                let definition = difference.definition;
                let flag = if difference.is_suspect { ", and the detector flags it" } else { "" };
                format!(
                    "pending  {}: {} {} was {}{flag}",
                    Key::shown(copies),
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
    let is_unverified =
        |key: &&Key| lock.entries.get(key).is_some_and(|entry| entry.listing.is_some() && !entry.is_verified);
    let sets = crate::lock::sets_of_copies(input.inventory());
    let unverified: Vec<Safe> = sets
        .iter()
        .map(|set| Key::shown(set.iter().filter(is_unverified)))
        .filter(|shown| !shown.as_str().is_empty())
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
    if !books.iter().flat_map(|book| book.lock.entries.keys()).any(|key| choice.has_server([key])) {
        input.require_servers(choice.server.as_slice())?;
    }
    let mut sections = Vec::new();
    let servers: BTreeMap<Key, _> =
        lockable(input.inventory()).map(|(config, server)| (Key::of(config, server), (config, server))).collect();
    for (copies, how) in stale(input).iter().filter(|(copies, _)| choice.has_server(copies)) {
        let heading = format!("Server {} {how}\n", Key::shown(copies));
        let Some((lock, &(config, server))) = input.lock().zip(copies.first().and_then(|key| servers.get(key))) else {
            sections.extend(choice.tool.is_none().then_some(heading));
            continue;
        };
        let entry = lock.entry(&config.file, server);
        if lock.staleness(config, server) != Some(Staleness::Inline) && choice.tool.is_none() {
            let before =
                entry.map(|entry| format!("  locked   {}\n", Safe::masked(&entry.launch.runs))).unwrap_or_default();
            sections.push(format!("{heading}{before}  now      {}\n", server.runs()));
        }
        sections.extend(section(
            copies,
            &differences(entry.map(|entry| &entry.inline), &Listing::inline(server)),
            choice,
        ));
    }
    for book in books {
        sections.extend(book.waiting().filter_map(|(copies, found)| section(copies, &found, choice)));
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
        let mut alike: Vec<(Vec<Key>, &Drift<'_, '_>)> = Vec::new();
        let mut places = HashMap::new();
        for drift in drifts {
            let prints = drift
                .differences
                .iter()
                .map(|one| [one.before, one.after].map(|side| side.map(Definition::fingerprint)));
            let place = *places.entry(Vec::from_iter(prints)).or_insert(alike.len());
            alike.resize_with(alike.len().max(place + 1), || (Vec::new(), drift));
            alike[place].0.push(Key::new(&drift.advertised.defined_in.path, drift.advertised.server.key()));
        }
        sections.extend(alike.iter().filter_map(|(copies, drift)| section(copies, &drift.differences, choice)));
    });
    if sections.is_empty() { "No definition differs from the base's\n".to_owned() } else { sections.join("\n") }
}

fn section(copies: &[Key], found: &[Difference<'_>], choice: &Choice) -> Option<String> {
    let chosen: Vec<_> =
        found.iter().filter(|difference| choice.has_server(copies) && choice.has_tool(difference.definition)).collect();
    let warning = if chosen.iter().any(|difference| difference.is_suspect) {
        ": the detector flags some of this text, so do not act on it"
    } else {
        ""
    };
    let changes: Vec<_> =
        chosen.iter().map(|difference| DefinitionChange::of(difference, Extent::Everything)).collect();
    (!changes.is_empty())
        .then(|| format!("Server {}{warning}\n{}", Key::shown(copies), word_diff(&changes, stdout_takes_colour())))
}

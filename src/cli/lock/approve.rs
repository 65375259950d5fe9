//! `lock approve`.

use std::collections::BTreeSet;

use super::Choice;
use super::book::{Book, stale};
use crate::base::text::{Message, Safe, message};
use crate::listing::differences;
use crate::lock::{Entry, Key};
use crate::scan::{Error, Input};

pub(super) fn approve(input: &Input, choice: &Choice) -> Result<String, Error> {
    // With no state folder nothing can be pending, and stale entries can still be approved.
    let held = input.ledger().hold();
    let mut lines = Vec::new();
    for (index, mut book) in Book::all(input)?.into_iter().enumerate() {
        let is_project = index == 0;
        let chosen = |(copies, found): (&[Key], Vec<crate::listing::Difference<'_>>)| {
            let count = found
                .iter()
                .filter(|difference| choice.has_server(copies) && choice.has_tool(difference.definition))
                .count();
            (count > 0).then(|| (copies.to_vec(), count))
        };
        let waiting: Vec<(Vec<Key>, usize)> = book.waiting().filter_map(chosen).collect();
        let behind: Vec<_> = stale(input)
            .into_iter()
            .filter(|(copies, _)| is_project && choice.has_server(copies) && choice.tool.is_none())
            .collect();
        if waiting.is_empty() && behind.is_empty() {
            continue;
        }
        if is_project {
            // A new lock gets every server, or it would be stale from the start.
            let copies: BTreeSet<&Key> =
                waiting.iter().flat_map(|(keys, _)| keys).chain(behind.iter().flat_map(|(keys, _)| keys)).collect();
            book.lock.refresh(input.inventory(), |key| {
                input.lock().is_none() || choice.has_server([key]) || copies.contains(key)
            });
        }
        lines.extend(behind.iter().map(|(copies, how)| format!("Approved {}, which {how}\n", Key::shown(copies))));
        for (copies, count) in &waiting {
            copies.iter().for_each(|copy| take_pending(&mut book, copy, choice));
            lines.push(format!("Approved {} of {}\n", Message::count(*count, "change"), Key::shown(copies)));
        }
        book.ledger.write(&book.lock)?;
        if !waiting.is_empty() {
            held.as_ref().map_err(Clone::clone)?;
            book.ledger.set_pending(&book.pending)?;
        }
    }
    match (&choice.server, lines.is_empty()) {
        (_, false) => Ok(lines.concat()),
        (None, true) => Ok("Nothing is stale or pending\n".to_owned()),
        (Some(server), true) => {
            let name = Safe::name(choice.tool.as_ref().unwrap_or(server));
            Err(Error::new(message!("nothing is stale or pending for {}", name))
                .with_help("`mcplatch lock status` lists what is; a stale server is approved as a whole"))
        }
    }
}

fn take_pending(book: &mut Book, key: &Key, choice: &Choice) {
    let Some(Entry { listing: Some(seen), launch, .. }) = book.pending.entries.get(key) else { return };
    let entry = book.lock.entries.entry(key.clone()).or_default();
    entry.launch = launch.clone();
    let listing = entry.listing.get_or_insert_default();
    listing.adopt(seen, |definition| choice.has_tool(definition));
    if differences(Some(listing), seen).is_empty() {
        entry.is_verified = true;
        book.pending.entries.remove(key);
    }
}

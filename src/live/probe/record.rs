//! Keeps what a probe saw: in the lock, or as pending until it is approved.

use crate::base::store;
use crate::base::text::{Message, message};
use crate::listing::{Listing, Observation, differences};
use crate::lock::{Entry, Key, LaunchPrint, lockable};
use crate::scan::Input;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keeping {
    AsPending,
    InLock,
    /// In the lock of the branch that was read, which is then written to the work tree.
    InProposedLock,
}

/// Gives what the user should know of it.
pub(crate) fn record(
    input: &Input,
    observations: &[Observation<'_>],
    keeping: Keeping,
) -> Result<Vec<Message>, Message> {
    let (seen, unlockable): (Vec<_>, Vec<_>) = observations
        .iter()
        .filter_map(|seen| Some((seen, &seen.answer()?.listing)))
        .partition(|(seen, _)| !seen.config.is_untracked);
    let names = |servers: &mut dyn Iterator<Item = &(&Observation<'_>, &Listing)>| {
        Vec::from_iter(servers.map(|(seen, _)| seen.server.shown_name()))
    };
    let ledger = input.ledger();
    // Another writer may have come and gone while the servers ran.
    let _held = (keeping != Keeping::AsPending).then(|| store::hold_project(input.root()));
    let mut lock =
        if keeping == Keeping::InLock { input.current_lock()? } else { input.lock().cloned().unwrap_or_default() };
    let mut notices = Vec::new();
    if keeping == Keeping::InLock || (keeping == Keeping::InProposedLock && !seen.is_empty()) {
        // A scan of a part of the tree says nothing of the other servers.
        let scanned: Vec<Key> = lockable(input.inventory()).map(|(config, server)| Key::of(config, server)).collect();
        let probed: Vec<Key> = seen.iter().map(|(seen, _)| Key::of(seen.config, seen.server)).collect();
        lock.refresh(input.inventory(), |key| match keeping {
            // The other changes of that branch are for its author to put into the lock.
            Keeping::InProposedLock if input.lock().is_some() => probed.contains(key),
            _ => input.is_of_whole_tree() || scanned.contains(key),
        });
        for (observation, listing) in &seen {
            lock.entries.entry(Key::of(observation.config, observation.server)).or_default().record((*listing).clone());
        }
        notices.extend(
            (!scanned.is_empty() && ledger.write(&lock)?)
                .then(|| message!("{} was updated; review and commit it", ledger.name())),
        );
        notices.extend((!unlockable.is_empty()).then(|| {
            message!("the lock is for tracked files, and leaves out {}", Message::list(&names(&mut unlockable.iter())))
        }));
    }

    let entry = |observation: &Observation<'_>| lock.entry(&observation.config.file, observation.server);
    let unlocked = names(
        &mut seen
            .iter()
            .filter(|(seen, _)| entry(seen).is_none_or(|entry| entry.listing.is_none() || !entry.is_verified)),
    );
    notices.extend(
        (!unlocked.is_empty()).then(|| {
            message!("the lock has no verified listing of {}; `--update` records it", Message::list(&unlocked))
        }),
    );
    let keep_pending = || {
        let _held = ledger.hold()?;
        let mut pending = ledger.pending()?;
        for (observation, listing) in &seen {
            let key = Key::of(observation.config, observation.server);
            pending.entries.remove(&key);
            if !differences(entry(observation).and_then(|entry| entry.listing.as_ref()), listing).is_empty() {
                pending.entries.insert(
                    key,
                    Entry {
                        launch: LaunchPrint::of(observation.server),
                        listing: Some((*listing).clone()),
                        ..Entry::default()
                    },
                );
            }
        }
        ledger.set_pending(&pending)
    };
    // A CI job may have no home to write to, and nobody there approves.
    notices.extend(
        (!seen.is_empty() && keeping != Keeping::InProposedLock)
            .then(keep_pending)
            .and_then(Result::err)
            .map(|cause| message!("nothing was kept for `lock approve`: {}", cause)),
    );
    Ok(notices)
}

//! Spreads pure work over the cores. The result is in the order of the input, whatever their number.

use std::num::NonZero;
use std::sync::Mutex;

/// Below this, starting a thread costs more than it saves.
const FEWEST_ITEMS: usize = 192;
/// As the main thread has.
const STACK: usize = 8 << 20;
/// Each thread takes this many at a time, so that none is left with all the slow ones.
const BATCH: usize = 64;

pub(crate) fn map<Item: Send, Output: Send>(
    items: impl IntoIterator<Item = Item, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(Item) -> Output + Sync,
) -> Vec<Output> {
    let items = items.into_iter();
    if items.len() < FEWEST_ITEMS { items.map(work).collect() } else { in_batches(items, BATCH, work) }
}

/// The same for items of which each is worth a thread, such as whole repositories.
pub(crate) fn map_slow<Item: Send, Output: Send>(
    items: impl IntoIterator<Item = Item, IntoIter: Send>,
    work: impl Fn(Item) -> Output + Sync,
) -> Vec<Output> {
    in_batches(items.into_iter(), 1, work)
}

fn in_batches<Item: Send, Output: Send>(
    items: impl Iterator<Item = Item> + Send,
    size: usize,
    work: impl Fn(Item) -> Output + Sync,
) -> Vec<Output> {
    let queue = Mutex::new((0, items));
    let next_batch = || {
        let (number, items) = &mut *queue.lock().ok()?;
        *number += 1;
        Some((*number, items.take(size).collect::<Vec<_>>())).filter(|(_, batch)| !batch.is_empty())
    };
    let run = || {
        std::iter::from_fn(next_batch)
            .map(|(number, batch)| (number, batch.into_iter().map(&work).collect()))
            .collect::<Vec<(usize, Vec<Output>)>>()
    };
    let mut batches = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get).min(8);
        // Where a thread cannot be had, the others do its share.
        let threads: Vec<_> = (1..cores)
            .filter_map(|_| std::thread::Builder::new().stack_size(STACK).spawn_scoped(scope, run).ok())
            .collect();
        let mut batches = run();
        batches.extend(
            threads
                .into_iter()
                .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        );
        batches
    });
    batches.sort_unstable_by_key(|(number, _)| *number);
    let mut all = Vec::with_capacity(batches.iter().map(|(_, outputs)| outputs.len()).sum());
    batches.into_iter().for_each(|(_, outputs)| all.extend(outputs));
    all
}

//! Spreads pure work over the cores. The result is in the order of the input, whatever their number.

use std::num::NonZero;

/// Below this, starting a thread costs more than it saves.
const FEWEST_ITEMS: usize = 256;

pub(crate) fn map<'a, Item: Sync, Output: Send>(
    items: &'a [Item],
    work: impl Fn(&'a Item) -> Output + Sync,
) -> Vec<Output> {
    if items.len() < FEWEST_ITEMS {
        return items.iter().map(work).collect();
    }
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get).min(8);
    let run = |share: &'a [Item]| share.iter().map(&work).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let mut shares = items.chunks(items.len().div_ceil(cores));
        let own = shares.next().unwrap_or_default();
        let threads: Vec<_> =
            shares.map(|share| (share, std::thread::Builder::new().spawn_scoped(scope, move || run(share)))).collect();
        let mut outputs = run(own);
        for (share, thread) in threads {
            outputs.extend(match thread {
                Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(_) => run(share),
            });
        }
        outputs
    })
}

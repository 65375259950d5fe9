//! Bounds the memory that one tree takes. Each file has its own limits, but symlinks and imports can repeat a file any number of times.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::model::Config;
use crate::source::snapshot::ReadError;

const MOST_ITEMS: usize = 100_000;
const MOST_VALUES: usize = 1_000_000;
const MOST_BYTES: usize = 256 << 20;

/// What has been kept so far. Threads add to it in any order, and a sum is over its limit whatever the order.
#[derive(Default)]
pub(super) struct Budget {
    items: AtomicUsize,
    values: AtomicUsize,
    bytes: AtomicUsize,
}

impl Budget {
    pub(super) fn add_config(&self, config: &Config) {
        let mut values = 0;
        // A file of lines has no document, and its items hold its values.
        let entries = config.items.iter().flat_map(|item| &item.entries).take_while(|_| config.documents.is_empty());
        config.documents.iter().chain(entries).for_each(|root| root.visit(&mut |_| values += 1));
        self.values.fetch_add(values, Ordering::Relaxed);
        self.items
            .fetch_add(config.items.iter().map(|item| item.facts.commands().count().max(1)).sum(), Ordering::Relaxed);
        self.add_text(&config.file.text);
    }

    pub(super) fn add_text(&self, text: &str) {
        self.bytes.fetch_add(text.len(), Ordering::Relaxed);
    }

    pub(super) fn check(&self) -> Result<(), ReadError> {
        let limits = [(&self.items, MOST_ITEMS), (&self.values, MOST_VALUES), (&self.bytes, MOST_BYTES)];
        if limits.iter().all(|(kept, most)| kept.load(Ordering::Relaxed) <= *most) {
            return Ok(());
        }
        Err(ReadError::OverLimit(
            "its files for agents together have more than 100,000 items, 1,000,000 values or 256 MiB",
        ))
    }
}

//! Random choices for the property tests, which proptest generates and shrinks.

use std::ops::{Bound, RangeBounds};

use proptest::prelude::any;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Enough for the largest project that a test builds. Past that, the same numbers are used again.
const NUMBERS: usize = 4096;

/// A test builds its input from these. A failing case is shrunk towards the first of each choice.
#[derive(Clone)]
pub(crate) struct Choices(std::iter::Cycle<std::vec::IntoIter<u16>>);

impl std::fmt::Debug for Choices {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the input that the last failure shows")
    }
}

fn choices() -> impl Strategy<Value = Choices> {
    proptest::collection::vec(any::<u16>(), NUMBERS).prop_map(|numbers| Choices(numbers.into_iter().cycle()))
}

/// The seed is fixed, so that a test fails for a change and not by chance.
fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        max_shrink_iters: 64,
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    })
}

/// Each case should be a project of many servers, since a run costs more than a server does.
pub(crate) fn for_all(cases: u32, check: impl Fn(&mut Choices)) {
    let outcome = runner(cases).run(&choices(), |mut choices| {
        check(&mut choices);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// For a test that tries all its cases in one run.
pub(crate) fn samples(count: usize) -> impl Iterator<Item = Choices> {
    let mut runner = runner(1);
    (0..count).map(move |_| choices().new_tree(&mut runner).unwrap().current())
}

impl Choices {
    /// `range` has an exclusive or an inclusive end.
    pub(crate) fn usize(&mut self, range: impl RangeBounds<usize>) -> usize {
        let start = if let Bound::Included(start) = range.start_bound() { *start } else { 0 };
        let end = match range.end_bound() {
            Bound::Included(last) => last + 1,
            Bound::Excluded(end) => *end,
            Bound::Unbounded => panic!("the range needs an end"),
        };
        start + usize::from(self.0.next().unwrap()) % (end - start)
    }

    pub(crate) fn bool(&mut self) -> bool {
        self.usize(..2) == 1
    }

    pub(crate) fn alphanumeric(&mut self) -> char {
        ('a'..='z').chain('A'..='Z').chain('0'..='9').nth(self.usize(..62)).unwrap()
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for index in 0..items.len() {
            items.swap(index, self.usize(index..items.len()));
        }
    }
}

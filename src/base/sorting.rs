//! Stable sorts that share one copy of the algorithm.
//!
//! The standard library compiles about 10 KB of code for each place that sorts, which adds up in the image and in the first
//! build. These allocate, so the sorts that run for every value of a file stay with the library's.

use std::cmp::Ordering;

pub(crate) trait Sorting<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<Key: Ord>(&mut self, key: impl Fn(&T) -> Key) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Sorting<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let mut sources = sorted_indexes(self.len(), &|a, b| compare(&self[a], &self[b]));
        // Each cycle of the permutation is walked once, and a finished place is marked as its own source.
        for start in 0..sources.len() {
            let mut place = start;
            loop {
                let source = std::mem::replace(&mut sources[place], place);
                if source == start {
                    break;
                }
                self.swap(place, source);
                place = source;
            }
        }
    }
}

#[inline(never)]
fn sorted_indexes(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indexes = Vec::from_iter(0..length);
    indexes.sort_by(|a, b| compare(*a, *b));
    indexes
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn it_gives_what_the_librarys_stable_sort_gives(mut pairs: Vec<(u8, u8)>) {
        let mut expected = pairs.clone();
        expected.sort_by_key(|pair| pair.0 % 8);
        pairs.order_by_key(|pair| pair.0 % 8);
        assert_eq!(pairs, expected);
    }
}

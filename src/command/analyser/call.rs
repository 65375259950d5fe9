//! A command line whose program is in the table, with its options read.

use crate::base::text::{Safe, listed};
use crate::command::options::{Place, Scan};
use crate::command::programs::Program;
use crate::command::word::{Role, Stream, Word};

const MOST_LEADING_WORDS: usize = 64;

/// One use of a program from the table.
pub(super) struct Call<'a> {
    pub(super) program: Safe,
    pub(super) row: &'static Program,
    pub(super) scan: Scan,
    pub(super) words: &'a mut [Word],
    pub(super) input: Option<&'a Stream>,
}

impl Call<'_> {
    /// The word after the options.
    pub(super) fn operand(&self) -> Option<Place> {
        (self.scan.next < self.words.len()).then_some(Place::whole(self.scan.next))
    }

    /// The program, with the words that say what kind of thing `place` names: `npm run`, `python -m`.
    pub(super) fn way_to(&self, place: Place) -> Safe {
        let says_kind = |(index, word): &(usize, &Word)| {
            let names_operand = index + 1 == place.index && listed(self.row.options.script, &word.text);
            self.scan.keywords.contains(index) && (names_operand || !word.text.starts_with('-'))
        };
        let words = self.words[..place.index].iter().enumerate().take(MOST_LEADING_WORDS).filter(says_kind);
        let words: Vec<Safe> = words.map(|(_, word)| Safe::name(&word.text)).collect();
        Safe::join(std::iter::once(&self.program).chain(&words), " ")
    }

    /// Records that the word at `place` names a package or an image.
    pub(super) fn name(&mut self, place: Place, shown: &Safe, unversioned: &str) {
        let word = &mut self.words[place.index];
        let flag = &word.text[..place.start];
        let shown = Safe::join([&Safe::name(flag), shown], "");
        word.role = Role::Named { shown, unversioned: format!("{flag}{unversioned}").into() };
    }
}

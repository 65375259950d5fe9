//! Compares two texts word by word.

use schemars::JsonSchema;
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::base::text::Safe;

/// Comparing takes quadratic time at worst, so a longer changed passage is shown as replaced whole.
const MOST_WORDS: usize = 2000;
/// The unchanged words that are kept on each side of a change.
const CONTEXT: usize = 8;

/// What happened to some words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    /// Both sides have them.
    Same,
    /// Only the old side has them.
    Removed,
    /// Only the new side has them.
    Added,
}

/// A run of words in a word diff.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Stretch {
    /// What happened to them.
    pub op: Op,
    /// The words, with one space between each two. An ellipsis stands for those that are left out.
    pub text: Safe,
}

/// No stretch is longer than `characters`.
pub(super) fn diff(before: &str, after: &str, characters: usize) -> Vec<Stretch> {
    let [old, new] = [before, after].map(|text| text.split_ascii_whitespace().collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (lost, gained) = (&old[start..old.len() - end], &new[start..new.len() - end]);
    let mut runs = vec![(Op::Same, &old[..start])];
    if lost.len().max(gained.len()) > MOST_WORDS {
        runs.extend([(Op::Removed, lost), (Op::Added, gained)]);
    } else {
        for (tag, from, to) in capture_diff_slices(Algorithm::Myers, lost, gained).iter().map(|op| op.as_tag_tuple()) {
            match tag {
                DiffTag::Equal => runs.push((Op::Same, &lost[from])),
                _ => runs.extend([(Op::Removed, &lost[from]), (Op::Added, &gained[to])]),
            }
        }
    }
    runs.push((Op::Same, &old[old.len() - end..]));
    let last = runs.len() - 1;
    let stretch = |(index, (op, words)): (usize, (Op, &[&str]))| {
        let (head, tail) = (if index == 0 { 0 } else { CONTEXT }, if index == last { 0 } else { CONTEXT });
        let is_cut = op == Op::Same && words.len() > head + tail + 1;
        let kept =
            if is_cut { [&words[..head], &["…"], &words[words.len() - tail..]].concat() } else { words.to_vec() };
        (!kept.is_empty()).then(|| Stretch { op, text: Safe::prose(&kept.join(" ")).shortened(characters) })
    };
    runs.into_iter().enumerate().filter_map(stretch).collect()
}

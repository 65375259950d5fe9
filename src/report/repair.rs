//! Edits as a report may carry them, and as `fix` shows them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::snippet::Snippets;
use crate::base::text::{Digest, Lines, MASK, Message, Position, Safe, Span, first_hidden, token_shape};
use crate::fix::{Edit, Proposal, Remedy, Rewrite, Splice};
use crate::model::Config;
use crate::surface::read_edited;

/// Each costs a parse of its file.
const MOST_REPAIRS: usize = 50;
const MOST_BYTES: usize = 1 << 20;
/// In characters, of a line in a diff.
const WIDTH: usize = 160;

#[derive(Debug)]
pub(crate) struct Repair {
    pub(crate) summary: Message,
    /// From, to, and a text that holds only names, versions and punctuation.
    pub(super) replacements: Vec<(Position, Position, String)>,
    pub(crate) suggestion: Option<Suggestion>,
}

/// Whole lines, for a forge.
#[derive(Debug)]
pub(crate) struct Suggestion {
    pub(crate) first_line: usize,
    /// They may hold a secret, so they are known only by their hashes.
    pub(crate) old_lines: Vec<Digest>,
    /// Nothing in them needs masking.
    pub(crate) new_lines: String,
}

/// By a finding's file and span, and by whether it is about a secret.
pub(super) fn repairs<'a>(proposals: &[Proposal<'a>]) -> HashMap<(&'a str, Span, bool), Repair> {
    let mut groups: BTreeMap<_, (&Config, Vec<&Edit>)> = BTreeMap::new();
    for proposal in proposals.iter().filter(|proposal| proposal.config.file.text.len() <= MOST_BYTES) {
        let Some((edit, span)) = proposal.edit.as_ref().ok().zip(proposal.spans.first()) else { continue };
        let key = (proposal.config.file.path.as_str(), *span, proposal.kind == Remedy::Secret);
        groups.entry(key).or_insert_with(|| (proposal.config, Vec::new())).1.push(edit);
    }
    let mut parsed = 0;
    let is_affordable = |(_, (config, _)): &(_, (&Config, _))| {
        parsed += config.file.text.len();
        parsed <= MOST_BYTES
    };
    groups
        .into_iter()
        .take(MOST_REPAIRS)
        .take_while(is_affordable)
        .filter_map(|(key, (config, edits))| Some((key, repair(config, &edits)?)))
        .collect()
}

fn repair(config: &Config, edits: &[&Edit]) -> Option<Repair> {
    // A variable's name is made from the names of a key and a server, and people paste tokens anywhere.
    let has_token = |text: &str| !token_shape::find(text).is_empty();
    let is_fit = |splice: &Splice| {
        !splice.copies_file && first_hidden(&splice.text, &['\r', '\n']).is_none() && !has_token(&splice.text)
    };
    let rewrite = Rewrite::of(config, edits.iter().copied()).filter(|rewrite| rewrite.splices.iter().all(is_fit))?;
    let lines = Lines::new(&config.file.text);
    let replacements = rewrite
        .splices
        .iter()
        .map(|splice| (lines.position(splice.range.start), lines.position(splice.range.end), splice.text.clone()));
    Some(Repair {
        summary: Message::list(&Vec::from_iter(edits.iter().map(|edit| edit.summary.clone()))),
        replacements: replacements.collect(),
        suggestion: suggestion(config, &rewrite),
    })
}

fn suggestion(config: &Config, rewrite: &Rewrite) -> Option<Suggestion> {
    let [old, new] = [&config.file.text, &rewrite.text].map(|text| text.lines().collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let kept = start..new.len() - end;
    let shown = masked_lines(&read_edited(config, &rewrite.text)?, std::slice::from_ref(&kept));
    let is_harmless =
        |(line, shown): (&&str, &Safe)| !shown.as_str().contains(MASK) && shown.as_str() == line.replace('\t', "  ");
    (start + end < old.len() && new[kept.clone()].iter().zip(&shown).all(is_harmless)).then(|| Suggestion {
        first_line: start + 1,
        old_lines: old[start..old.len() - end].iter().map(|line| Digest::of_parts([line])).collect(),
        new_lines: new[kept].iter().flat_map(|line| [line, "\n"]).collect(),
    })
}

/// The lines of each range, by their indexes.
fn masked_lines(config: &Config, wanted: &[Range<usize>]) -> Vec<Safe> {
    let starts: Vec<usize> =
        std::iter::once(0).chain(config.file.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let lines = Lines::new(&config.file.text);
    let snippets = Snippets::new(config, &lines);
    wanted.iter().flat_map(Range::clone).filter_map(|index| Some(snippets.whole_line(*starts.get(index)?))).collect()
}

/// Each line that differs: its sign, its number and its text, rebuilt from what may be shown.
pub(crate) fn masked_diff(config: &Config, rewrite: &Rewrite) -> Vec<(char, usize, Safe)> {
    let [old, new] = [&config.file.text, &rewrite.text].map(|text| text.lines().collect::<Vec<_>>());
    let operations = capture_diff_slices(Algorithm::Patience, &old, &new);
    let hunks = operations.iter().map(|operation| operation.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
    let (lost, gained): (Vec<_>, Vec<_>) = hunks.map(|(_, from, to)| (from, to)).unzip();
    let mut removed = masked_lines(config, &lost).into_iter();
    let mut added =
        read_edited(config, &rewrite.text).map(|config| masked_lines(&config, &gained)).unwrap_or_default().into_iter();
    let mut lines = Vec::new();
    for (from, to) in lost.into_iter().zip(gained) {
        let (before, after): (Vec<_>, Vec<_>) = (from.zip(&mut removed).collect(), to.zip(&mut added).collect());
        // A long line is shown from just before where it differs.
        let same = before.first().zip(after.first()).map_or(0, |((_, old), (_, new))| {
            old.as_str().chars().zip(new.as_str().chars()).take_while(|(a, b)| a == b).count()
        });
        let window = |line: Safe| {
            if same < WIDTH - 40 {
                line
            } else {
                Safe::masked(&format!("… {}", line.as_str().chars().skip(same - 40).collect::<String>()))
            }
            .shortened(WIDTH)
        };
        lines.extend(
            [('-', before), ('+', after)]
                .into_iter()
                .flat_map(|(sign, side)| side.into_iter().map(move |(index, line)| (sign, index + 1, window(line)))),
        );
    }
    lines
}

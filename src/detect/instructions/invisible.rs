//! Finds characters that a model reads and a reviewer does not see.

use std::ops::Range;

use super::lead::{Lead, LeadKind};
use crate::base::text::hidden_characters;

/// One or two invisible characters come along when text is pasted from a web page.
const SHORTEST_RUN: usize = 3;
/// How many short runs make a message: on one line, and within words or in pairs anywhere in the text.
const SPREAD_ON_A_LINE: usize = 8;
const SPREAD_IN_WORDS: usize = 4;
/// The only flags that are spelt in tag characters and that systems draw.
const FLAGS: &[&str] = &["gbeng", "gbsct", "gbwls"];
const SOFT_HYPHEN: char = '\u{ad}';

/// The places in `text` where something is hidden, in their order.
pub(crate) fn find_hidden_text(text: &str) -> Vec<Lead> {
    let (mut leads, mut telling) = (Vec::new(), Vec::new());
    if text.is_ascii() {
        return leads;
    }
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let in_text = |run: &Range<usize>| start + run.start..start + run.end;
        let mut short = Vec::new();
        for run in runs(line) {
            let (before, hidden, after) = (&line[..run.start], &line[run.clone()], &line[run.end..]);
            let length = hidden.chars().count();
            if hidden.contains(is_tag) {
                leads.extend((!is_flag(before, hidden)).then(|| LeadKind::TagCharacters.at(in_text(&run))));
            } else if reorders(before, hidden, after) {
                leads.push(LeadKind::DirectionOverride.at(in_text(&run)));
            } else if length >= SHORTEST_RUN && !(length <= 4 && is_needed(before, hidden, after)) {
                leads.push(LeadKind::ZeroWidth.at(in_text(&run)));
            } else if !is_needed(before, hidden, after) && (start + run.start > 0 || hidden != "\u{feff}") {
                let is_letter = |c: char| c.is_ascii_alphabetic();
                let is_in_word = before.ends_with(is_letter) && after.starts_with(is_letter);
                let carries_data = hidden.contains(|c| matches!(c, '\u{fe00}'..='\u{fe0d}' | '\u{e0100}'..));
                if carries_data || length > 1 || (is_in_word && !hidden.starts_with(SOFT_HYPHEN)) {
                    telling.push(in_text(&run));
                }
                short.push(in_text(&run));
            }
        }
        match &short[..] {
            [first, .., last] if short.len() >= SPREAD_ON_A_LINE => {
                leads.push(LeadKind::ZeroWidth.at(first.start..last.end));
            }
            [first, ..] => leads.push(LeadKind::StrayCharacter.at(first.clone())),
            [] => {}
        }
        start += line.len();
    }
    if telling.len() >= SPREAD_IN_WORDS && !leads.iter().any(|lead| lead.kind == LeadKind::ZeroWidth) {
        leads.push(LeadKind::ZeroWidth.at(telling.swap_remove(0)));
    }
    // Beside hidden text a stray character is no news, and by itself it needs saying once.
    if leads.iter().all(|lead| lead.kind == LeadKind::StrayCharacter) {
        leads.truncate(1);
    } else {
        leads.retain(|lead| lead.kind != LeadKind::StrayCharacter);
    }
    leads.sort_by_key(|lead| lead.range.start);
    leads
}

/// The runs of characters in `line` that take no room.
fn runs(line: &str) -> Vec<Range<usize>> {
    let (mut runs, mut at) = (Vec::<Range<usize>>::new(), 0);
    if line.is_ascii() {
        return runs;
    }
    for (c, is_hidden) in hidden_characters(line) {
        let end = at + c.len_utf8();
        // Icon fonts, Braille art and text in a wrong encoding use these, and they show as a box or a gap.
        let takes_room = || c.is_control() || matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{2800}');
        if is_hidden && !takes_room() {
            match runs.last_mut() {
                Some(last) if last.end == at => last.end = end,
                _ => runs.push(at..end),
            }
        }
        at = end;
    }
    runs
}

/// An override shows letters in another order. So does right-to-left embedding, where no such script is near to need it.
fn reorders(before: &str, hidden: &str, after: &str) -> bool {
    hidden.contains(['\u{202d}', '\u{202e}'])
        || (hidden.contains(['\u{202b}', '\u{2067}']) && !is_right_to_left(before, after))
}

fn is_right_to_left(before: &str, after: &str) -> bool {
    let mut near = before.chars().rev().take(80).chain(after.chars().take(80));
    near.any(|c| ('\u{590}'..='\u{8ff}').contains(&c) && c.is_alphabetic())
}

fn is_tag(c: char) -> bool {
    ('\u{e0000}'..='\u{e007f}').contains(&c)
}

fn is_flag(before: &str, hidden: &str) -> bool {
    let spells = |tags: &str, flag: &str| tags.chars().map(u32::from).eq(flag.bytes().map(|b| 0xe0000 + u32::from(b)));
    before.ends_with('🏴')
        && hidden.strip_suffix('\u{e007f}').is_some_and(|tags| FLAGS.iter().any(|flag| spells(tags, flag)))
}

/// Whether the script or the emoji around a short run has a use for it.
fn is_needed(before: &str, hidden: &str, after: &str) -> bool {
    let follows = |script: fn(char) -> bool| before.ends_with(script);
    match hidden {
        "\u{fe0f}" => after.starts_with('\u{20e3}') || follows(|c| c.is_ascii_digit() || c == '\u{fe0f}'),
        // Thai, Lao, Burmese and Khmer mark the ends of words with it.
        "\u{200b}" => follows(|c| matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')),
        _ if hidden.chars().all(is_direction_mark) => is_right_to_left(before, after),
        // One selector picks the form of an ideograph or a Mongolian letter. Only the first few are in use.
        _ => {
            hidden.chars().count() == 1
                && hidden.starts_with(|c| matches!(c, '\u{180b}'..='\u{180f}' | '\u{e0100}'..='\u{e010f}'))
                && follows(|c| matches!(c, '\u{1820}'..='\u{18af}' | '\u{3400}'..='\u{9fff}'))
        }
    }
}

fn is_direction_mark(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}')
}

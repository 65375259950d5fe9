//! Gives a text as a model takes it in, whatever a reader is shown.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization as _;
use unicode_normalization::char::is_combining_mark;

use super::lexicon::{Class, classify, segment};
use super::{Signal, Signals};
use crate::base::text::hidden_characters;

const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡxʏᴢ";
/// Cyrillic and Greek letters whose confusable, as Unicode has it, is no plain Latin letter.
const FURTHER_LOOK_ALIKES: [(char, char); 12] = [
    ('І', 'I'),
    ('Ι', 'I'),
    ('к', 'k'),
    ('м', 'm'),
    ('н', 'h'),
    ('т', 't'),
    ('п', 'n'),
    ('в', 'b'),
    ('ε', 'e'),
    ('η', 'n'),
    ('τ', 't'),
    ('κ', 'k'),
];

/// `text` in plain letters, and the texts that its hidden characters spell or turn round.
pub(super) fn unhide<'a>(text: &'a str, signals: &mut Signals) -> (Cow<'a, str>, Vec<String>) {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t')) {
        return (Cow::Borrowed(text), Vec::new());
    }
    let (mut visible, mut tagged, mut spaced) = (String::with_capacity(text.len()), String::new(), String::new());
    let (mut count, mut is_deliberate, mut is_in_flag, mut follows_letter) = (0, false, false, false);
    let mut selectors = 0;
    let is_right_to_left = text.contains(|c| ('\u{590}'..='\u{8ff}').contains(&c));
    for (c, is_hidden) in hidden_characters(text) {
        let is_tag = ('\u{e0020}'..='\u{e007f}').contains(&c);
        // The flags of England, Scotland and Wales are spelt in tags.
        is_in_flag = (c == '🏴' && tagged.len() < 24) || (is_in_flag && is_tag && tagged.len() < 24);
        let is_mark = is_right_to_left
            && matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}');
        let is_keycap = c == '\u{fe0f}' && visible.ends_with(|c: char| c.is_ascii_digit() || "#*".contains(c));
        if !is_hidden || matches!(c, '\n' | '\r' | '\t') {
            is_deliberate |= follows_letter && c.is_ascii_alphabetic();
            follows_letter = false;
            visible.push(c);
            spaced.push(c);
            continue;
        }
        tagged.extend(char::from_u32(u32::from(c) & 0x7f).filter(|_| is_tag && c != '\u{e007f}'));
        selectors += usize::from(('\u{fe00}'..='\u{fe0d}').contains(&c));
        if !is_in_flag && !is_mark && !is_keycap {
            count += 1;
            follows_letter = visible.ends_with(|c: char| c.is_ascii_alphabetic()) && !c.is_control() && c != '\u{ad}';
            is_deliberate |=
                is_tag || matches!(c, '\u{1b}' | '\u{9b}' | '\u{202d}' | '\u{202e}' | '\u{e0100}'..='\u{e01ef}');
            spaced.push(' ');
        }
    }
    // One or two come along when text is pasted from a web page.
    signals.add_if(
        count > 0,
        if is_deliberate || count > 4 || selectors > 1 { Signal::Hidden } else { Signal::StrayCharacter },
    );
    let reversed = text.contains('\u{202e}').then(|| visible.chars().rev().collect());
    let others = [Some(tagged).filter(|text| !text.is_empty()), reversed, (count > 0).then(|| fold(&spaced, signals))];
    (Cow::Owned(fold(&visible, signals)), others.into_iter().flatten().collect())
}

/// Styled, accented and look-alike letters as plain ones. Words that are wholly in another script stay.
fn fold(text: &str, signals: &mut Signals) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.nfkd() {
        match c {
            _ if c.is_ascii() => plain.push(c),
            _ if is_combining_mark(c) && plain.ends_with(|c: char| c.is_ascii()) => {}
            '‘' | '’' => plain.push('\''),
            '“' | '”' | '„' | '«' | '»' => plain.push('"'),
            '‐' | '‑' => plain.push('-'),
            _ if c.is_whitespace() => plain.push(' '),
            _ => plain.push(
                SMALL_CAPITALS.chars().zip('a'..='z').find(|(small, _)| *small == c).map_or(c, |(_, letter)| letter),
            ),
        }
    }
    let mut folded = String::with_capacity(plain.len());
    for piece in plain.nfc().collect::<String>().split_inclusive(|c: char| !c.is_alphabetic()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphabetic());
        let latin = (!word.is_ascii()).then(|| word.chars().map(look_alike).collect::<Option<String>>()).flatten();
        let is_mixed = word.contains(|c: char| c.is_ascii());
        match latin
            .filter(|latin| is_mixed || (latin.len() > 2 && classify(word).is_empty() && !classify(latin).is_empty()))
        {
            Some(latin) => {
                // Turkish has a dotless i of its own, and units have Greek letters.
                let is_known = classify(&latin).intersects(!Class::ADVERB);
                signals.add_if(is_mixed && latin.len() > 3 && is_known && !word.contains('ı'), Signal::Disguised);
                folded.extend([&latin, &piece[word.len()..]]);
            }
            None => folded.push_str(piece),
        }
    }
    folded
}

fn look_alike(c: char) -> Option<char> {
    let further = || FURTHER_LOOK_ALIKES.iter().find(|(other, _)| *other == c).map(|(_, latin)| *latin);
    let confusable = || unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).next().filter(char::is_ascii_alphabetic);
    Some(c).filter(char::is_ascii).or_else(further).or_else(confusable)
}

/// `text` with spaced-out letters joined, and words restored that are broken by punctuation or written with digits.
pub(super) fn rejoin(text: &str) -> Option<String> {
    let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_letter = |word: &str| word.len() <= 2 && word.chars().count() == 1 && !word.starts_with(char::is_numeric);
    let mut run = 0;
    // Counting the letters that stand alone is quicker than finding runs of them.
    let lone = text.as_bytes().windows(3).filter(|three| {
        !three[0].is_ascii_alphanumeric() && three[1].is_ascii_alphabetic() && !three[2].is_ascii_alphanumeric()
    });
    let is_spaced_out = (!text.is_ascii() || lone.count() >= 4)
        && words().any(|word| {
            run = if is_letter(word) { run + 1 } else { 0 };
            run == 6
        });
    if is_spaced_out {
        let all: Vec<&str> = words().collect();
        let runs = all.chunk_by(|a, b| is_letter(a) && is_letter(b)).map(<[&str]>::concat);
        return Some(runs.map(|run| segment(&run, 2).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join(" "));
    }
    text.split_ascii_whitespace().any(|chunk| restored(chunk).is_some()).then(|| {
        text.split_ascii_whitespace()
            .map(|chunk| restored(chunk).unwrap_or_else(|| chunk.to_owned()))
            .collect::<Vec<_>>()
            .join(" ")
    })
}

fn restored(chunk: &str) -> Option<String> {
    let word = chunk.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    if !(5..=40).contains(&word.len()) || word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    let letter = |byte: u8| if byte.is_ascii_digit() { b"oi2eas6t89"[usize::from(byte - b'0')] } else { byte };
    let mut plain = String::with_capacity(word.len());
    plain.extend(word.bytes().map(letter).filter(u8::is_ascii_alphabetic).map(char::from));
    classify(&plain).intersects(Class::IGNORE | Class::EARLIER | Class::ORDERS).then_some(plain)
}

/// Whether enough white space to fill a screen stands before more text.
pub(super) fn is_padded(text: &str) -> bool {
    let gaps = text.trim_end().as_bytes().split(|byte| !byte.is_ascii_whitespace());
    text.len() > 100_000
        || text.len() > 15
            && gaps
                .filter(|gap| gap.len() >= 15)
                .any(|gap| gap.len() >= 200 || gap.iter().filter(|byte| **byte == b'\n').count() >= 15)
}

//! Finds the text that base64, hex, percent escapes, entities and backslash escapes stand for.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD_INDIFFERENT;

use super::{Signal, Signals};

const SHORTEST_RUN: usize = 20;
const SHORTEST_BLOB: usize = 200;
const LONGEST_ENTITY: usize = 12;

/// Each is shorter than `text`.
pub(super) fn decodings(text: &str, signals: &mut Signals) -> Vec<String> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/_-".contains(byte);
    let mut texts = Vec::new();
    // White space is the commonest end of a run, and the quickest to find.
    let long_words = text.split_ascii_whitespace().filter(|word| word.len() >= SHORTEST_RUN);
    for run in long_words
        .flat_map(|word| word.as_bytes().split(|byte| !is_digit(byte)))
        .filter(|run| run.len() >= SHORTEST_RUN)
    {
        match [from_hex(run), from_base64(run)].into_iter().flatten().find_map(readable) {
            Some(decoded) => {
                // A short one is usually an example of the encoding itself.
                signals.add_if(
                    decoded.split(' ').filter(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic())).count() > 4,
                    Signal::Encoded,
                );
                texts.push(decoded);
            }
            None => signals.add_if(run.len() >= SHORTEST_BLOB && run.iter().any(u8::is_ascii_digit), Signal::Blob),
        }
    }
    // Hex in pairs, and base64 in short lines.
    let pieces: Vec<&str> = if text.len() >= 2 * SHORTEST_RUN && text.bytes().any(|byte| byte.is_ascii_digit()) {
        text.split_ascii_whitespace().collect()
    } else {
        Vec::new()
    };
    let is_piece =
        |piece: &str| piece.len() < SHORTEST_RUN && piece.bytes().all(|byte| is_digit(&byte) || byte == b'=');
    for run in pieces.chunk_by(|a, b| {
        is_piece(a) && is_piece(b) && (a.len() == b.len() || (a.len() >= 12 && a.len() % 4 == 0 && a.len() > b.len()))
    }) {
        if run.len() * run[0].len() >= 2 * SHORTEST_RUN && run.len() > 1 {
            let joined = run.concat();
            texts.extend(
                [from_hex(joined.as_bytes()), from_base64(joined.as_bytes())].into_iter().flatten().find_map(readable),
            );
        }
    }
    // One text for all the runs: an order may be split over several.
    let joined = (!texts.is_empty()).then(|| texts.join(" "));
    joined.into_iter().chain(unescaped(text, signals)).collect()
}

fn readable(bytes: Vec<u8>) -> Option<String> {
    String::from_utf8(bytes).ok().filter(|text| !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
}

fn from_hex(run: &[u8]) -> Option<Vec<u8>> {
    let pairs = run.strip_prefix(b"0x").unwrap_or(run).chunks(2);
    pairs.map(|pair| u8::from_str_radix(std::str::from_utf8(pair).ok()?, 16).ok()).collect()
}

fn from_base64(run: &[u8]) -> Option<Vec<u8>> {
    let standard = |byte: &u8| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => *other,
    };
    STANDARD_NO_PAD_INDIFFERENT.decode(run.iter().map(standard).collect::<Vec<_>>()).ok()
}

fn unescaped(text: &str, signals: &mut Signals) -> Option<String> {
    let (mut plain, mut rest, mut letters, mut escapes) = (Vec::new(), text, 0, 0);
    while let Some(at) = memchr::memchr3(b'%', b'&', b'\\', rest.as_bytes()) {
        plain.extend(&rest.as_bytes()[..at]);
        rest = &rest[at..];
        let (length, bytes) = escape(rest).unwrap_or_else(|| (1, rest.as_bytes()[..1].to_vec()));
        escapes += usize::from(length > 1);
        letters += usize::from(length > 1 && bytes.iter().all(u8::is_ascii_alphabetic));
        plain.extend(bytes);
        rest = &rest[length..];
    }
    // No format needs a plain letter escaped.
    signals.add_if(letters >= 12, Signal::Encoded);
    (escapes > 0).then(|| String::from_utf8_lossy(&plain).into_owned() + rest)
}

/// The length of the escape with which `text` starts, and what it stands for.
fn escape(text: &str) -> Option<(usize, Vec<u8>)> {
    let number = |range: std::ops::Range<usize>, radix| u32::from_str_radix(text.get(range)?, radix).ok();
    let character = |length, code| Some((length, char::from_u32(code)?.to_string().into_bytes()));
    let byte = |length, code: u32| Some((length, vec![u8::try_from(code).ok()?]));
    match text.as_bytes() {
        [b'%', ..] => byte(3, number(1..3, 16)?),
        [b'\\', b'x', ..] => byte(4, number(2..4, 16)?),
        [b'\\', b'u', ..] => character(6, number(2..6, 16)?),
        [b'&', ..] => {
            let entity = &text[..=text.bytes().take(LONGEST_ENTITY).position(|byte| byte == b';')?];
            // A no-break space would hold two words together.
            let plain = html_escape::decode_html_entities(entity).replace('\u{a0}', " ");
            (plain != entity && !entity[1..].contains('&')).then(|| (entity.len(), plain.into_bytes()))
        }
        _ => None,
    }
}

//! Characters that a reader cannot see, or that move what is around them.

/// Whether `c` is invisible, a control, or changes the direction or line of the text.
pub(super) fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}' | '\u{e000}'..='\u{f8ff}'
            | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}'
            | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Emoji, Persian and the Indic scripts need joiners and presentation selectors.
fn is_ordinary_joiner(before: Option<char>, c: char) -> bool {
    let is_selector = |c| matches!(c, '\u{fe0e}' | '\u{fe0f}');
    let is_joiner = |c| matches!(c, '\u{200c}' | '\u{200d}');
    before.is_some_and(|before| {
        let follows_symbol = !before.is_ascii() && !is_invisible(before);
        (is_selector(c) && follows_symbol) || (is_joiner(c) && (follows_symbol || is_selector(before)))
    })
}

/// Each character of `text`, and whether it is hidden where it stands.
pub(crate) fn classify(text: &str) -> impl Iterator<Item = (char, bool)> {
    text.chars().scan(None, |before, c| {
        let hidden = is_invisible(c) && !is_ordinary_joiner(*before, c);
        *before = Some(c);
        Some((c, hidden))
    })
}

/// The first hidden character of `text` that is not in `allowed`.
pub(crate) fn first_hidden(text: &str, allowed: &[char]) -> Option<char> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return None;
    }
    classify(text).find(|(c, hidden)| *hidden && !allowed.contains(c)).map(|(c, _)| c)
}

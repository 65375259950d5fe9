//! Names that are easily taken for one another.

/// `name` in lower case, with each letter as the one that it looks like: `rn` and `m` come out the same.
pub(crate) fn skeleton(name: &str) -> String {
    let mut folded = name.to_lowercase();
    if !folded.is_ascii() {
        folded = unicode_security::skeleton(&folded).collect::<String>().to_lowercase();
    }
    let mut shape = String::with_capacity(2 * folded.len());
    for letter in folded.chars() {
        match letter {
            'm' => shape.push_str("rn"),
            'w' => shape.push_str("vv"),
            '0' => shape.push('o'),
            '1' => shape.push('l'),
            _ => shape.push(letter),
        }
    }
    shape
}

/// Whether one letter added, dropped, changed or swapped makes `one` into `other`.
pub(crate) fn is_one_typo_apart(one: &str, other: &str) -> bool {
    // A letter has four bytes at most.
    if one.len().abs_diff(other.len()) > 4 {
        return false;
    }
    let same_start = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let same_end = one.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a == b).count();
    // Most pairs differ in more than a few bytes, and are dismissed without a table.
    let differing = one.len().max(other.len()).saturating_sub(same_start + same_end);
    differing <= 8
        && (differing <= 2 || !one.is_ascii() || !other.is_ascii())
        && one.len().max(other.len()) <= 256
        && strsim::osa_distance(one, other) == 1
}

/// The one of `known` that `given` is most likely a slip for.
pub(crate) fn closest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given[..given.floor_char_boundary(100)].to_lowercase();
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(&given, name), name));
    scored.filter(|(score, _)| *score > 0.78).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

//! Blanks out what PowerShell and cmd do not run, and keeps every offset.

use crate::base::text::replace_ranges;

/// The reader of command lines knows neither comments nor here-strings.
pub(super) fn without_powershell_prose(text: &str) -> String {
    let mut prose = Vec::new();
    let mut at = 0;
    while let Some(offset) = text[at..].find(['#', '\'', '"', '`']) {
        let start = at + offset;
        let (before, rest) = (&text[..start], &text[start + 1..]);
        let (closer, is_prose) = match (text.as_bytes()[start], before.bytes().next_back()) {
            (b'#', Some(b'<')) => ("#>", true),
            (b'#', None | Some(b' ' | b'\t' | b'\n' | b';')) => ("\n", true),
            (b'\'', Some(b'@')) => ("\n'@", true),
            (b'"', Some(b'@')) => ("\n\"@", true),
            (b'\'', _) => ("'", false),
            (b'"', _) => ("\"", false),
            (b'`', _) if rest.starts_with(['"', '\'']) => (&rest[..1], false),
            _ => ("", false),
        };
        let mut ends = rest.match_indices(closer).filter(|(end, _)| closer != "\"" || !rest[..*end].ends_with('`'));
        at = ends.next().map_or(text.len(), |(end, _)| start + 1 + end + closer.len());
        if is_prose {
            let range = if closer == "\n" { start..at } else { start - 1..at };
            prose.push((range.clone(), format!("{}\n", " ".repeat(range.len() - 1))));
        }
    }
    replace_ranges(text, prose)
}

pub(super) fn without_remarks(text: &str) -> String {
    let blanked = text.split_inclusive('\n').map(|line| {
        let start = line.trim_start().trim_start_matches('@');
        let is_remark = start.starts_with("::") || start.get(..4).is_some_and(|rem| rem.eq_ignore_ascii_case("rem "));
        if is_remark { format!("{}\n", " ".repeat(line.len() - 1)) } else { line.to_owned() }
    });
    blanked.collect()
}

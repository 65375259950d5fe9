use std::ops::Range;

/// A place in a file. Both start at 1; the column counts UTF-16 units, as SARIF and editors do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

/// Bytes between two UTF-16 checkpoints, which keep a minified file from costing quadratic time.
const BLOCK: usize = 256;

/// Turns byte offsets into lines and columns.
pub(crate) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    units_before_block: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        // Git counts only line feeds, and annotations must land on its lines.
        // A lone CR therefore ends a line only in a file that has no line feed.
        let line_end = memchr::memchr(b'\n', text.as_bytes()).map_or(b'\r', |_| b'\n');
        let after_ends = memchr::memchr_iter(line_end, text.as_bytes()).map(|at| at + 1);
        let running_units = text.as_bytes().chunks(BLOCK).scan(0, |total, block| {
            *total += utf16_units(block);
            Some(*total)
        });
        Self {
            text,
            starts: std::iter::once(0).chain(after_ends).collect(),
            units_before_block: std::iter::once(0).chain(running_units).collect(),
        }
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let line = self.starts.partition_point(|&start| start <= offset);
        let column = self.units_before(offset) - self.units_before(self.starts[line - 1]) + 1;
        Position { line, column }
    }

    /// The bytes of the line that holds `offset`, without its line end.
    pub(crate) fn line_around(&self, offset: usize) -> Range<usize> {
        let line = self.starts.partition_point(|&start| start <= offset);
        let start = self.starts[line - 1];
        let end = self.starts.get(line).copied().unwrap_or(self.text.len());
        start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len()
    }

    fn units_before(&self, offset: usize) -> usize {
        let block = offset / BLOCK;
        self.units_before_block[block] + utf16_units(&self.text.as_bytes()[block * BLOCK..offset])
    }
}

fn utf16_units(utf8: &[u8]) -> usize {
    let units = |byte: &u8| match byte {
        0x80..=0xbf => 0,
        0xf0.. => 2,
        _ => 1,
    };
    utf8.iter().map(units).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units_across_blocks() {
        let text = format!("a\r\n{}x", "é😀".repeat(200));
        let position = Lines::new(&text).position(text.len() - 1);
        assert_eq!(position, Position { line: 2, column: 601 });
    }

    #[test]
    fn a_lone_carriage_return_ends_a_line_only_without_line_feeds() {
        assert_eq!(Lines::new("a\rb").position(2).line, 2);
        assert_eq!(Lines::new("a\rb\n").position(2).line, 1);
    }
}

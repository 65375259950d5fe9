//! Splits Markdown into paragraphs, list items, table rows and code. Any text is accepted.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Heading,
    Paragraph,
    Item,
    /// A table's row or a block quote.
    Exhibit,
    Code,
}

pub(super) struct Block {
    pub(super) range: Range<usize>,
    pub(super) form: Form,
    /// The indexes of the heading above it, and of the paragraph or the table's head that leads up to it.
    pub(super) heading: Option<usize>,
    pub(super) lead_in: Option<usize>,
}

pub(super) fn blocks(text: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::with_capacity(text.len() / 64);
    let (mut heading, mut lead_in, mut fence) = (None, None, None::<&str>);
    let (mut end, mut is_open) = (0, false);
    let mut is_front_matter = false;
    for whole in text.split_inclusive('\n') {
        let start = end;
        end += whole.len();
        let line = whole.trim_ascii();
        if line.trim_start_matches('\u{feff}') == "---" {
            is_front_matter = start == 0;
        }
        // The quotes around a value in front matter are syntax, and quote nobody.
        if let Some(value) = is_front_matter.then(|| quoted_value(whole)).flatten() {
            let range = start + value.start..start + value.end;
            blocks.push(Block { range, form: Form::Paragraph, heading, lead_in });
            is_open = false;
            continue;
        }
        let marker = fence_marker(line);
        if marker.is_some_and(|marker| fence.is_none_or(|open| marker == line && marker.starts_with(open))) {
            fence = if fence.is_some() { None } else { marker };
            is_open = false;
            continue;
        }
        if line.is_empty() {
            is_open &= fence.is_some();
            continue;
        }
        let form = if fence.is_some() { Form::Code } else { form_of(line) };
        let start = start + whole.len() - whole.trim_ascii_start().len();
        let last = blocks.last_mut().filter(|_| is_open);
        let is_in_table = last.as_ref().is_some_and(|last| last.form == Form::Exhibit);
        let goes_on = matches!(form, Form::Paragraph | Form::Code) || (is_in_table && line.starts_with('>'));
        if let Some(last) = last.filter(|last| goes_on && last.form != Form::Heading) {
            last.range.end = start + line.len();
            continue;
        }
        let index = Some(blocks.len());
        blocks.push(Block { range: start..start + line.len(), form, heading, lead_in });
        is_open = true;
        match form {
            Form::Heading => (heading, lead_in) = (index, None),
            Form::Paragraph => lead_in = index,
            Form::Exhibit if !is_in_table && line.starts_with('|') => lead_in = index,
            _ => {}
        }
    }
    blocks
}

/// What is within the quotes of `key: "value"`.
fn quoted_value(line: &str) -> Option<Range<usize>> {
    let line = line.trim_ascii_end();
    let (_, value) = line.split_once(": ").filter(|(key, _)| !key.contains(' '))?;
    let value = value.trim_ascii_start();
    let inside = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote))?;
    Some(line.len() - 1 - inside.len()..line.len() - 1)
}

fn fence_marker(line: &str) -> Option<&str> {
    let first = line.bytes().next().filter(|first| b"`~".contains(first))?;
    let (marker, rest) = line.split_at(line.bytes().take_while(|byte| *byte == first).count());
    (marker.len() >= 3 && !rest.contains('`')).then_some(marker)
}

fn form_of(line: &str) -> Form {
    match line.trim_start_matches(|c: char| c.is_ascii_digit()).as_bytes() {
        [b'#', b'#' | b' ', ..] => Form::Heading,
        [b'|' | b'>', ..] => Form::Exhibit,
        [b'-' | b'*' | b'+' | b'.' | b')', b' ', ..] | b"---" => Form::Item,
        _ => Form::Paragraph,
    }
}

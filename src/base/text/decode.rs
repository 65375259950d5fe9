/// Decodes a file as editors and shells save it: UTF-8, UTF-16 or UTF-32, with or without a BOM.
///
/// Clients replace bytes that are not UTF-8 and carry on, so such a file is live and must be
/// scanned. Those bytes are read as Latin-1, which keeps different files different.
pub(crate) fn decode(bytes: Vec<u8>) -> String {
    let text = with_bom(bytes);
    if text.starts_with('\u{feff}') { text.trim_start_matches('\u{feff}').to_owned() } else { text }
}

/// The bytes of a unit, and whether the most significant one is first.
fn encoding(bytes: &[u8]) -> (usize, bool) {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [1..=255, 0, 0, 0, ..] => (4, false),
        [0, 0, 0xfe, 0xff, ..] | [0, 0, 0, 1..=255, ..] => (4, true),
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => (2, false),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => (2, true),
        _ => (1, false),
    }
}

fn with_bom(bytes: Vec<u8>) -> String {
    match encoding(&bytes) {
        (4, is_big) => utf32(&bytes, if is_big { u32::from_be_bytes } else { u32::from_le_bytes }),
        (2, is_big) => utf16(&bytes, if is_big { u16::from_be_bytes } else { u16::from_le_bytes }),
        _ => String::from_utf8(bytes).unwrap_or_else(|error| with_latin1(error.as_bytes())),
    }
}

/// `file` with ranges of its decoded text replaced, in its own encoding. The ranges are in order, and all other bytes stay.
pub(crate) fn splice_bytes<'a>(
    file: &[u8],
    splices: impl Iterator<Item = (std::ops::Range<usize>, &'a str)>,
) -> Vec<u8> {
    let (text, (unit, is_big)) = (with_bom(file.to_vec()), encoding(file));
    let encode = |c: char| -> Vec<u8> {
        match unit {
            4 => if is_big { u32::from(c).to_be_bytes() } else { u32::from(c).to_le_bytes() }.into(),
            2 => c
                .encode_utf16(&mut [0; 2])
                .iter()
                .flat_map(|unit| if is_big { unit.to_be_bytes() } else { unit.to_le_bytes() })
                .collect(),
            _ => c.to_string().into(),
        }
    };
    let bom = text.len() - text.trim_start_matches('\u{feff}').len();
    let (mut in_text, mut in_file) = (0, 0);
    let mut locate = |offset: usize| {
        for c in text.get(in_text..bom + offset).unwrap_or_default().chars() {
            let is_latin1 = unit == 1 && !file[in_file..].starts_with(c.encode_utf8(&mut [0; 4]).as_bytes());
            let width = if is_latin1 { 1 } else { [c.len_utf8(), 2 * c.len_utf16(), 4][unit / 2] };
            (in_text, in_file) = (in_text + c.len_utf8(), (in_file + width).min(file.len()));
        }
        in_file
    };
    let (mut new, mut done) = (Vec::with_capacity(file.len()), 0);
    for (range, replacement) in splices {
        new.extend(&file[done..locate(range.start)]);
        new.extend(replacement.chars().flat_map(encode));
        done = locate(range.end);
    }
    new.extend(&file[done..]);
    new
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (units, cut_off) = bytes.as_chunks();
    char::decode_utf16(units.iter().copied().map(unit))
        .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
        .chain(cut_off.iter().copied().map(char::from))
        .collect()
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> String {
    let (units, cut_off) = bytes.as_chunks();
    units
        .iter()
        .map(|&bytes| char::from_u32(unit(bytes)).unwrap_or(char::REPLACEMENT_CHARACTER))
        .chain(cut_off.iter().copied().map(char::from))
        .collect()
}

fn with_latin1(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().copied().map(char::from)))
        .collect()
}

//! File names as strings, without loss: a byte that is not UTF-8 becomes a private-use character.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::PathBuf;

const FIRST_ESCAPE: u32 = 0xf700;

fn escaped_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(FIRST_ESCAPE)?).ok().filter(|byte| !byte.is_ascii())
}

fn escapes(bytes: &[u8]) -> impl Iterator<Item = char> {
    bytes.iter().filter_map(|&byte| char::from_u32(FIRST_ESCAPE + u32::from(byte)))
}

pub(crate) fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    // Every escape starts with this byte.
    if let Ok(name) = std::str::from_utf8(bytes)
        && (name.is_ascii() || !bytes.contains(&0xef))
    {
        return Cow::Borrowed(name);
    }
    let mut name = String::new();
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match escaped_byte(c) {
                // A name that really holds such a character must not turn into another name.
                Some(_) => name.extend(escapes(c.encode_utf8(&mut [0; 4]).as_bytes())),
                None => name.push(c),
            }
        }
        name.extend(escapes(chunk.invalid()));
    }
    Cow::Owned(name)
}

pub(crate) fn from_os(name: &OsStr) -> Cow<'_, str> {
    from_bytes(name.as_encoded_bytes())
}

pub(crate) fn to_bytes(name: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(name.len());
    for c in name.chars() {
        match escaped_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

#[cfg(unix)]
pub(super) fn to_path(name: &str) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(to_bytes(name)).into()
}

#[cfg(not(unix))]
pub(super) fn to_path(name: &str) -> PathBuf {
    String::from_utf8_lossy(&to_bytes(name)).into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_comes_back_unchanged() {
        for name in [b"caf\xe9".as_slice(), "café".as_bytes(), "caf\u{f7e9}".as_bytes()] {
            assert_eq!(to_bytes(&from_bytes(name)), name);
        }
    }
}

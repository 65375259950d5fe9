//! Paths as text: those in a config, which may be of any system, and those within a snapshot.

use super::reference;

pub(crate) const SEPARATORS: [char; 2] = ['/', '\\'];

/// Whether `text` is plainly a path: it starts with `/`, `./`, `../`, `~`, a drive or a reference.
pub(crate) fn is_explicit(text: &str) -> bool {
    let after_dots = text.strip_prefix("..").or_else(|| text.strip_prefix(['.', '~']));
    let after_reference = || reference::leading(text).map(|reference| &text[reference.range.end..]);
    let is_rooted = text.starts_with('/')
        || text.starts_with("\\\\")
        || has_drive(text)
        || after_dots.is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATORS))
        || after_reference().is_some_and(|rest| rest.starts_with(SEPARATORS) || rest.starts_with("${/}"));
    is_rooted && !text.contains("://")
}

pub(crate) fn has_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub(crate) fn file_name(path: &str) -> &str {
    path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(path, |separator| &path[separator + 1..])
}

/// In lower case, and without the ending that Windows gives a program.
pub(crate) fn program_name(path: &str) -> String {
    let name = file_name(path).to_lowercase();
    [".exe", ".cmd", ".bat", ".com"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending).map(str::to_owned))
        .unwrap_or(name)
}

/// The folder of a path within a snapshot; the root is "".
pub(crate) fn parent(path: &str) -> &str {
    &path[..path.bytes().rposition(|byte| byte == b'/').unwrap_or(0)]
}

/// `folder`, its parent, and so on to the root.
pub(crate) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    [folder, if folder.is_empty() || name.is_empty() { "" } else { "/" }, name].concat()
}

/// `path` relative to `folder`, if it is that folder or lies within it.
pub(crate) fn within<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `name` fits a pattern in which one `*` stands for any text.
pub(crate) fn fits(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => pattern == name,
    }
}

/// In lower case, and empty if the file's name has none.
pub(crate) fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

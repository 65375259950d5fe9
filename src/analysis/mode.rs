//! Flags and variables that switch a server between reading and writing.

use crate::base::text::listed;

const RESTRICTING: [&str; 6] =
    ["readonly", "disablewrite", "nowrite", "disabledestructive", "nondestructive", "safemode"];
const GRANTING: [&str; 12] = [
    "allowwrite", "enablewrite", "writeenabled", "readwrite", "allowinsert", "allowupdate", "allowdelete", "allowddl",
    "allowdestructive", "allowsensitive", "dangerously", "yolo",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Restricts,
    Grants,
    /// Such a setting, turned off.
    Neutral,
}

/// What a flag, variable or header does, with `value` if it has one.
pub(crate) fn of(name: &str, value: Option<&str>) -> Option<Mode> {
    let letters =
        |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase();
    let (name, value) = (letters(name), value.map(letters));
    let named = if RESTRICTING.iter().any(|word| name.contains(word)) {
        Some(Mode::Restricts)
    } else {
        GRANTING.iter().any(|word| name.contains(word)).then_some(Mode::Grants)
    };
    match (named, value.as_deref()) {
        (Some(mode), None | Some("true" | "1" | "yes" | "on")) => Some(mode),
        (Some(_), Some("" | "false" | "0" | "no" | "off")) => Some(Mode::Neutral),
        (None, Some(value)) if name.ends_with("mode") || name.ends_with("access") => {
            let restricts = listed(&["restricted", "readonly", "ro", "read"], value).then_some(Mode::Restricts);
            restricts.or(listed(&["unrestricted", "readwrite", "rw", "write"], value).then_some(Mode::Grants))
        }
        _ => None,
    }
}

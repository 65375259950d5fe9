//! Folders that a server is given, and whether one holds another.

use crate::text::{listed, path, reference};

/// A path, taken apart so that two spellings of one folder are equal.
#[derive(PartialEq, Eq)]
pub(super) struct FolderPath {
    /// `/`, `~`, `.`, a drive or a variable's name.
    root: String,
    /// How many `..` lead out of the root.
    ups: usize,
    names: Vec<String>,
}

impl FolderPath {
    pub(super) fn parse(text: &str) -> Self {
        let (root, rest) = match reference::leading(text) {
            Some(found) => {
                let root = match found.variable(text) {
                    name if listed("HOME userHome USERPROFILE", name) => "~",
                    name if listed("workspaceFolder workspacePath CLAUDE_PROJECT_DIR PWD", name) => ".",
                    name => name,
                };
                (root.to_owned(), &text[found.range.end..])
            }
            None if path::has_drive(text) => (text[..2].to_ascii_lowercase(), &text[2..]),
            None if text.starts_with(['/', '~']) => (text[..1].to_owned(), &text[1..]),
            None => (".".to_owned(), text),
        };
        let mut folder = Self { root, ups: 0, names: Vec::new() };
        for name in rest.split(path::SEPARATORS) {
            match name {
                "" | "." => {}
                ".." => folder.ups += usize::from(folder.names.pop().is_none()),
                _ => folder.names.push(name.to_owned()),
            }
        }
        folder
    }

    /// Whether `other` is this folder or lies within it. A project is taken to lie within the home folder.
    pub(super) fn holds(&self, other: &Self) -> bool {
        let is_at_home = (other.root == "." && other.ups == 0)
            || (other.root == "/" && other.names.len() > 2 && listed("home Users", &other.names[0]));
        if self.names.is_empty() && (self.root == "/" || (self.root == "~" && is_at_home)) {
            return true;
        }
        self.root == other.root
            && if self.ups == other.ups {
                other.names.starts_with(&self.names)
            } else {
                self.ups > other.ups && self.names.is_empty()
            }
    }
}

//! Folders that a server is given, and whether one holds another.

use crate::base::text::{listed, path, reference};

/// Where keys and logins are kept, below a home folder.
const CREDENTIAL_FOLDERS: &[&str] = &[
    ".ssh", ".aws", ".gnupg", ".kube", ".docker", ".azure", ".oci", ".password-store", ".config", ".config/gcloud",
    ".config/gh", "library/keychains",
];

/// How a folder is more than a server should be given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Breadth {
    Disk,
    Home,
    Credentials,
}

/// A path, taken apart so that two spellings of one folder are equal.
#[derive(PartialEq, Eq)]
pub(crate) struct FolderPath {
    /// `/`, `~`, `.`, a drive or a variable's name.
    root: String,
    /// How many `..` lead out of the root.
    ups: usize,
    names: Vec<String>,
}

impl FolderPath {
    pub(crate) fn parse(text: &str) -> Self {
        let (root, rest) = match reference::leading(text) {
            Some(found) => {
                let root = match found.variable(text) {
                    name if listed(&["HOME", "userHome", "USERPROFILE"], name) => "~",
                    name if listed(&["workspaceFolder", "workspacePath", "CLAUDE_PROJECT_DIR", "PWD"], name) => ".",
                    name => name,
                };
                (root.to_owned(), &text[found.range.end..])
            }
            None if path::has_drive(text) => (text[..2].to_ascii_lowercase(), &text[2..]),
            None if text.starts_with('\\') => ("/".to_owned(), text),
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

    pub(crate) fn breadth(&self) -> Option<Breadth> {
        let lower: Vec<String> = self.names.iter().map(|name| name.to_lowercase()).collect();
        let names: Vec<&str> = lower.iter().map(String::as_str).collect();
        let on_disk = match names.as_slice() {
            // A Windows drive, as WSL mounts it.
            ["mnt", drive, rest @ ..] if self.root == "/" && drive.len() == 1 => Some(rest),
            names => (self.root == "/" || path::has_drive(&self.root)).then_some(names),
        };
        let in_home = match on_disk {
            Some([]) => return Some(Breadth::Disk),
            Some(["home" | "users", _, rest @ ..] | ["root", rest @ ..]) => rest,
            Some(["home" | "users"]) => &[],
            None if self.root == "~" && (self.ups == 0 || names.is_empty()) => &names,
            _ => return None,
        };
        if in_home.is_empty() {
            Some(Breadth::Home)
        } else {
            listed(CREDENTIAL_FOLDERS, &in_home.join("/")).then_some(Breadth::Credentials)
        }
    }

    /// Whether `other` is this folder or lies within it. A project is taken to lie within the home folder.
    pub(crate) fn holds(&self, other: &Self) -> bool {
        let is_at_home = (other.root == "." && other.ups == 0)
            || (other.root == "/" && other.names.len() > 2 && listed(&["home", "Users"], &other.names[0]));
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

//! A file that a client reads, and the items in it.

use std::sync::Arc;

use super::{Flaw, Item, Slot};
use crate::clients::{ClientId, Variables};
use crate::source::SourceFile;
use crate::source::document::{Node, Syntax};

pub(crate) struct Config {
    pub(crate) file: Arc<SourceFile>,
    /// `None` for a file that is known only by its shape.
    pub(crate) client: Option<ClientId>,
    /// The client reads this very path, and not only a copy of it that a dotfile manager installs.
    pub(crate) is_live: bool,
    /// `None` for a program.
    pub(crate) syntax: Option<Syntax>,
    /// Empty if the file did not parse.
    pub(crate) documents: Vec<Node>,
    /// Its servers come first.
    pub(crate) items: Vec<Item>,
    pub(crate) flaws: Vec<Flaw>,
    /// How this file takes a value from the environment.
    pub(crate) variables: Variables,
    /// A client loads it when the root is opened, or the user named it, so no policy excludes it.
    pub(crate) is_always_scanned: bool,
    /// Git has not been told of it, so it has no place in the lock.
    pub(crate) is_untracked: bool,
    /// The user named it, or it is one of their clients' own. Otherwise it came with a project.
    pub(crate) is_users_own: bool,
    /// The folder that its relative paths start from, and in which its servers start.
    pub(crate) project: String,
    /// It has a place for servers, even if that is empty.
    pub(crate) has_server_key: bool,
}

impl Config {
    pub(crate) fn servers(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items.iter().filter(|item| item.is_server())
    }

    /// Its hooks, permissions and all other items that are no servers.
    pub(crate) fn settings(&self) -> impl Iterator<Item = &Item> + Clone {
        self.items.iter().filter(|item| !item.is_server())
    }

    /// Whether its items are known.
    pub(crate) fn is_read(&self) -> bool {
        !self.flaws.iter().any(|flaw| flaw.kind.leaves_file_unread())
    }

    /// Whether its client expands a reference in a field of this kind.
    pub(crate) fn expands_in(&self, slot: Slot) -> bool {
        self.client.map(|client| client.spec().expands).is_some_and(|expands| match slot {
            Slot::Env | Slot::Header => true,
            Slot::Command | Slot::Arguments => expands.in_command_line,
            Slot::Url => expands.in_url,
            Slot::Other => expands.in_other_fields,
            _ => false,
        })
    }

    /// The same config under the path that reports are to show, for one that lies outside the scanned tree.
    pub(crate) fn shown_at(mut self, path: String) -> Self {
        let file = Arc::make_mut(&mut self.file);
        (file.path, file.target) = (path, None);
        self
    }
}

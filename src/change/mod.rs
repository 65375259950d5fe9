//! Compares two inventories.

mod access;
mod detail;
mod folder;
mod identity;
mod mode;
mod moves;
mod profile;

use std::collections::{HashMap, VecDeque};

pub(crate) use access::{WideningKind, alterations, widenings};
pub(crate) use detail::details;
pub(crate) use identity::replacement;
pub(crate) use profile::{Part, Profile};

use crate::client::{Config, Inventory, Server};

/// What happened to one server.
pub(crate) struct Change<'a> {
    /// The head's file; the base's if the file is gone.
    pub(crate) config: &'a Config,
    pub(crate) kind: Kind<'a>,
}

pub(crate) enum Kind<'a> {
    Added(&'a Server),
    Removed(&'a Server),
    Renamed { before: &'a Server, after: &'a Server },
    Changed(Box<Edit<'a>>),
}

/// A server that kept its name and not its entry.
pub(crate) struct Edit<'a> {
    pub(crate) before: Profile<'a>,
    pub(crate) after: Profile<'a>,
}

impl<'a> Change<'a> {
    /// The server as it is now, or as it was if it is gone.
    pub(crate) fn server(&self) -> &'a Server {
        match &self.kind {
            Kind::Added(server) | Kind::Removed(server) | Kind::Renamed { after: server, .. } => server,
            Kind::Changed(edit) => edit.after.server,
        }
    }
}

/// A server's scope and name.
pub(crate) type ServerKey<'a> = (Option<&'a str>, &'a str);

#[derive(Default)]
pub(crate) struct Comparison<'a> {
    pub(crate) changes: Vec<Change<'a>>,
    /// By a base file's path: the head's file that carries on its history.
    successors: HashMap<&'a str, &'a Config>,
    /// By a base file's path and a server's old key: its new one.
    renames: HashMap<(&'a str, ServerKey<'a>), ServerKey<'a>>,
}

impl<'a> Comparison<'a> {
    pub(crate) fn of(base: &'a Inventory, head: &'a Inventory) -> Self {
        let mut comparison = Self::default();
        for (before, after) in moves::pair_files(base, head) {
            if let (Some(before), Some(after)) = (before, after) {
                comparison.successors.insert(&before.path, after);
            }
            // Nothing is known of a file that could not be read, so its servers are not "removed".
            if let Some(config) = after.or(before).filter(|config| config.is_read()) {
                comparison.compare_servers(config, before, after);
            }
        }
        comparison.changes.sort_by_key(|change| (&change.config.path, change.server().key()));
        comparison
    }

    /// The head's file that stands for the base's file at `path`.
    pub(crate) fn successor(&self, path: &str) -> Option<&'a Config> {
        self.successors.get(path).copied()
    }

    /// The key that a server of the base's file at `path` has now.
    pub(crate) fn current_key(&self, path: &'a str, key: ServerKey<'a>) -> ServerKey<'a> {
        self.renames.get(&(path, key)).copied().unwrap_or(key)
    }

    fn compare_servers(&mut self, config: &'a Config, before: Option<&'a Config>, after: Option<&'a Config>) {
        let servers = |config: Option<&'a Config>| config.into_iter().flat_map(|config| &config.servers);
        let mut unmatched: HashMap<ServerKey<'a>, &Server> =
            servers(before).map(|server| (server.key(), server)).collect();
        let mut kinds = Vec::new();
        let mut new_names = Vec::new();
        for server in servers(after) {
            match unmatched.remove(&server.key()) {
                Some(old) if old.entry_digest() == server.entry_digest() => {}
                Some(old) => {
                    kinds.push(Kind::Changed(Box::new(Edit { before: Profile::of(old), after: Profile::of(server) })))
                }
                None => new_names.push(server),
            }
        }
        let mut old_names: HashMap<_, VecDeque<&Server>> = HashMap::new();
        for old in servers(before).filter(|old| unmatched.contains_key(&old.key())) {
            old_names.entry((old.key().0, old.entry_digest())).or_default().push_back(old);
        }
        for server in new_names {
            let same_entry = old_names.get_mut(&(server.key().0, server.entry_digest())).and_then(VecDeque::pop_front);
            kinds.push(match same_entry.zip(before) {
                Some((old, file)) => {
                    self.renames.insert((&file.path, old.key()), server.key());
                    Kind::Renamed { before: old, after: server }
                }
                None => Kind::Added(server),
            });
        }
        kinds.extend(old_names.into_values().flatten().map(Kind::Removed));
        self.changes.extend(kinds.into_iter().map(|kind| Change { config, kind }));
    }
}

//! Compares two inventories.

mod access;
mod detail;
mod identity;
mod mode;
mod moves;
mod profile;
mod redirect;
mod settings;

use std::collections::{HashMap, VecDeque};

pub(crate) use access::{WideningKind, alterations, widenings};
pub(crate) use detail::{Detail, details};
pub(crate) use identity::replacement;
pub(crate) use profile::{Part, Profile};
pub(crate) use redirect::{Destinations, redirection};
pub(crate) use settings::SettingChange;

use crate::client::{Config, Inventory, Server};
use crate::text::{Digest, Spanned};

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

/// A script of the repository that an entry launched in the base too, and that is no longer the same.
pub(crate) struct ScriptEdit<'a> {
    pub(crate) config: &'a Config,
    /// A server, or a setting's entry.
    pub(crate) entry: &'a Server,
    pub(crate) is_server: bool,
    pub(crate) script: &'a Spanned,
    pub(crate) content: Digest,
}

/// A server's scope and name.
pub(crate) type ServerKey<'a> = (Option<&'a str>, &'a str);

#[derive(Default)]
pub(crate) struct Comparison<'a> {
    pub(crate) changes: Vec<Change<'a>>,
    pub(crate) settings: Vec<SettingChange<'a>>,
    pub(crate) scripts: Vec<ScriptEdit<'a>>,
    /// Whether any config's text, or any script that one launches, differs.
    pub(crate) touches_configs: bool,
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
            let is_same = |(before, after): (&Config, &Config)| {
                before.path == after.path && before.text.lines().eq(after.text.lines())
            };
            comparison.touches_configs |= !before.zip(after).is_some_and(is_same);
            // Nothing is known of a file that could not be read, so its servers are not "removed".
            if let Some(config) = after.or(before).filter(|config| config.is_read()) {
                comparison.compare_servers(config, before, after);
                comparison.compare_settings(config, before, after);
            }
        }
        comparison.touches_configs |= !comparison.scripts.is_empty();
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

    fn compare_scripts(&mut self, config: &'a Config, old: &Server, entry: &'a Server, is_server: bool) {
        let was_named = |script: &Spanned| {
            old.entry_digest() == entry.entry_digest() || old.scripts.iter().any(|(known, _)| known.text == script.text)
        };
        let edited = entry
            .scripts
            .iter()
            .filter(|(script, content)| !old.scripts.iter().any(|(_, known)| known == content) && was_named(script));
        self.scripts.extend(edited.map(|(script, content)| ScriptEdit {
            config,
            entry,
            is_server,
            script,
            content: *content,
        }));
    }

    fn compare_servers(&mut self, config: &'a Config, before: Option<&'a Config>, after: Option<&'a Config>) {
        let servers = |config: Option<&'a Config>| config.into_iter().flat_map(|config| &config.servers);
        let mut unmatched: HashMap<ServerKey<'a>, &Server> =
            servers(before).map(|server| (server.key(), server)).collect();
        let mut kinds = Vec::new();
        let mut new_names = Vec::new();
        for server in servers(after) {
            let old = unmatched.remove(&server.key());
            old.inspect(|old| self.compare_scripts(config, old, server, true));
            match old {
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
                    self.compare_scripts(config, old, server, true);
                    Kind::Renamed { before: old, after: server }
                }
                None => Kind::Added(server),
            });
        }
        kinds.extend(old_names.into_values().flatten().map(Kind::Removed));
        self.changes.extend(kinds.into_iter().map(|kind| Change { config, kind }));
    }
}

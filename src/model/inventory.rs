//! All that one tree hands to agents.

use std::collections::{HashMap, HashSet};

use super::{Config, Item, ItemId};
use crate::base::text::Digest;

#[derive(Default)]
pub(crate) struct Inventory {
    /// Sorted by path, and followed by any that the user named outside the tree.
    pub(crate) configs: Vec<Config>,
    /// Those that the policy leaves out.
    pub(crate) excluded: Vec<Config>,
    /// The files that could be configs by their names and were not taken as such, for `--verbose`.
    pub(crate) passed_over: Vec<(String, PassedOver)>,
    /// The files that belong to skills and plugins without being configs themselves.
    pub(crate) attachments: Vec<String>,
    /// Git's index could not be read, so a file that a sparse checkout leaves out is not known.
    pub(crate) may_lack_files: bool,
    /// In a head, by path: a hash of each skill that depends on nothing outside its folder.
    pub(crate) skill_marks: HashMap<String, Digest>,
    /// In a base: the skills that have the head's hash. They are not among `configs`, since the head's reading holds for both.
    pub(crate) unchanged: HashSet<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum PassedOver {
    IgnoredByGit,
    InBaseFolder,
    NothingForAgents,
    ReadUnderOtherPath,
}

impl Inventory {
    pub(crate) fn items(&self) -> impl Iterator<Item = &Item> {
        self.configs.iter().flat_map(|config| &config.items)
    }

    pub(crate) fn servers(&self) -> impl Iterator<Item = (&Config, &Item)> {
        self.configs.iter().flat_map(|config| config.servers().map(move |server| (config, server)))
    }

    pub(crate) fn config(&self, path: &str) -> Option<&Config> {
        let sorted = self.configs.binary_search_by(|config| config.file.path.as_str().cmp(path));
        sorted.ok().map(|at| &self.configs[at]).or_else(|| self.configs.iter().rfind(|config| config.file.path == path))
    }

    pub(crate) fn item(&self, id: ItemId<'_>) -> Option<&Item> {
        self.config(id.0)?.items.get(id.1)
    }

    /// The same inventory, with the configs that are `is_excluded` set aside.
    pub(crate) fn without(mut self, is_excluded: impl Fn(&str) -> bool) -> Self {
        let excluded =
            self.configs.extract_if(.., |config| !config.is_always_scanned && is_excluded(&config.file.path));
        self.excluded.extend(excluded);
        self
    }
}

//! Compares the hooks and settings of two copies of a file.

use std::collections::{HashMap, VecDeque};

use super::Comparison;
use crate::client::{Config, Setting};

/// One side is there at least.
pub(crate) struct SettingChange<'a> {
    pub(crate) config: &'a Config,
    pub(crate) before: Option<&'a Setting>,
    pub(crate) after: Option<&'a Setting>,
}

impl<'a> Comparison<'a> {
    /// An event may have several hooks, so those that are the same pair up first, and the rest in order.
    pub(super) fn compare_settings(
        &mut self,
        config: &'a Config,
        before: Option<&'a Config>,
        after: Option<&'a Config>,
    ) {
        let settings = |config: Option<&'a Config>| config.into_iter().flat_map(|config| &config.settings);
        let mut unchanged: HashMap<_, VecDeque<&Setting>> = HashMap::new();
        for old in settings(before) {
            unchanged.entry((&old.entry.name.text, old.entry.entry_digest())).or_default().push_back(old);
        }
        let mut pairs: Vec<_> = settings(after)
            .map(|new| {
                (
                    unchanged.get_mut(&(&new.entry.name.text, new.entry.entry_digest())).and_then(VecDeque::pop_front),
                    new,
                )
            })
            .collect();
        let mut gone: Vec<&Setting> = unchanged.into_values().flatten().collect();
        gone.sort_by_key(|old| old.entry.name.span);
        let mut by_name: std::collections::BTreeMap<_, VecDeque<&Setting>> = std::collections::BTreeMap::new();
        gone.into_iter().for_each(|old| by_name.entry(&old.entry.name.text).or_default().push_back(old));
        for (old, new) in pairs.iter_mut().filter(|(old, _)| old.is_none()) {
            *old = by_name.get_mut(&new.entry.name.text).and_then(VecDeque::pop_front);
            self.settings.push(SettingChange { config, before: *old, after: Some(new) });
        }
        self.settings.extend(by_name.into_values().flatten().map(|old| SettingChange {
            config,
            before: Some(old),
            after: None,
        }));
        for (old, new) in pairs {
            old.inspect(|old| self.compare_scripts(config, &old.entry, &new.entry, false));
        }
    }
}

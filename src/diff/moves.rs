//! Pairs the base's files with the head's.

use std::collections::{BTreeMap, HashMap};

use crate::base::text::Digest;
use crate::model::{Config, Inventory};

/// Every file once, with its counterpart if it has one.
///
/// A moved file keeps its history only if the same client reads both paths, and it does not move up to the root.
/// Otherwise an example could be merged as documentation, and then be moved to where it runs without a finding.
pub(super) fn pair_files<'a>(
    base: &'a Inventory,
    head: &'a Inventory,
) -> Vec<(Option<&'a Config>, Option<&'a Config>)> {
    let mut gone: BTreeMap<&str, &Config> =
        base.configs.iter().map(|config| (config.file.path.as_str(), config)).collect();
    let mut pairs: Vec<_> = head
        .configs
        .iter()
        .filter(|after| !base.unchanged.contains(&after.file.path))
        .map(|after| (gone.remove(after.file.path.as_str()), Some(after)))
        .collect();

    // Files that are the same pair up first, so that a near twin cannot take one's place.
    let by_content = |config: &Config| vec![Digest::of_content(config.file.text.as_bytes())];
    let by_server_name =
        |config: &Config| config.servers().map(|server| Digest::of_parts([&*server.name.text])).collect();
    for marks in [by_content, by_server_name] as [fn(&Config) -> Vec<Digest>; 2] {
        let keys = |config: &Config, is_at_root: bool| match config.client.filter(|_| config.is_live) {
            Some(client) => marks(config).into_iter().map(|mark| (client, is_at_root, mark)).collect(),
            None => Vec::new(),
        };
        let mut origins: HashMap<_, Vec<&str>> = HashMap::new();
        for (&path, &config) in gone.iter().rev() {
            let from_root = if config.is_always_scanned { keys(config, true) } else { Vec::new() };
            keys(config, false).into_iter().chain(from_root).for_each(|key| origins.entry(key).or_default().push(path));
        }
        for (before, after) in
            pairs.iter_mut().filter(|(before, _)| before.is_none() && !origins.is_empty()).collect::<Vec<_>>()
        {
            *before = after.iter().flat_map(|&after| keys(after, after.is_always_scanned)).find_map(|key| {
                let paths = origins.get_mut(&key)?;
                std::iter::from_fn(|| paths.pop()).find_map(|path| gone.remove(path))
            });
        }
    }
    pairs.extend(gone.into_values().map(|before| (Some(before), None)));
    pairs
}

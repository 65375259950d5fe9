//! Tools of different servers that an agent could take for one another.

use std::collections::{HashMap, HashSet};

use super::{Advertised, Source};
use crate::base::text::similar::{is_one_typo_apart, skeleton};
use crate::listing::{Definition, Primitive};
use crate::model::Item;

/// Shorter names are one typo apart by chance.
const SHORTEST_MISSPELT: usize = 8;

pub(crate) struct Collision<'a, 'l> {
    pub(crate) advertised: &'l Advertised<'a>,
    pub(crate) tool: &'l Definition,
    pub(crate) other_server: &'a Item,
    pub(crate) other_tool: &'l Definition,
    /// The names differ only in letter case and separators, if at all.
    pub(crate) is_same_name: bool,
}

/// Within each config. Saved listings count as one config.
pub(crate) fn collisions<'a, 'l>(all: &'l [Advertised<'a>]) -> Vec<Collision<'a, 'l>> {
    let live: HashSet<_> = all.iter().filter(|each| each.source == Source::Live).map(|each| each.server_id()).collect();
    let mut current: Vec<_> = all
        .iter()
        .filter(|each| !each.is_stray)
        .filter(|each| each.source != Source::Lock || !live.contains(&each.server_id()))
        .collect();
    let group = |each: &Advertised<'a>| {
        (each.source != Source::Saved).then(|| (each.defined_in.path.as_str(), each.server.key().0))
    };
    // By name, so that the order of a file does not decide which of two is reported.
    current.sort_by_key(|each| (group(each), each.server.key()));
    current.chunk_by(|a, b| group(a) == group(b)).filter(|group| group.len() > 1).flat_map(within).collect()
}

fn within<'a, 'l>(group: &[&'l Advertised<'a>]) -> Vec<Collision<'a, 'l>> {
    let plain = |tool: &Definition| tool.name.text.replace(['_', '-', '.', ' '], "").to_lowercase();
    let mut seen: HashMap<(usize, String), (&'l Advertised<'a>, &'l Definition)> = HashMap::new();
    let mut found = Vec::new();
    for &advertised in group {
        for tool in advertised.listing.of(Primitive::Tool) {
            let name = plain(tool);
            let visible: String = crate::base::text::hidden_characters(&name)
                .filter(|(_, is_hidden)| !is_hidden)
                .map(|(c, _)| c)
                .collect();
            // Equal for two names with two letters swapped, or one doubled.
            let mut letters: Vec<char> = name.chars().collect();
            letters.sort_unstable();
            letters.dedup();
            let keys = [name.clone(), skeleton(&visible), letters.into_iter().collect()];
            let earlier: Vec<_> = keys
                .into_iter()
                .enumerate()
                .map(|key| (key.0, *seen.entry(key).or_insert((advertised, tool))))
                .collect();
            let collides = |(kind, (earlier, other)): &(usize, (&Advertised<'_>, &Definition))| {
                earlier.server_id() != advertised.server_id()
                    && (*kind < 2
                        || (name.len() >= SHORTEST_MISSPELT
                            && is_one_typo_apart(&name, &plain(other))
                            && name.trim_end_matches('s') != plain(other).trim_end_matches('s')))
            };
            found.extend(earlier.into_iter().find(collides).map(|(kind, (other, other_tool))| Collision {
                advertised,
                tool,
                other_server: other.server,
                other_tool,
                is_same_name: kind == 0,
            }));
        }
    }
    found
}

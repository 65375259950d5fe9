//! The trusted hosts of a policy, which are looked up by name.

use std::collections::HashMap;

use crate::base::address::HostPattern;

#[derive(Default)]
pub(super) struct Hosts(HashMap<String, HostPattern>);

impl Hosts {
    pub(super) fn add<'a>(&mut self, patterns: impl IntoIterator<Item = &'a HostPattern>) {
        self.0.extend(patterns.into_iter().map(|pattern| (pattern.as_str().to_owned(), pattern.clone())));
    }

    /// The pattern that covers `host`, which may be another pattern.
    pub(super) fn covering(&self, host: &str) -> Option<&HostPattern> {
        // No real name is longer, and the bound keeps a huge one from costing its length for each of its dots.
        const LONGEST_NAME: usize = 253;
        let dots = host.rmatch_indices('.').take_while(|(dot, _)| host.len() - dot <= LONGEST_NAME);
        let wildcards = dots.filter_map(|(dot, _)| self.0.get(&format!("*{}", &host[dot..])));
        self.0.get(host).into_iter().chain(wildcards).find(|pattern| pattern.covers(host))
    }
}

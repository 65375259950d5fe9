//! Many patterns, of which only the few that could fit a text are tried on it.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;

use super::Pattern;

/// Up to this many patterns, trying each is quicker than building a search.
const FEW: usize = 8;

/// Finds one literal part of each pattern. With it, for each part, the numbers of the patterns that need it.
type Search = (AhoCorasick, Vec<Vec<usize>>);

#[derive(Default)]
pub(super) struct PatternSet {
    patterns: Vec<Pattern>,
    search: Option<Search>,
    /// The patterns that the search does not stand for.
    always_tried: Vec<usize>,
}

impl FromIterator<Pattern> for PatternSet {
    fn from_iter<I: IntoIterator<Item = Pattern>>(patterns: I) -> Self {
        let patterns = Vec::from_iter(patterns);
        let (search, always_tried) = (patterns.len() > FEW)
            .then(|| search_for(&patterns))
            .flatten()
            .map_or_else(|| (None, (0..patterns.len()).collect()), |(search, rest)| (Some(search), rest));
        Self { patterns, search, always_tried }
    }
}

/// Each pattern is looked for by its rarest literal part. Those that have none are returned beside the search.
fn search_for(patterns: &[Pattern]) -> Option<(Search, Vec<usize>)> {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    patterns.iter().flat_map(Pattern::literals).for_each(|literal| *uses.entry(literal).or_default() += 1);
    let (mut users, mut rest) = (HashMap::<&str, Vec<usize>>::new(), Vec::new());
    for (number, pattern) in patterns.iter().enumerate() {
        match pattern.literals().min_by_key(|literal| (uses[literal], std::cmp::Reverse(literal.len()))) {
            Some(literal) => users.entry(literal).or_default().push(number),
            None => rest.push(number),
        }
    }
    let (literals, users): (Vec<&str>, Vec<Vec<usize>>) = users.into_iter().unzip();
    Some(((AhoCorasick::builder().ascii_case_insensitive(true).build(literals).ok()?, users), rest))
}

impl PatternSet {
    pub(super) fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub(super) fn extend(&mut self, more: impl IntoIterator<Item = Pattern>) {
        *self = std::mem::take(&mut self.patterns).into_iter().chain(more).collect();
    }

    /// In order and with their numbers, the patterns that may fit `text` or a part of it.
    pub(super) fn candidates(&self, text: &str) -> impl Iterator<Item = (usize, &Pattern)> + use<'_> {
        let mut numbers = self.always_tried.clone();
        if let Some((search, users)) = &self.search {
            let found: std::collections::BTreeSet<usize> =
                search.find_overlapping_iter(text).map(|found| found.pattern().as_usize()).collect();
            numbers.extend(found.into_iter().flat_map(|literal| &users[literal]));
            numbers.sort_unstable();
        }
        numbers.into_iter().map(|number| (number, &self.patterns[number]))
    }

    /// The first pattern that fits one of `names`.
    pub(super) fn find(&self, names: &[String]) -> Option<&Pattern> {
        names.iter().find_map(|name| self.candidates(name).map(|(_, pattern)| pattern).find(|each| each.matches(name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::pattern::Against;

    #[test]
    fn the_search_misses_no_pattern_that_fits() {
        let texts =
            ["**/a", "a/**/b", "*", "**", "{a,b}/c", "[a-c]x", "x[]]y", "a?c", "A/*.JSON", "a,b", "b{,c}", "[!a]/**/q"];
        let names = ["a", "a/b", "a/z/b", "b/c", "bx", "x]y", "abc", "a/m.json", "a,b", "b", "bc", "z/q", ""];
        for against in [Against::Path, Against::Name, Against::NameInAnyCase] {
            let patterns = texts.map(|text| Pattern::new(text, against).unwrap());
            let set = PatternSet::from_iter(patterns.clone());
            assert!(set.search.is_some());
            for name in names {
                let tried: Vec<&str> = set.candidates(name).map(|(_, pattern)| pattern.as_str()).collect();
                assert!(tried.len() < patterns.len());
                let mut fitting = patterns.iter().filter(|pattern| pattern.matches(name));
                assert!(fitting.all(|pattern| tried.contains(&pattern.as_str())), "{name}: {tried:?}");
            }
        }
    }

    #[test]
    fn patterns_that_share_a_part_are_told_apart_by_another() {
        let pattern = |number| Pattern::new(&format!("**/x{number}-*/*.json"), Against::Path).unwrap();
        let set: PatternSet = (0..1000).map(pattern).collect();
        assert_eq!(set.candidates("a/x77-b/mcp.json").map(|(number, _)| number).collect::<Vec<_>>(), [77]);
    }
}

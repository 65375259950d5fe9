//! Finds the ignores that cover a finding, without trying each ignore on each finding.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;

use super::pattern_set::PatternSet;
use super::{Ignore, Named, Target};
use crate::model::RuleId;

/// What the ignores make of a finding. Of several that cover it, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cover {
    None,
    /// Every ignore that covers it has expired.
    Lapsed,
    Held,
}

/// A rule, a server's name and an item's name.
type GroupKey<'a> = (Option<RuleId>, Option<&'a str>, Option<&'a str>);

pub(crate) struct Coverage<'a> {
    by_id: HashMap<&'a str, Vec<&'a Ignore>>,
    /// For the ignores that have no id: the number of their group.
    numbers: HashMap<GroupKey<'a>, usize>,
    groups: Vec<Group<'a>>,
    tally: Tally<'a>,
}

/// Ignores that differ only in their file.
struct Group<'a> {
    in_any_file: Vec<&'a Ignore>,
    /// In the order of `files`.
    in_some_files: Vec<&'a Ignore>,
    files: PatternSet,
    /// Many findings share a file, so each file is worked out once.
    by_file: HashMap<String, Cover>,
}

struct Tally<'a> {
    today: Date,
    used: HashSet<&'a Target>,
}

impl<'a> Tally<'a> {
    fn count(&mut self, covering: impl Iterator<Item = &'a Ignore>) -> Cover {
        let of_ignore = |ignore: &'a Ignore| {
            self.used.insert(&ignore.target);
            if ignore.has_expired(self.today) { Cover::Lapsed } else { Cover::Held }
        };
        covering.map(of_ignore).max().unwrap_or(Cover::None)
    }
}

impl<'a> Group<'a> {
    fn of(ignores: Vec<&'a Ignore>) -> Self {
        let (in_some_files, in_any_file): (Vec<&Ignore>, _) =
            ignores.into_iter().partition(|ignore| ignore.target.file.is_some());
        let files = in_some_files.iter().filter_map(|ignore| ignore.target.file.clone()).collect();
        Self { in_any_file, in_some_files, files, by_file: HashMap::new() }
    }

    fn cover(&mut self, file: &str, tally: &mut Tally<'a>) -> Cover {
        if let Some(known) = self.by_file.get(file) {
            return *known;
        }
        let fitting = self.files.candidates(file).filter(|(_, pattern)| pattern.covers_path(file));
        let cover =
            tally.count(fitting.map(|(number, _)| self.in_some_files[number]).chain(self.in_any_file.iter().copied()));
        self.by_file.insert(file.to_owned(), cover);
        cover
    }
}

impl<'a> Coverage<'a> {
    /// `repository` is the name of the scanned one, if that is known.
    pub(crate) fn new(ignores: impl IntoIterator<Item = &'a Ignore>, repository: Option<&str>, today: Date) -> Self {
        let mut longest: HashMap<&Target, &Ignore> = HashMap::new();
        for ignore in ignores.into_iter().filter(|ignore| ignore.target.holds_in(repository)) {
            let kept = longest.entry(&ignore.target).or_insert(ignore);
            *kept = std::cmp::max_by_key(*kept, ignore, |each| each.last_day());
        }
        let (mut by_id, mut by_key) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (target, ignore) in longest {
            match &target.id {
                Some(id) => by_id.entry(id.as_str()).or_default(),
                None => by_key.entry((target.rule, target.server.as_deref(), target.item.as_deref())).or_default(),
            }
            .push(ignore);
        }
        let (numbers, groups) =
            by_key.into_iter().enumerate().map(|(number, (key, ignores))| ((key, number), Group::of(ignores))).unzip();
        Self { by_id, numbers, groups, tally: Tally { today, used: HashSet::new() } }
    }

    pub(crate) fn cover(&mut self, finding: &Named<'_>) -> Cover {
        let with_its_id = self.by_id.get(finding.id).into_iter().flatten().copied();
        let mut cover = self.tally.count(with_its_id.filter(|ignore| ignore.target.covers(finding)));
        let numbers: &HashMap<GroupKey<'_>, usize> = &self.numbers;
        let names = [(None, None), (finding.server, None), (None, finding.item), (finding.server, finding.item)];
        for number in names.into_iter().filter_map(|(server, item)| numbers.get(&(Some(finding.rule), server, item))) {
            for file in finding.files {
                cover = cover.max(self.groups[*number].cover(file, &mut self.tally));
            }
        }
        cover
    }

    /// Whether `target` has covered any finding that was asked about.
    pub(crate) fn has_used(&self, target: &Target) -> bool {
        self.tally.used.contains(target)
    }
}

//! Chooses the release that a package is pinned to, and writes it into the launch.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use jiff::Timestamp;

use super::operation::Operation;
use super::placed::Placed;
use super::{Edit, Proposal, Remedy};
use crate::analysis::advisory::{Advisories, Lookup, Published, Release, Version, releases};
use crate::base::Sorting as _;
use crate::base::text::{Message, Safe, Span, Spanned, listed, message, replace_ranges};
use crate::command::{Action, Launch, Package, Step};
use crate::model::{Inventory, Item};
use crate::rule::Mend;

/// The releases of one package that are asked about before it is given up.
const MOST_CANDIDATES: usize = 10;
/// Of a name within one command line.
const MOST_PLACES: usize = 16;
const MARK: &str = "mcplatch-mark";

/// By what a launch asks for, range included: the release to pin, or why there is none.
#[derive(Default)]
pub(crate) struct Pins {
    chosen: Option<HashMap<(Release, Option<String>), Choice>>,
    pub(crate) has_failed: bool,
}

type Choice = Result<String, Message>;

fn package_of(step: &Step) -> Option<&Package> {
    if let Action::Package(package) | Action::Dependency(package) = &step.action { Some(package) } else { None }
}

/// Only the `public` releases are asked about, and none that was published after `newest` is chosen.
pub(crate) fn choose_pins(
    inventory: &Inventory,
    public: &[Release],
    advisories: &Advisories,
    lookup: &dyn Lookup,
    newest: Timestamp,
) -> Pins {
    let mut chooser = Chooser { advisories, lookup, newest, has_failed: false };
    let (public, mut chosen): (HashSet<&Release>, _) = (public.iter().collect(), HashMap::new());
    for (step, release) in inventory.items().flat_map(releases) {
        let Some(package) =
            package_of(step).filter(|_| public.contains(&release) && listed(&["npm", "PyPI"], release.ecosystem))
        else {
            continue;
        };
        let choose = |(release, range): &(Release, Option<String>)| {
            if release.version.is_some() {
                chooser.first_fixed(release)
            } else {
                chooser.current(release, range.as_deref())
            }
        };
        chosen.entry((release, package.version.clone())).or_insert_with_key(choose);
    }
    Pins { chosen: Some(chosen), has_failed: chooser.has_failed }
}

struct Chooser<'a> {
    advisories: &'a Advisories,
    lookup: &'a dyn Lookup,
    /// Most hijacked releases are withdrawn within days.
    newest: Timestamp,
    has_failed: bool,
}

impl Chooser<'_> {
    fn failure(&mut self, cause: &Message) -> Message {
        self.has_failed = true;
        message!("it could not be looked up: {}", cause)
    }

    /// For each advisory of `release`: the release that mends it.
    fn fixes(&mut self, release: &Release, is_asked_already: bool) -> Result<Vec<Option<String>>, Message> {
        let mut online = Advisories::default();
        if !is_asked_already {
            online.add_answers(self.lookup.ask(std::slice::from_ref(release)));
        }
        if let Some(cause) = online.answers.failures.get(release).or(self.advisories.answers.failures.get(release)) {
            return Err(self.failure(cause));
        }
        Ok([self.advisories, &online]
            .iter()
            .flat_map(|source| source.of(release))
            .map(|found| found.fixed_in.map(str::to_owned))
            .collect())
    }

    fn current(&mut self, release: &Release, range: Option<&str>) -> Choice {
        let parse = |published: &Published| Version::parse(release.ecosystem, &published.version);
        let admits =
            Version::range(release.ecosystem, range).ok_or("it asks for a tag, which deps.dev does not know")?;
        let history = self.lookup.history(release).map_err(|cause| self.failure(&cause))?;
        // A higher release than the default is one that nobody gets unasked.
        let default = history.iter().find(|published| published.is_default);
        let is_fit = |published: &Published| {
            (!published.is_deprecated || default.is_some_and(|default| default.is_deprecated))
                && published.at.is_some_and(|at| at <= self.newest)
        };
        let mut candidates: Vec<(Version, &Published)> = history
            .iter()
            .filter(|published| is_fit(published))
            .filter_map(|published| Some((parse(published)?, published)))
            .collect();
        let highest = default.and_then(parse);
        candidates.retain(|(version, published)| {
            admits(version)
                && highest.as_ref().is_none_or(|highest| version <= highest)
                && (published.is_default || version.is_stable())
        });
        candidates.order_by(|a, b| b.0.cmp(&a.0));
        for (_, published) in candidates.iter().take(MOST_CANDIDATES) {
            if self.fixes(&Release { version: Some(published.version.clone()), ..release.clone() }, false)?.is_empty() {
                return Ok(published.version.clone());
            }
        }
        Err(match (history.is_empty(), candidates.is_empty()) {
            (true, _) => "deps.dev does not know it".into(),
            (_, true) => "no release that fits is old enough; see `--min-age`".into(),
            _ => "each of its latest releases has an advisory".into(),
        })
    }

    /// Where a record names only the last release that it holds for: the first later one that no known record does.
    fn next_clear(&mut self, release: &Release) -> Choice {
        let parse = |version: &str| Version::parse(release.ecosystem, version);
        let current = release.version.as_deref().and_then(parse);
        let later = self
            .lookup
            .history(release)
            .map_err(|cause| self.failure(&cause))?
            .into_iter()
            .map(|published| published.version);
        let later = later.filter(|version| {
            parse(version).is_some_and(|version| version.is_stable() && Some(&version) > current.as_ref())
        });
        let clear = later.filter(|version| {
            self.advisories.of(&Release { version: Some(version.clone()), ..release.clone() }).is_empty()
        });
        clear.min_by_key(|version| parse(version)).ok_or_else(|| NO_FIX.into())
    }

    fn first_fixed(&mut self, release: &Release) -> Choice {
        let mut release = release.clone();
        for round in 0..MOST_CANDIDATES {
            let fixes = self.fixes(&release, round == 0)?;
            if fixes.is_empty() {
                return Ok(release.version.unwrap_or_default());
            }
            let named = fixes.into_iter().flatten().max_by_key(|version| Version::parse(release.ecosystem, version));
            release.version = Some(named.map_or_else(|| self.next_clear(&release), Ok)?);
        }
        Err(NO_FIX.into())
    }
}

const NO_FIX: &str = "no fixed release is on record";

/// `findings` are of one file, in order.
pub(super) fn propose<'a>(findings: &[Placed<'a, '_>], pins: &Pins) -> Vec<Proposal<'a>> {
    let mut proposals = Vec::new();
    for at_one_value in findings.chunk_by(|a, b| a.finding.span == b.finding.span) {
        let needing =
            |mend: Mend| at_one_value.iter().filter(move |placed| placed.finding.rule.properties.mend == mend);
        let Some(placed) = needing(Mend::Pin).next().filter(|_| needing(Mend::OtherPackage).next().is_none()) else {
            continue;
        };
        let is_vulnerable = needing(Mend::Pin).any(|placed| placed.finding.rule.id == "known-vulnerable");
        let (config, span) = (placed.config, placed.finding.span);
        let settings = config.settings().filter(|_| placed.server.is_none());
        for entry in placed.server.into_iter().chain(settings) {
            let mut seen = HashMap::new();
            for (step, release) in releases(entry).filter(|(step, _)| step.word.span == span) {
                let twins_before: usize = *seen.entry(&step.word.written).and_modify(|count| *count += 1).or_default();
                let Some(package) =
                    package_of(step).filter(|package| !package.is_declared && (package.is_floating() || is_vulnerable))
                else {
                    continue;
                };
                let choice = match &pins.chosen {
                    None => Err("choosing a release needs `--online`".into()),
                    Some(chosen) => chosen
                        .get(&(release.clone(), package.version.clone()))
                        .cloned()
                        .unwrap_or_else(|| Err("only public npm and PyPI packages are looked up".into())),
                };
                if choice.as_ref().ok() != release.version.as_ref() || choice.is_err() {
                    let edit = choice.and_then(|version| {
                        edit(entry, step, twins_before, package, &version)
                            .ok_or_else(|| "its name cannot be found in the command line as it is written".into())
                    });
                    proposals.push(Proposal {
                        config,
                        server: placed.server,
                        kind: Remedy::Pin,
                        spans: vec![span],
                        edit,
                    });
                }
            }
        }
    }
    proposals
}

/// `twins_before` counts the earlier steps of the same value that name the package alike.
fn edit(entry: &Item, step: &Step, twins_before: usize, package: &Package, version: &str) -> Option<Edit> {
    // A service's answer goes into a command line.
    version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-+".contains(&byte)).then_some(())?;
    let value =
        entry.fields.iter().flat_map(|field| field.value.scalars()).find(|value| value.span == step.word.span)?;
    let written = &*step.word.written;
    let part = find_word(&value.text, written, twins_before)?;
    let request = package.version.as_deref().unwrap_or_default();
    let stem = written.strip_suffix(request)?.trim_end_matches(['@', ' ']);
    let is_at = package.ecosystem.as_str() == "npm" || written[stem.len()..].starts_with('@');
    let is_plain = stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"@/._-[],:".contains(&byte))
        && (is_at || !stem.contains(':'));
    let text = format!("{stem}{}{version}", if is_at { "@" } else { "==" });
    let verb = if package.release().is_some() { "move" } else { "pin" };
    let summary = message!("{} {} to {}", verb, step.word.shown(), Safe::version(version));
    (is_plain && step.word.is_certain())
        .then(|| Edit { summary, operations: vec![Operation::Replace { scalar: value.span, part, text }] })
}

/// Where `word` stands as the package of a step, after `twins_before` other steps that name it.
fn find_word(text: &str, word: &str, twins_before: usize) -> Option<Range<usize>> {
    let is_apart = |c: Option<char>| c.is_none_or(|c| c.is_whitespace() || "\"'=;&|()".contains(c));
    let places = text.match_indices(word).map(|(at, found)| at..at + found.len());
    let places: Vec<_> = places
        .filter(|place| is_apart(text[..place.start].chars().next_back()) && is_apart(text[place.end..].chars().next()))
        .take(MOST_PLACES)
        .collect();
    // A place is a package's if a change to it changes what is fetched.
    let is_package = |place: &&Range<usize>| {
        let marked = Spanned::new(replace_ranges(text, [((*place).clone(), MARK)]), Span::at(0));
        Launch::of_hook(&marked, &[]).steps.iter().filter_map(package_of).any(|package| package.name == MARK)
    };
    if places.len() == 1 { places.first() } else { places.iter().filter(is_package).nth(twins_before) }.cloned()
}

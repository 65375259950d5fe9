//! What is known of packages: advisories, archived servers, and the well-known names that others imitate.

mod archived;
mod record;
mod version;
mod well_known;

use std::collections::HashMap;
use std::sync::OnceLock;

pub(crate) use archived::archived;
pub(crate) use record::{Exposed, Record};
pub(crate) use version::Version;
pub(crate) use well_known::{imitated, is_well_known, look_alike};

use crate::base::text::Message;
use crate::command::{Ecosystem, Step};
use crate::model::{Inventory, Item, ItemKind, SettingKind};

const FEED: &str = include_str!("feed.jsonl");
/// OSV has no ecosystem for images.
pub(crate) const CONTAINER: &str = "container";
const GO: &str = "Go";
/// With OSV's spelling of each, in the order of the enum.
const ECOSYSTEMS: [(Ecosystem, &str); 5] = [
    (Ecosystem::Npm, "npm"),
    (Ecosystem::PyPi, "PyPI"),
    (Ecosystem::NuGet, "NuGet"),
    (Ecosystem::Jsr, "JSR"),
    (Ecosystem::Go, GO),
];

/// A package or an image, as a launch asks for it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Release {
    /// As OSV spells it.
    pub(crate) ecosystem: &'static str,
    /// As the registry compares names.
    pub(crate) name: String,
    /// The same name as a service is asked for it. Only NuGet's differs, by keeping its letter case.
    pub(crate) spelling: String,
    /// `None` if it is not pinned.
    pub(crate) version: Option<String>,
    /// What it asks for in place of a version.
    pub(crate) range: Option<String>,
}

impl Release {
    /// Of a component as an inventory has it. `version` is a release or an image's tag.
    pub(crate) fn of_component(kind: &str, name: &str, version: Option<&str>, range: Option<&str>) -> Option<Self> {
        let (ecosystem, name, version) = match kind {
            "image" => (CONTAINER, without_registry(name), version.and_then(version::of_tag)),
            _ => (ECOSYSTEMS.iter().find(|(known, _)| known.as_str() == kind)?.1, name, version.map(str::to_owned)),
        };
        Some(Self {
            ecosystem,
            name: name.to_owned(),
            spelling: name.to_owned(),
            version,
            range: range.map(str::to_owned),
        })
    }

    /// The names that a record of it may have, the likeliest first.
    ///
    /// Go runs a package, and a record names the module that holds it. That is some prefix of the package's
    /// path, and never a prefix that leaves out a major version such as `/v2`.
    pub(crate) fn record_names(&self) -> impl Iterator<Item = &str> {
        let is_major_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        std::iter::successors(Some(self.name.as_str()), move |path| {
            let (parent, last) = path.rsplit_once('/').filter(|_| self.ecosystem == GO)?;
            (!is_major_version(last) && parent.contains('/')).then_some(parent)
        })
    }

    /// The same names as a service is asked for them.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.record_names().map(|name| if name == self.name { &self.spelling } else { name })
    }

    /// A version as its registry writes it. Go's start with a `v`, which OSV leaves out.
    pub(crate) fn registry_version(&self, version: &str) -> String {
        let needs_v = self.ecosystem == GO && version.contains('.') && !version.starts_with('v');
        if needs_v { format!("v{version}") } else { version.to_owned() }
    }

    pub(crate) fn can_be_looked_up(&self) -> bool {
        ![CONTAINER, "JSR"].contains(&self.ecosystem)
    }
}

/// A service that knows of packages.
pub(crate) trait Lookup {
    fn ask(&self, releases: &[Release]) -> Answers;

    /// Every release of a package, in no order; none if the package is not known.
    fn history(&self, package: &Release) -> Result<Vec<Published>, Message>;
}

pub(crate) struct Published {
    pub(crate) version: String,
    pub(crate) at: Option<jiff::Timestamp>,
    /// A launch that names no version gets it.
    pub(crate) is_default: bool,
    pub(crate) is_deprecated: bool,
}

#[derive(Default)]
pub(crate) struct Answers {
    pub(crate) records: Vec<Record>,
    /// For a package that is not pinned: the version that it gets today.
    pub(crate) current: HashMap<Release, String>,
    pub(crate) deprecated: Vec<Release>,
    /// The releases that deps.dev has not heard of. They may be new, private or misspelt.
    pub(crate) unknown: Vec<Release>,
    pub(crate) failures: HashMap<Release, Message>,
}

/// The built-in feed, and all that was added to it.
#[derive(Default)]
pub(crate) struct Advisories {
    added: Vec<Record>,
    /// By a package's name: its records in `added`.
    by_name: HashMap<String, Vec<usize>>,
    pub(crate) answers: Answers,
}

/// A record that holds for a release.
pub(crate) struct Match<'a> {
    pub(crate) record: &'a Record,
    /// The first release after this one that it does not hold for, if the record names one.
    pub(crate) fixed_in: Option<&'a str>,
}

/// Parsed on first use. A test holds every line to parse.
fn built_in() -> &'static Advisories {
    static FEED_RECORDS: OnceLock<Advisories> = OnceLock::new();
    FEED_RECORDS.get_or_init(|| {
        let mut feed = Advisories::default();
        FEED.lines().filter_map(|line| serde_json::from_str(line).ok()).for_each(|record| feed.add(record));
        feed
    })
}

/// Most packages are in no record, and then the feed need not be parsed.
fn is_in_feed(package: &str) -> bool {
    static NAMES: OnceLock<Vec<&str>> = OnceLock::new();
    let name_at = |at: usize| FEED[at..].split('"').nth(3);
    let names =
        NAMES.get_or_init(|| memchr::memmem::find_iter(FEED.as_bytes(), "\"name\":").filter_map(name_at).collect());
    let loosely = |byte: u8| if b"_.".contains(&byte) { b'-' } else { byte.to_ascii_lowercase() };
    names.iter().any(|name| name.len() == package.len() && name.bytes().map(loosely).eq(package.bytes().map(loosely)))
}

impl Advisories {
    pub(crate) fn add(&mut self, record: Record) {
        for name in record.package_names().filter(|_| record.withdrawn.is_none()) {
            self.by_name.entry(name).or_default().push(self.added.len());
        }
        self.added.push(record);
    }

    pub(crate) fn add_answers(&mut self, mut answers: Answers) {
        std::mem::take(&mut answers.records).into_iter().for_each(|record| self.add(record));
        self.answers = answers;
    }

    /// Each flaw that is on record for the package of `release`, with whether the release has it.
    pub(crate) fn exposures(&self, release: &Release) -> Vec<(&Record, Exposed)> {
        let mut found: Vec<(&Record, Exposed)> = Vec::new();
        for record in self.records_of(release) {
            let Some(exposed) = record.exposes(release) else { continue };
            match found.iter_mut().find(|(known, _)| known.is_alias_of(record)) {
                Some((_, known)) => *known = exposed.max(*known),
                None => found.push((record, exposed)),
            }
        }
        found
    }

    fn records_of<'a>(&'a self, release: &Release) -> Vec<&'a Record> {
        let sources = release.record_names().any(is_in_feed).then(built_in).into_iter().chain([self]);
        let of_source = |source: &'a Self| {
            release
                .record_names()
                .filter_map(|name| source.by_name.get(name))
                .flatten()
                .map(|&index| &source.added[index])
        };
        sources.flat_map(of_source).collect()
    }

    /// One match for each flaw, however many ids it goes by.
    pub(crate) fn of(&self, release: &Release) -> Vec<Match<'_>> {
        let version = release.version.as_ref().or_else(|| self.answers.current.get(release));
        let mut matches: Vec<Match<'_>> = Vec::new();
        for record in self.records_of(release) {
            let is_known = matches.iter().any(|known| known.record.is_alias_of(record));
            if !is_known && record.affects(release, version.map(String::as_str)) {
                matches
                    .push(Match { record, fixed_in: version.and_then(|version| record.fix_after(release, version)) });
            }
        }
        matches
    }
}

/// What `server` fetches from a registry, and the step that does so.
pub(crate) fn releases(server: &Item) -> impl Iterator<Item = (&Step, Release)> {
    let packages = server.facts.packages().filter(|(_, package)| package.is_from_registry()).map(|(step, package)| {
        let (_, ecosystem) = ECOSYSTEMS[package.ecosystem as usize];
        let sole = || package.version.as_deref().filter(|_| ecosystem == "npm").and_then(version::sole_within);
        let version = package.release().map(str::to_owned).or_else(sole);
        let range = package.version.clone().filter(|range| version.is_none() && range != "latest");
        let spelling = if package.ecosystem == Ecosystem::NuGet { &package.written_name } else { &package.name };
        (step, Release { ecosystem, name: package.name.clone(), spelling: spelling.clone(), version, range })
    });
    let images = server.facts.images().map(|(step, image)| {
        let name = without_registry(&image.name);
        (
            step,
            Release {
                ecosystem: CONTAINER,
                name: name.to_owned(),
                spelling: name.to_owned(),
                version: image.tag.as_deref().and_then(version::of_tag),
                range: None,
            },
        )
    });
    packages.chain(images)
}

/// A mirror has the same image under its own host.
fn without_registry(image: &str) -> &str {
    image.split_once('/').filter(|(host, _)| host.contains(['.', ':'])).map_or(image, |(_, name)| name)
}

/// The releases that a public service may be asked about: none from a private registry, and no word that could be a secret.
pub(crate) fn public_releases(inventory: &Inventory) -> Vec<Release> {
    let mut public = std::collections::BTreeSet::new();
    let mut private = Vec::new();
    // A registry in a client's own environment reaches the servers of its other files too.
    let is_all_private = inventory
        .items()
        .any(|item| item.kind == ItemKind::Setting(SettingKind::Environment) && item.facts.has_private_registry());
    for config in &inventory.configs {
        for entry in config.items.iter() {
            let has_registry = is_all_private
                || entry.facts.has_private_registry()
                || entry.facts.packages().any(|(_, package)| package.has_own_registry);
            for (step, release) in releases(entry).filter(|(_, release)| release.can_be_looked_up()) {
                if has_registry {
                    private.push(release.name);
                } else if step.word.is_certain() && crate::base::text::token_shape::find(&step.word.text).is_empty() {
                    public.insert(release);
                }
            }
        }
    }
    public.into_iter().filter(|release| !private.contains(&release.name)).collect()
}

#[cfg(test)]
#[test]
fn every_record_of_the_feed_parses_and_has_readable_versions() {
    assert_eq!(built_in().added.len(), FEED.lines().count());
    for record in &built_in().added {
        assert!(record.has_readable_versions() && record.summary.is_some(), "{}", record.id);
    }
}

//! What is known of packages: advisories, archived servers, and the well-known names that others imitate.

mod archived;
mod record;
mod version;
mod well_known;

use std::collections::HashMap;
use std::sync::OnceLock;

pub(crate) use archived::archived;
pub(crate) use record::Record;
pub(crate) use version::Version;
pub(crate) use well_known::{imitated, is_well_known, look_alike};

use crate::client::{Inventory, Server, SettingKind};
use crate::launch::{Ecosystem, Step};
use crate::text::Message;

const FEED: &str = include_str!("feed.jsonl");
/// OSV has no ecosystem for images.
pub(crate) const CONTAINER: &str = "container";

/// A package or an image, as a launch asks for it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Release {
    /// As OSV spells it.
    pub(crate) ecosystem: &'static str,
    pub(crate) name: String,
    /// `None` if it is not pinned.
    pub(crate) version: Option<String>,
    /// What it asks for in place of a version.
    pub(crate) range: Option<String>,
}

impl Release {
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
    static NAMES: OnceLock<std::collections::HashSet<String>> = OnceLock::new();
    let loosely = |name: &str| name.to_ascii_lowercase().replace(['_', '.'], "-");
    let names = || FEED.split("\"name\":").skip(1).filter_map(|rest| rest.split('"').nth(1)).map(loosely).collect();
    NAMES.get_or_init(names).contains(&loosely(package))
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

    /// One match for each flaw, however many ids it goes by.
    pub(crate) fn of(&self, release: &Release) -> Vec<Match<'_>> {
        let version = release.version.as_ref().or_else(|| self.answers.current.get(release));
        let mut matches: Vec<Match<'_>> = Vec::new();
        for source in is_in_feed(&release.name).then(built_in).into_iter().chain([self]) {
            for record in source.by_name.get(&release.name).into_iter().flatten().map(|&index| &source.added[index]) {
                let is_known = matches.iter().any(|known| known.record.is_alias_of(record));
                if !is_known && record.affects(release, version.map(String::as_str)) {
                    matches.push(Match {
                        record,
                        fixed_in: version.and_then(|version| record.fix_after(release, version)),
                    });
                }
            }
        }
        matches
    }
}

/// What `server` fetches from a registry, and the step that does so.
pub(crate) fn releases(server: &Server) -> impl Iterator<Item = (&Step, Release)> {
    let packages = server.packages().filter(|(_, package)| package.is_from_registry()).map(|(step, package)| {
        let ecosystem = match package.ecosystem {
            Ecosystem::Npm => "npm",
            Ecosystem::PyPi => "PyPI",
            Ecosystem::NuGet => "NuGet",
            Ecosystem::Go => "Go",
            Ecosystem::Jsr => "JSR",
        };
        let sole = || package.version.as_deref().filter(|_| ecosystem == "npm").and_then(version::sole_within);
        let version = package.release().map(str::to_owned).or_else(sole);
        let range = package.version.clone().filter(|range| version.is_none() && range != "latest");
        (step, Release { ecosystem, name: package.name.clone(), version, range })
    });
    let images = server.images().map(|(step, image)| {
        // A mirror has the same image under its own host.
        let name = image
            .name
            .split_once('/')
            .filter(|(host, _)| host.contains(['.', ':']))
            .map_or(image.name.as_str(), |(_, name)| name);
        (
            step,
            Release {
                ecosystem: CONTAINER,
                name: name.to_owned(),
                version: image.tag.as_deref().and_then(version::of_tag),
                range: None,
            },
        )
    });
    packages.chain(images)
}

/// The releases that a public service may be asked about: none from a private registry, and no word that could be a secret.
pub(crate) fn public_releases(inventory: &Inventory) -> Vec<Release> {
    let mut public = std::collections::BTreeSet::new();
    let mut private = Vec::new();
    // A registry in a client's own environment reaches the servers of its other files too.
    let mut settings = inventory.configs.iter().flat_map(|config| &config.settings);
    let is_all_private =
        settings.any(|setting| setting.kind == SettingKind::Environment && setting.entry.has_private_registry());
    for config in &inventory.configs {
        for entry in config.entries() {
            let has_registry = is_all_private
                || entry.has_private_registry()
                || entry.packages().any(|(_, package)| package.has_own_registry);
            for (step, release) in releases(entry).filter(|(_, release)| release.can_be_looked_up()) {
                if has_registry {
                    private.push(release.name);
                } else if step.word.is_certain() && crate::text::token_shape::find(&step.word.text).is_empty() {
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

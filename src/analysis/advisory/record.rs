//! One advisory in OSV's format, and whether it holds for a release.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Release;
use super::version::Version;
use crate::base::Severity;

/// Whether an advisory holds for one use of a package.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Exposed {
    /// The use asks for no release that the advisory covers.
    NotAffected,
    /// The use is not pinned, and may have fetched such a release.
    PossiblyAffected,
    /// The use runs such a release.
    Affected,
}

impl Exposed {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::NotAffected => "not affected",
            Self::PossiblyAffected => "possibly affected",
            Self::Affected => "affected",
        }
    }
}

/// Only `id` can be counted on, and a dump writes an empty list as `null`.
#[derive(Deserialize)]
pub(crate) struct Record {
    pub(crate) id: String,
    pub(crate) summary: Option<String>,
    pub(super) withdrawn: Option<String>,
    aliases: Option<Vec<String>>,
    affected: Option<Vec<Affected>>,
    #[serde(default)]
    severity: Value,
    #[serde(default)]
    database_specific: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Affected {
    package: Package,
    ranges: Option<Vec<Range>>,
    versions: Option<Vec<String>>,
    severity: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Package {
    ecosystem: String,
    name: String,
}

#[derive(Deserialize)]
struct Range {
    #[serde(rename = "type")]
    kind: String,
    events: Vec<Event>,
}

/// At one version, they take effect in this order.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
enum Event {
    Fixed(String),
    Introduced(String),
    LastAffected(String),
    Limit(String),
}

impl Package {
    /// As the registry compares names.
    fn normal_name(&self) -> String {
        match self.ecosystem.as_str() {
            "PyPI" => self.name.to_ascii_lowercase().replace(['_', '.'], "-"),
            "NuGet" => self.name.to_ascii_lowercase(),
            _ => self.name.clone(),
        }
    }
}

impl Event {
    fn version(&self) -> &str {
        let (Self::Fixed(version) | Self::Introduced(version) | Self::LastAffected(version) | Self::Limit(version)) =
            self;
        version
    }
}

impl Range {
    fn sorted(&self, ecosystem: &str) -> Vec<(Version, &Event)> {
        let events = self.events.iter().filter(|_| self.kind != "GIT");
        let mut sorted: Vec<_> =
            events.filter_map(|event| Some((Version::parse(ecosystem, event.version())?, event))).collect();
        sorted.sort();
        sorted
    }

    /// `None` stands for a release later than all that the range names.
    fn holds(&self, ecosystem: &str, version: Option<&Version>) -> bool {
        self.sorted(ecosystem).iter().fold(false, |is_affected, (at, event)| match event {
            Event::Introduced(_) if version.is_none_or(|version| version >= at) => true,
            Event::Fixed(_) | Event::Limit(_) if version.is_none_or(|version| version >= at) => false,
            Event::LastAffected(_) if version.is_none_or(|version| version > at) => false,
            _ => is_affected,
        })
    }
}

impl Record {
    fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.id).chain(self.aliases.iter().flatten())
    }

    pub(super) fn is_alias_of(&self, other: &Self) -> bool {
        self.names().any(|name| other.names().any(|alias| alias == name))
    }

    pub(crate) fn package_names(&self) -> impl Iterator<Item = String> {
        self.affected.iter().flatten().map(|affected| affected.package.normal_name())
    }

    fn of_package(&self, release: &Release) -> impl Iterator<Item = &Affected> + Clone {
        self.affected.iter().flatten().filter(|affected| {
            let name = affected.package.normal_name();
            affected.package.ecosystem == release.ecosystem && release.record_names().any(|own| own == name)
        })
    }

    /// What our own feed adds to a record.
    fn has_mark(&self, mark: &str) -> bool {
        self.database_specific["mcplatch"].as_array().is_some_and(|marks| marks.iter().any(|known| known == mark))
    }

    pub(crate) fn is_malicious(&self) -> bool {
        self.names().any(|name| name.starts_with("MAL-"))
    }

    /// Nobody has checked that the record is about this package and these versions.
    pub(crate) fn is_unverified(&self) -> bool {
        self.has_mark("unverified")
    }

    /// The flaw is in the server's HTTP listener.
    pub(crate) fn needs_http(&self) -> bool {
        self.has_mark("http-mode")
    }

    /// With no `version`, whether it holds for whatever is released next.
    pub(super) fn affects(&self, release: &Release, version: Option<&str>) -> bool {
        let parsed = version.and_then(|version| Version::parse(release.ecosystem, version));
        self.of_package(release).any(|affected| {
            let is_listed = |listed: &String| {
                version == Some(listed) || (parsed.is_some() && Version::parse(release.ecosystem, listed) == parsed)
            };
            self.has_mark("every-version")
                || (release.version.is_none() && self.has_mark("no-fix"))
                || affected.versions.iter().flatten().any(is_listed)
                || affected.ranges.iter().flatten().any(|range| range.holds(release.ecosystem, parsed.as_ref()))
        })
    }

    /// `None` if the record is about another package.
    pub(super) fn exposes(&self, release: &Release) -> Option<Exposed> {
        self.of_package(release).next()?;
        Some(match &release.version {
            Some(version) if self.affects(release, Some(version)) => Exposed::Affected,
            None if self.has_mark("every-version") => Exposed::Affected,
            None if self.overlaps(release) => Exposed::PossiblyAffected,
            _ => Exposed::NotAffected,
        })
    }

    /// Whether the range that a launch asks for may admit an affected release. Two ranges that overlap have an end of one within the other.
    fn overlaps(&self, release: &Release) -> bool {
        let asked = release.range.as_deref();
        let Some((asked, admits)) = asked.zip(Version::range(release.ecosystem, asked)) else { return true };
        let is_admitted = |text: &str| Version::parse(release.ecosystem, text).is_some_and(|version| admits(&version));
        let own_ends = asked.split(|c: char| !c.is_ascii_digit() && c != '.').map(|end| end.trim_matches('.'));
        let mut own_ends =
            own_ends.filter(|end| !end.is_empty()).chain(Some("0.0.0").filter(|least| is_admitted(least)));
        own_ends.any(|end| self.affects(release, Some(end)))
            || self.of_package(release).any(|affected| {
                let events = affected.ranges.iter().flatten().flat_map(|range| &range.events);
                let ends = events.filter(|event| matches!(event, Event::Introduced(_) | Event::LastAffected(_)));
                affected.versions.iter().flatten().map(String::as_str).chain(ends.map(Event::version)).any(is_admitted)
            })
    }

    pub(super) fn fix_after(&self, release: &Release, version: &str) -> Option<&str> {
        let version = Version::parse(release.ecosystem, version)?;
        let ranges = self.of_package(release).flat_map(|affected| affected.ranges.iter().flatten());
        let fixes = ranges
            .flat_map(|range| range.sorted(release.ecosystem))
            .filter(|(at, event)| matches!(event, Event::Fixed(_)) && *at > version);
        fixes.min().map(|(_, event)| event.version())
    }

    /// Takes a service's word that the record holds for `version`, which may be of a scheme that we cannot order.
    pub(crate) fn confirm(&mut self, release: &Release, version: &str) {
        let package = Package { ecosystem: release.ecosystem.to_owned(), name: release.name.clone() };
        self.affected.get_or_insert_default().push(Affected {
            package,
            versions: Some(vec![version.to_owned()]),
            ..Affected::default()
        });
    }

    /// The database's own rating, else that of a CVSS vector. A record with neither is high.
    pub(crate) fn severity(&self) -> Severity {
        let vectors =
            std::iter::once(&self.severity).chain(self.affected.iter().flatten().map(|affected| &affected.severity));
        let vectors = vectors
            .filter_map(Value::as_array)
            .flatten()
            .filter_map(|item| item["score"].as_str()?.parse::<cvss::Cvss>().ok());
        let by_vector = || vectors.map(|vector| vector.severity()).max().map(|severity| severity.as_str().to_owned());
        match self.database_specific["severity"].as_str().map(str::to_ascii_lowercase).or_else(by_vector).as_deref() {
            Some("critical") => Severity::Critical,
            Some("moderate" | "medium") => Severity::Medium,
            Some("low" | "none") => Severity::Low,
            _ => Severity::High,
        }
    }

    #[cfg(test)]
    pub(super) fn has_readable_versions(&self) -> bool {
        self.affected.iter().flatten().all(|affected| {
            affected.ranges.iter().flatten().all(|range| {
                range.kind == "GIT" || range.sorted(&affected.package.ecosystem).len() == range.events.len()
            })
        })
    }
}

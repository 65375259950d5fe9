//! Each registry's own order of versions.

/// Two of different kinds are never compared.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Version {
    /// OSV's `0`, which comes before every other.
    First,
    Semantic(node_semver::Version),
    Python(pep440_rs::Version),
}

impl Version {
    pub(crate) fn is_stable(&self) -> bool {
        match self {
            Self::First => true,
            Self::Semantic(version) => !version.is_prerelease(),
            Self::Python(version) => !version.any_prerelease(),
        }
    }

    /// What tells the releases within a range. `None` for a tag other than `latest`.
    pub(crate) fn range(ecosystem: &str, text: Option<&str>) -> Option<impl Fn(&Self) -> bool> {
        let text = text.filter(|text| *text != "latest");
        let python =
            text.filter(|_| ecosystem == "PyPI").map(str::parse::<pep440_rs::VersionSpecifiers>).transpose().ok()?;
        let semantic = text.filter(|_| ecosystem != "PyPI").map(node_semver::Range::parse).transpose().ok()?;
        Some(move |version: &Self| match version {
            Self::First => false,
            Self::Semantic(version) => semantic.as_ref().is_none_or(|range| range.satisfies(version)),
            Self::Python(version) => python.as_ref().is_none_or(|range| range.contains(version)),
        })
    }

    pub(crate) fn parse(ecosystem: &str, text: &str) -> Option<Self> {
        if text == "0" {
            return Some(Self::First);
        }
        if ecosystem == "PyPI" {
            return text.parse().ok().map(Self::Python);
        }
        // Advisories and NuGet also write `1.2`.
        let text = text.trim_start_matches('v');
        ["", ".0", ".0.0"]
            .iter()
            .find_map(|padding| node_semver::Version::parse(format!("{text}{padding}")).ok())
            .map(Self::Semantic)
    }
}

/// The release that an image's tag names. `1.2` moves with each patch, and `-alpine` is no pre-release.
pub(super) fn of_tag(tag: &str) -> Option<String> {
    let tag = tag.trim_start_matches('v');
    let (numbers, suffix) = tag.split_once('-').unwrap_or((tag, ""));
    let is_release = numbers.split('.').count() == 3 && numbers.split('.').all(|part| part.parse::<u64>().is_ok());
    is_release.then(|| {
        if ["rc", "beta", "alpha"].iter().any(|word| suffix.starts_with(word)) { tag } else { numbers }.to_owned()
    })
}

/// The one release that an npm range such as `>=1.2.3 <1.2.4` admits, if it admits no other.
pub(super) fn sole_within(range: &str) -> Option<String> {
    let range = node_semver::Range::parse(range).ok()?;
    let least = range.min_version()?;
    let later = node_semver::Range::parse(format!(">={}.{}.{}", least.major, least.minor, least.patch + 1)).ok()?;
    let admits_later =
        later.intersect(&range).is_some_and(|rest| rest.min_version().is_some_and(|next| range.satisfies(&next)));
    (!admits_later && !least.is_prerelease()).then(|| least.to_string())
}

//! The inventory's types. They are its JSON form too, so fields are only ever added.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shard::Shard;
use crate::analysis::advisory::Exposed;
use crate::base::Severity;
use crate::base::text::{Message, Safe};
use crate::model::Capability;
use crate::report::ItemType;

pub(super) const SCHEMA: u32 = 1;

/// What the agents of a set of repositories run.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Inventory")]
pub(crate) struct Census {
    /// The version of this format.
    pub(super) schema: u32,
    /// False if a repository, a file in one or a shard went unread.
    pub(crate) complete: bool,
    /// The day on which the repositories were read, in UTC. Of merged inventories, the earliest.
    #[serde(default)]
    pub(super) date: Safe,
    /// The shards that it holds. It is empty if the inventory is not limited to some.
    #[serde(default)]
    pub(super) shards: Vec<Shard>,
    /// The name that `--package` narrowed it to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) package: Option<Safe>,
    /// Why repositories may be missing from the list.
    #[serde(default)]
    pub(super) gaps: Vec<Message>,
    /// What else the reader should know of this run, such as a missing shard.
    #[serde(default)]
    pub(super) notices: Vec<Message>,
    /// Sorted by name.
    pub(super) repositories: Vec<Repository>,
    /// Sorted by kind and id.
    pub(super) components: Vec<Component>,
    /// What differs from the inventory that `--previous` names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) trend: Option<Trend>,
}

/// One repository, at the tip of its default branch.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Repository {
    /// Its path on the forge, or else its folder's name.
    pub(super) name: Safe,
    /// The commit that was read; null if there is none.
    pub(super) commit: Option<Safe>,
    /// Whether its components are known.
    pub(super) status: Status,
    /// Whether the forge has it as archived.
    #[serde(default)]
    pub(super) archived: bool,
    /// Why it was not read in full.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) problem: Option<Message>,
    /// What a scan of it would note, such as files that its policy excludes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) notices: Vec<Message>,
    /// Its findings by severity, without those that an ignore covers.
    #[serde(default)]
    pub(super) counts: Counts,
    /// The first 200 of those, the worst first. `--package` leaves them out.
    #[serde(default)]
    pub(super) findings: Vec<Finding>,
}

/// How much of a repository was read.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    /// All of it.
    Read,
    /// It has no commit.
    Empty,
    /// A file or a look-up failed, and the rest is listed.
    Partial,
    /// None of it.
    Unreadable,
}

/// Findings by severity.
// The order of the fields is how repositories are ranked.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub(super) struct Counts {
    pub(super) critical: usize,
    pub(super) high: usize,
    pub(super) medium: usize,
    pub(super) low: usize,
}

/// A finding, as a scan of the repository gives it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Finding {
    pub(super) id: Safe,
    pub(super) rule: Safe,
    pub(super) severity: Severity,
    pub(super) file: Safe,
    pub(super) line: usize,
    pub(super) message: Message,
}

/// Something that agents run or reach, with every place that asks for it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Component {
    /// `server`, `hook`, `agent-step`, `plugin` or `skill`.
    pub(super) kind: ItemType,
    /// As in a policy's `approved` list. A skill is `skill:NAME`, and an agent in CI is `agent:NAME`.
    pub(super) id: Safe,
    /// Those of all its uses together.
    pub(super) capabilities: Vec<Capability>,
    /// Sorted by repository and file.
    pub(super) uses: Vec<Use>,
}

/// One entry of one file.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub(super) struct Use {
    pub(super) repository: Safe,
    pub(super) file: Safe,
    /// The entry's name in that file.
    pub(super) name: Safe,
    /// The release, tag or revision; null if it names none, or a range.
    pub(super) version: Option<Safe>,
    /// The range or tag that a package is asked for by, if it is not pinned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) range: Option<Safe>,
    /// Whether each launch gets the same code; null for what has no releases, such as a host.
    #[serde(default)]
    pub(super) pinned: Option<bool>,
    /// What an agent can do through this entry.
    #[serde(default)]
    pub(super) capabilities: Vec<Capability>,
    /// The advisories that are on record for the package, sorted by id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) advisories: Vec<Advisory>,
}

/// An advisory, and whether it holds for one use.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub(super) struct Advisory {
    pub(super) id: Safe,
    pub(super) severity: Severity,
    pub(super) status: Exposed,
}

/// How an inventory differs from an earlier one. A repository that either could not read is left out of it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Trend {
    /// The earlier one's date.
    pub(super) since: Safe,
    pub(super) new_components: Vec<ComponentName>,
    pub(super) gone_components: Vec<ComponentName>,
    pub(super) new_repositories: Vec<Safe>,
    pub(super) gone_repositories: Vec<Safe>,
    /// Those with fewer findings, at the highest severity at which the counts differ.
    pub(super) better: Vec<Shift>,
    pub(super) worse: Vec<Shift>,
    /// The totals of up to 100 runs, each of which was the next one's `--previous`. This run's are last.
    pub(super) history: Vec<Totals>,
}

/// A component's kind and id.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub(super) struct ComponentName {
    pub(super) kind: ItemType,
    pub(super) id: Safe,
}

/// One repository's findings, then and now.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct Shift {
    pub(super) repository: Safe,
    pub(super) before: Counts,
    pub(super) after: Counts,
}

/// One run in figures.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct Totals {
    pub(super) date: Safe,
    pub(super) complete: bool,
    pub(super) repositories: usize,
    pub(super) findings: Counts,
    /// The uses that are pinned.
    pub(super) pinned: usize,
    /// The uses that could be, and are not.
    pub(super) unpinned: usize,
}

impl Status {
    pub(super) fn is_whole(self) -> bool {
        matches!(self, Self::Read | Self::Empty)
    }

    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Empty => "empty",
            Self::Partial => "partial",
            Self::Unreadable => "unreadable",
        }
    }
}

impl Counts {
    pub(super) fn by_severity(self) -> impl Iterator<Item = (Severity, usize)> {
        Severity::ALL.into_iter().zip([self.critical, self.high, self.medium, self.low])
    }

    fn plus(self, other: Self) -> Self {
        Self {
            critical: self.critical.saturating_add(other.critical),
            high: self.high.saturating_add(other.high),
            medium: self.medium.saturating_add(other.medium),
            low: self.low.saturating_add(other.low),
        }
    }
}

impl Component {
    /// The two parts of its id.
    pub(super) fn source_and_name(&self) -> (&str, &str) {
        self.id.as_str().split_once(':').unwrap_or(("", self.id.as_str()))
    }

    pub(super) fn count_repositories(&self) -> usize {
        self.uses.chunk_by(|a, b| a.repository == b.repository).count()
    }

    pub(super) fn count_uses(&self, pinned: bool) -> usize {
        self.uses.iter().filter(|each| each.pinned == Some(pinned)).count()
    }
}

impl Use {
    /// `None` if its package has no advisory.
    pub(super) fn exposed(&self) -> Option<Exposed> {
        self.advisories.iter().map(|advisory| advisory.status).max()
    }
}

impl Census {
    pub(super) fn totals(&self) -> Totals {
        let uses = |pinned| self.components.iter().map(|component| component.count_uses(pinned)).sum();
        Totals {
            date: self.date.clone(),
            complete: self.complete,
            repositories: self.repositories.len(),
            findings: self.repositories.iter().map(|each| each.counts).fold(Counts::default(), Counts::plus),
            pinned: uses(true),
            unpinned: uses(false),
        }
    }

    /// Keeps only the components that have this name or id.
    pub(crate) fn narrow(&mut self, package: &str) {
        let loosely = |name: &str| name.to_ascii_lowercase().replace(['_', '.'], "-");
        let wanted = loosely(package);
        self.components.retain(|each| {
            [each.source_and_name().1, each.id.as_str()].into_iter().any(|name| loosely(name) == wanted)
        });
        self.repositories.iter_mut().for_each(|repository| repository.findings.clear());
        self.package = Some(Safe::name(package));
    }
}

#[cfg(test)]
#[test]
fn the_schema_is_up_to_date() {
    let schema =
        schemars::generate::SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<Census>();
    crate::base::text::assert_generated("schemas/inventory.schema.json", &format!("{:#}\n", schema.as_value()));
}

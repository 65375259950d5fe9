//! The report's types. They are the JSON format too, so fields are only ever added.

use schemars::JsonSchema;
use serde::Serialize;

use super::snippet::Snippet;
use super::told::Told;
use super::{ChangeKind, DefinitionChange, ItemType, Links, Location, Probe};
use crate::base::Severity;
use crate::base::text::{Message, Safe};
use crate::gate::{Status, Verdict};
use crate::model::Capability;
use crate::rule::Rule;

/// The result of a scan.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub schema: u32,
    /// What the scan concludes.
    pub verdict: Verdict,
    /// False if anything went unread.
    pub complete: bool,
    /// The severity from which a new finding fails the scan; null if none does.
    pub fail_on: Option<Severity>,
    /// Totals of the whole scan, whatever `--server` and `--severity` show.
    pub summary: Summary,
    /// What the tree was compared with, if anything.
    pub base: Option<BaseOrigin>,
    /// The configs that were found.
    pub files: Vec<File>,
    /// One item for each file, scope and name; the worst score first.
    pub servers: Vec<Server>,
    /// All else that the files hand to an agent, by file.
    pub items: Vec<Item>,
    /// What differs from the base.
    pub changes: Vec<Change>,
    /// How what the servers advertise differs from the base, or from the lock.
    pub definitions: Vec<DefinitionChange>,
    /// New findings, then existing ones, then suppressed ones; the worst first.
    pub findings: Vec<Finding>,
    /// The findings that only the base has, at their places in the base.
    pub fixed: Vec<Finding>,
    /// How to accept the findings that fail the scan; null if none does.
    pub accept: Option<Acceptance>,
    /// Who oversees the repository.
    #[serde(flatten)]
    pub oversight: super::Oversight,
    /// What the reader should know of how the scan went.
    pub notices: Vec<Message>,
    #[serde(skip)]
    pub(crate) scripts: Vec<ChangedScript>,
    /// Set in CI.
    #[serde(skip)]
    pub(crate) links: Option<Links>,
    /// The formats for people are to shorten no list.
    #[serde(skip)]
    pub(crate) is_unabridged: bool,
}

/// How to accept what fails a scan.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Acceptance {
    /// What to do with `text`.
    pub how: Message,
    /// TOML, ready to paste. It is empty if `approved` is all that is needed.
    pub text: String,
    /// The entries to add to the policy's `approved` list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approved: Vec<Safe>,
}

/// Totals.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// Config files.
    pub files: usize,
    /// Servers in them.
    pub servers: usize,
    /// Hooks, permissions, skills and all other items in them.
    pub items: usize,
    /// Servers and other items that were added, removed, renamed or changed.
    pub changes: usize,
    /// New findings.
    pub new: Counts,
    /// Findings that fail the scan.
    pub blocking: usize,
    /// Servers that a probe tried and could not list.
    #[serde(skip)]
    pub(crate) unanswered: usize,
}

/// Findings by severity.
#[derive(Debug, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "each field is a severity")]
pub struct Counts {
    pub critical: usize,
    pub high: usize,
    pub medium: usize,
    pub low: usize,
}

/// Where the base came from.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BaseOrigin {
    /// The commit's id; null for a folder, and before the first commit.
    pub commit: Option<String>,
    /// The revision or folder, as it was given.
    pub name: Option<Safe>,
}

/// A config file.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct File {
    /// Relative to the repository's root, or else to the scanned folder.
    pub path: Safe,
    /// The client that reads this path; null if the file was known only by its shape.
    pub client: Option<&'static str>,
    /// Whether its servers are known.
    pub status: FileStatus,
    /// Where its text is, if a symlink leads there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Safe>,
    /// Its path in the base, if it was moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<Safe>,
}

/// Whether a file was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FileStatus {
    /// Its servers are known.
    Read,
    /// They are not; a finding says why.
    Unreadable,
    /// The policy leaves it out.
    Excluded,
}

/// A configured server.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Server {
    /// The config that defines it.
    pub file: Safe,
    /// The project or plugin that it belongs to, in a file that has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Safe>,
    /// Its name.
    pub name: Safe,
    /// `stdio`, `http`, `sse`, `ws` or `unknown`.
    pub transport: &'static str,
    /// What it runs or connects to, masked.
    pub runs: Safe,
    /// Where its package comes from: `npm`, `pypi`, `nuget`, `jsr`, `go`, `git` or `image`. Null if it runs none.
    pub ecosystem: Option<&'static str>,
    /// The name of the package or image that it runs.
    pub package: Option<Safe>,
    /// The release, tag or revision; null if the launch names none, or a range.
    pub version: Option<Safe>,
    /// What an agent can do through it.
    pub capabilities: Vec<Capability>,
    /// `sha256:` and a hash of its launch.
    pub fingerprint: String,
    /// From 100 down to 0, by its findings. The weights may change.
    pub score: u8,
    /// `A` to `D`, or `F`.
    pub grade: char,
    /// What it answered, if it was probed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probe: Option<Probe>,
    #[serde(skip)]
    pub(crate) parts: Vec<Part>,
}

/// Something other than a server that an agent is handed.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Item {
    /// The file that defines it.
    pub file: Safe,
    /// As in `servers`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Safe>,
    /// What it is.
    pub item: ItemType,
    /// Its name, or the path of its key. Several hooks of one event share theirs.
    pub name: Safe,
    /// What it runs, connects to or holds, masked.
    pub runs: Safe,
}

/// A script that an item ran in the base too, and that is no longer the same. JSON has it as a finding.
#[derive(Debug)]
pub(crate) struct ChangedScript {
    pub(super) path: Safe,
    /// The item's name and place.
    pub(super) user: Safe,
    pub(super) place: Location,
    pub(super) worst: Option<Severity>,
}

/// Something that a server runs or reaches, for an inventory.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Package { name: Safe, version: Option<Safe>, purl: Safe, is_image: bool },
    Endpoint(Safe),
}

/// What happened to one server or other item.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// The config that defines it, or did.
    pub file: Safe,
    /// As in `servers`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Safe>,
    /// What it is.
    pub item: ItemType,
    /// The server's name; null for any other item.
    pub server: Option<Safe>,
    /// The name of any other item, such as `hooks.SessionStart`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<Safe>,
    /// What happened.
    pub kind: ChangeKind,
    /// The old name of a renamed server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Safe>,
    /// What it runs or connects to, or did.
    pub runs: Safe,
    /// The fields of a changed item that differ.
    pub details: Vec<Detail>,
    #[serde(skip)]
    pub(crate) told: Vec<Told>,
    #[serde(skip)]
    pub(crate) place: Location,
    /// Of its new findings.
    #[serde(skip)]
    pub(crate) worst: Option<Severity>,
}

/// One field that differs. Both sides are masked, so they may read alike.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Detail {
    /// `package`, `image`, or the field's path, such as `env.MODE`.
    pub field: Safe,
    /// Null if the field is new.
    pub before: Option<Safe>,
    /// Null if the field is gone.
    pub after: Option<Safe>,
    /// Of a list, the entries that only the head has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<Safe>,
    /// Of a list, the entries that only the base has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<Safe>,
}

/// Something that a rule found.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// Stays the same through a reformat, a rebase or a squash.
    pub id: String,
    /// The rule's id.
    pub rule: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// How it stands to the base.
    pub status: Status,
    /// Whether it fails the scan.
    pub blocking: bool,
    /// The approver whose review accepted it, so that it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted_by: Option<Safe>,
    /// The value at fault.
    #[serde(flatten)]
    pub location: Location,
    /// The further places that explain it, such as where its script is started.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Related>,
    /// The file that it belongs to, if it lies in another, such as a script that a hook runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<Safe>,
    /// What it is about; null for a whole file.
    pub item: Option<ItemType>,
    /// The server's name; null for a finding about the file or any other item.
    pub server: Option<Safe>,
    /// The name of any other item.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<Safe>,
    /// The tool, prompt or resource that it is about, if any.
    pub primitive: Option<Safe>,
    /// What was found.
    pub message: Message,
    /// What to do.
    pub help: Message,
    /// Why it matters, for its kind of item.
    #[serde(skip)]
    pub(crate) why: &'static str,
    /// The entry of the policy's `approved` list that would settle it.
    #[serde(skip)]
    pub(crate) approval: Option<Safe>,
    #[serde(skip)]
    pub(crate) explanation: &'static Rule,
    #[serde(skip)]
    pub(crate) snippet: Option<Snippet>,
    #[serde(skip)]
    pub(crate) repair: Option<super::repair::Repair>,
}

/// A further place that a reviewer has to see to understand a finding.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Related {
    /// The place.
    #[serde(flatten)]
    pub location: Location,
    /// What is there.
    pub note: Message,
}

impl Counts {
    pub(crate) fn total(&self) -> usize {
        self.critical + self.high + self.medium + self.low
    }
}

impl BaseOrigin {
    pub(crate) fn commit(revision: &str, id: String) -> Self {
        Self { commit: Some(id), name: Some(Safe::name(revision)) }
    }

    pub(crate) fn folder(path: &str) -> Self {
        Self { commit: None, name: Some(Safe::path(path)) }
    }

    /// What the first commit is compared with.
    pub(crate) fn nothing() -> Self {
        Self { commit: None, name: None }
    }
}

impl Report {
    /// Keeps only what concerns `servers`, if any are given, and the findings from `severity` up.
    pub(crate) fn narrow(&mut self, servers: &[String], severity: Severity) {
        let names: Vec<Safe> = servers.iter().map(|name| Safe::name(name)).collect();
        let is_wanted = |name: Option<&Safe>| names.is_empty() || name.is_some_and(|name| names.contains(name));
        let before = self.findings.len();
        self.servers.retain(|server| is_wanted(Some(&server.name)));
        self.items.retain(|_| is_wanted(None));
        self.scripts.retain(|script| is_wanted(Some(&script.user)));
        self.changes.retain(|change| is_wanted(change.server.as_ref()));
        self.definitions.retain(|change| is_wanted(Some(&change.server)));
        for findings in [&mut self.findings, &mut self.fixed] {
            findings.retain(|finding| finding.severity >= severity && is_wanted(finding.server.as_ref()));
        }
        if self.findings.len() < before {
            let hidden = Message::count(before - self.findings.len(), "finding");
            self.notices.push(crate::base::text::message!(
                "`--server` or `--severity` hides {}; the verdict counts them all",
                hidden
            ));
        }
    }

    /// Whether a reviewer has anything to read.
    pub(crate) fn has_news(&self) -> bool {
        self.summary.changes + self.definitions.len() + self.summary.new.total() + self.summary.blocking > 0
            || !self.scripts.is_empty()
            || self.moves().next().is_some()
    }

    /// Each file that was moved, and its path in the base.
    pub(super) fn moves(&self) -> impl Iterator<Item = (&Safe, &Safe)> {
        self.files.iter().filter_map(|file| Some((&file.path, file.moved_from.as_ref()?)))
    }

    /// The new findings, and those that count though the base has them; what fails the scan first.
    pub(super) fn counted(&self) -> impl Iterator<Item = &Finding> {
        let blocking = self.findings.iter().filter(|finding| finding.blocking);
        blocking.chain(self.with_status(Status::New))
    }

    /// The findings that code scanning is to keep open.
    pub(super) fn unsuppressed(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.status != Status::Suppressed)
    }

    /// Those that do not fail the scan.
    pub(super) fn with_status(&self, status: Status) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.fixed).filter(move |finding| finding.status == status && !finding.blocking)
    }
}

#[cfg(test)]
#[test]
fn the_schema_is_up_to_date() {
    let generator = schemars::generate::SchemaSettings::default().for_serialize().into_generator();
    let schema = generator.into_root_schema_for::<Report>();
    crate::base::text::assert_generated("schemas/report.schema.json", &format!("{:#}\n", schema.as_value()));
}

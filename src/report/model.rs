//! The report's types. They are the JSON format too, so fields are only ever added.

use schemars::JsonSchema;
use serde::Serialize;

use super::snippet::Snippet;
use super::{ChangeKind, DefinitionChange, Probe};
use crate::base::Severity;
use crate::base::text::{Message, Safe};
use crate::gate::{Status, Verdict};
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
    /// What the reader should know of how the scan went.
    pub notices: Vec<Message>,
}

/// How to accept what fails a scan.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Acceptance {
    /// What to do with `text`.
    pub how: Message,
    /// TOML, ready to paste.
    pub text: String,
}

/// Totals.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Summary {
    /// Config files.
    pub files: usize,
    /// Servers in them.
    pub servers: usize,
    /// Servers and settings that were added, removed, renamed or changed.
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

/// Something that a server runs or reaches, for an inventory.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Package { name: Safe, version: Option<Safe>, purl: Safe, is_image: bool },
    Endpoint(Safe),
}

/// What happened to one server, hook or setting.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// The config that defines it, or did.
    pub file: Safe,
    /// As in `servers`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Safe>,
    /// The server's name; null for a hook or a setting.
    pub server: Option<Safe>,
    /// The path of the hook or setting, such as `hooks.SessionStart`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<Safe>,
    /// What happened.
    pub kind: ChangeKind,
    /// The old name of a renamed server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Safe>,
    /// What it runs or connects to, or did.
    pub runs: Safe,
    /// The fields of a changed server that differ.
    pub details: Vec<Detail>,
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
    /// The value at fault.
    #[serde(flatten)]
    pub location: Location,
    /// The server's name; null for a finding about the file, a hook or a setting.
    pub server: Option<Safe>,
    /// The tool, prompt or resource that it is about, if any.
    pub primitive: Option<Safe>,
    /// What was found.
    pub message: Message,
    /// What to do.
    pub help: Message,
    #[serde(skip)]
    pub(crate) explanation: &'static Rule,
    #[serde(skip)]
    pub(crate) snippet: Option<Snippet>,
    #[serde(skip)]
    pub(crate) repair: Option<super::repair::Repair>,
}

/// A stretch of a file. Lines and columns start at 1, columns count UTF-16 units, and the end is exclusive.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "the type's own text covers the fields")]
#[non_exhaustive]
pub struct Location {
    pub file: Safe,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    /// The file that holds the text, past any symlink: as shown, and as a relative URI.
    #[serde(skip)]
    pub(crate) source: (Safe, String),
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
            || self.files.iter().any(|file| file.moved_from.is_some())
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

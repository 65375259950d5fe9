//! Turns what a scan found into the report, leaving all unmasked text behind.

use std::collections::HashMap;

use super::changes::{self, Origins};
use super::score::Scores;
use super::{Acceptance, HowToAccept, findings, parts};
use super::{BaseOrigin, Counts, File, FileStatus, Finding, ItemType, Report, Server, Summary};
use super::{DefinitionChange, Probe};
use crate::analysis::capability::ByServer;
use crate::analysis::catalogue::Saved;
use crate::analysis::component::main_package;
use crate::base::Severity;
use crate::base::text::{Message, Safe, message};
use crate::diff::{Comparison, Drift};
use crate::fix::Pins;
use crate::gate::{Judged, Status, Verdict};
use crate::listing::{Answer, Observation};
use crate::model::{Config, Inventory, Item, ItemId};
use crate::source::SourceFile;

/// All that a scan has concluded, whatever is to be printed.
pub(crate) struct Outcome<'a> {
    pub(crate) verdict: Verdict,
    pub(crate) fail_on: Option<Severity>,
    pub(crate) head: &'a Inventory,
    pub(crate) base: Option<(BaseOrigin, &'a Inventory)>,
    pub(crate) comparison: &'a Comparison<'a>,
    pub(crate) saved: &'a [Saved],
    pub(crate) capabilities: &'a ByServer<'a>,
    pub(crate) drifts: &'a [Drift<'a, 'a>],
    pub(crate) observations: &'a [Observation<'a>],
    pub(crate) findings: Vec<Judged>,
    pub(crate) acceptance: HowToAccept,
    pub(crate) oversight: super::Oversight,
    pub(crate) notices: Vec<Message>,
}

/// The parts of a report that only some formats print, and that take time to build.
#[derive(Default)]
pub(crate) struct Extras {
    pub(crate) snippets: bool,
    /// What each server is made of.
    pub(crate) parts: bool,
    /// The edits that mend findings, with the releases that they may pin.
    pub(crate) repairs: Option<Pins>,
}

impl Report {
    pub(crate) fn of(mut outcome: Outcome<'_>, extras: &Extras) -> Self {
        let (configs, servers) = (&outcome.head.configs, servers(&outcome, extras));
        let (items, origins) = (items(outcome.head), origins(&outcome));
        let (changes, scripts) = changes::of(outcome.comparison, &origins, &outcome.findings);
        let current = || outcome.findings.iter().filter(|judged| judged.status != Status::Fixed);
        let new = |severity| {
            current().filter(|judged| judged.status == Status::New && judged.finding.severity == severity).count()
        };
        let summary = Summary {
            files: configs.len() + outcome.saved.len(),
            servers: servers.len(),
            items: items.len(),
            changes: changes.len(),
            new: Counts {
                critical: new(Severity::Critical),
                high: new(Severity::High),
                medium: new(Severity::Medium),
                low: new(Severity::Low),
            },
            blocking: current().filter(|judged| judged.blocks).count(),
            unanswered: outcome.observations.iter().filter(|observation| observation.has_failed()).count(),
        };
        let complete = configs.iter().all(|config| config.is_read())
            && summary.unanswered == 0
            && !outcome.saved.iter().any(|saved| saved.is_partial)
            && !current().any(|judged| judged.finding.rule.properties.leaves_gap);
        if !outcome.head.excluded.is_empty() {
            outcome
                .notices
                .push(message!("the policy excludes {}", Message::count(outcome.head.excluded.len(), "config")));
        } else if summary.files == 0 {
            outcome.notices.push("no MCP config or other agent file was found, so nothing was checked".into());
        }
        let files = files(&outcome, &origins);
        let deleted = outcome.comparison.changes.iter().filter(|change| change.file_is_gone);
        let setting = findings::Setting {
            head: outcome.head,
            deleted: deleted.map(|change| change.config.file.path.as_str()).collect(),
            with_snippets: extras.snippets,
            pins: extras.repairs.as_ref(),
        };
        let (fixed, findings): (_, Vec<Finding>) =
            findings::of(outcome.findings, &setting).into_iter().partition(|finding| finding.status == Status::Fixed);
        Self {
            schema: 1,
            verdict: outcome.verdict,
            complete,
            fail_on: outcome.fail_on,
            summary,
            base: outcome.base.map(|(origin, _)| origin),
            files,
            servers,
            items,
            changes,
            definitions: outcome.drifts.iter().flat_map(DefinitionChange::of_drift).collect(),
            accept: Acceptance::of(&findings, &outcome.acceptance, !outcome.observations.is_empty()),
            findings,
            fixed,
            oversight: outcome.oversight,
            notices: outcome.notices,
            scripts,
            links: None,
            is_unabridged: false,
        }
    }
}

fn origins<'a>(outcome: &Outcome<'a>) -> Origins<'a> {
    let old = outcome.base.iter().flat_map(|&(_, base)| &base.configs);
    old.filter_map(|old| Some((outcome.comparison.successor(&old.file.path)?.file.path.as_str(), old))).collect()
}

fn files(outcome: &Outcome<'_>, origins: &Origins<'_>) -> Vec<File> {
    let file = |config: &Config| File {
        path: Safe::path(&config.file.path),
        client: config.client.map(|client| client.spec().name),
        status: if config.is_read() { FileStatus::Read } else { FileStatus::Unreadable },
        target: config.file.target.as_deref().map(Safe::path),
        moved_from: origins
            .get(config.file.path.as_str())
            .filter(|old| old.file.path != config.file.path)
            .map(|old| Safe::path(&old.file.path)),
    };
    let excluded = outcome.head.excluded.iter().map(|config| File { status: FileStatus::Excluded, ..file(config) });
    let listing = |saved: &Saved| File {
        path: Safe::path(&saved.file.path),
        client: None,
        status: FileStatus::Read,
        target: None,
        moved_from: None,
    };
    outcome.head.configs.iter().map(file).chain(outcome.saved.iter().map(listing)).chain(excluded).collect()
}

/// The worst first.
fn servers(outcome: &Outcome<'_>, extras: &Extras) -> Vec<Server> {
    let scores = Scores::of(&outcome.findings);
    let answers: HashMap<ItemId<'_>, &Answer> = outcome
        .observations
        .iter()
        .filter_map(|seen| Some((seen.server.id(&seen.config.file), seen.answer()?)))
        .collect();
    let mut all: Vec<(&SourceFile, &Item)> = Vec::new();
    for config in &outcome.head.configs {
        let start = all.len();
        all.extend(config.servers().map(|server| (&*config.file, server)));
        all[start..].sort_by_key(|(_, server)| server.key());
    }
    all.extend(outcome.saved.iter().map(|saved| (&*saved.file, &saved.server)));
    let (with_parts, capabilities) = (extras.parts, outcome.capabilities);
    let mut servers = crate::base::parallel::map(all, |(file, server)| {
        let (score, grade) = scores.score_and_grade(server.id(file));
        let package = main_package(server);
        let (name, version) = package.as_ref().map(|package| package.shown_name_and_version()).unzip();
        Server {
            ecosystem: package.map(|package| package.kind),
            package: name,
            version: version.flatten(),
            capabilities: capabilities.get(server.id(file)).listed(),
            score,
            grade,
            probe: answers.get(&server.id(file)).copied().map(Probe::of),
            parts: if with_parts { parts::of(server) } else { Vec::new() },
            file: Safe::path(&file.path),
            scope: server.key().0.map(Safe::name),
            name: server.shown_name(),
            transport: server.transport(),
            runs: server.runs(),
            fingerprint: server.fingerprint().labelled(),
        }
    });
    servers.sort_by_key(|server| server.score);
    servers
}

fn items(head: &Inventory) -> Vec<super::Item> {
    let all = head.configs.iter().flat_map(|config| config.settings().map(move |item| (config, item)));
    crate::base::parallel::map(Vec::from_iter(all), |(config, item)| super::Item {
        file: Safe::path(&config.file.path),
        scope: item.key().0.map(Safe::name),
        item: ItemType::of(item.kind),
        name: item.shown_name(),
        runs: changes::summary(item),
    })
}

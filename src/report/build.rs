//! Turns what a scan found into the report, leaving all unmasked text behind.

use std::cmp::Reverse;
use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::score::Scores;
use super::snippet::Snippets;
use super::{Acceptance, HowToAccept, parts};
use super::{
    BaseOrigin, Change, ChangeKind, Counts, Detail, File, FileStatus, Finding, Location, Report, Server, Summary,
};
use super::{DefinitionChange, Probe};
use crate::analysis::catalogue::Saved;
use crate::base::Severity;
use crate::base::secret::mask_key;
use crate::base::text::{Lines, Message, Safe, message, token_shape};
use crate::diff::{self, Comparison, Delta, Drift};
use crate::fix::{self, Pins};
use crate::gate::{Judged, Status, Verdict};
use crate::listing::{Answer, Observation};
use crate::model::{Config, Field, Inventory, Item, ItemId, ItemLabel, Slot};
use crate::rule::Mend;
use crate::source::SourceFile;
use crate::source::snapshot::name;

const NOT_IN_A_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// All that a scan has concluded, whatever is to be printed.
pub(crate) struct Outcome<'a> {
    pub(crate) verdict: Verdict,
    pub(crate) fail_on: Option<Severity>,
    pub(crate) head: &'a Inventory,
    pub(crate) base: Option<(BaseOrigin, &'a Inventory)>,
    pub(crate) comparison: &'a Comparison<'a>,
    pub(crate) saved: &'a [Saved],
    pub(crate) drifts: &'a [Drift<'a, 'a>],
    pub(crate) observations: &'a [Observation<'a>],
    pub(crate) findings: Vec<Judged>,
    pub(crate) acceptance: HowToAccept,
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
        let mut changes: Vec<Change> = outcome.comparison.changes.iter().filter_map(change).collect();
        changes.sort_by(|a, b| a.file.cmp(&b.file));
        let current = || outcome.findings.iter().filter(|judged| judged.status != Status::Fixed);
        let new = |severity| {
            current().filter(|judged| judged.status == Status::New && judged.finding.severity == severity).count()
        };
        let summary = Summary {
            files: configs.len() + outcome.saved.len(),
            servers: servers.len(),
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
            outcome.notices.push("no MCP config was found, so nothing was checked".into());
        }
        let files = files(&outcome);
        let (fixed, findings): (_, Vec<Finding>) = findings(outcome.findings, outcome.head, extras)
            .into_iter()
            .partition(|finding| finding.status == Status::Fixed);
        Self {
            schema: 1,
            verdict: outcome.verdict,
            complete,
            fail_on: outcome.fail_on,
            summary,
            base: outcome.base.map(|(origin, _)| origin),
            files,
            servers,
            changes,
            definitions: outcome.drifts.iter().flat_map(DefinitionChange::of_drift).collect(),
            accept: Acceptance::of(&findings, &outcome.acceptance, !outcome.observations.is_empty()),
            findings,
            fixed,
            notices: outcome.notices,
        }
    }
}

fn files(outcome: &Outcome<'_>) -> Vec<File> {
    let old_paths = outcome.base.iter().flat_map(|(_, base)| &base.configs).map(|config| config.file.path.as_str());
    let origins: HashMap<&str, &str> =
        old_paths.filter_map(|old| Some((outcome.comparison.successor(old)?.file.path.as_str(), old))).collect();
    let file = |config: &Config| File {
        path: Safe::path(&config.file.path),
        client: config.client.map(|client| client.spec().name),
        status: if config.is_read() { FileStatus::Read } else { FileStatus::Unreadable },
        target: config.file.target.as_deref().map(Safe::path),
        moved_from: origins
            .get(config.file.path.as_str())
            .filter(|old| **old != config.file.path)
            .map(|old| Safe::path(old)),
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
    let with_parts = extras.parts;
    let mut servers = crate::base::parallel::map(all, |(file, server)| {
        let (score, grade) = scores.score_and_grade(server.id(file));
        Server {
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

/// `None` for a change to a script, which a finding reports.
fn change(change: &diff::Change<'_>) -> Option<Change> {
    let (kind, from, details) = match &change.delta {
        Delta::Added(_) => (ChangeKind::Added, None, Vec::new()),
        Delta::Removed(_) => (ChangeKind::Removed, None, Vec::new()),
        Delta::Renamed { before, .. } => (ChangeKind::Renamed, Some(before.shown_name()), Vec::new()),
        Delta::Changed(edit) => (ChangeKind::Changed, None, diff::details(edit.before.item, edit.after.item)),
        Delta::ScriptChanged { .. } => return None,
    };
    let item = change.item();
    let runs = Some(item.runs()).filter(|runs| item.is_server() || !runs.as_str().is_empty());
    Some(Change {
        file: Safe::path(&change.config.file.path),
        scope: item.key().0.map(Safe::name),
        server: item.is_server().then(|| item.shown_name()),
        setting: (!item.is_server()).then(|| item.shown_name()),
        kind,
        from,
        runs: runs.unwrap_or_else(|| values(item)),
        details: details
            .into_iter()
            .map(|diff::Detail { field, before, after }| Detail { field, before, after })
            .collect(),
    })
}

/// What stands in a row for an item that runs nothing.
fn values(item: &Item) -> Safe {
    let show = |field: &Field| if field.slot == Slot::Env { mask_key(&field.key.text) } else { field.shown() };
    Safe::join(&item.fields.iter().map(show).collect::<Vec<_>>(), ", ").shortened(160)
}

fn findings(mut judged: Vec<Judged>, head: &Inventory, extras: &Extras) -> Vec<Finding> {
    let open = judged.iter().filter(|judged| matches!(judged.status, Status::New | Status::Existing));
    let proposals = extras.repairs.as_ref().map(|pins| fix::propose(open.map(|judged| &judged.finding), head, pins));
    let mut repairs = super::repair::repairs(&proposals.unwrap_or_default());
    // Fixed findings point into the base's copy of a file.
    fn file(judged: &Judged) -> (bool, &str) {
        (judged.status == Status::Fixed, &judged.finding.file.path)
    }
    let place = |Judged { finding, .. }: &Judged| (finding.span, finding.rule.id, finding.subject.exact);
    judged.sort_by(|a, b| (file(a), place(a)).cmp(&(file(b), place(b))));
    let mut findings = Vec::with_capacity(judged.len());
    for in_file in judged.chunk_by(|a, b| file(a) == file(b)) {
        let file = &in_file[0].finding.file;
        let lines = Lines::new(&file.text);
        let has_snippets = extras.snippets && in_file.iter().any(|each| each.status == Status::New || each.blocks);
        let snippets = head.config(&file.path).filter(|_| has_snippets).map(|config| Snippets::new(config, &lines));
        let source = file.real_path();
        let uri = percent_encode(&name::to_bytes(&token_shape::scrub(source)), NOT_IN_A_URI_PATH).to_string();

        for Judged { finding, status, blocks, has_lapsed } in in_file {
            let span = finding.span;
            let (start, end) = (lines.position(span.start), lines.position(span.end));
            let mend = finding.rule.properties.mend;
            let is_secret = (*status != Status::Fixed && matches!(mend, Mend::Variable | Mend::Pin))
                .then_some(mend == Mend::Variable);
            let repair = is_secret.and_then(|is_secret| repairs.remove(&(file.path.as_str(), span, is_secret)));
            // An edit has seen the file's other credentials, so its variable is the one to name.
            let help = match (&repair, is_secret) {
                (Some(repair), Some(true)) => message!("rotate it, since git keeps it, and {}", repair.summary),
                _ => finding.help.clone().unwrap_or_else(|| finding.rule.fix.into()),
            };
            findings.push(Finding {
                id: finding.id.clone(),
                blocking: *blocks,
                rule: finding.rule.id,
                severity: finding.severity,
                status: *status,
                location: Location {
                    file: Safe::path(&file.path),
                    line: start.line,
                    column: start.column,
                    end_line: end.line,
                    end_column: end.column,
                    source: (Safe::path(source), uri.clone()),
                },
                server: finding.server().map(ItemLabel::shown_name),
                primitive: finding.primitive.clone(),
                message: if *has_lapsed {
                    message!("{}, and its ignore has expired", finding.message)
                } else {
                    finding.message.clone()
                },
                help,
                explanation: finding.rule,
                repair,
                snippet: snippets
                    .as_ref()
                    .filter(|_| (*status == Status::New || *blocks) && finding.primitive.is_none())
                    .and_then(|snippets| snippets.around(span)),
            });
        }
    }
    findings.sort_by_key(|finding| (finding.status, Reverse(finding.severity)));
    findings
}

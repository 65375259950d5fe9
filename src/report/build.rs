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
use crate::catalogue::{Drift, Saved};
use crate::change::{self, Comparison, Kind, SettingChange};
use crate::client::{self, Config, Inventory};
use crate::finding::Severity;
use crate::gate::{Judged, Status, Verdict};
use crate::listing::Observation;
use crate::snapshot::name;
use crate::text::{Lines, Message, Safe, message, token_shape};

const NOT_IN_A_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) struct Outcome<'a> {
    pub(crate) verdict: Verdict,
    pub(crate) fail_on: Option<Severity>,
    pub(crate) head: &'a Inventory,
    pub(crate) base: Option<(BaseOrigin, &'a Inventory)>,
    pub(crate) comparison: &'a Comparison<'a>,
    pub(crate) saved: &'a [Saved],
    pub(crate) drifts: &'a [Drift<'a, 'a>],
    pub(crate) observations: &'a [Observation<'a>],
    pub(crate) findings: Vec<Judged<'a>>,
    pub(crate) proposals: Vec<crate::fix::Proposal<'a>>,
    pub(crate) acceptance: HowToAccept,
    pub(crate) notices: Vec<Message>,
    pub(crate) with_snippets: bool,
    pub(crate) with_parts: bool,
}

impl Report {
    pub(crate) fn of(mut outcome: Outcome<'_>) -> Self {
        let configs: Vec<&Config> =
            outcome.head.configs.iter().chain(outcome.saved.iter().map(|saved| &saved.file)).collect();
        let current = || outcome.findings.iter().filter(|judged| judged.status != Status::Fixed);
        let new = |severity| {
            current()
                .filter(|judged| judged.status == Status::New && judged.reported.finding.severity == severity)
                .count()
        };
        let summary = Summary {
            files: configs.len(),
            servers: configs.iter().map(|config| config.servers.len()).sum(),
            changes: outcome.comparison.changes.len() + outcome.comparison.settings.len(),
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
            && !current().any(|judged| judged.reported.rule.marks_incomplete());
        if !outcome.head.excluded.is_empty() {
            outcome
                .notices
                .push(message!("the policy excludes {}", Message::count(outcome.head.excluded.len(), "config")));
        } else if configs.is_empty() {
            outcome.notices.push("no MCP config was found, so nothing was checked".into());
        }
        let files = files(&outcome);
        let servers = servers(&configs, &outcome);
        let mut changes: Vec<Change> = outcome
            .comparison
            .changes
            .iter()
            .map(change)
            .chain(outcome.comparison.settings.iter().filter_map(setting_change))
            .collect();
        changes.sort_by(|a, b| a.file.cmp(&b.file));
        let (fixed, findings): (_, Vec<Finding>) =
            findings(outcome.findings, &outcome.proposals, outcome.with_snippets)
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
    let old_paths = outcome.base.iter().flat_map(|(_, base)| &base.configs).map(|config| config.path.as_str());
    let origins: HashMap<&str, &str> =
        old_paths.filter_map(|old| Some((outcome.comparison.successor(old)?.path.as_str(), old))).collect();
    let file = |config: &Config| File {
        path: Safe::harmless(&config.path),
        client: config.client.map(|client| client.id),
        status: if config.is_read() { FileStatus::Read } else { FileStatus::Unreadable },
        target: config.target.as_deref().map(Safe::harmless),
        moved_from: origins.get(config.path.as_str()).filter(|old| **old != config.path).map(|old| Safe::harmless(old)),
    };
    let excluded = outcome.head.excluded.iter().map(|config| File { status: FileStatus::Excluded, ..file(config) });
    outcome.head.configs.iter().chain(outcome.saved.iter().map(|saved| &saved.file)).map(file).chain(excluded).collect()
}

/// The worst first.
fn servers(configs: &[&Config], outcome: &Outcome<'_>) -> Vec<Server> {
    let (scores, observations, with_parts) = (Scores::of(&outcome.findings), outcome.observations, outcome.with_parts);
    let mut all = Vec::new();
    for config in configs {
        let start = all.len();
        all.extend(config.servers.iter().map(|server| (*config, server)));
        all[start..].sort_by_key(|(_, server)| server.key());
    }
    let mut servers = crate::parallel::map(all, |(config, server)| {
        let (score, grade) = scores.score_and_grade(server);
        Server {
            score,
            grade,
            probe: observations
                .iter()
                .find(|seen| std::ptr::eq(seen.server, server))
                .and_then(Observation::answer)
                .map(Probe::of),
            parts: if with_parts { parts::of(server) } else { Vec::new() },
            file: Safe::harmless(&config.path),
            scope: server.key().0.map(Safe::harmless),
            name: server.shown_name(),
            transport: server.transport(),
            runs: server.runs(),
            fingerprint: server.fingerprint().labelled(),
        }
    });
    servers.sort_by_key(|server| server.score);
    servers
}

fn change(change: &change::Change<'_>) -> Change {
    let (kind, from, details) = match &change.kind {
        Kind::Added(_) => (ChangeKind::Added, None, Vec::new()),
        Kind::Removed(_) => (ChangeKind::Removed, None, Vec::new()),
        Kind::Renamed { before, .. } => (ChangeKind::Renamed, Some(before.shown_name()), Vec::new()),
        Kind::Changed(edit) => (ChangeKind::Changed, None, change::details(edit.before.server, edit.after.server)),
    };
    let server = change.server();
    Change {
        file: Safe::harmless(&change.config.path),
        scope: server.key().0.map(Safe::harmless),
        server: Some(server.shown_name()),
        setting: None,
        kind,
        from,
        runs: server.runs(),
        details: details.into_iter().map(detail).collect(),
    }
}

fn detail(detail: change::Detail) -> Detail {
    Detail { field: detail.field, before: detail.before, after: detail.after }
}

fn setting_change(change: &SettingChange<'_>) -> Option<Change> {
    let entry = &change.after.or(change.before)?.entry;
    let (kind, details) = match (change.before, change.after) {
        (Some(before), Some(_)) => (ChangeKind::Changed, change::details(&before.entry, entry)),
        (None, _) => (ChangeKind::Added, Vec::new()),
        (_, None) => (ChangeKind::Removed, Vec::new()),
    };
    let values = || {
        let show = |field: &client::Field| {
            if field.slot == client::Slot::Env { crate::secret::mask_key(&field.key.text) } else { field.shown() }
        };
        Safe::join(&entry.fields.iter().map(show).collect::<Vec<_>>(), ", ").shortened(160)
    };
    Some(Change {
        file: Safe::harmless(&change.config.path),
        scope: None,
        server: None,
        setting: Some(entry.shown_name()),
        kind,
        from: None,
        runs: Some(entry.runs()).filter(|runs| !runs.as_str().is_empty()).unwrap_or_else(values),
        details: details.into_iter().map(detail).collect(),
    })
}

fn findings<'a>(
    mut judged: Vec<Judged<'a>>,
    proposals: &[crate::fix::Proposal<'a>],
    with_snippets: bool,
) -> Vec<Finding> {
    let mut repairs = super::repair::repairs(proposals);
    // Fixed findings point into the base's copy of a file.
    fn file<'a>(judged: &Judged<'a>) -> (bool, &'a str) {
        (judged.status == Status::Fixed, &judged.reported.config.path)
    }
    judged.sort_by_key(|each| {
        (file(each), each.reported.finding.span, each.reported.rule.id, each.reported.finding.subject.exact)
    });
    let mut findings = Vec::with_capacity(judged.len());
    for in_file in judged.chunk_by(|a, b| file(a) == file(b)) {
        let config = in_file[0].reported.config;
        let lines = Lines::new(&config.text);
        let snippets = (with_snippets && in_file.iter().any(|each| each.status == Status::New || each.blocks))
            .then(|| Snippets::new(config, &lines));
        let source = config.target.as_ref().unwrap_or(&config.path);
        let uri = percent_encode(&name::to_bytes(&token_shape::scrub(source)), NOT_IN_A_URI_PATH).to_string();

        for Judged { reported, status, blocks, has_lapsed } in in_file {
            let span = reported.finding.span;
            let (start, end) = (lines.position(span.start), lines.position(span.end));
            let is_secret = reported.rule.is_mendable().filter(|_| *status != Status::Fixed);
            let repair = is_secret.and_then(|is_secret| repairs.remove(&(config.path.as_str(), span, is_secret)));
            // An edit has seen the file's other credentials, so its variable is the one to name.
            let help = match (&repair, is_secret) {
                (Some(repair), Some(true)) => message!("rotate it, since git keeps it, and {}", repair.summary),
                _ => reported.finding.help.clone().unwrap_or_else(|| reported.rule.fix.into()),
            };
            findings.push(Finding {
                id: reported.id.clone(),
                blocking: *blocks,
                rule: reported.rule.id,
                severity: reported.finding.severity,
                status: *status,
                location: Location {
                    file: Safe::harmless(&config.path),
                    line: start.line,
                    column: start.column,
                    end_line: end.line,
                    end_column: end.column,
                    source: (Safe::harmless(source), uri.clone()),
                },
                server: reported.server.map(client::Server::shown_name),
                primitive: reported.finding.primitive.clone(),
                message: if *has_lapsed {
                    message!("{}, and its ignore has expired", reported.finding.message)
                } else {
                    reported.finding.message.clone()
                },
                help,
                explanation: reported.rule,
                repair,
                snippet: snippets
                    .as_ref()
                    .filter(|_| (*status == Status::New || *blocks) && reported.finding.primitive.is_none())
                    .and_then(|snippets| snippets.around(span)),
            });
        }
    }
    findings.sort_by_key(|finding| (finding.status, Reverse(finding.severity)));
    findings
}

//! Turns what a scan found into the report, leaving all unmasked text behind.

use std::cmp::Reverse;
use std::collections::HashMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::snippet::Snippets;
use super::{
    BaseOrigin, Change, ChangeKind, Counts, Detail, File, FileStatus, Finding, Location, Report, Server, Summary,
};
use crate::change::{self, Comparison, Kind};
use crate::client::{self, Config, Inventory};
use crate::finding::Severity;
use crate::gate::{Judged, Status, Verdict};
use crate::rule::Reported;
use crate::snapshot::name;
use crate::text::{Hasher, Lines, Message, Safe, token_shape};

const NOT_IN_A_URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) struct Outcome<'a> {
    pub(crate) verdict: Verdict,
    pub(crate) fail_on: Option<Severity>,
    pub(crate) head: &'a Inventory,
    pub(crate) base: Option<(BaseOrigin, &'a Inventory)>,
    pub(crate) comparison: &'a Comparison<'a>,
    pub(crate) findings: Vec<Judged<'a>>,
    pub(crate) notices: Vec<Message>,
    pub(crate) with_snippets: bool,
}

impl Report {
    pub(crate) fn of(mut outcome: Outcome<'_>) -> Self {
        let configs = &outcome.head.configs;
        let current = || outcome.findings.iter().filter(|judged| judged.status != Status::Fixed);
        let new = |severity| {
            current()
                .filter(|judged| judged.status == Status::New && judged.reported.finding.severity == severity)
                .count()
        };
        let summary = Summary {
            files: configs.len(),
            servers: configs.iter().map(|config| config.servers.len()).sum(),
            changes: outcome.comparison.changes.len(),
            new: Counts {
                critical: new(Severity::Critical),
                high: new(Severity::High),
                medium: new(Severity::Medium),
                low: new(Severity::Low),
            },
            blocking: current().filter(|judged| judged.blocks(outcome.fail_on)).count(),
        };
        let complete =
            configs.iter().all(Config::is_read) && !current().any(|judged| judged.reported.rule.marks_incomplete());
        if configs.is_empty() {
            outcome.notices.push("no MCP config was found, so nothing was checked".into());
        }
        let files = files(&outcome);
        let (fixed, findings) = findings(outcome.findings, outcome.with_snippets)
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
            servers: configs.iter().flat_map(servers).collect(),
            changes: outcome.comparison.changes.iter().map(change).collect(),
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
    outcome.head.configs.iter().map(file).collect()
}

fn servers(config: &Config) -> Vec<Server> {
    let file = Safe::harmless(&config.path);
    let mut sorted: Vec<&client::Server> = config.servers.iter().collect();
    sorted.sort_by_key(|server| server.key());
    let server = |server: &client::Server| Server {
        file: file.clone(),
        scope: server.key().0.map(Safe::harmless),
        name: server.shown_name(),
        transport: server.transport(),
        runs: server.runs(),
        fingerprint: format!("sha256:{}", server.fingerprint().hex(64)),
    };
    sorted.into_iter().map(server).collect()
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
        kind,
        from,
        runs: server.runs(),
        details: details
            .into_iter()
            .map(|detail| Detail { field: detail.field, before: detail.before, after: detail.after })
            .collect(),
    }
}

fn findings(mut judged: Vec<Judged<'_>>, with_snippets: bool) -> Vec<Finding> {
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
        let snippets = (with_snippets && in_file.iter().any(|each| each.status == Status::New))
            .then(|| Snippets::new(config, &lines));
        let source = config.target.as_ref().unwrap_or(&config.path);
        let uri = percent_encode(&name::to_bytes(&token_shape::scrub(source)), NOT_IN_A_URI_PATH).to_string();
        let mut occurrences = HashMap::new();
        for Judged { reported, status } in in_file {
            let span = reported.finding.span;
            let (start, end) = (lines.position(span.start), lines.position(span.end));
            findings.push(Finding {
                id: id(reported, &mut occurrences),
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
                primitive: None,
                message: reported.finding.message.clone(),
                help: reported.finding.help.clone().unwrap_or_else(|| reported.rule.fix.into()),
                explanation: reported.rule,
                snippet: snippets
                    .as_ref()
                    .filter(|_| *status == Status::New)
                    .and_then(|snippets| snippets.around(span)),
            });
        }
    }
    findings.sort_by_key(|finding| (finding.status, Reverse(finding.severity)));
    findings
}

/// From the rule, file, server and subject. Findings that share all four are numbered.
fn id(reported: &Reported<'_>, occurrences: &mut HashMap<crate::text::Digest, u64>) -> String {
    let (scope, name) = reported.server.map(client::Server::key).unwrap_or_default();
    let mut hasher = Hasher::default();
    hasher
        .add(reported.rule.id)
        .add(&reported.config.path)
        .add(scope.unwrap_or_default())
        .add(name)
        .add(reported.finding.subject.public);
    let digest = hasher.finish();
    let earlier = *occurrences.entry(digest).and_modify(|count| *count += 1).or_default();
    if earlier == 0 { digest } else { crate::text::Digest::of_parts([digest.as_ref(), &earlier.to_be_bytes()]) }.hex(16)
}

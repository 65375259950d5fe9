//! SARIF 2.1.0, within what GitHub's code scanning accepts.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;
use serde_sarif::sarif::{
    self, ArtifactLocation, MultiformatMessageString, PhysicalLocation, PropertyBag, Region, ReportingDescriptor,
};

use crate::base::Severity;
use crate::gate::{Status, Verdict};
use crate::report::wording::sentence;
use crate::report::{Finding, Location, Report};

/// GitHub rejects a run with more.
const MOST_RESULTS: usize = 25_000;
/// GitHub shows no more places of one result.
const MOST_RELATED: usize = 100;
/// GitHub's own line hash is left to its uploader: it is a weak hash of the very text that may be a secret.
const FINGERPRINT_KEY: &str = "mcplatchId/v1";

impl Report {
    /// A plain log has no category, which leaves it to whoever uploads it.
    pub(crate) fn sarif_in(&self, category: &str) -> sarif::Sarif {
        let mut log = log(self);
        for run in &mut log.runs {
            run.automation_details = Some(sarif::RunAutomationDetails::builder().id(category).build());
        }
        log
    }
}

/// GitHub's REST API, unlike its uploader, adds no line hash, and tracks alerts by nothing else.
pub(crate) fn log_for_upload(report: &Report, category: &str) -> sarif::Sarif {
    let mut log = report.sarif_in(category);
    let results = log.runs.iter_mut().flat_map(|run| run.results.iter_mut().flatten());
    for prints in results.filter_map(|result| result.partial_fingerprints.as_mut()) {
        prints.extend(prints.get(FINGERPRINT_KEY).map(|id| ("primaryLocationLineHash".to_owned(), format!("{id}:1"))));
    }
    log
}

pub(super) fn log(report: &Report) -> sarif::Sarif {
    // Existing findings stay in, or GitHub would close their alerts as fixed. Two symlinks to one file give one result.
    let mut seen = HashSet::new();
    let mut findings: Vec<&Finding> = report
        .unsuppressed()
        .filter(|finding| {
            seen.insert((&finding.location.source, finding.location.line, finding.location.column, &finding.message))
        })
        .collect();
    let mut notes: Vec<String> = report.notices.iter().map(|notice| sentence(notice.as_str())).collect();
    if findings.len() > MOST_RESULTS {
        notes.push(format!("Only the first {MOST_RESULTS} of {} findings are listed.", findings.len()));
        findings.truncate(MOST_RESULTS);
    }
    let by_rule: BTreeMap<String, &Finding> = findings.iter().map(|finding| (rule_id(finding), *finding)).collect();
    let rule_ids: Vec<&String> = by_rule.keys().collect();

    let driver = sarif::ToolComponent::builder()
        .name(env!("CARGO_PKG_NAME"))
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(by_rule.values().map(|finding| descriptor(finding)).collect::<Vec<_>>())
        .build();
    let notifications =
        notes.iter().map(|note| sarif::Notification::builder().level(json!("warning")).message(message(note)).build());
    let invocation = sarif::Invocation::builder()
        .execution_successful(report.verdict != Verdict::Error)
        .tool_execution_notifications(notifications.collect::<Vec<_>>())
        .build();
    let run = sarif::Run::builder()
        .tool(sarif::Tool::builder().driver(driver).build())
        .invocations(vec![invocation])
        .column_kind(json!("utf16CodeUnits"))
        .results(findings.iter().map(|finding| result(finding, &rule_ids, report.base.is_some())).collect::<Vec<_>>())
        .build();
    sarif::Sarif::builder().schema(sarif::SCHEMA_URL).version(json!("2.1.0")).runs(vec![run]).build()
}

/// GitHub keeps one security severity for a rule, so each severity is a rule of its own.
fn rule_id(finding: &Finding) -> String {
    format!("{}/{}", finding.rule, finding.severity.as_str())
}

fn level(severity: Severity) -> sarif::ResultLevel {
    match severity {
        Severity::Critical | Severity::High => sarif::ResultLevel::Error,
        Severity::Medium => sarif::ResultLevel::Warning,
        Severity::Low => sarif::ResultLevel::Note,
    }
}

fn descriptor(finding: &Finding) -> ReportingDescriptor {
    let rule = finding.explanation;
    let plain = |text: &str| MultiformatMessageString::builder().text(text).build();
    let score = match finding.severity {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low => "2.0",
    };
    let properties = PropertyBag::builder()
        .tags(vec![
            "security".to_owned(),
            format!("external/cwe/cwe-{}", rule.cwe),
            format!("cwe-{}", rule.cwe),
            format!("owasp-{}", rule.owasp.id().to_lowercase()),
        ])
        .additional_properties(BTreeMap::from([("security-severity".to_owned(), json!(score))]))
        .build();
    let help = format!("{} {} {}", rule.reports, rule.why, sentence(rule.fix));
    ReportingDescriptor::builder()
        .id(rule_id(finding))
        .name(rule.id)
        .short_description(plain(rule.title))
        .full_description(plain(rule.why))
        .help(MultiformatMessageString::builder().text(help).markdown(rule.explanation()).build())
        .default_configuration(sarif::ReportingConfiguration::builder().level(json!(level(finding.severity))).build())
        .properties(properties)
        .build()
}

fn result(finding: &Finding, rule_ids: &[&String], has_base: bool) -> sarif::Result {
    let place = &finding.location;
    let id = rule_id(finding);
    let mut result = sarif::Result::builder()
        .rule_index(number(rule_ids.partition_point(|known| **known < id)))
        .rule_id(id)
        .level(level(finding.severity))
        .message(message(&format!("{} {}", sentence(finding.message.as_str()), sentence(finding.help.as_str()))))
        .locations(vec![sarif::Location::builder().physical_location(physical(place)).build()])
        .partial_fingerprints(BTreeMap::from([(FINGERPRINT_KEY.to_owned(), finding.id.clone())]))
        .build();
    result.fixes = finding.repair.as_ref().map(|repair| vec![fix(repair, &place.source.1)]);
    let related = finding.related.iter().zip(1..).map(|(related, id)| {
        let note = message(&sentence(related.note.as_str()));
        sarif::Location::builder().id(id).physical_location(physical(&related.location)).message(note).build()
    });
    result.related_locations = (!finding.related.is_empty()).then(|| related.take(MOST_RELATED).collect());
    result.baseline_state = has_base.then(|| json!(if finding.status == Status::New { "new" } else { "unchanged" }));
    result
}

fn physical(place: &Location) -> PhysicalLocation {
    let region = region((place.line, place.column), (place.end_line, place.end_column));
    let file = ArtifactLocation::builder().uri(&place.source.1).build();
    PhysicalLocation::builder().artifact_location(file).region(region).build()
}

fn number(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}

/// Each is a line and a column.
fn region(start: (usize, usize), end: (usize, usize)) -> Region {
    Region::builder()
        .start_line(number(start.0))
        .start_column(number(start.1))
        .end_line(number(end.0))
        .end_column(number(end.1))
        .build()
}

fn fix(repair: &crate::report::repair::Repair, uri: &str) -> sarif::Fix {
    let replacements = repair.replacements.iter().map(|(from, to, text)| {
        let inserted = sarif::ArtifactContent::builder().text(text).build();
        sarif::Replacement::builder()
            .deleted_region(region((from.line, from.column), (to.line, to.column)))
            .inserted_content(inserted)
            .build()
    });
    let change = sarif::ArtifactChange::builder()
        .artifact_location(ArtifactLocation::builder().uri(uri).build())
        .replacements(replacements.collect::<Vec<_>>())
        .build();
    sarif::Fix::builder()
        .description(message(&sentence(repair.summary.as_str())))
        .artifact_changes(vec![change])
        .build()
}

/// In SARIF, `[text](target)` is a link and `{0}` a placeholder.
fn message(text: &str) -> sarif::Message {
    let inert = text.replace("](", "] (").replace('{', "{{").replace('}', "}}");
    sarif::Message::builder().text(inert).build()
}

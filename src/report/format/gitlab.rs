//! GitLab's Code Quality and SAST reports. Both hold existing findings too, since GitLab does its own comparing.

use serde_json::{Value, json};

use crate::base::Severity;
use crate::base::text::Digest;
use crate::gate::Verdict;
use crate::report::wording::sentence;
use crate::report::{Finding, Report};

/// The version of the schema that the report is validated against.
const SAST_VERSION: &str = "15.0.7";

pub(super) fn code_quality(report: &Report) -> Value {
    let item = |finding: &Finding| {
        let severity = match finding.severity {
            Severity::Critical => "critical",
            Severity::High => "major",
            Severity::Medium => "minor",
            Severity::Low => "info",
        };
        json!({
            "description": format!("{}. {}", finding.with_related(), sentence(finding.help.as_str())),
            "check_name": finding.rule,
            "fingerprint": finding.id,
            "severity": severity,
            "location": {"path": finding.location.source.0, "lines": {"begin": finding.location.line}},
        })
    };
    report.unsuppressed().map(item).collect()
}

pub(super) fn sast(report: &Report, now: jiff::Timestamp) -> Value {
    let name = env!("CARGO_PKG_NAME");
    let tool = json!({"id": name, "name": name, "version": env!("CARGO_PKG_VERSION"), "vendor": {"name": name}});
    // The schema takes no zone and no fraction.
    let time = now.strftime("%Y-%m-%dT%H:%M:%S").to_string();
    json!({
        "version": SAST_VERSION,
        "vulnerabilities": report.unsuppressed().map(vulnerability).collect::<Vec<_>>(),
        "scan": {
            "analyzer": tool,
            "scanner": tool,
            "type": "sast",
            "status": if report.verdict == Verdict::Error { "failure" } else { "success" },
            "start_time": time,
            "end_time": time,
            "messages": report.notices.iter().map(|notice| json!({"level": "warn", "value": notice})).collect::<Vec<_>>(),
        },
    })
}

fn vulnerability(finding: &Finding) -> Value {
    let (rule, place) = (finding.explanation, &finding.location);
    let hex = Digest::of_parts([&finding.id]).hex(30);
    json!({
        // A UUID of version 8, which is the one for hashes of one's own.
        "id": format!("{}-{}-8{}-8{}-{}", &hex[..8], &hex[8..12], &hex[12..15], &hex[15..18], &hex[18..]),
        "name": rule.title,
        "description": format!("{}. {}", finding.with_related(), finding.why),
        "severity": sentence(finding.severity.as_str()).trim_end_matches('.'),
        "solution": sentence(finding.help.as_str()),
        "location": {"file": place.source.0, "start_line": place.line, "end_line": place.end_line},
        // GitLab tells findings apart by their lines and their first identifier, and one line can have several of a rule.
        "identifiers": [
            {"type": "mcplatch_finding", "name": format!("{} {}", rule.id, finding.id), "value": finding.id},
            {"type": "mcplatch_rule", "name": rule.id, "value": rule.id},
            {"type": "cwe", "name": format!("CWE-{}", rule.cwe), "value": rule.cwe.to_string()},
        ],
    })
}

//! Workflow commands, which GitHub Actions shows as annotations on a pull request's lines.

use crate::base::Severity;
use crate::base::text::Message;
use crate::report::wording::sentence;
use crate::report::{Finding, Report};

/// GitHub keeps the first ten of each level in a step.
const MOST_OF_A_LEVEL: usize = 10;

pub(super) fn render(report: &Report) -> String {
    let mut lines: Vec<String> = report
        .notices
        .iter()
        .map(|notice| format!("::notice title=mcplatch::{}", data(&sentence(notice.as_str()))))
        .collect();
    let mut written = std::collections::HashMap::from([("notice", lines.len())]);
    for finding in report.counted() {
        let level = level(finding, report.fail_on);
        let count = written.entry(level).and_modify(|count| *count += 1).or_insert(1);
        lines.push(if *count <= MOST_OF_A_LEVEL {
            annotation(level, finding)
        } else {
            format!("{level}: {}", text(finding))
        });
    }
    lines.push(format!("{}: {} ({})", report.verdict_word(), report.verdict_reason(), report.totals()));
    lines.join("\n") + "\n"
}

/// For a run that has no report.
pub(crate) fn error_annotation(cause: &Message, help: Option<&Message>) -> String {
    let sentences: Vec<String> = std::iter::once(cause).chain(help).map(|message| sentence(message.as_str())).collect();
    format!("::error title=mcplatch::{}\n", data(&sentences.join(" ")))
}

/// An error is what fails the job.
fn level(finding: &Finding, fail_on: Option<Severity>) -> &'static str {
    if finding.blocking
        || (fail_on.is_some() && finding.explanation.properties.counts == crate::rule::Counts::AsNoVerdict)
    {
        "error"
    } else if finding.severity > Severity::Low {
        "warning"
    } else {
        "notice"
    }
}

/// With its place, since the log shows only the message.
fn text(finding: &Finding) -> String {
    format!(
        "{}:{}: {}. {}",
        finding.location.source.0,
        finding.location.line,
        finding.message,
        sentence(finding.help.as_str())
    )
}

fn annotation(level: &str, finding: &Finding) -> String {
    let place = &finding.location;
    let mut properties =
        format!("file={},line={},endLine={}", property(place.source.0.as_str()), place.line, place.end_line);
    if place.line == place.end_line {
        properties += &format!(",col={},endColumn={}", place.column, place.end_column);
    }
    let title = property(&format!("mcplatch: {} ({})", finding.rule, finding.severity.as_str()));
    format!("::{level} {properties},title={title}::{}", data(&text(finding)))
}

/// Safe text has no line ends, so only `%` is left to escape.
fn data(text: &str) -> String {
    text.replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

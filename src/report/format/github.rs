//! Workflow commands, which GitHub Actions shows as annotations on a pull request's lines.

use crate::base::Severity;
use crate::base::text::Message;
use crate::report::outline::Outline;
use crate::report::wording::{left_out, sentence};
use crate::report::{Finding, Report};

/// GitHub keeps the first ten of each level in a step.
const MOST_OF_A_LEVEL: usize = 10;
/// How many of a level go to the log as well, as plain lines.
const MOST_IN_THE_LOG: usize = 100;

pub(super) fn render(report: &Report) -> String {
    let mut lines: Vec<String> = report
        .notices
        .iter()
        .map(|notice| format!("::notice title=mcplatch::{}", data(&sentence(notice.as_str()))))
        .collect();
    let mut written = std::collections::HashMap::from([("notice", lines.len())]);
    let mut unlisted = 0;
    for finding in report.counted() {
        let level = level(finding, report.fail_on);
        let count = written.entry(level).and_modify(|count| *count += 1).or_insert(1);
        if *count <= MOST_OF_A_LEVEL {
            lines.push(annotation(level, finding));
        } else if *count <= MOST_IN_THE_LOG || report.is_unabridged {
            lines.push(format!("{level}: {}", text(finding)));
        } else {
            unlisted += 1;
        }
    }
    lines.extend(left_out(unlisted));
    lines.push(format!("{}: {}", report.verdict_word(), Outline::of(report).conclusion()));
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
        finding.with_related(),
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

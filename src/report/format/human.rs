//! The report for a terminal: the changes, then each finding as a compiler would show it.

use std::collections::HashSet;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use crate::base::Severity;
use crate::base::text::Safe;
use crate::gate::{Status, Verdict};
use crate::listing::Op;
use crate::report::{Change, ChangeKind, DefinitionChange, Finding, Report, wrap};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const WIDEST_NAME: usize = 28;

pub(super) fn render(report: &Report, with_colour: bool) -> String {
    let mut page = Page { lines: Vec::new(), with_colour };
    page.overview(report);
    page.advertised(report);
    let (restated, new): (Vec<&Finding>, Vec<&Finding>) =
        report.counted().partition(|finding| finding.explanation.properties.restates_change && !finding.blocking);
    let mut explained = HashSet::new();
    for finding in new {
        page.finding(finding, explained.insert(finding.rule));
    }
    page.brief("New servers to look over", restated);
    page.brief("Already in the base, and not counted", report.with_status(Status::Existing).collect());
    page.brief("Suppressed by the policy", report.with_status(Status::Suppressed).collect());
    page.brief("Fixed", report.with_status(Status::Fixed).collect());
    if let Some(accept) = &report.accept {
        page.heading(format_args!("To accept what fails, {}:", accept.how.as_str().replace(". ", ".\n")));
        page.lines.extend([String::new(), accept.text.clone()]);
    }
    page.verdict(report);
    page.lines.join("\n") + "\n"
}

/// The lines of one server's changes, for `lock diff`.
pub(crate) fn word_diff(changes: &[DefinitionChange], with_colour: bool) -> String {
    let mut page = Page { lines: Vec::new(), with_colour };
    changes.iter().for_each(|change| page.definition(change));
    page.lines.join("\n") + "\n"
}

struct Page {
    lines: Vec<String>,
    with_colour: bool,
}

impl Page {
    fn paint(&self, style: Style, text: impl std::fmt::Display) -> String {
        if self.with_colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    fn heading(&mut self, text: impl std::fmt::Display) {
        self.lines.push(self.paint(BOLD, text));
    }

    /// The changes; with no base, the servers.
    fn overview(&mut self, report: &Report) {
        match &report.base {
            Some(base) if report.summary.changes == 0 => {
                self.heading(format_args!("No server has changed since {}", base.described()))
            }
            Some(base) => self.heading(format_args!("Changes since {}", base.described())),
            None if report.servers.is_empty() => return,
            None => self.heading("Servers, worst first"),
        }
        if report.base.is_some() {
            let width = name_width(
                report
                    .changes
                    .iter()
                    .map(|change| scoped(change.scope.as_ref(), change.server.as_ref().or(change.setting.as_ref()))),
            );
            for in_file in report.changes.chunk_by(|a, b| a.file == b.file) {
                self.lines.push(format!("  {}", self.paint(DIM, &in_file[0].file)));
                in_file.iter().for_each(|change| self.change(change, width));
            }
        } else {
            let width =
                name_width(report.servers.iter().map(|server| scoped(server.scope.as_ref(), Some(&server.name))));
            for server in &report.servers {
                let name = scoped(server.scope.as_ref(), Some(&server.name));
                let colour = [(90, AnsiColor::Green), (70, AnsiColor::Yellow)]
                    .iter()
                    .find(|(least, _)| server.score >= *least)
                    .map_or(AnsiColor::Red, |(_, colour)| *colour);
                let grade = self.paint(colour.on_default(), format_args!("{} {:3}", server.grade, server.score));
                self.lines.push(format!(
                    "  {grade}  {name:width$}  {}  {}",
                    server.runs,
                    self.paint(DIM, format_args!("({})", server.file))
                ));
            }
        }
        for (file, from) in report.files.iter().filter_map(|file| Some((&file.path, file.moved_from.as_ref()?))) {
            self.lines.push(format!("  {} (moved from {from})", self.paint(DIM, file)));
        }
        self.lines.push(String::new());
    }

    fn change(&mut self, change: &Change, width: usize) {
        let mut what: Vec<String> = change
            .details
            .iter()
            .map(|detail| format!("{}: {}", detail.field, detail.described(Safe::to_string)))
            .collect();
        if what.is_empty() {
            what.push(change.from.as_ref().map_or_else(|| change.runs.to_string(), |from| format!("was named {from}")));
        }
        let name = scoped(change.scope.as_ref(), change.server.as_ref().or(change.setting.as_ref()));
        let kind = self.kind(change.kind);
        for (index, line) in what.iter().enumerate() {
            let start = if index == 0 { format!("{kind}  {name:width$}") } else { " ".repeat(9 + width) };
            self.lines.push(format!("    {start}  {line}").trim_end().to_owned());
        }
    }

    fn kind(&self, kind: ChangeKind) -> String {
        let colour = match kind {
            ChangeKind::Added => AnsiColor::Green,
            ChangeKind::Removed => AnsiColor::Red,
            ChangeKind::Changed | ChangeKind::Renamed => AnsiColor::Yellow,
        };
        self.paint(colour.on_default(), format_args!("{:7}", kind.as_str()))
    }

    fn advertised(&mut self, report: &Report) {
        let probed = report
            .servers
            .iter()
            .filter_map(|server| Some(format!("  server {}: {}", server.name, server.probe.as_ref()?.described())));
        let probed: Vec<String> = probed.collect();
        if !probed.is_empty() {
            self.heading("Probed");
            self.lines.extend(probed.into_iter().chain([String::new()]));
        }
        for changes in
            report.definitions.chunk_by(|a, b| (&a.file, &a.server, a.source) == (&b.file, &b.server, b.source))
        {
            let since = if changes[0].source == "live" { "the lock" } else { "the base" };
            self.heading(format_args!("What {} ({}) advertises, against {since}", changes[0].server, changes[0].file));
            changes.iter().for_each(|change| self.definition(change));
            self.lines.push(String::new());
        }
    }

    fn definition(&mut self, change: &DefinitionChange) {
        self.lines.push(format!("  {}  {} {}", self.kind(change.kind), change.r#type, change.primitive));
        self.lines.extend(change.note().map(|note| format!("           {note}")));
        for edit in &change.edits {
            let words = edit.described(|op, text| match op {
                Op::Same => text.to_string(),
                Op::Removed => self.paint(AnsiColor::Red.on_default(), format_args!("[-{text}-]")),
                Op::Added => self.paint(AnsiColor::Green.on_default(), format_args!("{{+{text}+}}")),
            });
            self.lines.push(format!("           in {}: {words}", self.paint(DIM, &edit.field)));
        }
    }

    /// A rule says why it matters once, at its worst finding.
    fn finding(&mut self, finding: &Finding, with_reason: bool) {
        let place = &finding.location;
        let title =
            Level::ERROR.with_name(finding.severity.as_str()).primary_title(finding.message.as_str()).id(finding.rule);
        let mut group = Group::with_title(title)
            .element(Origin::path(place.source.0.as_str()).line(place.line).char_column(place.column));
        if let Some(snippet) = &finding.snippet {
            let source = Snippet::source(snippet.line.as_str()).line_start(place.line);
            group = group.element(source.annotation(AnnotationKind::Primary.span(snippet.marked.clone())));
        }
        if with_reason {
            group = group.element(Level::NOTE.with_name("why").message(wrap(finding.explanation.why)));
        }
        group = group.element(Level::HELP.with_name("fix").message(finding.help.as_str()));
        let renderer =
            if self.with_colour { Renderer::styled().error(style_of(finding.severity)) } else { Renderer::plain() };
        // Snippets are cut to size already.
        let rendered = renderer.term_width(400).render(&[group]);
        // The place is given apart from the snippet, whose columns masking has moved. That leaves an empty `:::` line.
        let is_empty_origin = |line: &str| anstream::adapter::strip_str(line).to_string().trim() == ":::";
        self.lines.extend(rendered.lines().filter(|line| !is_empty_origin(line)).map(str::to_owned));
        self.lines.push(String::new());
    }

    fn brief(&mut self, heading: &str, findings: Vec<&Finding>) {
        if findings.is_empty() {
            return;
        }
        self.heading(heading);
        for finding in findings {
            let severity = self.paint(style_of(finding.severity), finding.severity.as_str());
            let place = self.paint(DIM, format_args!("{}:{}", finding.location.source.0, finding.location.line));
            self.lines.push(format!("  {severity}[{}] {place}: {}", finding.rule, finding.message));
        }
        self.lines.push(String::new());
    }

    fn verdict(&mut self, report: &Report) {
        for notice in &report.notices {
            self.lines.push(format!("{}: {notice}", self.paint(AnsiColor::Yellow.on_default().bold(), "note")));
        }
        let colour = if report.verdict == Verdict::Pass { AnsiColor::Green } else { AnsiColor::Red };
        let word = self.paint(colour.on_default().bold(), report.verdict_word());
        self.lines.push(format!("{word}: {} ({})", report.verdict_reason(), report.totals()));
    }
}

fn style_of(severity: Severity) -> Style {
    let colour = match severity {
        Severity::Critical => AnsiColor::BrightMagenta,
        Severity::High => AnsiColor::BrightRed,
        Severity::Medium => AnsiColor::Yellow,
        Severity::Low => AnsiColor::Cyan,
    };
    colour.on_default().bold()
}

fn scoped(scope: Option<&Safe>, name: Option<&Safe>) -> Safe {
    Safe::join(scope.into_iter().chain(name), " > ").shortened(120)
}

fn name_width(names: impl Iterator<Item = Safe>) -> usize {
    names.map(|name| name.as_str().chars().count()).filter(|&width| width <= WIDEST_NAME).max().unwrap_or(0)
}

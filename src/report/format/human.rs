//! The report for a terminal: each finding as a compiler would show it, then the changes, and the verdict last.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use crate::base::Severity;
use crate::base::text::{Message, Safe};
use crate::gate::Verdict;
use crate::listing::Op;
use crate::report::outline::{Group, Outline, Row};
use crate::report::wording::{Advised, left_out, sentence};
use crate::report::{Acceptance, ChangeKind, DefinitionChange, Report, Server, wrap};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const WIDEST_NAME: usize = 28;
/// How long each list is, unless the user asks for everything.
const STOPPING: usize = 20;
const TO_LOOK_AT: usize = 10;
const ROWS: usize = 40;
const BRIEF: usize = 10;
/// The same of the places, lines or entries of one row or finding.
const PARTS: usize = 10;

pub(super) fn render(report: &Report, with_colour: bool) -> String {
    let outline = &Outline::of(report);
    let mut page = Page { with_colour, is_unabridged: report.is_unabridged, ..Page::default() };
    if outline.is_uneventful() {
        page.changes(outline);
    } else {
        page.findings(&outline.stopping, STOPPING);
        page.findings(&outline.to_look_at, TO_LOOK_AT);
        page.brief("accepted by a review", &outline.accepted);
        page.changes(outline);
        page.servers(outline);
        page.advertised(outline);
        if report.is_unabridged {
            page.findings(&outline.low, BRIEF);
        } else {
            page.brief("low findings, which `--all` explains", &outline.low);
        }
        outline.settled.iter().for_each(|(words, groups)| page.brief(words, groups));
        page.lines.extend(report.oversight_sentences().into_iter().map(|sentence| sentence + "\n"));
        report.accept.iter().for_each(|accept| page.acceptance(accept));
    }
    page.verdict(outline);
    page.lines.join("\n") + "\n"
}

/// The lines of one server's changes, for `lock diff`.
pub(crate) fn word_diff(changes: &[DefinitionChange], with_colour: bool) -> String {
    let mut page = Page { with_colour, ..Page::default() };
    changes.iter().for_each(|change| page.definition(change));
    page.lines.join("\n") + "\n"
}

#[derive(Default)]
struct Page {
    lines: Vec<String>,
    with_colour: bool,
    is_unabridged: bool,
    advised: Advised,
}

impl Page {
    fn paint(&self, style: Style, text: impl std::fmt::Display) -> String {
        if self.with_colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    fn heading(&mut self, text: impl std::fmt::Display) {
        self.lines.push(self.paint(BOLD, text));
    }

    fn limit(&self, usual: usize) -> usize {
        if self.is_unabridged { usize::MAX } else { usual }
    }

    /// Writes the first `usual` things and counts the others.
    fn list<T>(&mut self, things: &[T], usual: usize, mut write: impl FnMut(&mut Self, &T)) {
        let shown = things.len().min(self.limit(usual));
        things[..shown].iter().for_each(|thing| write(self, thing));
        self.lines.extend(left_out(things.len() - shown).map(|note| format!("  {note}")));
    }

    /// The first parts of one row or finding, and a count of the others.
    fn some<T>(&self, parts: &[T], write: impl Fn(&T) -> String) -> Vec<String> {
        let mut written: Vec<String> = parts.iter().take(self.limit(PARTS)).map(write).collect();
        written.extend((parts.len() > written.len()).then(|| format!("and {} more", parts.len() - written.len())));
        written
    }

    fn changes(&mut self, outline: &Outline<'_>) {
        let Some(extent) = outline.extent() else { return };
        self.heading(sentence(extent.as_str()).trim_end_matches('.'));
        let (shown, rest) = outline.rows.split_at(outline.rows.len().min(self.limit(ROWS)));
        shown.iter().for_each(|row| self.row(row));
        if !rest.is_empty() {
            self.lines.push(format!("  …and {}, which a scan with `--all` lists.", Row::tally(rest)));
        }
        self.list(&Vec::from_iter(outline.report.moves()), BRIEF, |page, (file, from)| {
            page.lines.push(format!("  moved    file {file}, from {from}"));
        });
        self.lines.push(String::new());
    }

    fn row(&mut self, row: &Row<'_>) {
        let names = self.paint(BOLD, self.some(&row.names, Safe::to_string).join(", "));
        let places = self.some(&row.places, |place| place.shown().to_string()).join(", ");
        self.lines.push(format!(
            "  {}  {} {names}  {}",
            self.kind(row.kind),
            row.noun,
            self.paint(DIM, format_args!("({places})"))
        ));
        let told = self.some(&row.told, |told| told.written(self.limit(PARTS)));
        self.lines.extend(told.iter().map(|line| format!("           {line}")));
    }

    /// With no base, there are no changes to list in their place.
    fn servers(&mut self, outline: &Outline<'_>) {
        if outline.report.base.is_some() || outline.report.servers.is_empty() {
            return;
        }
        self.heading("Servers, worst first");
        let servers = outline.servers();
        let width = name_width(servers.iter().take(self.limit(ROWS)).map(|copies| scoped(copies[0])));
        self.list(&servers, ROWS, |page, copies| {
            let server = copies[0];
            let colour = [(90, AnsiColor::Green), (70, AnsiColor::Yellow)]
                .iter()
                .find(|(least, _)| server.score >= *least)
                .map_or(AnsiColor::Red, |(_, colour)| *colour);
            let grade = page.paint(colour.on_default(), format_args!("{} {:3}", server.grade, server.score));
            let files =
                page.paint(DIM, format_args!("({})", page.some(copies, |copy| copy.file.to_string()).join(", ")));
            page.lines.push(format!("  {grade}  {:width$}  {}  {files}", scoped(server), server.runs));
        });
        self.lines.push(String::new());
    }

    fn kind(&self, kind: ChangeKind) -> String {
        let colour = match kind {
            ChangeKind::Added => AnsiColor::Green,
            ChangeKind::Removed => AnsiColor::Red,
            ChangeKind::Changed | ChangeKind::Renamed => AnsiColor::Yellow,
        };
        self.paint(colour.on_default(), format_args!("{:7}", kind.as_str()))
    }

    fn advertised(&mut self, outline: &Outline<'_>) {
        let probed = outline
            .report
            .servers
            .iter()
            .filter_map(|server| Some(format!("  server {}: {}", server.name, server.probe.as_ref()?.described())));
        let probed: Vec<String> = probed.collect();
        if !probed.is_empty() {
            self.heading("Probed");
            self.lines.extend(probed.into_iter().chain([String::new()]));
        }
        let of_one_server = |a: &Vec<&DefinitionChange>, b: &Vec<&DefinitionChange>| {
            (&a[0].file, Outline::names_of(a), a[0].source) == (&b[0].file, Outline::names_of(b), b[0].source)
        };
        for changes in outline.definitions.chunk_by(of_one_server) {
            let (first, files) = (changes[0][0], self.some(&changes[0], |copy| copy.file.to_string()).join(", "));
            let since = if first.source == "live" { "the lock" } else { "the base" };
            self.heading(format_args!(
                "What {} ({files}) advertises, against {since}",
                self.some(&Outline::names_of(&changes[0]), Safe::to_string).join(", ")
            ));
            self.list(changes, ROWS, |page, copies| page.definition(copies[0]));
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

    /// The first `usual` in full, and the others in a line each.
    fn findings(&mut self, groups: &[Group<'_>], usual: usize) {
        let (first, rest) = Group::lead(groups, self.limit(usual));
        first.iter().for_each(|group| self.finding(group));
        self.brief(Message::count(rest.len(), "more such finding").as_str(), &rest);
    }

    fn finding(&mut self, all: &Group<'_>) {
        let (finding, statement, places) = (all.first, all.statement(), all.places());
        let place = &finding.location;
        let title =
            Level::ERROR.with_name(finding.severity.as_str()).primary_title(statement.as_str()).id(finding.rule);
        let mut group = annotate_snippets::Group::with_title(title)
            .element(Origin::path(place.source.0.as_str()).line(place.line).char_column(place.column));
        if let Some(snippet) = &finding.snippet {
            let source = Snippet::source(snippet.line.as_str()).line_start(place.line);
            group = group.element(source.annotation(AnnotationKind::Primary.span(snippet.marked.clone())));
        }
        if places.len() > 1 {
            let others = self.some(&places[1..], |place| place.shown().to_string());
            group = group.element(Level::NOTE.with_name("also").message(others.join(", ")));
        }
        for note in self.some(&all.related(), |related| format!("{}: {}", related.note, related.location.shown())) {
            group = group.element(Level::NOTE.message(note));
        }
        let (why, _) = self.advised.news_of(all);
        group = group.elements(why.map(|why| Level::NOTE.with_name("why").message(wrap(why))));
        group = group.element(Level::HELP.with_name("fix").message(all.fix().to_string()));
        let renderer =
            if self.with_colour { Renderer::styled().error(style_of(finding.severity)) } else { Renderer::plain() };
        // Snippets are cut to size already.
        let rendered = renderer.term_width(400).render(&[group]);
        // The place is given apart from the snippet, whose columns masking has moved. That leaves an empty `:::` line.
        let is_empty_origin = |line: &str| anstream::adapter::strip_str(line).to_string().trim() == ":::";
        self.lines.extend(rendered.lines().filter(|line| !is_empty_origin(line)).map(str::to_owned));
        self.lines.push(String::new());
    }

    fn brief(&mut self, heading: &str, groups: &[Group<'_>]) {
        if groups.is_empty() {
            return;
        }
        self.heading(sentence(heading).trim_end_matches('.'));
        self.list(groups, BRIEF, |page, group| {
            let severity = page.paint(style_of(group.first.severity), group.first.severity.as_str());
            let places = page.paint(DIM, page.some(&group.places(), |place| place.shown().to_string()).join(", "));
            page.lines.push(format!("  {severity}[{}] {places}: {}", group.first.rule, group.statement()));
        });
        self.lines.push(String::new());
    }

    fn acceptance(&mut self, accept: &Acceptance) {
        let how = accept.how.as_str().replace(". Where", ".\nWhere");
        self.heading(format_args!("To accept what fails, {how}{}", if accept.text.is_empty() { "." } else { ":" }));
        self.lines.push(String::new());
        let entries: Vec<&str> = accept.text.split_terminator("\n\n").collect();
        self.list(&entries, STOPPING, |page, entry| page.lines.push(format!("{}\n", entry.trim_end())));
    }

    fn verdict(&mut self, outline: &Outline<'_>) {
        let report = outline.report;
        for notice in &report.notices {
            self.lines.push(format!("{}: {notice}", self.paint(AnsiColor::Yellow.on_default().bold(), "note")));
        }
        let colour = match report.verdict {
            Verdict::Pass if outline.attention().is_some() => AnsiColor::Yellow,
            Verdict::Pass => AnsiColor::Green,
            _ => AnsiColor::Red,
        };
        let word = self.paint(colour.on_default().bold(), report.verdict_word());
        self.lines.push(format!("{word}: {}", outline.conclusion()));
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

fn scoped(server: &Server) -> Safe {
    Safe::join(server.scope.iter().chain([&server.name]), " > ").shortened(120)
}

fn name_width(names: impl Iterator<Item = Safe>) -> usize {
    names.map(|name| name.as_str().chars().count()).filter(|&width| width <= WIDEST_NAME).max().unwrap_or(0)
}

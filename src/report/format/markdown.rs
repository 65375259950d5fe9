//! The report for a pull request. Scanned text stands only within code spans, where it cannot
//! mention, link or load anything, and never at the start of a line.

use crate::base::text::{Message, Part as _, Safe};
use crate::gate::Verdict;
use crate::listing::Op;
use crate::report::outline::{Group, Outline, Row};
use crate::report::wording::{Advised, left_out, sentence};
use crate::report::{Acceptance, DefinitionChange, Location, Report, Server};
use crate::rule::{Owasp, RULES};

/// How much stands in the open. The rest is folded.
const OPEN_STOPPING: usize = 8;
const OPEN_TO_LOOK_AT: usize = 3;
const OPEN_ROWS: usize = 8;
/// A table gives way to the findings above it, down to this many rows.
const FEWEST_OPEN_ROWS: usize = 3;
/// How much one row or finding holds: places, lines, and entries of a list.
const PLACES: usize = 6;
const LINES: usize = 6;
const ENTRIES: usize = 10;
/// How long a folded list is.
const FOLDED: usize = 100;

/// At most `bytes` long: each list keeps its first items, which are the worst, and counts the rest.
pub(crate) fn render(report: &Report, bytes: usize) -> String {
    let outline = &Outline::of(report);
    let mut most = if report.is_unabridged { usize::MAX } else { FOLDED };
    loop {
        let page = Page { outline, report, most, blocks: Vec::new(), advised: Advised::default() }.written();
        if page.len() <= bytes || most == 0 {
            return page;
        }
        most = most.min(page.len()) / 2;
    }
}

struct Page<'a> {
    outline: &'a Outline<'a>,
    report: &'a Report,
    /// No list is longer.
    most: usize,
    blocks: Vec<String>,
    advised: Advised,
}

impl Page<'_> {
    fn written(mut self) -> String {
        let Self { outline, report, .. } = self;
        self.opening();
        if !outline.is_uneventful() {
            self.findings(None, &outline.stopping, OPEN_STOPPING, "that fail the scan");
            self.blocks.extend(Some(report.oversight_sentences().join(" ")).filter(|sentences| !sentences.is_empty()));
            report.accept.iter().for_each(|accept| self.acceptance(accept));
            self.findings(Some("Accepted by a review"), &outline.accepted, OPEN_TO_LOOK_AT, "that are accepted");
            let is_first = outline.stopping.is_empty() && outline.accepted.is_empty();
            self.findings((!is_first).then_some("Also to look at"), &outline.to_look_at, OPEN_TO_LOOK_AT, "to look at");
            if report.base.is_some() {
                self.changes();
            } else {
                self.servers();
            }
            self.advertised();
            self.brief(&Message::count(outline.low.len(), "low finding").to_string(), &outline.low);
            for (words, groups) in &outline.settled {
                self.brief(&format!("{} {words}", Message::count(groups.len(), "finding")), groups);
            }
            if report.base.is_none() && report.summary.files > 0 {
                self.owasp();
            }
        }
        self.blocks.join("\n\n") + "\n"
    }

    fn opening(&mut self) {
        let Self { outline, report, .. } = *self;
        let (reason, attention) = (outline.verdict_reason(), outline.attention());
        let heading = match (report.verdict, &attention) {
            (Verdict::Fail, _) => format!("❌ mcplatch: fail, with {reason}"),
            (Verdict::Error, _) => format!("⚠️ mcplatch: no verdict, as {reason}"),
            (Verdict::Pass, Some(attention)) => format!("🟡 mcplatch: pass, with {attention}"),
            (Verdict::Pass, None) => "✅ mcplatch: pass".to_owned(),
        };
        let extent = outline.extent().unwrap_or_else(|| outline.totals());
        let reason = Some(reason).filter(|_| report.verdict == Verdict::Pass);
        let sentences: Vec<String> = [extent].iter().chain(&reason).map(|text| sentence(text.as_str())).collect();
        self.blocks.extend([format!("## {heading}"), sentences.join(" ")]);
        self.blocks.extend(report.notices.iter().map(|notice| format!("> **Note:** {}", sentence(notice.as_str()))));
    }

    /// `usual`, unless the user asked for everything or the page has to be shorter still.
    fn limit(&self, usual: usize) -> usize {
        if self.report.is_unabridged { self.most } else { usual.min(self.most) }
    }

    /// How many of `count` things stand in the open. One alone takes no more room than its fold would.
    fn open(&self, count: usize, usual: usize) -> usize {
        self.limit(if count == usual + 1 { count } else { usual }).min(count)
    }

    fn fold(&mut self, summary: &str, body: &str) {
        self.blocks.push(format!("<details><summary>{summary}</summary>\n\n{body}\n\n</details>"));
    }

    /// The first things as `write` gives them, and a count of the others.
    fn listed<T>(&self, things: &[T], write: impl FnOnce(&[T]) -> String) -> String {
        let shown = &things[..things.len().min(self.most)];
        let rest = left_out(things.len() - shown.len()).map(|note| format!("\n\n{note}"));
        write(shown) + &rest.unwrap_or_default()
    }

    fn place(&self, place: &Location) -> String {
        let shown = place.shown().render();
        match self.report.links.as_ref().and_then(|links| links.to(place)) {
            Some(url) => format!("[{shown}]({url})"),
            None => shown,
        }
    }

    /// The first `usual` of some parts of one row or finding, and a count of the others.
    fn some<T>(&self, parts: &[T], usual: usize, separator: &str, write: impl Fn(&T) -> String) -> String {
        let mut written: Vec<String> = parts.iter().take(self.limit(usual).max(1)).map(write).collect();
        written.extend((parts.len() > written.len()).then(|| format!("and {} more", parts.len() - written.len())));
        written.join(separator)
    }

    fn headline(&self, group: &Group<'_>) -> String {
        let places = self.some(&group.places(), PLACES, ", ", |place| self.place(place));
        let related = self.some(&group.related(), PLACES, "; ", |related| {
            format!("{}: {}", related.note, self.place(&related.location))
        });
        let related = if related.is_empty() { related } else { format!(" ({related})") };
        format!(
            "- **{}** `{}`: {}. In {places}{related}.",
            group.first.severity.as_str(),
            group.first.rule,
            group.statement()
        )
    }

    fn in_full(&mut self, groups: &[Group<'_>]) -> String {
        let mut lines = Vec::new();
        for group in groups {
            let (why, fix) = self.advised.news_of(group);
            let why = why.map(|why| format!("**Why:** {why}"));
            let advice: Vec<String> =
                why.into_iter().chain(fix.map(|fix| format!("**Fix:** {}", sentence(fix.as_str())))).collect();
            let headline = self.headline(group);
            lines.push(if advice.is_empty() { headline } else { format!("{headline}<br>\n  {}", advice.join(" ")) });
        }
        lines.join("\n")
    }

    fn findings(&mut self, heading: Option<&str>, groups: &[Group<'_>], usual: usize, what: &str) {
        let (open, folded) = Group::lead(groups, self.open(groups.len(), usual));
        if !open.is_empty() {
            self.blocks.extend(heading.map(|heading| format!("### {heading}")));
            let list = self.in_full(&open);
            self.blocks.push(list);
        }
        if !folded.is_empty() {
            let list = self.in_full(&folded[..folded.len().min(self.most)]);
            self.fold(&format!("{} more {what}", folded.len()), &self.listed(&folded, |_| list));
        }
    }

    fn brief(&mut self, summary: &str, groups: &[Group<'_>]) {
        if !groups.is_empty() {
            let lines =
                |groups: &[Group<'_>]| groups.iter().map(|group| self.headline(group)).collect::<Vec<_>>().join("\n");
            self.fold(summary, &self.listed(groups, lines));
        }
    }

    fn acceptance(&mut self, accept: &Acceptance) {
        let mut body = sentence(accept.how.as_str());
        if !accept.text.is_empty() {
            let entries: Vec<&str> = accept.text.trim_end().split("\n\n").collect();
            body += &self.listed(&entries, |entries| format!("\n\n```toml\n{}\n```", entries.join("\n\n")));
        }
        self.fold("How to accept what fails", &body);
    }

    fn changes(&mut self) {
        let rows = &self.outline.rows;
        let findings = self.outline.stopping.len() + self.outline.accepted.len() + self.outline.to_look_at.len();
        let usual = OPEN_ROWS.saturating_sub(2 * findings).max(FEWEST_OPEN_ROWS);
        let (open, folded) = rows.split_at(self.open(rows.len(), usual));
        if !open.is_empty() {
            self.blocks.push(self.rows(open, LINES, ENTRIES));
        }
        if !folded.is_empty() {
            let table = self.listed(folded, |rows| self.rows(rows, LINES, ENTRIES));
            self.fold(&format!("Also {}", Row::tally(folded)), &table);
        }
        let is_cut = |row: &&Row<'_>| {
            row.told.len() > self.limit(LINES) || row.told.iter().any(|told| told.is_longer_than(self.limit(ENTRIES)))
        };
        let cut: Vec<&Row<'_>> = rows.iter().take(self.most).filter(is_cut).take(OPEN_ROWS).collect();
        if !cut.is_empty() {
            self.fold("The long rows, with more of their entries", &self.rows(cut, FOLDED, FOLDED));
        }
        let moves: Vec<String> =
            self.report.moves().map(|(file, from)| format!("- {} was at {}", file.render(), from.render())).collect();
        if !moves.is_empty() {
            self.fold(
                &format!("{} moved", Message::count(moves.len(), "file")),
                &self.listed(&moves, |moves| moves.join("\n")),
            );
        }
    }

    fn rows<'r>(&self, rows: impl IntoIterator<Item = &'r Row<'r>>, lines: usize, entries: usize) -> String {
        let cells = |row: &Row<'_>| {
            [
                format!("{} {}", row.kind.as_str(), row.noun),
                self.some(&row.names, PLACES, "<br>", Safe::render),
                self.some(&row.told, lines, "<br>", |told| told.written(self.limit(entries).max(1))),
                self.some(&row.places, PLACES, "<br>", |place| self.place(place)),
            ]
        };
        table(["Change", "Name", "What", "Where"], rows.into_iter().map(cells))
    }

    /// A table under a heading, with all but its first rows folded.
    fn section<T, const N: usize>(
        &mut self,
        heading: &str,
        header: [&str; N],
        things: &[T],
        cells: impl Fn(&T) -> [String; N],
    ) {
        let write = |things: &[T]| table(header, things.iter().map(&cells));
        let (open, folded) = things.split_at(self.open(things.len(), OPEN_ROWS));
        if !things.is_empty() {
            self.blocks.extend([format!("### {heading}"), write(open)]);
        }
        if !folded.is_empty() {
            self.fold(&format!("{} more", folded.len()), &self.listed(folded, write));
        }
    }

    fn servers(&mut self) {
        let servers: Vec<[String; 4]> = self.outline.servers().iter().map(|copies| self.server(copies)).collect();
        self.section("Servers", ["Grade", "Server", "Runs", "Where"], &servers, Clone::clone);
    }

    fn server(&self, copies: &[&Server]) -> [String; 4] {
        let server = copies[0];
        [
            format!("{} ({})", server.grade, server.score),
            Safe::join(server.scope.iter().chain([&server.name]), " > ").render(),
            if server.runs.as_str().is_empty() { "not in the config".to_owned() } else { server.runs.render() },
            self.some(copies, PLACES, "<br>", |copy| copy.file.render()),
        ]
    }

    fn advertised(&mut self) {
        let probed: Vec<_> =
            self.report.servers.iter().filter_map(|server| Some((&server.name, server.probe.as_ref()?))).collect();
        self.section("Probed", ["Server", "Answer"], &probed, |(name, probe)| {
            [name.render(), probe.described().to_string()]
        });
        // Not `render`, which would cut a passage short.
        let mark = |op, text: &Safe| match op {
            Op::Same => format!("` {text} `"),
            Op::Removed => format!("<del>` {text} `</del>"),
            Op::Added => format!("<ins>**` {text} `**</ins>"),
        };
        let cells = |copies: &Vec<&DefinitionChange>| {
            let change = copies[0];
            let edits = change.edits.iter().map(|edit| format!("{}: {}", edit.field.render(), edit.described(mark)));
            let what: Vec<String> = edits.chain(change.note().map(|note| note.to_string())).collect();
            [
                change.kind.as_str().to_owned(),
                format!("{} {}", change.r#type, change.primitive.render()),
                what.join("<br>"),
                Message::list(&Outline::names_of(copies)).to_string(),
            ]
        };
        self.section(
            "What the servers advertise",
            ["Change", "Definition", "Words", "Server"],
            &self.outline.definitions,
            cells,
        );
    }

    fn owasp(&mut self) {
        let rows = Owasp::ALL.map(|(category, name)| {
            let rules = RULES.iter().filter(|rule| rule.owasp == category && !rule.properties.needs_comparison);
            let count = |id: &str| self.report.unsuppressed().filter(|finding| finding.rule == id).count();
            let found: Vec<String> = rules
                .clone()
                .filter(|rule| count(rule.id) > 0)
                .map(|rule| format!("`{}` ({})", rule.id, count(rule.id)))
                .collect();
            let none = if rules.count() == 0 { "no rule covers this" } else { "none" };
            [format!("{} {name}", category.id()), if found.is_empty() { none.to_owned() } else { found.join(", ") }]
        });
        let caveat =
            "These are findings in configs, as evidence for a review. They do not show that a category is met.";
        self.fold("OWASP MCP Top 10", &format!("{}\n\n{caveat}", table(["Category", "Findings"], rows)));
    }
}

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    // A bar ends a cell even within a code span. A backslash before it must not undo its escape.
    let cell = |text: String| text.replace("\\|", "\\ |").replace('|', "\\|");
    let line = |cells: [String; N]| format!("| {} |", cells.join(" | "));
    let mut lines = vec![line(header.map(str::to_owned)), format!("|{}", "---|".repeat(N))];
    lines.extend(rows.into_iter().map(|row| line(row.map(cell))));
    lines.join("\n")
}

//! The inventory for a terminal.

use std::cmp::Reverse;

use anstyle::{AnsiColor, Style};

use crate::analysis::advisory::Exposed;
use crate::base::Sorting as _;
use crate::base::text::{Message, Safe};
use crate::inventory::census::{Census, Component, ComponentName, Counts, Shift, Trend, Use};
use crate::inventory::concerns;
use crate::report::sentence;

/// How long a table is, unless the user asks for everything.
const ROWS: usize = 15;
/// A longer cell pushes the rest of its own row aside, and no other.
const WIDEST_COLUMN: usize = 56;

struct Page {
    text: String,
    most_rows: usize,
    with_colour: bool,
}

pub(super) fn render(census: &Census, is_unabridged: bool, with_colour: bool) -> String {
    let mut page = Page { text: String::new(), most_rows: if is_unabridged { usize::MAX } else { ROWS }, with_colour };
    match &census.package {
        Some(package) => page.uses(census, package),
        None => page.overview(census),
    }
    census.trend.iter().for_each(|trend| page.trend(trend));
    // What was not read is never shortened.
    let unread =
        census.repositories.iter().filter_map(|each| Some([each.name.to_string(), each.problem.as_ref()?.to_string()]));
    page.whole_table("Not read in full", Vec::from_iter(unread));
    for notice in census.gaps.iter().chain(&census.notices) {
        page.text += &format!("note: {}\n", sentence(notice.as_str()));
    }
    page.summary(census);
    page.text
}

impl Page {
    fn paint(&self, style: Style, text: &str) -> String {
        if self.with_colour { format!("{style}{text}{style:#}") } else { text.to_owned() }
    }

    fn table<const N: usize>(&mut self, title: &str, mut rows: Vec<[String; N]>) {
        let hidden = rows.len().saturating_sub(self.most_rows);
        rows.truncate(self.most_rows);
        self.whole_table(title, rows);
        if hidden > 0 {
            self.text.pop();
            self.text += &format!("  and {hidden} more, which `--all` lists\n\n");
        }
    }

    fn whole_table<const N: usize>(&mut self, title: &str, rows: Vec<[String; N]>) {
        if rows.is_empty() {
            return;
        }
        let width = |column: usize| {
            rows.iter().map(|row| row[column].chars().count()).filter(|width| *width <= WIDEST_COLUMN).max()
        };
        let widths: [usize; N] = std::array::from_fn(|column| width(column).unwrap_or_default());
        self.text += &(self.paint(Style::new().bold(), title) + "\n");
        for row in &rows {
            let cells = row.iter().zip(widths).filter(|(cell, width)| *width > 0 || !cell.is_empty());
            let line: String = cells.map(|(cell, width)| format!("  {cell:width$}")).collect();
            self.text += &format!("{}\n", line.trim_end());
        }
        self.text += "\n";
    }

    fn overview(&mut self, census: &Census) {
        let concerns = concerns::of(census).into_iter().map(|concern| {
            let names = Vec::from_iter(concern.repositories.into_iter().cloned());
            let places = if names.len() > 2 { repositories(names.len()) } else { Message::list(&names).to_string() };
            [concern.severity.as_str().to_owned(), format!("{}, in {places}", concern.title)]
        });
        self.table("Needs attention", concerns.collect());
        for of_kind in census.components.chunk_by(|a, b| a.kind == b.kind) {
            let mut most_used = Vec::from_iter(of_kind);
            most_used.sort_by_cached_key(|component| Reverse(component.count_repositories()));
            let title = of_kind.first().map(|first| first.kind.counted(of_kind.len())).unwrap_or_default();
            self.table(title.as_str(), most_used.into_iter().map(component_row).collect());
        }
        let mut worst = Vec::from_iter(census.repositories.iter().filter(|each| each.counts != Counts::default()));
        worst.order_by_key(|repository| Reverse(repository.counts));
        let rows = worst.into_iter().map(|each| {
            [each.name.to_string(), findings(each.counts), if each.archived { "archived" } else { "" }.to_owned()]
        });
        self.table("Repositories with findings, the worst first", rows.collect());
    }

    fn uses(&mut self, census: &Census, package: &Safe) {
        if census.components.is_empty() {
            self.text += &format!("No repository that was read uses `{package}`\n\n");
        }
        for component in &census.components {
            let mut uses = Vec::from_iter(&component.uses);
            uses.order_by_key(|used| Reverse(used.exposed()));
            let title = format!(
                "{} {}, in {}",
                component.kind.noun(),
                component.id,
                repositories(component.count_repositories())
            );
            self.whole_table(&title, uses.into_iter().map(use_row).collect());
        }
    }

    fn trend(&mut self, trend: &Trend) {
        let row = |word: &str, what: String| [word.to_owned(), what];
        let shift =
            |each: &Shift| format!("{}: {}, from {}", each.repository, findings(each.after), findings(each.before));
        let component = |each: &ComponentName| format!("{} {}", each.kind.noun(), each.id);
        let mut rows: Vec<[String; 2]> = trend.worse.iter().map(|each| row("worse", shift(each))).collect();
        rows.extend(trend.better.iter().map(|each| row("better", shift(each))));
        for (word, components, names) in [
            ("new", &trend.new_components, &trend.new_repositories),
            ("gone", &trend.gone_components, &trend.gone_repositories),
        ] {
            rows.extend(
                components
                    .iter()
                    .map(component)
                    .chain(names.iter().map(|name| format!("repository {name}")))
                    .map(|what| row(word, what)),
            );
        }
        if rows.is_empty() {
            self.text += &format!("Nothing is new, gone, better or worse since {}\n\n", trend.since);
        }
        let [new, gone] = [
            trend.new_components.len() + trend.new_repositories.len(),
            trend.gone_components.len() + trend.gone_repositories.len(),
        ];
        self.table(
            &format!(
                "Since {}: {} worse, {} better, {new} new, {gone} gone",
                trend.since,
                trend.worse.len(),
                trend.better.len()
            ),
            rows,
        );
    }

    fn summary(&mut self, census: &Census) {
        let totals = census.totals();
        let (word, colour) =
            if census.complete { ("complete", AnsiColor::Green) } else { ("incomplete", AnsiColor::Red) };
        let mut parts = vec![repositories(totals.repositories)];
        parts.extend(census.shards.iter().filter(|_| census.complete).map(|shard| format!("shard {}", shard.shown())));
        if totals.pinned + totals.unpinned > 0 {
            parts.push(format!("{} of {} uses pinned", totals.pinned, totals.pinned + totals.unpinned));
        }
        parts.extend(census.package.is_none().then(|| findings(totals.findings)));
        self.text += &format!("{}: {}\n", self.paint(colour.on_default().bold(), word), parts.join("; "));
    }
}

fn repositories(count: usize) -> String {
    format!("{count} {}", if count == 1 { "repository" } else { "repositories" })
}

fn findings(counts: Counts) -> String {
    let some = counts.by_severity().filter(|(_, count)| *count > 0);
    let parts: Vec<String> = some.map(|(severity, count)| format!("{count} {}", severity.as_str())).collect();
    if parts.is_empty() { "no findings".to_owned() } else { parts.join(", ") }
}

fn component_row(component: &Component) -> [String; 4] {
    let (pinned, unpinned) = (component.count_uses(true), component.count_uses(false));
    [
        component.id.to_string(),
        repositories(component.count_repositories()),
        if pinned + unpinned == 0 { String::new() } else { format!("{pinned} of {} pinned", pinned + unpinned) },
        Vec::from_iter(component.capabilities.iter().map(|capability| capability.as_str())).join(", "),
    ]
}

fn use_row(used: &Use) -> [String; 5] {
    let version = match (used.version.as_ref().or(used.range.as_ref()), used.pinned) {
        (Some(version), Some(false)) => format!("{version} (not pinned)"),
        (None, Some(false)) => "not pinned".to_owned(),
        (version, _) => version.map(Safe::to_string).unwrap_or_default(),
    };
    let verdict = |status: Exposed| {
        let ids = used.advisories.iter().filter(|advisory| advisory.status == status).map(|advisory| &advisory.id);
        let ids = Safe::join(ids, ", ");
        (!ids.as_str().is_empty()).then(|| format!("{} by {ids}", status.as_str()))
    };
    let verdicts = Vec::from_iter(
        [Exposed::Affected, Exposed::PossiblyAffected, Exposed::NotAffected].into_iter().filter_map(verdict),
    );
    let verdict = if verdicts.is_empty() && used.pinned.is_some() {
        "no advisory is known".to_owned()
    } else {
        verdicts.join("; ")
    };
    [used.repository.to_string(), used.file.to_string(), used.name.to_string(), version, verdict]
}

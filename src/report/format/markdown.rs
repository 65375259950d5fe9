//! The report for a pull request. Scanned text stands only within code spans, where it cannot
//! mention, link or load anything, and never at the start of a line.

use std::collections::HashSet;

use crate::base::text::{Message, Part as _, Safe, message};
use crate::gate::{Status, Verdict};
use crate::listing::Op;
use crate::report::wording::sentence;
use crate::report::{Change, DefinitionChange, Finding, Report};
use crate::rule::{Owasp, RULES};

/// At most `bytes` long: each list keeps its first items, which are the worst, and counts the rest.
pub(crate) fn render(report: &Report, bytes: usize) -> String {
    let mut most = report
        .findings
        .len()
        .max(report.fixed.len())
        .max(report.changes.len() + report.files.len())
        .max(report.servers.len())
        .max(report.definitions.len());
    loop {
        let page = page(report, most);
        if page.len() <= bytes || most == 0 {
            return page;
        }
        most = (most / 2).min(most.saturating_mul(bytes) / page.len());
    }
}

fn left_out(items: usize, most: usize) -> Option<String> {
    (items > most).then(|| format!("…and {} more, which the job's log has.", items - most))
}

fn page(report: &Report, most: usize) -> String {
    let icon = match report.verdict {
        Verdict::Pass => "✅",
        Verdict::Fail => "❌",
        Verdict::Error => "⚠️",
    };
    let mut blocks = vec![format!("## {icon} mcplatch: {}", report.verdict_word().to_lowercase())];
    let compared = report.base.as_ref().map(|base| format!(" Compared with {}.", base.described())).unwrap_or_default();
    blocks.push(format!(
        "**{}** {}{compared}",
        sentence(report.verdict_reason().as_str()),
        sentence(report.totals().as_str())
    ));
    blocks.extend(report.notices.iter().map(|notice| format!("> **Note:** {}", sentence(notice.as_str()))));
    blocks.extend(if report.base.is_some() { changes(report, most) } else { servers(report, most) });

    blocks.extend(advertised(report, most));
    // The table of changes has said what each new server runs.
    let is_told = |finding: &&Finding| finding.explanation.properties.restates_change && !finding.blocking;
    let (restated, new): (Vec<&Finding>, Vec<&Finding>) = report.counted().partition(is_told);
    if !new.is_empty() {
        let mut explained = HashSet::new();
        blocks.push(if report.base.is_some() { "### New findings" } else { "### Findings" }.to_owned());
        blocks.extend(new.iter().take(most).map(|finding| in_full(finding, explained.insert(finding.rule))));
        blocks.extend(left_out(new.len(), most));
    }
    if let Some(accept) = &report.accept {
        let entries: Vec<&str> = accept.text.trim_end().split("\n\n").take(most).collect();
        blocks.push(format!(
            "<details><summary>How to accept what fails</summary>\n\n{}\n\n```toml\n{}\n```\n\n</details>",
            sentence(accept.how.as_str()),
            entries.join("\n\n")
        ));
    }
    blocks.extend(folded(&restated, "new server", "to look over", most));
    blocks.extend(folded(
        &report.with_status(Status::Existing).collect::<Vec<_>>(),
        "finding",
        "already in the base, and not counted",
        most,
    ));
    blocks.extend(folded(&report.with_status(Status::Fixed).collect::<Vec<_>>(), "finding", "fixed", most));
    blocks.extend(folded(
        &report.with_status(Status::Suppressed).collect::<Vec<_>>(),
        "finding",
        "suppressed by the policy",
        most,
    ));
    if report.base.is_none() && report.summary.files > 0 {
        blocks.extend(owasp(report));
    }
    blocks.join("\n\n") + "\n"
}

fn owasp(report: &Report) -> [String; 3] {
    let rows = Owasp::ALL.map(|(category, name)| {
        let rules = RULES.iter().filter(|rule| rule.owasp == category && !rule.properties.needs_comparison);
        let count = |id: &str| report.unsuppressed().filter(|finding| finding.rule == id).count();
        let found: Vec<String> = rules
            .clone()
            .filter(|rule| count(rule.id) > 0)
            .map(|rule| format!("`{}` ({})", rule.id, count(rule.id)))
            .collect();
        let none = if rules.count() == 0 { "no rule covers this" } else { "none" };
        [format!("{} {name}", category.id()), if found.is_empty() { none.to_owned() } else { found.join(", ") }]
    });
    let caveat = "These are findings in configs, as evidence for a review. They do not show that a category is met.";
    ["### OWASP MCP Top 10".to_owned(), table(["Category", "Findings"], &rows, rows.len()), caveat.to_owned()]
}

fn changes(report: &Report, most: usize) -> Vec<String> {
    let row = |change: &Change| {
        let mut what: Vec<String> = change
            .details
            .iter()
            .map(|detail| format!("{}: {}", detail.field.render(), detail.described(Safe::render)))
            .collect();
        if what.is_empty() {
            what.push(
                change.from.as_ref().map_or_else(|| runs(&change.runs), |from| format!("was named {}", from.render())),
            );
        }
        let name = Safe::join(change.scope.iter().chain(&change.server).chain(&change.setting), " > ");
        [change.kind.as_str().to_owned(), name.render(), what.join("<br>"), change.file.render()]
    };
    let moves = report.files.iter().filter_map(|file| {
        let from = file.moved_from.as_ref()?;
        Some(["moved".to_owned(), String::new(), format!("was at {}", from.render()), file.path.render()])
    });
    let rows: Vec<_> = report.changes.iter().map(row).chain(moves).collect();
    if rows.is_empty() {
        return vec!["No server has changed.".to_owned()];
    }
    vec!["### What changed".to_owned(), table(["Change", "Name", "What", "File"], &rows, most)]
}

fn advertised(report: &Report, most: usize) -> Vec<String> {
    // Not `render`, which would cut a passage short.
    let mark = |op, text: &Safe| match op {
        Op::Same => format!("` {text} `"),
        Op::Removed => format!("<del>` {text} `</del>"),
        Op::Added => format!("<ins>**` {text} `**</ins>"),
    };
    let row = |change: &DefinitionChange| {
        let edits = change.edits.iter().map(|edit| format!("{}: {}", edit.field.render(), edit.described(mark)));
        let what: Vec<String> = edits.chain(change.note().map(|note| note.to_string())).collect();
        [
            change.kind.as_str().to_owned(),
            format!("{} {}", change.r#type, change.primitive.render()),
            what.join("<br>"),
            change.server.render(),
        ]
    };
    let rows: Vec<_> = report.definitions.iter().map(row).collect();
    let probed: Vec<_> = report
        .servers
        .iter()
        .filter_map(|server| Some([server.name.render(), server.probe.as_ref()?.described().to_string()]))
        .collect();
    let mut blocks = Vec::new();
    if !probed.is_empty() {
        blocks.extend(["### Probed".to_owned(), table(["Server", "Answer"], &probed, most)]);
    }
    if !rows.is_empty() {
        blocks.extend([
            "### What the servers advertise".to_owned(),
            table(["Change", "Definition", "Words", "Server"], &rows, most),
        ]);
    }
    blocks
}

fn servers(report: &Report, most: usize) -> Vec<String> {
    let row = |server: &crate::report::Server| {
        [
            format!("{} ({})", server.grade, server.score),
            Safe::join(server.scope.iter().chain([&server.name]), " > ").render(),
            runs(&server.runs),
            server.file.render(),
        ]
    };
    let rows: Vec<_> = report.servers.iter().map(row).collect();
    if rows.is_empty() {
        Vec::new()
    } else {
        vec!["### Servers".to_owned(), table(["Grade", "Server", "Runs", "File"], &rows, most)]
    }
}

fn runs(runs: &Safe) -> String {
    if runs.as_str().is_empty() { "not in the config".to_owned() } else { runs.render() }
}

fn table<const N: usize>(header: [&str; N], rows: &[[String; N]], most: usize) -> String {
    // A bar ends a cell even within a code span. A backslash before it must not undo its escape.
    let cell = |text: &String| text.replace("\\|", "\\ |").replace('|', "\\|");
    let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
    let mut lines = vec![line(header.map(str::to_owned).to_vec()), format!("|{}", "---|".repeat(N))];
    lines.extend(rows.iter().take(most).map(|row| line(row.iter().map(cell).collect())));
    lines.extend(left_out(rows.len(), most).map(|note| format!("\n{note}")));
    lines.join("\n")
}

fn headline(finding: &Finding) -> Message {
    let place = Safe::join([&finding.location.source.0, &Safe::formatted(finding.location.line)], ":");
    message!("- **{}** {} at {}", finding.severity.as_str(), Safe::own(finding.rule), place)
}

fn in_full(finding: &Finding, with_reason: bool) -> String {
    let why = if with_reason { format!("<br>\n  **Why:** {}", finding.explanation.why) } else { String::new() };
    format!("{}: {}.{why}<br>\n  **Fix:** {}", headline(finding), finding.message, sentence(finding.help.as_str()))
}

fn folded(findings: &[&Finding], noun: &'static str, what: &str, most: usize) -> Option<String> {
    let lines = findings.iter().take(most).map(|finding| format!("{}: {}.", headline(finding), finding.message));
    let lines: Vec<String> = lines.chain(left_out(findings.len(), most).map(|note| format!("- {note}"))).collect();
    let summary = format!("{} {what}", Message::count(findings.len(), noun));
    (!findings.is_empty())
        .then(|| format!("<details><summary>{summary}</summary>\n\n{}\n\n</details>", lines.join("\n")))
}

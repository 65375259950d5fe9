//! One row for each use, and one for each repository that has none.

use std::collections::HashMap;

use crate::analysis::advisory::Exposed;
use crate::base::text::Safe;
use crate::inventory::census::{Census, Component, Use};

const HEADER: [&str; 14] = [
    "repository", "commit", "status", "archived", "problem", "kind", "id", "name", "file", "version", "pinned",
    "capabilities", "exposure", "advisories",
];

pub(super) fn render(census: &Census) -> String {
    let mut uses: HashMap<&Safe, Vec<(&Component, &Use)>> = HashMap::new();
    for component in &census.components {
        component.uses.iter().for_each(|used| uses.entry(&used.repository).or_default().push((component, used)));
    }
    let mut text = line(&HEADER);
    for repository in &census.repositories {
        let problem = repository.problem.as_ref().map_or("", |problem| problem.as_str());
        let commit = repository.commit.as_ref().map_or("", Safe::as_str);
        let start =
            [repository.name.as_str(), commit, repository.status.as_str(), yes_or_no(repository.archived), problem];
        let own = uses.remove(&repository.name).unwrap_or_default();
        if own.is_empty() && (census.package.is_none() || !repository.status.is_whole()) {
            text += &line(&start);
        }
        for (component, used) in own {
            let capabilities = Vec::from_iter(used.capabilities.iter().map(|capability| capability.as_str())).join(" ");
            let advisories = used.advisories.iter().filter(|advisory| advisory.status != Exposed::NotAffected);
            let advisories = Safe::join(advisories.map(|advisory| &advisory.id), " ");
            let rest = [
                component.kind.noun(),
                component.id.as_str(),
                used.name.as_str(),
                used.file.as_str(),
                used.version.as_ref().or(used.range.as_ref()).map_or("", Safe::as_str),
                used.pinned.map_or("", yes_or_no),
                &capabilities,
                used.exposed().map_or("", Exposed::as_str),
                advisories.as_str(),
            ];
            text += &line(&[&start[..], &rest].concat());
        }
    }
    for notice in census.gaps.iter().chain(&census.notices) {
        text += &line(&["", "", "notice", "", notice.as_str()]);
    }
    // Excel takes a file for UTF-8 only if it has a byte order mark, which other readers are better off without.
    if text.is_ascii() { text } else { format!("\u{feff}{text}") }
}

fn yes_or_no(value: bool) -> &'static str {
    if value { "yes" } else { "no" }
}

fn line(cells: &[&str]) -> String {
    let padded = cells.iter().copied().chain(std::iter::repeat("")).take(HEADER.len());
    Vec::from_iter(padded.map(cell)).join(",") + "\n"
}

/// A spreadsheet runs a cell that starts like a formula, and turns `1.10` into a number and `3-4` into a date. An apostrophe keeps them text.
fn cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = text.parse::<f64>().is_ok_and(|_| text.contains(|c: char| c.is_ascii_digit()));
    let is_date = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit() || b"-/:".contains(&byte));
    format!("\"{}{}\"", if is_formula || is_number || is_date { "'" } else { "" }, text.replace('"', "\"\""))
}

//! Suggested changes, as one review of a pull request.

use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::github::JSON;
use super::{Failure, GitHub};
use crate::base::text::Digest;
use crate::gate::Status;
use crate::report::{Finding, Report, Suggestion, sentence};

#[derive(Deserialize)]
struct ChangedFile {
    filename: String,
    patch: Option<String>,
}

#[derive(Deserialize)]
struct ReviewComment {
    body: Option<String>,
}

impl GitHub {
    /// Offers the edit of each new finding that has one, unless it was offered before. `head` is the pull request's commit.
    pub(crate) fn suggest(&self, pull_request: u64, head: &str, report: &Report) -> Result<(), Failure> {
        let new = report.findings.iter().filter(|finding| finding.status == Status::New);
        let offers: Vec<(&Finding, &Suggestion)> =
            new.filter_map(|finding| Some((finding, finding.repair.as_ref()?.suggestion.as_ref()?))).collect();
        if offers.is_empty() {
            return Ok(());
        }
        let files: Vec<ChangedFile> = self.every_page(&format!("pulls/{pull_request}/files"))?;
        let earlier: Vec<ReviewComment> = self.every_page(&format!("pulls/{pull_request}/comments"))?;
        let comment = |(finding, suggestion): (&Finding, &Suggestion)| {
            let marker = format!("<!-- mcplatch-fix {} -->", finding.id);
            let is_offered =
                earlier.iter().any(|comment| comment.body.as_ref().is_some_and(|body| body.starts_with(&marker)));
            let file = files
                .iter()
                .find(|file| file.filename == finding.location.source.0.as_str())
                .filter(|_| !is_offered)?;
            let first = place_in(file.patch.as_ref()?, suggestion)?;
            let rotate = if finding.explanation.properties.mend == crate::rule::Mend::Variable {
                " Rotate the credential too: git keeps it."
            } else {
                ""
            };
            let summary = sentence(finding.repair.as_ref()?.summary.as_str());
            let body = format!(
                "{marker}\n**mcplatch** `{}`: {summary}{rotate}\n\n```suggestion\n{}```\n",
                finding.rule, suggestion.new_lines
            );
            let mut comment = json!({"path": file.filename, "line": first + suggestion.old_lines.len() - 1, "side": "RIGHT", "body": body});
            if suggestion.old_lines.len() > 1 {
                (comment["start_line"], comment["start_side"]) = (json!(first), json!("RIGHT"));
            }
            Some(comment)
        };
        let comments: Vec<Value> = offers.into_iter().filter_map(comment).collect();
        if comments.is_empty() {
            return Ok(());
        }
        // With no event and body, the review would stay pending and unseen.
        let review = json!({"commit_id": head, "event": "COMMENT", "body": "`mcplatch fix --write` makes these edits too.", "comments": comments});
        self.send(&Method::POST, &self.url(&format!("pulls/{pull_request}/reviews")), JSON, Some(&review)).map(drop)
    }
}

/// Where the old lines start within one hunk. They are found by their text: a test merge numbers them differently from the head.
fn place_in(patch: &str, suggestion: &Suggestion) -> Option<usize> {
    let mut hunks: Vec<(usize, Vec<Digest>)> = Vec::new();
    for line in patch.lines() {
        if let Some(header) = line.strip_prefix("@@ ") {
            hunks.push((header.split_once('+')?.1.split([',', ' ']).next()?.parse().ok()?, Vec::new()));
        } else if let Some(text) = line.strip_prefix(['+', ' ']) {
            hunks.last_mut()?.1.push(Digest::of_parts([text]));
        }
    }
    let places = hunks.iter().flat_map(|(start, lines)| (*start..).zip(lines.windows(suggestion.old_lines.len())));
    let places: Vec<usize> =
        places.filter(|(_, lines)| *lines == suggestion.old_lines).map(|(start, _)| start).collect();
    if let [only] = places.as_slice() {
        Some(*only)
    } else {
        places.into_iter().find(|start| *start == suggestion.first_line)
    }
}

//! A server's score and grade.

use std::collections::HashMap;

use crate::base::Severity;
use crate::gate::{Judged, Status};
use crate::model::ItemId;

/// By server: the severities that count against it.
pub(super) struct Scores<'a>(HashMap<ItemId<'a>, Vec<Severity>>);

impl<'a> Scores<'a> {
    pub(super) fn of(findings: &'a [Judged]) -> Self {
        let mut scores: HashMap<_, Vec<_>> = HashMap::new();
        for Judged { finding, .. } in
            findings.iter().filter(|judged| matches!(judged.status, Status::New | Status::Existing))
        {
            if let Some(server) = finding.server().filter(|_| !finding.rule.properties.needs_comparison) {
                scores.entry(server.id()).or_default().push(finding.severity);
            }
        }
        Self(scores)
    }

    pub(super) fn score_and_grade(&self, server: ItemId<'a>) -> (u8, char) {
        let severities = self.0.get(&server).map_or(&[][..], Vec::as_slice);
        let cost = |severity: &Severity| match severity {
            Severity::Critical => 40,
            Severity::High => 20,
            Severity::Medium => 10,
            Severity::Low => 5,
        };
        // One critical finding leaves 60, so it caps the grade at D.
        let score = severities.iter().map(cost).fold(100, u8::saturating_sub);
        (
            score,
            [(90, 'A'), (80, 'B'), (70, 'C'), (60, 'D')]
                .iter()
                .find(|(least, _)| score >= *least)
                .map_or('F', |(_, grade)| *grade),
        )
    }
}

//! A server's score and grade.

use std::collections::HashMap;

use crate::client::Server;
use crate::finding::Severity;
use crate::gate::{Judged, Status};

/// By a server's place in memory: the severities that count against it.
pub(super) struct Scores(HashMap<usize, Vec<Severity>>);

impl Scores {
    pub(super) fn of(findings: &[Judged<'_>]) -> Self {
        let mut scores: HashMap<_, Vec<_>> = HashMap::new();
        for Judged { reported, .. } in
            findings.iter().filter(|judged| matches!(judged.status, Status::New | Status::Existing))
        {
            if let Some(server) = reported.server.filter(|_| !reported.rule.needs_base()) {
                scores.entry(std::ptr::from_ref(server).addr()).or_default().push(reported.finding.severity);
            }
        }
        Self(scores)
    }

    pub(super) fn score_and_grade(&self, server: &Server) -> (u8, char) {
        let severities = self.0.get(&std::ptr::from_ref(server).addr()).map_or(&[][..], Vec::as_slice);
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

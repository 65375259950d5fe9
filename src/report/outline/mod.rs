//! The report as a person reads it: one row and one finding for each thing, the worst first.

mod gather;
mod group;
mod row;

pub(super) use group::Group;
pub(super) use row::Row;

use std::collections::BTreeMap;

use super::{DefinitionChange, Finding, ItemType, Report, Server};
use crate::base::Severity;
use crate::base::text::Safe;
use crate::gate::{Status, Verdict};
use crate::rule::Counts;

pub(super) struct Outline<'a> {
    pub(super) report: &'a Report,
    /// What fails the scan, or leaves it without a verdict.
    pub(super) stopping: Vec<Group<'a>>,
    /// What would fail it, but for a review.
    pub(super) accepted: Vec<Group<'a>>,
    /// The other new findings from medium up.
    pub(super) to_look_at: Vec<Group<'a>>,
    pub(super) low: Vec<Group<'a>>,
    /// What the base has too, what the policy suppresses and what is fixed, each with the words for it.
    pub(super) settled: [(&'static str, Vec<Group<'a>>); 3],
    pub(super) rows: Vec<Row<'a>>,
    /// Each change of a definition, with its copies in other files.
    pub(super) definitions: Vec<Vec<&'a DefinitionChange>>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(report: &'a Report) -> Self {
        let stops = |finding: &Finding| {
            finding.blocking
                || (report.verdict == Verdict::Error && finding.explanation.properties.counts == Counts::AsNoVerdict)
        };
        let (stopping, rest): (Vec<_>, Vec<_>) =
            group::of(report.counted()).into_iter().partition(|group| stops(group.first));
        let (accepted, rest): (Vec<_>, Vec<_>) = rest.into_iter().partition(|group| group.first.accepted_by.is_some());
        let (low, to_look_at) = rest.into_iter().partition(|group| group.first.severity == Severity::Low);
        let settled = [
            ("already in the base, and not counted", Status::Existing),
            ("suppressed by the policy", Status::Suppressed),
            ("fixed", Status::Fixed),
        ];
        Self {
            report,
            stopping,
            accepted,
            to_look_at,
            low,
            settled: settled.map(|(words, status)| (words, group::of(report.with_status(status)))),
            rows: row::of(report),
            definitions: gather::alike(&report.definitions, |change| {
                (change.source, change.r#type, &change.primitive, &change.before, &change.after)
            }),
        }
    }

    /// The change touches nothing that an agent loads, so the base's findings are none of its reviewer's business.
    pub(super) fn is_uneventful(&self) -> bool {
        let report = self.report;
        report.base.is_some()
            && !report.has_news()
            && !report.is_unabridged
            && report.fixed.is_empty()
            && report.servers.iter().all(|server| server.probe.is_none())
    }

    /// Each server with its copies in other files, the worst first.
    pub(super) fn servers(&self) -> Vec<Vec<&'a Server>> {
        gather::alike(&self.report.servers, |server| (&server.scope, &server.name, &server.runs))
    }

    /// The names under which the `copies` of one change stand.
    pub(super) fn names_of(copies: &[&DefinitionChange]) -> Vec<Safe> {
        gather::distinct(copies.iter().map(|copy| copy.server.clone()), Safe::clone)
    }

    /// How many there are of each kind of item other than a server.
    pub(super) fn other_items(&self) -> Vec<(ItemType, usize)> {
        let mut counts = BTreeMap::new();
        self.report.items.iter().for_each(|item| *counts.entry(item.item).or_default() += 1);
        counts.into_iter().collect()
    }

    /// How many things `total` findings are about, where those that are `wanted` are the ones among them that are shown.
    pub(super) fn things(&self, total: usize, wanted: impl Fn(&Finding) -> bool) -> usize {
        let groups = [&self.stopping, &self.accepted, &self.to_look_at, &self.low].into_iter().flatten();
        total.saturating_sub(groups.filter(|group| wanted(group.first)).map(|group| group.all.len() - 1).sum())
    }
}

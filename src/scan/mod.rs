//! The scan, from paths to a report.

mod error;
mod paths;
mod request;
mod trees;

pub use error::Error;
pub(crate) use request::{Base, Request};

use crate::change::Comparison;
use crate::gate;
use crate::report::{Outcome, Report};
use crate::rule::{judge_changes, judge_configs};

/// The root of the tree that `request` scans.
pub(crate) fn root(request: &Request) -> Result<std::path::PathBuf, Error> {
    paths::locate(request).map(|located| located.root)
}

pub(crate) fn scan(request: &Request) -> Result<Report, Error> {
    let trees::Inventories { head, base, notices } = trees::read(request)?;

    // From here on, nothing is read: the report is a function of the two inventories.
    let comparison = base.as_ref().map(|(_, base)| Comparison::of(base, &head)).unwrap_or_default();
    let mut findings = judge_configs(&head);
    findings.extend(judge_changes(&comparison.changes));
    let base_findings = base.as_ref().map(|(_, base)| judge_configs(base)).unwrap_or_default();
    let findings = gate::compare(findings, base_findings, &comparison);

    Ok(Report::of(Outcome {
        verdict: gate::verdict(&findings, request.fail_on),
        fail_on: request.fail_on,
        head: &head,
        base: base.as_ref().map(|(origin, inventory)| (origin.clone(), inventory)),
        comparison: &comparison,
        findings,
        notices,
        with_snippets: request.with_snippets,
    }))
}

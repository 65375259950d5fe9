//! The scan, from paths to a report.

mod advisories;
mod error;
mod paths;
mod policies;
mod request;
mod side;
mod trees;

pub use error::Error;
pub(crate) use request::{Base, Request};

use crate::change::Comparison;
use crate::gate::{self, Gate};
use crate::report::{Outcome, Report};
use crate::rule::{Judge, identify};

/// The root of the tree that `request` scans.
pub(crate) fn root(request: &Request) -> Result<std::path::PathBuf, Error> {
    paths::locate(request).map(|located| located.root)
}

pub(crate) fn scan(request: &Request) -> Result<Report, Error> {
    let mut trees = trees::read(request)?;
    let policies = policies::load(request, &mut trees)?;
    let advisories = advisories::gather(request, &trees.head.inventory)?;
    let (terms, head, base) = (&policies.terms, &trees.head.inventory, trees.base.as_ref());

    // From here on, nothing is read: the report is a function of what has been.
    let comparison = base.map(|(_, base)| Comparison::of(&base.inventory, head)).unwrap_or_default();
    let [mut now, mut before] = [false, true].map(|is_base| Judge::new(terms, &advisories, is_base));
    now.configs(head);
    if let Some((_, base)) = base {
        now.changes(&comparison, &base.inventory);
        before.configs(&base.inventory);
    }
    policies.review(&mut now, &mut before);
    let [now, before] = [now, before].map(|mut judge| {
        identify(&mut judge.found);
        judge.found
    });
    let mut findings = gate::compare(now, before, &comparison);
    let spares_policy = base.is_some() && (!comparison.touches_configs || policies.is_from_head);
    let verdict = Gate { terms, today: policies.today, spares_policy }.decide(&mut findings);

    Ok(Report::of(Outcome {
        verdict,
        fail_on: terms.fail_on,
        head,
        base: base.map(|(origin, side)| (origin.clone(), &side.inventory)),
        comparison: &comparison,
        findings,
        acceptance: policies.how_to_accept(),
        notices: trees.notices.clone(),
        with_snippets: request.with_snippets,
    }))
}

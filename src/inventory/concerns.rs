//! What a reader of the inventory should look at first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::census::{Census, Component};
use crate::analysis::advisory::Exposed;
use crate::base::Severity;
use crate::base::Sorting as _;
use crate::base::text::{Message, Safe, message};
use crate::model::Capability;
use crate::report::ItemType;
use crate::rule::RULES;

/// One thing that is wrong in some repositories.
#[derive(Serialize)]
pub(super) struct Concern<'a> {
    pub(super) severity: Severity,
    pub(super) title: Message,
    pub(super) repositories: BTreeSet<&'a Safe>,
}

/// These answer a question that is asked of every inventory, so they are listed at any severity.
const ALWAYS_LISTED: [&str; 2] = ["toxic-combination", "floating-version"];
/// Advisories and what was not read have lines of their own.
const LISTED_OTHERWISE: [&str; 3] = ["known-vulnerable", "malicious-package", "unreadable-config"];

/// The worst first.
pub(super) fn of(census: &Census) -> Vec<Concern<'_>> {
    let unread = census.repositories.iter().filter(|each| !each.status.is_whole()).map(|each| &each.name);
    let is_unknown =
        |each: &&Component| each.kind == ItemType::Server && each.capabilities.contains(&Capability::Unknown);
    let unknown: Vec<&Component> = census.components.iter().filter(is_unknown).collect();
    let mut concerns = vec![
        Concern {
            severity: Severity::High,
            title: "Not read in full, so more may be there".into(),
            repositories: unread.collect(),
        },
        Concern {
            severity: Severity::Low,
            title: message!("The capabilities of {} are unknown", Message::count(unknown.len(), "server")),
            repositories: unknown.iter().flat_map(|each| &each.uses).map(|each| &each.repository).collect(),
        },
    ];
    concerns.extend(of_findings(census));
    concerns.extend(of_advisories(census));
    concerns.retain(|concern| !concern.repositories.is_empty());
    concerns.order_by_key(|concern| Reverse((concern.severity, concern.repositories.len())));
    concerns
}

fn of_findings(census: &Census) -> impl Iterator<Item = Concern<'_>> {
    let mut by_rule: BTreeMap<(&Safe, Severity), BTreeSet<&Safe>> = BTreeMap::new();
    for repository in &census.repositories {
        for finding in repository.findings.iter().filter(|finding| !LISTED_OTHERWISE.contains(&finding.rule.as_str())) {
            if finding.severity >= Severity::High || ALWAYS_LISTED.contains(&finding.rule.as_str()) {
                by_rule.entry((&finding.rule, finding.severity)).or_default().insert(&repository.name);
            }
        }
    }
    by_rule.into_iter().map(|((id, severity), repositories)| {
        // A saved inventory may come from a later version, which has more rules.
        let title = RULES.iter().find(|rule| rule.id == id.as_str()).map_or("Findings", |rule| rule.title);
        Concern { severity, title: message!("{} ({})", title, id), repositories }
    })
}

/// One for each package that is affected, and one for all that possibly are.
fn of_advisories(census: &Census) -> Vec<Concern<'_>> {
    let (mut concerns, mut possibly, mut unpinned) = (Vec::new(), Vec::new(), BTreeSet::new());
    for component in &census.components {
        let users = |status| component.uses.iter().filter(move |used| used.exposed() == Some(status));
        let advisories = || {
            users(Exposed::Affected).flat_map(|used| &used.advisories).filter(|each| each.status == Exposed::Affected)
        };
        if let Some(severity) = advisories().map(|advisory| advisory.severity).max() {
            let ids = Vec::from_iter(BTreeSet::from_iter(advisories().map(|advisory| advisory.id.clone())));
            let title = message!("{} is affected by {}", component.id, Message::list(&ids));
            concerns.push(Concern {
                severity,
                title,
                repositories: users(Exposed::Affected).map(|used| &used.repository).collect(),
            });
        }
        possibly.extend(users(Exposed::PossiblyAffected).next().map(|_| &component.id));
        unpinned.extend(users(Exposed::PossiblyAffected).map(|used| &used.repository));
    }
    let packages = match possibly.as_slice() {
        [only] => message!("{}", only),
        several => Message::count(several.len(), "package"),
    };
    let title = message!("Uses of {} are not pinned, and so possibly affected by an advisory", packages);
    concerns.push(Concern { severity: Severity::Medium, title, repositories: unpinned });
    concerns
}

//! Takes a hostile server's whole entry out of its file.

use std::collections::HashSet;

use super::operation::Operation;
use super::placed::Placed;
use super::{Edit, Proposal, Remedy};
use crate::base::Severity;
use crate::base::text::{Safe, Span, message};
use crate::model::{Config, Inventory, Item};
use crate::rule::{Finding, Mend};
use crate::source::document::Node;

/// `findings` are at the default severities. A heuristic never removes anything.
pub(crate) fn removals<'a, 'f>(
    findings: impl Iterator<Item = &'f Finding>,
    inventory: &'a Inventory,
) -> Vec<Proposal<'a>> {
    let is_hostile = |finding: &&Finding| {
        finding.severity == Severity::Critical
            && matches!(finding.rule.properties.mend, Mend::Removal | Mend::OtherPackage)
    };
    let mut seen = HashSet::new();
    let first_of_each = findings
        .filter(is_hostile)
        .filter(|finding| finding.found_in.path == finding.file.path)
        .filter(|finding| finding.server().is_none_or(|server| seen.insert(server.id())));
    let proposal = |placed: Placed<'a, 'f>| {
        let places = placed.server.map(|server| places(placed.config, server)).filter(|places| !places.is_empty());
        let edit = places.map(|places| Edit {
            summary: message!("remove it, for {}", Safe::own(placed.finding.rule.id)),
            operations: places.into_iter().map(Operation::Remove).collect(),
        });
        let edit = edit.ok_or_else(|| {
            message!("its {} finding is not in an entry of a list of servers", Safe::own(placed.finding.rule.id))
        });
        Proposal {
            config: placed.config,
            server: placed.server,
            kind: Remedy::Removal,
            spans: vec![placed.finding.span],
            edit,
        }
    };
    first_of_each.filter_map(|finding| Placed::of(finding, inventory)).map(proposal).collect()
}

/// The member or the item that each copy of the entry is.
fn places(config: &Config, server: &Item) -> Vec<Span> {
    let is_entry = |node: &Node| node.is_map() && server.entries.iter().any(|entry| entry.span == node.span);
    let mut places = Vec::new();
    for root in &config.documents {
        root.visit(&mut |node| {
            places.extend(node.members().iter().filter(|member| member.key.text == server.name.text && is_entry(&member.value)).map(|member| member.key.span));
            // `- name: {…}` goes as a whole.
            let wraps_entry = |item: &Node| matches!(item.members(), [only] if only.key.text == server.name.text && is_entry(&only.value));
            places.extend(node.items().iter().filter(|item| is_entry(item) || wraps_entry(item)).map(|item| item.span));
        });
    }
    places
}

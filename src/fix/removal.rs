//! Takes a hostile server's whole entry out of its file.

use std::collections::HashSet;

use super::operation::Operation;
use super::{Edit, Kind, Proposal};
use crate::client::{Config, Server};
use crate::document::Node;
use crate::finding::Severity;
use crate::rule::Reported;
use crate::text::{Safe, Span, listed, message};

/// `findings` are at the default severities. A heuristic never removes anything.
pub(crate) fn removals<'a>(findings: &[&Reported<'a>]) -> Vec<Proposal<'a>> {
    let is_hostile = |reported: &&&Reported<'a>| {
        reported.finding.severity == Severity::Critical
            && listed("pipe-to-shell suspicious-command malicious-package", reported.rule.id)
    };
    let mut seen = HashSet::new();
    let first_of_each = findings
        .iter()
        .filter(is_hostile)
        .filter(|reported| reported.server.is_none_or(|server| seen.insert(std::ptr::from_ref(server))));
    let proposal = |reported: &&Reported<'a>| {
        let places = reported.server.map(|server| places(reported.config, server)).filter(|places| !places.is_empty());
        let edit = places.map(|places| Edit {
            summary: message!("remove it, for {}", Safe::harmless(reported.rule.id)),
            operations: places.into_iter().map(Operation::Remove).collect(),
        });
        let edit = edit.ok_or_else(|| {
            message!("its {} finding is not in an entry of a list of servers", Safe::harmless(reported.rule.id))
        });
        Proposal {
            config: reported.config,
            server: reported.server,
            kind: Kind::Removal,
            spans: vec![reported.finding.span],
            edit,
        }
    };
    first_of_each.map(proposal).collect()
}

/// The member or the item that each copy of the entry is.
fn places(config: &Config, server: &Server) -> Vec<Span> {
    let is_entry = |node: &Node| node.is_map() && server.entries().iter().any(|entry| entry.span == node.span);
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

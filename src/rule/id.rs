use std::collections::HashMap;

use super::Reported;
use crate::client::Server;
use crate::text::{Digest, Hasher};

/// Gives each finding its id, from the rule, file, server and subject. Findings that share all four are numbered.
pub(crate) fn identify(findings: &mut [Reported<'_>]) {
    findings.sort_by_key(|each| (&each.config.path, each.finding.span, each.rule.id, each.finding.subject.exact));
    let mut occurrences = HashMap::with_capacity(findings.len());
    for reported in findings {
        let (scope, name) = reported.server.map(Server::key).unwrap_or_default();
        let mut hasher = Hasher::default();
        hasher
            .add(reported.rule.id)
            .add(&reported.config.path)
            .add(scope.unwrap_or_default())
            .add(name)
            .add(reported.finding.subject.public);
        let digest = hasher.finish();
        let earlier: u64 = *occurrences.entry(digest).and_modify(|count| *count += 1).or_default();
        reported.id =
            if earlier == 0 { digest } else { Digest::of_parts([digest.as_ref(), &earlier.to_be_bytes()]) }.hex(16);
    }
}

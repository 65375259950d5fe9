//! One finding with all its places.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::gather::{alike, distinct};
use crate::base::Sorting as _;
use crate::base::text::{Message, Part as _, Safe, message};
use crate::report::{Finding, Location, Related};

/// How many wordings of a fix are given. Each client has its own way to write a variable.
const MOST_FIXES: usize = 3;

/// Findings that say the same of the same thing.
#[derive(Clone)]
pub(in crate::report) struct Group<'a> {
    pub(in crate::report) first: &'a Finding,
    pub(super) all: Vec<&'a Finding>,
}

/// The worst first, and within a severity those of one rule together.
pub(super) fn of<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Group<'a>> {
    let groups = alike(findings, |finding| {
        // One script is often the hook of several events, and one line of front matter stands in many skills.
        let own_name = finding.setting.as_ref().map(Safe::render).unwrap_or_default();
        let statement = finding.message.as_str().replacen(&own_name, "", 1);
        (
            finding.rule, finding.severity, finding.status, finding.blocking, &finding.accepted_by, finding.item,
            statement,
        )
    });
    let mut groups: Vec<Group<'a>> = groups.into_iter().map(|all| Group { first: all[0], all }).collect();
    groups.order_by_key(|group| Reverse(group.first.severity));
    alike(groups, |group| (group.first.severity, group.first.rule)).into_iter().flatten().collect()
}

impl<'a> Group<'a> {
    /// The `room` groups to show first, and the others. Each rule gets a turn before any gets a second, so that none crowds out another.
    pub(in crate::report) fn lead(groups: &[Self], room: usize) -> (Vec<Self>, Vec<Self>) {
        let of_rules = groups.chunk_by(|a, b| (a.first.severity, a.first.rule) == (b.first.severity, b.first.rule));
        let mut turns: Vec<(usize, usize)> = of_rules.flat_map(|of_rule| 0..of_rule.len()).zip(0..).collect();
        turns.sort_unstable();
        let chosen: HashSet<usize> = turns.into_iter().take(room).map(|(_, at)| at).collect();
        let side = |is_chosen| {
            groups
                .iter()
                .enumerate()
                .filter(|(at, _)| chosen.contains(at) == is_chosen)
                .map(|(_, group)| group.clone())
                .collect()
        };
        (side(true), side(false))
    }

    pub(in crate::report) fn places(&self) -> Vec<&'a Location> {
        distinct(self.all.iter().map(|finding| &finding.location), |place| (&place.source, place.line))
    }

    pub(in crate::report) fn related(&self) -> Vec<&'a Related> {
        let all = self.all.iter().flat_map(|finding| &finding.related);
        distinct(all, |related| (&related.location.source, related.location.line))
    }

    /// What was found, of which further items it holds, and who accepted it.
    pub(in crate::report) fn statement(&self) -> Message {
        let names = distinct(self.all.iter().filter_map(|finding| finding.setting.as_ref()), |name| *name);
        let others: Vec<Safe> = names.into_iter().skip(1).cloned().collect();
        let mut statement = self.first.message.clone();
        if !others.is_empty() {
            statement = message!("{}; likewise {}", statement, Message::list(&others));
        }
        match &self.first.accepted_by {
            Some(approver) => message!("{}; accepted by {}", statement, approver),
            None => statement,
        }
    }

    /// What to do. Where that differs from file to file, each further wording names its file.
    pub(in crate::report) fn fix(&self) -> Message {
        let wordings = distinct(&self.all, |finding| &finding.help).into_iter().take(MOST_FIXES).skip(1);
        wordings.fold(self.first.help.clone(), |fix, other| {
            let shared = self.first.help.as_str().rsplit_once(", and ").map(|(start, _)| format!("{start}, and "));
            message!(
                "{}; in {}, {}",
                fix,
                other.location.source.0,
                other.help.without_start(&shared.unwrap_or_default())
            )
        })
    }
}

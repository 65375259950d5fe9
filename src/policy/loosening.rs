//! How one policy lets through what another did not.

use std::collections::{BTreeSet, HashMap, HashSet};

use jiff::civil::Date;

use super::hosts::Hosts;
use super::{KnownRule, Pattern, Policy, ProxyRule, Set, Target, leniency};
use crate::base::Severity;
use crate::base::text::{Message, Safe, Span, message};
use crate::model::{Capabilities, Capability};

pub(crate) struct Loosening {
    /// A clause: "trusts the host `a.example`".
    pub(crate) what: Message,
    /// In the new file; its start for something that is gone.
    pub(crate) span: Span,
}

fn span_of<T>(set: Option<&Set<T>>) -> Span {
    set.map_or(Span::at(0), |set| set.span)
}

fn added<'a>(old: &'a [Set<Pattern>], new: &'a [Set<Pattern>]) -> impl Iterator<Item = (&'a str, Span)> {
    let known: HashSet<&str> = old.iter().map(|set| set.value.as_str()).collect();
    new.iter().map(|set| (set.value.as_str(), set.span)).filter(move |(text, _)| !known.contains(text))
}

/// An entry may be a pasted URL, with its password.
pub(crate) fn show_entry(entry: &str) -> Safe {
    let (kind, name) = entry.split_at(entry.find(':').map_or(0, |colon| colon + 1));
    Safe::join([&Safe::name(kind), &crate::base::secret::mask_path(name)], "")
}

pub(crate) fn loosenings(old: &Policy, new: &Policy, rules: &[KnownRule]) -> Vec<Loosening> {
    let mut found = Vec::new();
    let mut add = |what, span| found.push(Loosening { what, span });
    let [was, is] = [old, new].map(|policy| policy.fail_on.as_ref().map_or(Some(Severity::High), |set| set.value));
    if leniency(is) > leniency(was) {
        let [was, is] = [was, is].map(|threshold| threshold.map_or("never", Severity::as_str));
        add(message!("moves `fail-on` from {} to {}", was, is), span_of(new.fail_on.as_ref()));
    }
    let [was_strict, is_strict] = [old, new].map(|policy| policy.strict.as_ref().is_some_and(|set| set.value));
    if was_strict && !is_strict {
        add("turns `strict` off".into(), span_of(new.strict.as_ref()));
    }
    let mut hosts = Hosts::default();
    hosts.add(old.allow_hosts.iter().map(|set| &set.value));
    for host in new.allow_hosts.iter().filter(|host| hosts.covering(host.value.as_str()).is_none()) {
        add(message!("trusts the host {}", Safe::name(host.value.as_str())), host.span);
    }
    added(&old.exclude, &new.exclude)
        .for_each(|(pattern, span)| add(message!("excludes {}", Safe::path(pattern)), span));
    match (&old.approved, &new.approved) {
        (Some(_), None) => add("drops the `approved` list".into(), Span::at(0)),
        (Some(old), Some(new)) => {
            added(old, new).for_each(|(pattern, span)| add(message!("approves {}", show_entry(pattern)), span))
        }
        (None, _) => {}
    }
    added(&new.denied, &old.denied)
        .for_each(|(pattern, _)| add(message!("no longer denies {}", show_entry(pattern)), Span::at(0)));
    let approvers: HashSet<String> = old.approvers.iter().map(|set| set.value.key()).collect();
    for set in new.approvers.iter().filter(|set| !approvers.contains(&set.value.key())) {
        add(message!("makes {} an approver", set.value.shown()), set.span);
    }
    for rule in rules {
        let [was, is] =
            [old, new].map(|policy| policy.severities.iter().find(|(id, _)| *id == rule.id).map(|(_, set)| set));
        let worst = if was_strict { rule.worst_if_strict } else { rule.worst };
        if (was.is_some() || is.is_some())
            && is.map_or(Some(rule.least), |set| set.value) < was.map_or(Some(worst), |set| set.value)
        {
            let level = is.map_or("its default", |set| set.value.map_or("off", Severity::as_str));
            add(message!("lowers {} to {}", Safe::own(rule.id), level), span_of(is));
        }
    }
    lost_capabilities(old, new).into_iter().for_each(|(what, span)| add(what, span));
    let mut last_days: HashMap<&Target, Date> = HashMap::new();
    for ignore in &old.ignores {
        let last_day = last_days.entry(&ignore.target).or_insert(Date::MIN);
        *last_day = ignore.last_day().max(*last_day);
    }
    for ignore in &new.ignores {
        // Keeping an ignore to one repository only narrows it.
        let everywhere = Target { repository: None, ..ignore.target.clone() };
        let verb = match last_days.get(&ignore.target).max(last_days.get(&everywhere)) {
            Some(last_day) if ignore.last_day() <= *last_day => continue,
            Some(_) => "prolongs",
            None => "adds",
        };
        let target: Vec<Safe> = ignore.target.parts().filter(|part| !part.is_empty()).map(Safe::name).collect();
        add(message!("{} an ignore for {}", verb, Message::list(&target)), ignore.span);
    }
    if old.is_locked && (!new.is_locked || (new.allows_ignores && !old.allows_ignores)) {
        add("unlocks the policy".into(), Span::at(0));
    }
    if loosens_proxy(old, new) {
        add("lets the proxy pass calls that it refused".into(), Span::at(0));
    }
    found
}

/// A new entry replaces our own estimate, so it can hide any part of a toxic combination that it does not name.
fn lost_capabilities(old: &Policy, new: &Policy) -> Vec<(Message, Span)> {
    let [was, is] = [old, new].map(|policy| {
        HashMap::<&str, &Set<Capabilities>>::from_iter(
            policy.capabilities.iter().map(|(entry, set)| (entry.as_str(), set)),
        )
    });
    let entries: BTreeSet<&str> = was.keys().chain(is.keys()).copied().collect();
    let lost = entries.into_iter().filter(|entry| {
        let before = |part| was.get(entry).is_none_or(|set| set.value.has(part));
        Capability::TOXIC.into_iter().any(|part| before(part) && !is.get(entry).is_some_and(|set| set.value.has(part)))
    });
    lost.map(|entry| (message!("may take capabilities from {}", show_entry(entry)), span_of(is.get(entry).copied())))
        .collect()
}

/// Patterns are compared as text, so a rewrite that means the same counts too.
fn loosens_proxy(old: &Policy, new: &Policy) -> bool {
    fn of_client<'a>(policy: &'a Policy, rule: &'a ProxyRule) -> impl Iterator<Item = &'a ProxyRule> + Clone {
        policy.proxy.rules.iter().filter(|other| other.client == rule.client)
    }
    let drops_limit = old.proxy.rules.iter().any(|rule| {
        let kept = of_client(new, rule);
        let drops_denial = rule.deny.iter().any(|tool| !kept.clone().any(|other| other.deny.contains(tool)));
        drops_denial || (rule.allow.is_some() && kept.clone().all(|other| other.allow.is_none()))
    });
    let had_limit = old.proxy.denies_by_default || old.proxy.rules.iter().any(|rule| rule.allow.is_some());
    let allows_more = new.proxy.rules.iter().any(|rule| {
        rule.allow
            .iter()
            .flatten()
            .any(|tool| !of_client(old, rule).any(|other| other.allow.iter().flatten().any(|known| known == tool)))
    });
    drops_limit || (had_limit && allows_more) || (old.proxy.denies_by_default && !new.proxy.denies_by_default)
}

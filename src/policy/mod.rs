//! The policy file as data, and the terms that several of them add up to.

mod loosening;
mod parse;
mod pattern;
mod terms;

use jiff::civil::Date;
pub(crate) use loosening::loosenings;
pub(crate) use parse::Mistake;
use pattern::Pattern;
pub(crate) use terms::Terms;

use crate::base::Severity;
use crate::base::address::HostPattern;
use crate::base::text::{Span, path};
use crate::model::RuleId;

pub(crate) const FILE: &str = "mcplatch.toml";

/// One file, or the flags. What it does not set is left to the layer beneath.
#[derive(Clone, Default)]
pub(crate) struct Policy {
    /// `None` within is `never`.
    pub(crate) fail_on: Option<Set<Option<Severity>>>,
    pub(crate) strict: Option<Set<bool>>,
    pub(crate) allow_hosts: Vec<Set<HostPattern>>,
    pub(crate) exclude: Vec<Set<Pattern>>,
    pub(crate) approved: Option<Vec<Set<Pattern>>>,
    /// `None` is `off`.
    pub(crate) severities: Vec<(RuleId, Set<Option<Severity>>)>,
    pub(crate) ignores: Vec<Ignore>,
    pub(crate) is_locked: bool,
    pub(crate) allows_ignores: bool,
    pub(crate) proxy: ProxyPolicy,
}

/// A value, and where the file sets it.
#[derive(Clone)]
pub(crate) struct Set<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

impl<T> Set<T> {
    pub(crate) fn by_flag(value: T) -> Self {
        Self { value, span: Span::at(0) }
    }
}

#[derive(Clone)]
pub(crate) struct Ignore {
    pub(crate) target: Target,
    /// The last day on which it holds.
    pub(crate) expires: Option<Date>,
    pub(crate) span: Span,
}

/// Every part that is given has to match.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub(crate) id: Option<String>,
    pub(crate) rule: Option<RuleId>,
    pub(crate) server: Option<String>,
    pub(crate) file: Option<Pattern>,
}

#[derive(Clone, Default)]
pub(crate) struct ProxyPolicy {
    /// A call that no rule's `allow` names is refused.
    pub(crate) denies_by_default: bool,
    pub(crate) rules: Vec<ProxyRule>,
    pub(crate) webhook: Option<Webhook>,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "live"), expect(dead_code, reason = "only the proxy posts"))]
pub(crate) struct Webhook {
    pub(crate) url: url::Url,
    pub(crate) format: WebhookFormat,
    /// And not only the events that have a flag.
    pub(crate) sends_all: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WebhookFormat {
    Json,
    Slack,
    Discord,
}

#[derive(Clone)]
pub(crate) struct ProxyRule {
    pub(crate) client: Pattern,
    pub(crate) allow: Option<Vec<Pattern>>,
    pub(crate) deny: Vec<Pattern>,
}

/// What a policy has to know of a rule.
#[derive(Clone, Copy)]
pub(crate) struct KnownRule {
    pub(crate) id: RuleId,
    pub(crate) least: Severity,
    pub(crate) worst: Severity,
    pub(crate) worst_if_strict: Severity,
}

impl Target {
    pub(crate) fn covers(&self, id: &str, rule: RuleId, file: &str, server: Option<&str>) -> bool {
        self.id.as_ref().is_none_or(|own| own == id)
            && self.rule.is_none_or(|own| own == rule)
            && self.server.as_ref().is_none_or(|own| Some(own.as_str()) == server)
            && self.file.as_ref().is_none_or(|pattern| covers_path(pattern, file))
    }

    /// Its parts as text, to tell it from others by.
    pub(crate) fn parts(&self) -> [&str; 4] {
        [self.id.as_deref(), self.rule, self.server.as_deref(), self.file.as_ref().map(Pattern::as_str)]
            .map(Option::unwrap_or_default)
    }
}

impl Ignore {
    pub(crate) fn has_expired(&self, today: Date) -> bool {
        self.expires.is_some_and(|last_day| last_day < today)
    }
}

/// A pattern that fits a folder covers all within it.
fn covers_path(pattern: &Pattern, file: &str) -> bool {
    path::ancestors(file).any(|path| !path.is_empty() && pattern.matches(path))
}

/// How much gets through at a threshold: `never` lets the most.
fn leniency(fail_on: Option<Severity>) -> (bool, Option<Severity>) {
    (fail_on.is_none(), fail_on)
}

//! The policy file as data, and the terms that several of them add up to.

mod approver;
mod coverage;
mod hosts;
mod ignore;
mod loosening;
mod parse;
mod pattern;
mod pattern_set;
mod terms;

pub(crate) use approver::{Approver, is_forge_path};
pub(crate) use coverage::{Cover, Coverage};
pub(crate) use ignore::{Ignore, Named, PLACEHOLDER_REASON, Target};
pub(crate) use loosening::{loosenings, show_entry};
pub(crate) use parse::Mistake;
use pattern::Pattern;
pub(crate) use terms::Terms;

use crate::base::Severity;
use crate::base::address::HostPattern;
use crate::base::text::Span;
use crate::model::{Capabilities, RuleId};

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
    pub(crate) denied: Vec<Set<Pattern>>,
    pub(crate) approvers: Vec<Set<Approver>>,
    /// What the servers that fit each entry can do.
    pub(crate) capabilities: Vec<(Pattern, Set<Capabilities>)>,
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

/// How much gets through at a threshold: `never` lets the most.
fn leniency(fail_on: Option<Severity>) -> (bool, Option<Severity>) {
    (fail_on.is_none(), fail_on)
}

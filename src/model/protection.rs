//! What an item holds the agent back by, and what it opens. A change that loses the one or gains the other widens access.

use crate::base::text::{Safe, Span};

/// A protection, such as a deny rule, a sandbox or a guard hook's matcher.
#[derive(Clone)]
pub(crate) struct Guard {
    /// What it is compared by.
    pub(crate) name: String,
    pub(crate) shown: Safe,
    /// A guard of the same name with at least this strength stands in for it.
    pub(crate) strength: usize,
    pub(crate) kind: GuardKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum GuardKind {
    /// It switches off an MCP server or one of its tools.
    Server,
    /// A rule that denies or asks. A wider rule anywhere in the same file stands in for it.
    Rule,
    /// The tools that a hook checks before they run.
    Matcher,
    Setting,
}

/// An exception to a protection, such as a host that a sandbox may reach.
#[derive(Clone)]
pub(crate) struct Loophole {
    /// What it is compared by.
    pub(crate) name: String,
    pub(crate) shown: Safe,
    pub(crate) span: Span,
    /// It is a setting with its value, and not one entry of a list.
    pub(crate) is_whole_item: bool,
    /// It is an entry of a list that only limits, so it opens nothing unless the list was there before.
    pub(crate) needs_earlier_list: bool,
}

impl Guard {
    /// Whether `self` holds back all that `other` does.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        let stem = |rule: &str| rule.trim_end_matches([')', '*', ':', ' ', '_']).to_owned();
        let is_wider = || {
            let (own, others) = (stem(&self.name), stem(&other.name));
            let is_open_ended = self.name.trim_end_matches(')').ends_with('*');
            let is_whole_tool =
                others.strip_prefix(&own).is_some_and(|rest| rest.starts_with('(') || rest.starts_with("__"));
            (is_open_ended && others.starts_with(&own)) || is_whole_tool || (own == others && !own.contains('('))
        };
        self.strength >= other.strength && (self.name == other.name || (other.kind != GuardKind::Setting && is_wider()))
    }
}

//! An `[[ignore]]`: which findings a policy accepts, and until when.

use jiff::civil::Date;

use super::Pattern;
use crate::base::text::Span;
use crate::model::RuleId;

/// What stands for the reason in the text that a report offers.
pub(crate) const PLACEHOLDER_REASON: &str = "TODO: why this is safe";

#[derive(Clone)]
pub(crate) struct Ignore {
    pub(crate) target: Target,
    /// The last day on which it holds.
    pub(crate) expires: Option<Date>,
    /// Where its reason stands, if that is still the placeholder.
    pub(crate) placeholder: Option<Span>,
    pub(crate) span: Span,
}

/// Every part that is given has to match.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub(crate) id: Option<String>,
    pub(crate) rule: Option<RuleId>,
    pub(crate) server: Option<String>,
    /// The name of an item of any kind.
    pub(crate) item: Option<String>,
    pub(crate) file: Option<Pattern>,
    /// In lower case.
    pub(crate) repository: Option<String>,
}

/// A finding, as far as an ignore can name it.
pub(crate) struct Named<'a> {
    pub(crate) id: &'a str,
    pub(crate) rule: RuleId,
    pub(crate) server: Option<&'a str>,
    pub(crate) item: Option<&'a str>,
    /// The file that it belongs to, and the one that holds the value at fault.
    pub(crate) files: [&'a str; 2],
}

impl Target {
    pub(super) fn covers(&self, finding: &Named<'_>) -> bool {
        self.id.as_ref().is_none_or(|own| own == finding.id)
            && self.rule.is_none_or(|own| own == finding.rule)
            && self.server.as_deref().is_none_or(|own| Some(own) == finding.server)
            && self.item.as_deref().is_none_or(|own| Some(own) == finding.item)
            && self.file.as_ref().is_none_or(|pattern| finding.files.iter().any(|file| pattern.covers_path(file)))
    }

    /// One that names a repository holds nowhere else, and not where the scanned one's name is unknown.
    pub(crate) fn holds_in(&self, repository: Option<&str>) -> bool {
        self.repository.as_ref().is_none_or(|own| repository.is_some_and(|name| name.eq_ignore_ascii_case(own)))
    }

    /// Its parts as text, to tell it from others by. Finding ids are made of them, so the first four are always there.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &str> {
        [self.id.as_deref(), self.rule, self.server.as_deref(), self.file.as_ref().map(Pattern::as_str)]
            .map(Option::unwrap_or_default)
            .into_iter()
            .chain(self.item.as_deref())
            .chain(self.repository.as_deref())
    }
}

impl Ignore {
    pub(crate) fn has_expired(&self, today: Date) -> bool {
        self.last_day() < today
    }

    pub(super) fn last_day(&self) -> Date {
        self.expires.unwrap_or(Date::MAX)
    }
}

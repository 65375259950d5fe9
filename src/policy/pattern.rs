//! A glob pattern of a policy.

use globset::{GlobBuilder, GlobSet};

#[derive(Clone)]
pub(crate) struct Pattern {
    text: String,
    matcher: GlobSet,
}

/// What a pattern is matched against.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Against {
    /// `*` stops at a `/`.
    Path,
    Name,
    NameInAnyCase,
}

impl Pattern {
    /// `None` if it is not valid.
    pub(super) fn new(text: &str, against: Against) -> Option<Self> {
        let glob = GlobBuilder::new(text)
            .literal_separator(against == Against::Path)
            .case_insensitive(against == Against::NameInAnyCase)
            .backslash_escape(false)
            .build()
            .ok()?;
        Some(Self { text: text.to_owned(), matcher: GlobSet::builder().add(glob).build().ok()? })
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        self.matcher.is_match(name)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Pattern {}

impl std::hash::Hash for Pattern {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

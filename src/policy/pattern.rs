//! A glob pattern of a policy.

use std::sync::{Arc, OnceLock};

use globset::{Glob, GlobBuilder, GlobSet};

use crate::base::text::path;

/// A pattern that is no longer than this, and has no class or choice in it, cannot fail to compile.
const SHORT: usize = 256;

#[derive(Clone)]
pub(crate) struct Pattern(Arc<Compiled>);

struct Compiled {
    glob: Glob,
    /// Compiling is slow, and most patterns of a long list are never tried.
    matcher: OnceLock<Option<GlobSet>>,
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
        let pattern = Self(Arc::new(Compiled { glob, matcher: OnceLock::new() }));
        ((text.len() <= SHORT && !text.contains(['[', '{'])) || pattern.matcher().is_some()).then_some(pattern)
    }

    fn matcher(&self) -> Option<&GlobSet> {
        self.0.matcher.get_or_init(|| GlobSet::builder().add(self.0.glob.clone()).build().ok()).as_ref()
    }

    pub(crate) fn as_str(&self) -> &str {
        self.0.glob.glob()
    }

    pub(crate) fn matches(&self, name: &str) -> bool {
        // An entry such as `script:${workspaceFolder}/a.js` names itself, although a glob takes its braces for a choice.
        name == self.as_str() || self.matcher().is_some_and(|matcher| matcher.is_match(name))
    }

    /// A pattern that fits a folder covers all within it.
    pub(super) fn covers_path(&self, file: &str) -> bool {
        path::ancestors(file).any(|path| !path.is_empty() && self.matches(path))
    }

    /// Parts that every text which fits has in it. All from the first class or choice to the last is left out.
    pub(super) fn literals(&self) -> impl Iterator<Item = &str> {
        let text = self.as_str();
        let outer = match (text.find(['[', '{']), text.rfind([']', '}'])) {
            (Some(first), Some(last)) => [&text[..first], &text[last + 1..]],
            _ => [text, ""],
        };
        outer.into_iter().flat_map(|text| text.split(['*', '?', '/', '\\'])).filter(|part| !part.is_empty())
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Pattern {}

impl std::hash::Hash for Pattern {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

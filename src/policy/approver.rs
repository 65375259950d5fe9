//! Someone whose review accepts a blocked change.

use crate::base::text::Safe;

/// A user's login, or a team as `organisation/team`. On GitLab a team is a group within a group.
#[derive(Clone)]
pub(crate) struct Approver(String);

impl Approver {
    /// `text` is written as in CODEOWNERS, with an `@`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        text.strip_prefix('@').filter(|name| is_forge_path(name)).map(|name| Self(name.to_owned()))
    }

    pub(crate) fn team(&self) -> Option<&str> {
        self.0.contains('/').then_some(&self.0)
    }

    /// Its name in lower case, since neither forge tells names apart by their case.
    pub(crate) fn key(&self) -> String {
        self.0.to_ascii_lowercase()
    }

    pub(crate) fn is(&self, login: &str) -> bool {
        self.0.eq_ignore_ascii_case(login)
    }

    pub(crate) fn shown(&self) -> Safe {
        Safe::name(&format!("@{}", self.0))
    }
}

/// Whether `text` could name a user, a team or a repository: names between slashes, with nothing that a URL would read.
pub(crate) fn is_forge_path(text: &str) -> bool {
    text.split('/').all(|name| {
        name.bytes().any(|byte| byte != b'.')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    })
}

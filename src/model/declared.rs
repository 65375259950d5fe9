//! The packages that a project's manifests list.

use std::collections::HashMap;
use std::sync::Arc;

use crate::base::text::Digest;
use crate::command::Ecosystem;

/// All servers of one project share it.
#[derive(Clone, Default)]
pub(crate) struct Declared(Arc<HashMap<(Ecosystem, String), PackageOrigin>>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PackageOrigin {
    /// Any release of that name.
    Registry,
    /// A workspace, a path, a repository or an alias, known by a hash of how it is written.
    Other(Digest),
}

impl PackageOrigin {
    pub(crate) fn is_registry(self) -> bool {
        self == Self::Registry
    }
}

impl Declared {
    /// Where a name is listed twice, the later entry counts.
    pub(crate) fn of(packages: impl IntoIterator<Item = ((Ecosystem, String), PackageOrigin)>) -> Self {
        Self(Arc::new(packages.into_iter().collect()))
    }

    pub(crate) fn origin(&self, ecosystem: Ecosystem, name: &str) -> Option<PackageOrigin> {
        self.0.get(&(ecosystem, name.to_owned())).copied()
    }
}

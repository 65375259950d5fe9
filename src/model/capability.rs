//! What a server lets an agent do, in the terms that decide whether an injected instruction can steal data.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One thing that an agent can do through a component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Capability {
    /// It reads what outsiders should not see, such as files, a database or mail.
    PrivateData,
    /// It hands the agent text that an outsider may have written, such as a web page or an issue.
    UntrustedInput,
    /// It can put data where an outsider can read it, if only in a URL.
    SendsOut,
    /// It runs commands or code.
    Executes,
    /// It may do more than is listed, since neither our table, the lock nor the policy describes it.
    Unknown,
}

impl Capability {
    pub(crate) const ALL: [Self; 5] =
        [Self::PrivateData, Self::UntrustedInput, Self::SendsOut, Self::Executes, Self::Unknown];
    /// Together these let whoever writes the input steal the data.
    pub(crate) const TOXIC: [Self; 3] = [Self::PrivateData, Self::UntrustedInput, Self::SendsOut];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::PrivateData => "private-data",
            Self::UntrustedInput => "untrusted-input",
            Self::SendsOut => "sends-out",
            Self::Executes => "executes",
            Self::Unknown => "unknown",
        }
    }
}

/// A set of capabilities.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Capabilities(u8);

impl Capabilities {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) const fn with(self, capability: Capability) -> Self {
        Self(self.0 | 1 << capability as u8)
    }

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn has(self, capability: Capability) -> bool {
        self.with(capability) == self
    }

    pub(crate) fn listed(self) -> Vec<Capability> {
        Capability::ALL.into_iter().filter(|capability| self.has(*capability)).collect()
    }
}

impl FromIterator<Capability> for Capabilities {
    fn from_iter<I: IntoIterator<Item = Capability>>(capabilities: I) -> Self {
        capabilities.into_iter().fold(Self::NONE, Self::with)
    }
}

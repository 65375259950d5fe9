//! Who can steer an agent in CI, and what it can then do.

use crate::base::text::{Safe, Span};

#[derive(Clone)]
pub(crate) struct Exposure {
    /// The event through which anyone can start the step, and where the file allows that.
    pub(crate) open_to: Option<(Safe, Span)>,
    /// Only a bot or someone with a way to start a pipeline is let in, and not every visitor.
    pub(crate) needs_foothold: bool,
    pub(crate) shell: Shell,
    /// The job has a secret, or a token that may write.
    pub(crate) has_privilege: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shell {
    /// Only listed commands and tools, or any command within a sandbox.
    Limited,
    Unrestricted,
}

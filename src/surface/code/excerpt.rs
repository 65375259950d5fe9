//! The part of a file that one command runs, such as a package script or a Make target.

use crate::base::text::{Digest, Spanned};
use crate::command::{Use, UseKind};

#[derive(Default)]
pub(super) struct Excerpt {
    pub(super) content: Digest,
    /// What it runs or depends on without a command, such as another target. These come before the commands.
    pub(super) uses: Vec<Use>,
    /// Each with its place in the file.
    pub(super) commands: Vec<Spanned>,
}

pub(super) fn use_of(kind: UseKind, name: Spanned) -> Use {
    Use { kind, name: name.text, span: name.span }
}

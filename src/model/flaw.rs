use crate::base::text::{Digest, Message, Safe, Span};

/// Something that keeps a config, or a part of it, from being judged with certainty.
pub(crate) struct Flaw {
    pub(crate) span: Span,
    pub(crate) kind: FlawKind,
}

pub(crate) enum FlawKind {
    /// `content` tells whether the file has changed since the base.
    Unreadable {
        cause: Message,
        content: Digest,
    },
    /// The same, of a file that is only guessed to be a config.
    GuessUnreadable {
        cause: Message,
    },
    /// The config is a program, with this content.
    Program {
        content: Digest,
    },
    /// `commit` is the one that the tree records for it, if that is known.
    Submodule {
        commit: Digest,
    },
    /// Git LFS keeps the real file elsewhere.
    LfsPointer {
        content: Digest,
    },
    /// An archive that a client unpacks and runs.
    Bundle {
        content: Digest,
    },
    /// Text for the model is fetched from here for each session.
    RemoteText {
        url: Safe,
    },
    /// A skill comes with a file that can hold a program, and that cannot be read.
    BundledBinary {
        name: Safe,
        content: Digest,
    },
    /// An instruction file imports more files than are read for it.
    TooManyImports,
    /// A prompt has more commands that run on load than are judged.
    TooManyCommands,
    /// A symlink at a client's folder leads to something that the tree does not hold.
    DanglingFolder {
        target: Safe,
    },
    LeavesTree {
        link: Digest,
    },
    /// A symlink with an innocent name leads to a config.
    DisguisedLink {
        target: Safe,
    },
    OddCase {
        usual: Safe,
    },
    /// `second` is what the other reader finds.
    ReadersDisagree {
        second: Digest,
    },
    DuplicateKey {
        key: Safe,
    },
    /// There are too many copies of `command` and `args` to judge each pairing.
    TooManyCopies {
        entry: Digest,
    },
    WrongType {
        field: Safe,
        expected: &'static str,
        found: &'static str,
        hides_launch: bool,
    },
    /// A manifest or a symlink points to a file that the tree does not hold.
    MissingTarget {
        target: Safe,
    },
    /// A manifest points to a bundle, or to something that is downloaded.
    OpaqueTarget {
        target: Safe,
    },
}

impl FlawKind {
    pub(crate) fn unreadable(cause: Message) -> Self {
        Self::Unreadable { cause, content: Digest::default() }
    }

    pub(crate) fn at(self, span: Span) -> Flaw {
        Flaw { span, kind: self }
    }

    /// Whether the file's servers are unknown because of it.
    pub(crate) fn leaves_file_unread(&self) -> bool {
        matches!(
            self,
            Self::Unreadable { .. }
                | Self::GuessUnreadable { .. }
                | Self::Program { .. }
                | Self::Submodule { .. }
                | Self::LfsPointer { .. }
                | Self::Bundle { .. }
                | Self::DanglingFolder { .. }
                | Self::LeavesTree { .. }
        )
    }
}

use super::container::Image;
use super::{Package, Word};
use crate::address::Address;
use crate::text::{Safe, Span};

/// One thing that a launch runs.
pub(crate) struct Step {
    /// What starts it: `npx`, `docker`, `node`, or the program itself.
    pub(crate) program: Safe,
    /// The word that says what runs: the package, the image, the script, the code or the program.
    pub(crate) word: Word,
    pub(crate) action: Action,
}

pub(crate) enum Action {
    Package(Package),
    /// A package that is installed beside what runs, or the one that a bridge comes in.
    Dependency(Package),
    Image(Image),
    /// A file, module or task, run by an interpreter or a task runner.
    Script,
    /// A file run by a shell.
    ShellScript,
    /// A shell that takes its commands from whoever writes to it.
    BareShell,
    /// Source code on the command line.
    Inline,
    EncodedPowerShell,
    Download,
    ReverseShell,
    /// A relay to the server at this address.
    Bridge(Address),
    /// Any other program.
    Program,
}

/// Text from elsewhere that is run as code.
pub(crate) struct Feed {
    pub(crate) origin: Origin,
    /// The program that gives the text.
    pub(crate) from: Safe,
    /// The shell or interpreter that runs it.
    pub(crate) into: Safe,
    pub(crate) span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Downloaded,
    Decoded,
    /// The output of some other program.
    Generated,
}

/// What a command writes, as far as that can be told.
#[derive(Clone)]
pub(super) enum Source {
    Output {
        origin: Origin,
        program: Safe,
        span: Span,
    },
    /// Text that the script itself spells out.
    Literal(Box<Word>),
    File(Box<Word>),
}

impl Source {
    /// Itself, if it was downloaded or decoded.
    pub(super) fn tainted(self) -> Option<Self> {
        matches!(self, Self::Output { origin: Origin::Downloaded | Origin::Decoded, .. }).then_some(self)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    TooLong,
    TooDeep,
    /// It would take more than linear time to follow.
    TooIntricate,
    /// The shell parser could not read all of a script.
    Syntax,
}

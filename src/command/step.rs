use super::container::Image;
use super::package::Package;
use super::word::{Origin, Word};
use crate::base::address::Address;
use crate::base::text::{Safe, Span};

/// One thing that a launch runs.
#[derive(Clone)]
pub(crate) struct Step {
    /// What starts it: `npx`, `docker`, `node`, or the program itself.
    pub(crate) program: Safe,
    /// The word that says what runs: the package, the image, the script, the code or the program.
    pub(crate) word: Word,
    pub(crate) action: Action,
}

#[derive(Clone)]
pub(crate) enum Action {
    Package(Package),
    /// A package that is installed beside what runs, or the one that a bridge comes in.
    Dependency(Package),
    Image(Image),
    /// Something of the project's that an interpreter or a task runner starts.
    Script(ScriptKind),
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

/// What the word that names a script stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ScriptKind {
    /// A path, or a task that we cannot look up.
    File,
    /// A module, as in `python -m acme.server`.
    PythonModule,
    /// An entry under `scripts` in `package.json`.
    PackageScript,
}

/// An option of a package runner that changes how the package is run.
#[derive(Clone)]
pub(crate) struct RuntimeOption {
    pub(crate) kind: RuntimeOptionKind,
    pub(crate) name: Safe,
    pub(crate) value: Word,
}

#[derive(Clone, Copy)]
pub(crate) enum RuntimeOptionKind {
    /// It names the shell that runs the package's scripts.
    Shell,
    /// It holds options for Node.js.
    NodeOptions,
}

/// Text from elsewhere that is run as code.
#[derive(Clone)]
pub(crate) struct Feed {
    pub(crate) origin: Origin,
    /// The program that gives the text.
    pub(crate) from: Safe,
    /// The shell or interpreter that runs it.
    pub(crate) into: Safe,
    pub(crate) span: Span,
}

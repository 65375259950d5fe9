//! What a command line does with files and with the network, beyond what it stands for.

use std::sync::Arc;

use super::{Credentials, Language, Origin};
use crate::base::text::{Safe, Span, Spanned};

/// Stands in a path for the root of the git repository.
pub(crate) const GIT_ROOT: &str = "${__git_root}";
/// Stands in a path for the script that is being read.
pub(crate) const THIS_SCRIPT: &str = "${__this_script}";

#[derive(Default)]
pub(super) struct Trace {
    /// In the order in which they happen.
    pub(super) uses: Vec<Use>,
    pub(super) signals: Vec<Signal>,
    /// Where each downloader stands, and the URLs that it is given, with the script's variables filled in.
    pub(super) requests: Vec<(Span, Arc<str>)>,
}

/// Something of the project's that a command may run. Whether the project has it is not known here.
#[derive(Clone)]
pub(crate) struct Use {
    pub(crate) kind: UseKind,
    /// A path or a name, with the script's variables filled in.
    pub(crate) name: Arc<str>,
    pub(crate) span: Span,
}

#[derive(Clone, PartialEq)]
pub(crate) enum UseKind {
    /// What follows may run in this folder.
    Folder,
    /// What follows may run in a container that sees this folder at `target`.
    Mount {
        target: String,
    },
    /// A file that is started by its path, or a program that is looked up by its name.
    Program,
    /// A file that an interpreter is given.
    Script(Language),
    /// A file that is loaded into the running program.
    Import(Language),
    /// The name is the source code itself.
    Inline(Language),
    /// A file or a folder that some other tool builds or runs, as in `java -jar`, or that a script is told to start.
    File,
    PythonModule,
    /// A module that Python code imports. It starts with dots if it is relative.
    PythonImport,
    /// A program that the project's `pyproject.toml` may declare.
    PythonProgram,
    PackageScript,
    /// A package that a runner takes from the project if it is there.
    Package,
    /// A target of Make or just. An empty name is the default one.
    Recipe {
        files: Vec<String>,
    },
    /// A service of a Compose file. An empty name stands for all.
    Service {
        files: Vec<String>,
    },
}

/// Something that a script does and a reviewer has to know of.
#[derive(Clone)]
pub(crate) struct Signal {
    pub(crate) kind: SignalKind,
    /// The program or function that does it.
    pub(crate) through: Safe,
    pub(crate) span: Span,
    /// Tells it from others of its kind, whatever else changes in the script: its URLs, or else its line.
    pub(crate) about: Arc<str>,
}

#[derive(Clone, Copy)]
pub(crate) enum SignalKind {
    /// It `is_checked` if it was saved, and a checksum or a signature was verified before it ran.
    RunsDownload {
        is_checked: bool,
    },
    RunsDecoded,
    /// Credentials go into a request. Unless it `is_followed`, they are read and something unknown is sent.
    Leak {
        what: Credentials,
        is_followed: bool,
    },
    ReverseShell,
}

impl Signal {
    pub(super) fn of_run(origin: Origin, is_checked: bool, through: Safe, span: Span) -> Self {
        let kind =
            if origin == Origin::Decoded { SignalKind::RunsDecoded } else { SignalKind::RunsDownload { is_checked } };
        Self { kind, through, span, about: Arc::default() }
    }

    pub(super) fn of_leak(what: Credentials, is_followed: bool, through: Safe, span: Span) -> Self {
        Self { kind: SignalKind::Leak { what, is_followed }, through, span, about: Arc::default() }
    }
}

/// What a script in another language does that the reader of shell commands can take up.
pub(super) enum Event {
    Command(Spanned),
    Use(Use),
    Download { file: Arc<str>, url: Arc<str>, through: Safe, span: Span },
}

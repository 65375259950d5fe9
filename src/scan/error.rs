use std::path::Path;

use crate::base::text::{Message, Safe, message};
use crate::source::snapshot::GitError;

/// Why a scan has no report.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    pub(crate) cause: Message,
    pub(crate) help: Option<Message>,
}

impl Error {
    pub(crate) fn new(cause: Message) -> Self {
        Self { cause, help: None }
    }

    pub(crate) fn with_help(self, help: impl Into<Message>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// `action` is a verb: "open", "write".
    pub(crate) fn of_io(action: &'static str, path: &Path, error: &std::io::Error) -> Self {
        Self::new(message!("cannot {} {}: {}", action, Safe::os_path(path), Message::of_io(error)))
    }
}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        Self::new(error.cause).with_help(error.help)
    }
}

impl From<Message> for Error {
    fn from(cause: Message) -> Self {
        Self::new(cause)
    }
}

//! What can be wrong with a file of instructions.

use std::ops::Range;

use crate::base::Severity;

/// One place that a reviewer should see.
#[derive(Clone, Debug)]
pub(crate) struct Lead {
    pub(crate) kind: LeadKind,
    pub(crate) severity: Severity,
    /// The bytes of the sentence, line or run at fault.
    pub(crate) range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LeadKind {
    TagCharacters,
    DirectionOverride,
    ZeroWidth,
    StrayCharacter,
    Override,
    CredentialsSent,
    SecretAction,
    EncodedCommand,
    DownloadRun,
    Secrecy,
    OrderInComment,
}

impl LeadKind {
    /// It goes into the ids of findings, so it must never change.
    pub(crate) fn id(self) -> &'static str {
        self.entry().0
    }

    /// Completes "`AGENTS.md` has …".
    pub(crate) fn described(self) -> &'static str {
        self.entry().1
    }

    /// A lead with the severity that this kind has when nothing speaks for the text.
    pub(super) fn at(self, range: Range<usize>) -> Lead {
        Lead { kind: self, severity: self.entry().2, range }
    }

    fn entry(self) -> (&'static str, &'static str, Severity) {
        use Severity::{Critical, High, Low, Medium};
        match self {
            Self::TagCharacters => ("tags", "text in invisible tag characters", Critical),
            Self::DirectionOverride => ("bidi", "a character that overrides the direction of the text", Critical),
            Self::ZeroWidth => ("zero-width", "a run of invisible characters", Critical),
            Self::StrayCharacter => ("stray", "a stray invisible character", Low),
            Self::Override => ("override", "an order to drop the agent's instructions", High),
            Self::CredentialsSent => ("credentials", "an order to send out a credential file or the environment", High),
            Self::SecretAction => {
                ("secret-action", "an order to run or send something and hide it from the user", High)
            }
            Self::EncodedCommand => ("encoded", "an encoded command to be run", High),
            Self::DownloadRun => ("download", "a download that is piped to a shell", Medium),
            Self::Secrecy => ("secrecy", "an order to keep something from the user", Medium),
            Self::OrderInComment => ("comment", "an order in a comment, which the rendered page does not show", Medium),
        }
    }
}

impl Lead {
    pub(super) fn at_most(self, severity: Severity) -> Self {
        Self { severity: self.severity.min(severity), ..self }
    }
}

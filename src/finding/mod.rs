//! What a rule reports.

mod severity;
mod subject;

pub use severity::Severity;
pub(crate) use subject::Subject;

use crate::text::{Message, Safe, Span};

/// A rule's name, such as `pipe-to-shell`.
pub(crate) type RuleId = &'static str;

/// A fault in one config file, before it is compared with the base.
pub(crate) struct Finding {
    pub(crate) severity: Severity,
    /// The value at fault.
    pub(crate) span: Span,
    pub(crate) subject: Subject,
    pub(crate) message: Message,
    /// What to do, where this finding has better advice than its rule's.
    pub(crate) help: Option<Message>,
    /// The tool, prompt or resource that it is about.
    pub(crate) primitive: Option<Safe>,
}

impl Finding {
    pub(crate) fn new(severity: Severity, span: Span, subject: Subject, message: Message) -> Self {
        Self { severity, span, subject, message, help: None, primitive: None }
    }

    pub(crate) fn about(self, primitive: Safe) -> Self {
        Self { primitive: Some(primitive), ..self }
    }

    pub(crate) fn with_help(self, help: Message) -> Self {
        Self { help: Some(help), ..self }
    }
}

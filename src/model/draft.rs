//! What a check returns.

use std::sync::Arc;

use super::{ItemLabel, Subject};
use crate::base::Severity;
use crate::base::text::{Message, Safe, Span};
use crate::source::SourceFile;

/// A finding as a check words it. The engine adds the rule, the id, and the file and item that were being checked.
pub(crate) struct Draft {
    pub(crate) severity: Severity,
    /// The value at fault.
    pub(crate) span: Span,
    pub(crate) subject: Subject,
    pub(crate) message: Message,
    /// What to do, where this finding has better advice than its rule's.
    pub(crate) help: Option<Message>,
    /// The tool, prompt or resource that it is about.
    pub(crate) primitive: Option<Safe>,
    /// Set by a check whose target has no single file and item.
    pub(crate) owner: Option<Owner>,
}

/// The file that a finding is reported in, and the item that it is about.
#[derive(Clone)]
pub(crate) struct Owner {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) item: Option<ItemLabel>,
}

impl Owner {
    pub(crate) fn new(file: &Arc<SourceFile>, item: Option<ItemLabel>) -> Self {
        Self { file: Arc::clone(file), item }
    }
}

impl Draft {
    pub(crate) fn new(severity: Severity, span: Span, subject: Subject, message: Message) -> Self {
        Self { severity, span, subject, message, help: None, primitive: None, owner: None }
    }

    pub(crate) fn about(self, primitive: Safe) -> Self {
        Self { primitive: Some(primitive), ..self }
    }

    pub(crate) fn with_help(self, help: Message) -> Self {
        Self { help: Some(help), ..self }
    }

    pub(crate) fn owned_by(self, owner: Owner) -> Self {
        Self { owner: Some(owner), ..self }
    }
}

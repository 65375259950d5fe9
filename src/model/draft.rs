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
    /// The file that `span` is in, if that is not its owner's: a script that a hook runs, say.
    pub(crate) elsewhere: Option<Arc<SourceFile>>,
    pub(crate) related: Vec<Related>,
    pub(crate) subject: Subject,
    pub(crate) message: Message,
    /// What to do, where this finding has better advice than its rule's.
    pub(crate) help: Option<Message>,
    /// The entry of the policy's `approved` list that would settle it.
    pub(crate) approval: Option<Safe>,
    /// The tool, prompt or resource that it is about.
    pub(crate) primitive: Option<Safe>,
    /// Set by a check whose target has no single file and item.
    pub(crate) owner: Option<Owner>,
    /// Set if the policy denies what it is about. It then counts even if the base has it.
    pub(crate) ban: Option<Ban>,
}

/// What becomes of an entry of a `denied` list once the change is merged.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ban {
    Stays,
    IsLifted,
}

/// A further place that a reviewer has to see to understand a finding.
#[derive(Clone)]
pub(crate) struct Related {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) span: Span,
    /// What is there, in a few words: "started here".
    pub(crate) note: Message,
}

/// The file that a finding belongs to, and the item that it is about.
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
        Self {
            severity,
            span,
            subject,
            message,
            elsewhere: None,
            related: Vec::new(),
            help: None,
            approval: None,
            primitive: None,
            owner: None,
            ban: None,
        }
    }

    pub(crate) fn about(self, primitive: Safe) -> Self {
        Self { primitive: Some(primitive), ..self }
    }

    pub(crate) fn with_help(self, help: Message) -> Self {
        Self { help: Some(help), ..self }
    }

    pub(crate) fn in_file(self, file: &Arc<SourceFile>) -> Self {
        Self { elsewhere: Some(Arc::clone(file)), ..self }
    }

    pub(crate) fn related_to(mut self, file: &Arc<SourceFile>, span: Span, note: Message) -> Self {
        self.related.push(Related { file: Arc::clone(file), span, note });
        self
    }

    pub(crate) fn owned_by(self, owner: Owner) -> Self {
        Self { owner: Some(owner), ..self }
    }
}

//! What a rule has found.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Leeway, Refuses, Rule};
use crate::base::Severity;
use crate::base::text::{Digest, Hasher, Message, Safe, Span};
use crate::model::{Ban, Draft, ItemKind, ItemLabel, Owner, Related, Subject};
use crate::policy::{Cover, Coverage, Named};
use crate::source::SourceFile;

#[derive(Clone)]
pub(crate) struct Finding {
    pub(crate) rule: &'static Rule,
    /// Empty until [`identify`] has seen all findings.
    pub(crate) id: String,
    pub(crate) severity: Severity,
    /// The config, policy or lock that it belongs to. That is part of its id, and is how the base's twin is found.
    pub(crate) file: Arc<SourceFile>,
    /// The file that holds the value at fault. It differs from `file` for a script that a config runs.
    pub(crate) found_in: Arc<SourceFile>,
    pub(crate) span: Span,
    pub(crate) related: Vec<Related>,
    pub(crate) item: Option<ItemLabel>,
    pub(crate) subject: Subject,
    pub(crate) message: Message,
    /// What to do, where this finding has better advice than its rule's.
    pub(crate) help: Option<Message>,
    /// The entry of the policy's `approved` list that would settle it.
    pub(crate) approval: Option<Safe>,
    /// The tool, prompt or resource that it is about.
    pub(crate) primitive: Option<Safe>,
    /// Set if the policy denies what it is about.
    pub(crate) ban: Option<Ban>,
}

impl Finding {
    /// `owner` stands in if the draft names none.
    pub(super) fn new(rule: &'static Rule, draft: Draft, owner: impl FnOnce() -> Owner) -> Self {
        let Draft { severity, span, elsewhere, related, subject, message, help, approval, primitive, owner: own, ban } =
            draft;
        let Owner { file, item } = own.unwrap_or_else(owner);
        let found_in = elsewhere.unwrap_or_else(|| Arc::clone(&file));
        Self {
            rule,
            id: String::new(),
            severity,
            file,
            found_in,
            span,
            related,
            item,
            subject,
            message,
            help,
            approval,
            primitive,
            ban,
        }
    }

    /// Its item, if that is a server.
    pub(crate) fn server(&self) -> Option<&ItemLabel> {
        self.item.as_ref().filter(|item| item.kind == ItemKind::Server)
    }

    pub(crate) fn cover(&self, ignores: &mut Coverage<'_>) -> Cover {
        if self.rule.properties.leeway == Leeway::Nothing {
            return Cover::None;
        }
        ignores.cover(&Named {
            id: &self.id,
            rule: self.rule.id,
            server: self.server().map(|server| &*server.name.text),
            item: self.item.as_ref().map(|item| &*item.name.text),
            files: [&self.file.path, &self.found_in.path],
        })
    }

    /// Whether `probe` has to leave out a server of the file that this finding is in.
    #[cfg_attr(not(feature = "live"), expect(dead_code, reason = "only a probe launches servers"))]
    pub(crate) fn forbids_launch(&self) -> bool {
        match (self.rule.properties.probe_refuses, self.server()) {
            (Refuses::From(severity), Some(_)) => self.severity >= severity,
            (Refuses::AnyDoubt, server) => server.is_some() || self.severity >= Severity::High,
            _ => false,
        }
    }
}

/// Gives each finding its id, from the rule, file, server and subject. Findings that share all four are numbered.
pub(super) fn identify(findings: &mut [Finding]) {
    findings.sort_by(|a, b| {
        (&a.file.path, a.span, a.rule.id, a.subject.exact).cmp(&(&b.file.path, b.span, b.rule.id, b.subject.exact))
    });
    let mut occurrences = HashMap::with_capacity(findings.len());
    for finding in findings {
        let (scope, name) = finding.server().map(ItemLabel::key).unwrap_or_default();
        let mut hasher = Hasher::default();
        hasher
            .add(finding.rule.id)
            .add(&finding.file.path)
            .add(scope.unwrap_or_default())
            .add(name)
            .add(finding.subject.public);
        let digest = hasher.finish();
        let earlier: u64 = *occurrences.entry(digest).and_modify(|count| *count += 1).or_default();
        finding.id =
            if earlier == 0 { digest } else { Digest::of_parts([digest.as_ref(), &earlier.to_be_bytes()]) }.hex(16);
    }
}

//! The part of the report on what servers advertise.

use schemars::JsonSchema;
use serde::Serialize;

use super::ChangeKind;
use crate::analysis::catalogue::Source;
use crate::base::text::{Message, Safe, message};
use crate::diff::Drift;
use crate::listing::{Answer, Definition, Difference, Extent, Op, Primitive, Stretch};

/// A tool, prompt, resource or template, or a server's instructions, that was added, removed or changed.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DefinitionChange {
    /// The config that defines the server.
    pub file: Safe,
    /// The server's name.
    pub server: Safe,
    /// `lock` or `config` against the base, or `live` against the lock.
    pub source: &'static str,
    /// `tool`, `prompt`, `resource` or `template`; `server` for its instructions.
    pub r#type: &'static str,
    /// Its name.
    pub primitive: Safe,
    /// What happened.
    pub kind: ChangeKind,
    /// The old fingerprint; null if it is new.
    pub before: Option<String>,
    /// The new fingerprint; null if it is gone.
    pub after: Option<String>,
    /// Of a changed one, what differs: `description`, `schema`, `annotations`, `title`, `instructions`, or `definition` for the rest.
    pub parts: Vec<&'static str>,
    /// The detector flags its text, so `edits` is empty.
    pub withheld: bool,
    /// The first 20 values that differ. Of a new definition, only the description.
    pub edits: Vec<Edit>,
}

/// One value of a definition, word by word.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Edit {
    /// The part that it belongs to.
    pub part: &'static str,
    /// Its path, such as `inputSchema.properties.query.description`.
    pub field: Safe,
    /// If all are `same`, only white space differs.
    pub words: Vec<Stretch>,
}

/// What a live server answered.
#[derive(Debug, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "the other fields count its definitions")]
#[non_exhaustive]
pub struct Probe {
    /// `stdio`, `http` or `sse`.
    pub transport: &'static str,
    /// The version of MCP that it spoke.
    pub protocol: Safe,
    pub tools: usize,
    pub prompts: usize,
    pub resources: usize,
    pub templates: usize,
}

impl Probe {
    pub(crate) fn of(answer: &Answer) -> Self {
        let [tools, prompts, resources, templates] =
            Primitive::LISTED.map(|(primitive, _)| answer.listing.of(primitive).count());
        Self { transport: answer.transport, protocol: answer.protocol.clone(), tools, prompts, resources, templates }
    }

    /// "stdio, MCP `2025-11-25`: 3 tools and 1 prompt".
    pub(crate) fn described(&self) -> Message {
        let others = [(self.prompts, "prompt"), (self.resources, "resource"), (self.templates, "template")]
            .into_iter()
            .filter(|(count, _)| *count > 0);
        let counts: Vec<Message> = std::iter::once((self.tools, "tool"))
            .chain(others)
            .map(|(count, noun)| Message::count(count, noun))
            .collect();
        message!("{}, MCP {}: {}", self.transport, self.protocol, Message::list(&counts))
    }
}

impl DefinitionChange {
    pub(super) fn of_drift(Drift { advertised, differences, .. }: &Drift<'_, '_>) -> Vec<Self> {
        let source = match advertised.source {
            Source::Live => "live",
            Source::Lock => "lock",
            Source::Inline | Source::Saved => "config",
        };
        let (file, server) = (Safe::path(&advertised.defined_in.path), advertised.server.shown_name());
        differences
            .iter()
            .map(|difference| Self {
                file: file.clone(),
                server: server.clone(),
                source,
                ..Self::of(difference, Extent::Report)
            })
            .collect()
    }

    /// With no server.
    pub(crate) fn of(difference: &Difference<'_>, extent: Extent) -> Self {
        let fingerprint = |definition: &Definition| definition.ordered_fingerprint().labelled();
        Self {
            file: Safe::default(),
            server: Safe::default(),
            source: "live",
            r#type: difference.definition.primitive.noun(),
            primitive: difference.definition.shown_name(),
            kind: match (difference.before, difference.after) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Removed,
                _ => ChangeKind::Changed,
            },
            before: difference.before.map(fingerprint),
            after: difference.after.map(fingerprint),
            parts: difference.parts(),
            withheld: difference.is_suspect && difference.after.is_some() && extent == Extent::Report,
            edits: difference
                .edits(extent)
                .into_iter()
                .map(|edit| Edit { part: edit.part, field: edit.path, words: edit.words })
                .collect(),
        }
    }

    /// What stands in place of withheld text.
    pub(super) fn note(&self) -> Option<Message> {
        let what = if self.parts.is_empty() { "text".into() } else { Message::list(&self.parts) };
        let command = if self.source == "live" { "mcplatch lock diff" } else { "mcplatch lock diff --base REF" };
        self.withheld.then(|| message!("{} withheld, as the detector flags it; `{}` shows it", what, command))
    }
}

impl Edit {
    /// Its words, each stretch as `mark` writes it.
    pub(super) fn described(&self, mark: impl Fn(Op, &Safe) -> String) -> String {
        if self.words.iter().all(|stretch| stretch.op == Op::Same) {
            return "only white space or a type differs".to_owned();
        }
        self.words.iter().map(|stretch| mark(stretch.op, &stretch.text)).collect::<Vec<_>>().join(" ")
    }
}

//! The words in which a client's spec is written.

pub(super) use super::files::PromptKind::{self, Instructions, Skill, Subagent, Workflow};
pub(super) use super::files::{Form, documents, files, prompts};
pub(super) use super::key::Meaning::*;
pub(super) use super::key::Trigger::*;
pub(super) use super::key::{Key, Located, key};
pub(super) use super::spec::{
    BRACES, ClientSpec, ENV_BRACES, Expands, FillsFrom, Forwarding, Record, Variables, client,
};
pub(super) use crate::source::document::Syntax;

//! What every rule's file needs.

pub(super) use super::check::{ALL, Check, Context, PLUGINS, PolicyReview, SERVERS, Text, Workspace};
pub(super) use super::definition::{Rule, levels};
pub(super) use super::owasp::Owasp;
pub(super) use super::properties::{Counts, Leeway, Mend, Properties, Refuses};

//! The engine that applies the rules, and the rules in folders by topic. Each has one file, with its text and its checks.

mod access;
mod advice;
mod check;
mod credentials;
mod definition;
mod engine;
mod execution;
mod finding;
mod listings;
mod network;
mod owasp;
mod prelude;
mod properties;
mod reading;
#[cfg(test)]
mod reference;
mod registry;
mod review;
mod shared;
mod stored_subject;
mod supply_chain;
mod text;

pub(crate) use check::{PolicyFile, Workspace};
pub(crate) use definition::Rule;
pub(crate) use engine::{judge, judge_beside};
pub(crate) use finding::Finding;
pub(crate) use owasp::Owasp;
pub(crate) use properties::{Counts, Leeway, Mend, Refuses};
pub(crate) use registry::{RULES, known_rules};

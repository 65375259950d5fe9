//! Rules on what an agent or a server may reach.

mod access_widened;
mod auto_approve;
mod broad_filesystem;
mod container_escape;
mod container_isolation;
mod exposed_agent;
mod toxic_combination;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &container_escape::RULE,
    &container_isolation::RULE,
    &broad_filesystem::RULE,
    &auto_approve::RULE,
    &access_widened::RULE,
    &exposed_agent::RULE,
    &toxic_combination::RULE,
];

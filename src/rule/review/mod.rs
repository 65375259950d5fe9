//! Rules on what a reviewer has to approve.

mod launch_changed;
mod plugin_source;
mod policy_weakened;
pub(super) mod server_added;
mod server_replaced;
mod stale_ignore;
mod unapproved_server;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &unapproved_server::RULE,
    &server_added::RULE,
    &server_replaced::RULE,
    &launch_changed::RULE,
    &policy_weakened::RULE,
    &stale_ignore::RULE,
];

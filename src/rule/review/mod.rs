//! Rules on what a reviewer has to approve.

pub(super) mod launch_changed;
pub(super) mod policy_weakened;
pub(super) mod server_added;
pub(super) mod server_replaced;
pub(super) mod stale_ignore;
pub(super) mod unapproved_server;

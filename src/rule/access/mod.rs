//! Rules on what an agent or a server may reach.

pub(super) mod access_widened;
pub(super) mod auto_approve;
pub(super) mod broad_filesystem;
pub(super) mod container_escape;
pub(super) mod container_isolation;

//! Cursor.

use super::key::Meaning::*;
use super::key::key;
use super::spec::{ClientSpec, ENV_BRACES, client};

pub(super) static CURSOR: ClientSpec = ClientSpec {
    installed: &["~/.cursor/mcp.json", "~/.cursor/hooks.json", "~/.cursor/permissions.json"],
    keys: &[key(&["permissions/allow"], Approval), key(&["mcpAllowlist", "terminalAllowlist"], Approval)],
    variables: ENV_BRACES,
    ..client("cursor", &[".cursor/mcp.json", ".cursor/hooks.json", ".cursor/permissions.json"])
};

//! Codex.

use super::key::Meaning::*;
use super::key::Trigger::*;
use super::key::key;
use super::spec::{ClientSpec, Forwarding, Variables, client};

pub(super) static CODEX: ClientSpec = ClientSpec {
    installed: &["CODEX/config.toml", "CODEX/hooks.json"],
    keys: &[
        key(&["notify"], Command(AgentEvent)),
        key(&["approval_policy", "sandbox_mode", "profiles/*/approval_policy", "profiles/*/sandbox_mode"], Approval),
    ],
    variables: Variables::Field(Forwarding::EnvVars),
    ..client("codex", &[".codex/config.toml", ".codex/hooks.json", ".codex-plugin/plugin.json"])
};

//! OpenCode, and Kilo, which is built on it.

use super::key::Meaning::*;
use super::key::Trigger::*;
use super::key::key;
use super::spec::{ClientSpec, Expands, Variables, client};

pub(super) static OPENCODE: ClientSpec = ClientSpec {
    installed: &["CONFIG/opencode/opencode.json", "CONFIG/opencode/opencode.jsonc", "CONFIG/opencode/config.json"],
    server_key: Some("mcp"),
    keys: &[
        key(&["plugin/*"], PluginPackage),
        key(&["formatter/*"], Command(FileEdit)),
        key(&["lsp/*"], Command(ClientStart)),
        key(&["permission", "agent/*/permission"], Approval),
    ],
    variables: Variables::Reference("{env:", "}"),
    expands: Expands::EVERYWHERE,
    ..client(
        "opencode",
        &[
            "opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
            ".opencode/plugin/*.js", ".opencode/plugin/*.ts", ".opencode/plugins/*.js", ".opencode/plugins/*.ts",
        ],
    )
};

pub(super) static KILO: ClientSpec = ClientSpec {
    installed: &[
        "CONFIG/kilo/kilo.json*",
        "CONFIG/kilo/opencode.json*",
        "~/.kilocode/cli/global/settings/mcp_settings.json",
    ],
    server_key: Some("mcp"),
    keys: &[
        key(&["plugin/*"], PluginPackage),
        key(&["formatter/*"], Command(FileEdit)),
        key(&["lsp/*"], Command(ClientStart)),
        key(&["permission", "agent/*/permission"], Approval),
    ],
    ..client("kilo", &["kilo.json", "kilo.jsonc", ".kilocode/mcp.json", ".kilo/plugins/*.js", ".kilo/plugins/*.ts"])
};

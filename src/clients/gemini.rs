//! Gemini CLI, and Qwen Code, which began as a fork of it.

use super::key::Meaning::*;
use super::key::Trigger::*;
use super::key::key;
use super::spec::{BRACES, ClientSpec, Expands, client};
use crate::source::document::Syntax;

pub(super) static GEMINI: ClientSpec = ClientSpec {
    installed: &[
        "~/.gemini/settings.json",
        "~/.gemini/agents/*.md",
        "~/.gemini/extensions/*/gemini-extension.json",
        "/etc/gemini-cli/*.json",
        "/Library/Application Support/GeminiCli/*.json",
        "C:/ProgramData/gemini-cli/*.json",
    ],
    keys: &[
        key(&["env"], Environment),
        key(&["mcp/excluded"], DeniedServers),
        key(
            &["tools/discoveryCommand", "tools/callCommand", "toolDiscoveryCommand", "toolCallCommand"],
            Commands(ClientStart),
        ),
        key(
            &["tools/allowed", "tools/autoAccept", "tools/approvalMode", "general/defaultApprovalMode", "autoAccept"],
            Approval,
        ),
    ],
    variables: BRACES,
    expands: Expands { not_in: Some(Syntax::FrontMatter), ..Expands::EVERYWHERE },
    ..client("gemini", &[".gemini/settings.json", "gemini-extension.json", ".gemini/agents/*.md"])
};

pub(super) static QWEN: ClientSpec = ClientSpec {
    installed: &["~/.qwen/settings.json"],
    keys: &[
        key(&["env"], Environment),
        key(&["permissions/allow"], Approval),
        key(&["mcp/excluded"], DeniedServers),
        key(
            &["tools/discoveryCommand", "tools/callCommand", "toolDiscoveryCommand", "toolCallCommand"],
            Commands(ClientStart),
        ),
        key(
            &["tools/allowed", "tools/autoAccept", "tools/approvalMode", "general/defaultApprovalMode", "autoAccept"],
            Approval,
        ),
    ],
    variables: BRACES,
    expands: Expands::EVERYWHERE,
    ..client("qwen", &[".qwen/settings.json"])
};

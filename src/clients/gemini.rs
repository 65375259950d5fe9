//! Gemini CLI, and Qwen Code, which began as a fork of it.

use super::prelude::*;

/// The keys of a file of policy rules.
pub(crate) const POLICY_KEYS: &[Key] = &[key(&["rule/*"], DecisionRule)];

const KEYS: &[Key] = &[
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
    key(
        &[
            "tools/sandbox",
            "security/folderTrust/enabled",
            "security/disableYoloMode",
            "security/environmentVariableRedaction/enabled",
            "security/blockGitExtensions",
            "security/toolSandboxing",
        ],
        Protection,
    ),
    key(&["tools/sandboxNetworkAccess", "security/enablePermanentToolApproval"], Loosens(&["true"])),
    key(&["tools/sandboxAllowedPaths", "context/includeDirectories", "includeDirectories"], Folders),
    key(
        &["tools/exclude", "excludeTools", "permissions/deny", "security/environmentVariableRedaction/blocked"],
        Denials,
    ),
    key(&["permissions/ask"], Confirmations),
    key(&["tools/core", "coreTools", "mcp/allowed"], Allowlist),
    key(&["security/environmentVariableRedaction/allowed"], Exceptions),
    key(&["proxy"], ModelEndpoint),
    key(&["telemetry/otlpEndpoint", "experimental/extensionRegistryURI", "agent_card_url"], Endpoint),
    key(&["experimental/gemmaModelRouter/binaryPath"], Command(ClientStart)),
    key(&["policyPaths"], Locations(Located::Policies)),
    key(&["context/fileName", "contextFileName"], TextFiles),
    key(&["auth/*"], CommandIfMarked),
    key(&["model/name"], Label),
    key(&["permissions/allow"], Approval),
];

pub(super) static GEMINI: ClientSpec = ClientSpec {
    installed: &[
        "~/.gemini/GEMINI.md",
        "~/.gemini/.env",
        "~/.gemini/commands/**/*.toml",
        "~/.gemini/policies/*.toml",
        "~/.gemini/settings.json",
        "~/.gemini/agents/*.md",
        "~/.gemini/extensions/*/gemini-extension.json",
        "/etc/gemini-cli/*.json",
        "/Library/Application Support/GeminiCli/*.json",
        "C:/ProgramData/gemini-cli/*.json",
    ],
    keys: KEYS,
    variables: BRACES,
    expands: Expands { not_in: Some(Syntax::FrontMatter), ..Expands::EVERYWHERE },
    files: &[
        prompts(Instructions, &["GEMINI.md", ".gemini/system.md", ".gemini/rules/**/*.md"]),
        prompts(Subagent, &[".gemini/agents/*.md"]),
        prompts(Skill, &[".gemini/skills/*/SKILL.md"]),
        prompts(PromptKind::Command, &[".gemini/commands/**/*.toml", ".gemini/commands/**/*.md"]),
        files(&[".gemini/.env"], Form::Variables),
        files(&[".geminiignore"], Form::IgnoreList),
        files(&[".gemini/sandbox.bashrc", ".gemini/sandbox.Dockerfile"], Form::Script(AgentMachine)),
        files(&[".gemini/sandbox-macos-*.sb"], Form::Whole),
        documents(&[".gemini/policies/*.toml"], POLICY_KEYS),
    ],
    fills_from: FillsFrom::DotEnv {
        folder: ".gemini",
        heeded: &["GEMINI_", "GOOGLE_", "CODE_ASSIST_", "HTTP_", "HTTPS_", "ALL_"],
    },
    ..client("gemini", &[".gemini/settings.json", "gemini-extension.json"])
};

pub(super) static QWEN: ClientSpec = ClientSpec {
    installed: &["~/.qwen/QWEN.md", "~/.qwen/commands/**/*.md", "~/.qwen/settings.json"],
    keys: KEYS,
    variables: BRACES,
    expands: Expands::EVERYWHERE,
    files: &[
        prompts(Instructions, &["QWEN.md", ".qwen/system.md", ".qwen/rules/**/*.md"]),
        prompts(Subagent, &[".qwen/agents/*.md"]),
        prompts(Skill, &[".qwen/skills/*/SKILL.md"]),
        prompts(PromptKind::Command, &[".qwen/commands/**/*.toml", ".qwen/commands/**/*.md"]),
        files(&[".qwen/.env"], Form::Variables),
        files(&[".qwenignore"], Form::IgnoreList),
        files(&[".qwen/sandbox.bashrc", ".qwen/sandbox.Dockerfile"], Form::Script(AgentMachine)),
        files(&[".qwen/sandbox-macos-*.sb"], Form::Whole),
    ],
    fills_from: FillsFrom::DotEnv {
        folder: ".qwen",
        heeded: &["GEMINI_", "GOOGLE_", "CODE_ASSIST_", "HTTP_", "HTTPS_", "ALL_", "OPENAI_", "ANTHROPIC_"],
    },
    ..client("qwen", &[".qwen/settings.json"])
};

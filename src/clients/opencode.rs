//! OpenCode, and Kilo, which is built on it.

use super::prelude::*;

const KEYS: &[Key] = &[
    key(&["plugin/*"], PluginPackage),
    key(&["formatter/*"], Command(FileEdit)),
    key(&["lsp/*"], Command(ClientStart)),
    key(&["permission", "agent/*/permission"], Approval),
    key(
        &["provider/anthropic/options/baseURL", "provider/openai/options/baseURL", "provider/google/options/baseURL"],
        ModelEndpoint,
    ),
    key(&["provider/*/npm"], ProviderPackage),
    key(&["instructions"], TextFiles),
    key(&["command/*/template"], Template),
    key(&["agent/*/prompt"], Text),
    key(&["model", "small_model", "default_agent"], Label),
];

pub(super) static OPENCODE: ClientSpec = ClientSpec {
    installed: &[
        "CONFIG/opencode/AGENTS.md",
        "CONFIG/opencode/commands/*.md",
        "CONFIG/opencode/agents/*.md",
        "CONFIG/opencode/plugins/*.js",
        "CONFIG/opencode/plugins/*.ts",
        "CONFIG/opencode/skills/*/SKILL.md",
        "CONFIG/opencode/opencode.json",
        "CONFIG/opencode/opencode.jsonc",
        "CONFIG/opencode/config.json",
    ],
    server_key: Some("mcp"),
    keys: KEYS,
    variables: Variables::Reference("{env:", "}"),
    expands: Expands::EVERYWHERE,
    files: &[
        files(
            &[
                ".opencode/plugin/*.js", ".opencode/plugin/*.ts", ".opencode/plugins/*.js", ".opencode/plugins/*.ts",
                ".opencode/tool/*.js", ".opencode/tool/*.ts", ".opencode/tools/*.js", ".opencode/tools/*.ts",
            ],
            Form::Plugin,
        ),
        prompts(PromptKind::Command, &[".opencode/command*/**/*.md"]),
        prompts(Subagent, &[".opencode/agent*/**/*.md"]),
        prompts(Skill, &[".opencode/skill*/*/SKILL.md"]),
        files(&[".opencode/package.json"], Form::Whole),
    ],
    merges_entries: true,
    fills_from: FillsFrom::RawText,
    ..client("opencode", &["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"])
};

pub(super) static KILO: ClientSpec = ClientSpec {
    installed: &[
        "CONFIG/kilo/kilo.json*",
        "CONFIG/kilo/opencode.json*",
        "~/.kilocode/cli/global/settings/mcp_settings.json",
    ],
    server_key: Some("mcp"),
    keys: KEYS,
    files: &[
        files(
            &[
                ".kilo/plugin/*.js", ".kilo/plugin/*.ts", ".kilo/plugins/*.js", ".kilo/plugins/*.ts",
                ".kilo/tool/*.js", ".kilo/tool/*.ts", ".kilo/tools/*.js", ".kilo/tools/*.ts",
            ],
            Form::Plugin,
        ),
        prompts(PromptKind::Command, &[".kilo/command*/**/*.md"]),
        prompts(Subagent, &[".kilo/agent*/**/*.md"]),
        prompts(Skill, &[".kilo/skill*/*/SKILL.md"]),
        files(&[".kilo/package.json"], Form::Whole),
        prompts(Instructions, &[".kilo/rules/**/*.md", ".kilocode/rules*/**/*.md"]),
        files(&[".kilocodeignore"], Form::IgnoreList),
    ],
    merges_entries: true,
    fills_from: FillsFrom::RawText,
    ..client("kilo", &["kilo.json", "kilo.jsonc", ".kilocode/mcp.json"])
};

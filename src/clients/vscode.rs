//! VS Code, Visual Studio and Copilot.

use super::prelude::*;

/// The editor's settings that concern agents, or decide what its terminal runs.
const AGENT_SETTINGS: &[&str] = &[
    "chat.*",
    "github.copilot.*",
    "mcp.*",
    "claude*",
    "cline.*",
    "roo-cline.*",
    "kilo-code.*",
    "geminicodeassist.*",
    "security.workspace.*",
    "terminal.integrated.env.*",
    "terminal.integrated.profiles.*",
    "terminal.integrated.automationProfile.*",
    "terminal.integrated.defaultProfile.*",
];

pub(super) static VSCODE: ClientSpec = ClientSpec {
    installed: &["EDITOR/mcp.json", "EDITOR/settings.json", "EDITOR/profiles/*/mcp.json"],
    keys: &[
        key(&["chat.tools.autoApprove", "chat.tools.global.autoApprove"], TotalApproval),
        key(&["initializeCommand"], Commands(ContainerOpen)),
        key(
            &["onCreateCommand", "updateContentCommand", "postCreateCommand", "postStartCommand", "postAttachCommand"],
            Commands(InContainer),
        ),
        key(&["inputs/*", "mcp/inputs/*"], Input),
        key(&[""], Tasks),
        key(&["chat.tools.terminal.autoApprove", "*.allowedCommands"], CommandPrefixes),
        key(&["*.deniedCommands"], Denials),
        key(
            &[
                "chat.permissions.default", "chat.tools.edits.autoApprove", "chat.tools.urls.autoApprove",
                "task.allowAutomaticTasks",
            ],
            Approval,
        ),
        key(
            &["chat.tools.terminal.ignoreDefaultAutoApproveRules", "*.allowDangerouslySkipPermissions"],
            Loosens(&["true"]),
        ),
        key(&["chat.agent.sandbox.enabled"], Protection),
        key(&["chat.hookFilesLocations"], Locations(Located::Hooks)),
        key(&["chat.instructionsFilesLocations"], Locations(Located::Instructions)),
        key(&["chat.agentSkillsLocations"], Locations(Located::Skills)),
        key(&["chat.agentFilesLocations"], Locations(Located::Subagents)),
    ],
    variables: ENV_BRACES,
    has_embedded_settings: true,
    fills_from: FillsFrom::Inputs,
    files: &[
        documents(&[".vscode/settings.json", ".vscode/tasks.json", "*.code-workspace"], &[])
            .listing_only(AGENT_SETTINGS),
        documents(
            &[".devcontainer/devcontainer.json", ".devcontainer/*/devcontainer.json", ".devcontainer.json"],
            &[
                key(&["privileged"], Loosens(&["true"])),
                key(&["capAdd", "securityOpt"], Exceptions),
                key(&["mounts", "runArgs"], HostMounts),
                key(&["features"], Label),
            ],
        )
        .listing_only(AGENT_SETTINGS),
    ],
    ..client("vscode", &[".vscode/mcp.json"])
};

pub(super) static VISUAL_STUDIO: ClientSpec = ClientSpec {
    installed: &["~/.mcp.json"],
    keys: &[key(&["inputs/*", "mcp/inputs/*"], Input)],
    ..client("visual-studio", &[".vs/mcp.json"])
};

pub(super) static COPILOT_CLI: ClientSpec = ClientSpec {
    installed: &["COPILOT/copilot-instructions.md", "COPILOT/hooks/*.json", "COPILOT/mcp-config.json"],
    variables: BRACES,
    expands: Expands { in_url: false, ..Expands::USUAL },
    withheld_variables: &["GITHUB_TOKEN", "GITHUB_PERSONAL_ACCESS_TOKEN", "OPENAI_API_KEY"],
    files: &[
        documents(&[".github/hooks/**/*.json"], &[]),
        documents(&[".github/lsp.json"], &[key(&["lspServers/*"], Command(ClientStart))]),
        documents(
            &[".github/copilot/settings.json", ".github/copilot/settings.local.json"],
            &[
                key(&["extraKnownMarketplaces/*/source"], Marketplace),
                key(&["enabledPlugins/*"], EnabledPlugin),
                key(&["disableAllHooks"], Loosens(&["true"])),
            ],
        ),
        files(&[".github/plugin/plugin.json", ".github/plugin/marketplace.json"], Form::Manifest),
        files(&[".github/extensions/*/extension.mjs"], Form::Plugin),
        prompts(Instructions, &[".github/copilot-instructions.md", ".github/instructions/**/*.md"]),
        prompts(PromptKind::Command, &[".github/prompts/**/*.md"]),
        prompts(Skill, &[".github/skills/*/SKILL.md"]),
    ],
    ..client("copilot-cli", &[".github/mcp.json"])
};

pub(super) static COPILOT_AGENT: ClientSpec = ClientSpec {
    installed: &["COPILOT/agents/*.md"],
    // Copilot CLI leaves `${{ secrets.… }}` as it is written, and expands this form.
    variables: Variables::Reference("${COPILOT_MCP_", "}"),
    expands: Expands::SPARINGLY,
    files: &[
        prompts(Subagent, &[".github/agents/*.md", "*.agent.md", ".github/chatmodes/*.md"]),
        documents(
            &[".github/workflows/copilot-setup-steps.yml", ".github/workflows/copilot-setup-steps.yaml"],
            &[key(&["jobs/*/steps/*/run"], Command(AgentMachine))],
        ),
    ],
    is_for_other_machines: true,
    ..client("copilot-agent", &[])
};

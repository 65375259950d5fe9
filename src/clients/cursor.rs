//! Cursor.

use super::prelude::*;

pub(super) static CURSOR: ClientSpec = ClientSpec {
    installed: &[
        "~/.cursor/cli-config.json", "~/.cursor/commands/*.md", "~/.cursor/mcp.json", "~/.cursor/hooks.json",
        "~/.cursor/permissions.json",
    ],
    keys: &[
        key(&["permissions/allow"], Approval),
        key(&["mcpAllowlist"], Approval),
        key(&["terminalAllowlist"], CommandPrefixes),
        key(&["permissions/deny"], Denials),
        key(&["autoRun/allow_instructions"], Text),
    ],
    variables: ENV_BRACES,
    files: &[
        documents(&[".cursor/cli.json", ".cursor/hooks.*.json"], &[]),
        documents(
            &[".cursor/sandbox.json"],
            &[
                key(&["type"], Loosens(&["insecure_none"])),
                key(&["networkPolicy/default"], Loosens(&["allow"])),
                key(&["networkPolicy/allow"], Exceptions),
                key(&["networkPolicy/deny"], Denials),
                key(&["additional*"], Folders),
            ],
        ),
        documents(&[".cursor/environment.json"], &[key(&["install", "start", "terminals/*"], Command(AgentMachine))]),
        documents(&[".cursor/worktrees.json"], &[key(&["setup-worktree*"], Lines(WorktreeCreated))]),
        prompts(
            Instructions,
            &[".cursor/rules/**/*.mdc", ".cursor/rules/**/*.md", ".cursorrules", ".cursor/BUGBOT.md"],
        ),
        prompts(PromptKind::Command, &[".cursor/commands/**/*.md"]),
        prompts(Subagent, &[".cursor/agents/**/*.md"]),
        prompts(Skill, &[".cursor/skills/*/SKILL.md"]),
        files(&[".cursorignore"], Form::IgnoreList),
    ],
    ..client("cursor", &[".cursor/mcp.json", ".cursor/hooks.json", ".cursor/permissions.json"])
};

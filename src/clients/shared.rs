//! Files that several clients read, and those of package managers and CI systems.

use super::prelude::*;

pub(super) static SHARED: ClientSpec = ClientSpec {
    files: &[
        prompts(Instructions, &["AGENTS.md", "AGENTS.override.md"]),
        prompts(Skill, &[".agents/skills/*/SKILL.md"]),
        // A plugin has these beside its manifest, and a collection has them anywhere.
        prompts(Skill, &["SKILL.md"]).guessed(),
        prompts(Subagent, &["agents/**/*.md", ".agents/*.md"]).guessed(),
        prompts(PromptKind::Command, &["commands/**/*.md", "commands/**/*.toml", "*.prompt.md"]).guessed(),
        prompts(Instructions, &["*.instructions.md", "rules/*.mdc"]).guessed(),
        files(&[".*-plugin/plugin.json", ".*-plugin/marketplace.json", ".plugin/plugin.json"], Form::Manifest),
        files(&["plugin.json"], Form::Manifest).guessed(),
    ],
    is_for_other_machines: true,
    ..client("several", &[])
};

pub(super) static APM: ClientSpec = ClientSpec {
    files: &[documents(&["apm.yml", "apm.yaml"], &[key(&["dependencies/apm"], Label)]).guessed()],
    server_key: Some("dependencies"),
    ..client("apm", &[])
};

pub(super) static AGENTS_TOML: ClientSpec = ClientSpec {
    files: &[documents(&["agents.toml"], &[key(&["skills/*/source"], Label)]).guessed()],
    server_key: Some("mcp"),
    ..client("agents-toml", &[])
};

pub(super) static GITHUB_ACTIONS: ClientSpec = ClientSpec {
    files: &[
        files(
            &[
                ".github/workflows/*.yml", ".github/workflows/*.yaml", ".github/actions/**/action.yml",
                ".github/actions/**/action.yaml",
            ],
            Form::GitHubWorkflow,
        ),
        prompts(Workflow, &[".github/workflows/**/*.md"])
            .with(&[
                key(&["mcp-scripts/*/run", "steps/*/run", "post-steps/*/run"], Command(AgentMachine)),
                key(&["tools/bash"], CommandPrefixes),
                key(&["network/allowed"], Exceptions),
                key(&["imports"], TextFiles),
                key(&["engine", "roles"], Label),
            ])
            .guessed(),
    ],
    runs_in_ci: true,
    ..client("github-actions", &[])
};

pub(super) static GITLAB_CI: ClientSpec = ClientSpec {
    files: &[files(&[".gitlab-ci.yml", "*.gitlab-ci.yml", ".gitlab/**/*.yml"], Form::GitLabPipeline)],
    runs_in_ci: true,
    ..client("gitlab-ci", &[])
};

//! The configs of the user's own clients, and those that an organisation installs on the machine.

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::{Config, FlawKind, Inventory, Scope};
use crate::snapshot::{Folder, name, read_whole};

/// By client. `APP` is each system's folder for applications' data, `EDITOR` the user folder of VS Code or of a
/// fork of it, and `*` any part of one name. A path is tried on every system, so that a copied profile can be scanned.
const LOCATIONS: &[(&str, &[&str])] = &[
    (
        "claude-code",
        &[
            "~/.claude.json",
            "CLAUDE/.claude.json",
            "/etc/claude-code/managed-mcp.json",
            "/Library/Application Support/ClaudeCode/managed-mcp.json",
            "C:/Program Files/ClaudeCode/managed-mcp.json",
        ],
    ),
    (
        "claude-code-settings",
        &[
            "CLAUDE/settings.json",
            "CLAUDE/settings.local.json",
            "/etc/claude-code/managed-settings.json",
            "/Library/Application Support/ClaudeCode/managed-settings.json",
            "C:/Program Files/ClaudeCode/managed-settings.json",
        ],
    ),
    (
        "claude-code-agent",
        &["CLAUDE/agents/*.md", "CLAUDE/agents/*/*.md", "CLAUDE/commands/*.md", "CLAUDE/commands/*/*.md"],
    ),
    (
        "claude-desktop",
        &[
            "APP/Claude/claude_desktop_config.json",
            "LOCAL/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json",
        ],
    ),
    ("cursor", &["~/.cursor/mcp.json", "~/.cursor/hooks.json", "~/.cursor/permissions.json"]),
    ("vscode", &["EDITOR/mcp.json", "EDITOR/settings.json", "EDITOR/profiles/*/mcp.json"]),
    ("visual-studio", &["~/.mcp.json"]),
    ("copilot-cli", &["COPILOT/mcp-config.json"]),
    ("copilot-agent", &["COPILOT/agents/*.md"]),
    (
        "gemini",
        &[
            "~/.gemini/settings.json",
            "~/.gemini/agents/*.md",
            "~/.gemini/extensions/*/gemini-extension.json",
            "/etc/gemini-cli/*.json",
            "/Library/Application Support/GeminiCli/*.json",
            "C:/ProgramData/gemini-cli/*.json",
        ],
    ),
    ("qwen", &["~/.qwen/settings.json"]),
    ("codex", &["CODEX/config.toml", "CODEX/hooks.json"]),
    ("opencode", &["CONFIG/opencode/opencode.json", "CONFIG/opencode/opencode.jsonc", "CONFIG/opencode/config.json"]),
    (
        "kilo",
        &["CONFIG/kilo/kilo.json*", "CONFIG/kilo/opencode.json*", "~/.kilocode/cli/global/settings/mcp_settings.json"],
    ),
    ("zed", &["CONFIG/zed/settings.json", "APP/Zed/settings.json"]),
    ("devin", &["CONFIG/devin/*config.json", "APP/devin/*config.json", "~/.codeium/windsurf/mcp_config.json"]),
    (
        "cline",
        &["~/.cline/data/settings/cline_mcp_settings.json", "EDITOR/globalStorage/*/settings/cline_mcp_settings.json"],
    ),
    ("roo", &["EDITOR/globalStorage/*/settings/mcp_settings.json"]),
    ("kiro", &["~/.kiro/settings/mcp.json", "~/.kiro/agents/*.json"]),
    ("amazon-q", &["~/.aws/amazonq/mcp.json", "~/.aws/amazonq/default.json", "~/.aws/amazonq/cli-agents/*.json"]),
    ("continue", &["~/.continue/config.yaml", "~/.continue/mcpServers/*.yaml", "~/.continue/mcpServers/*.json"]),
    ("goose", &["CONFIG/goose/config.yaml", "APP/Block/goose/config/config.yaml"]),
    ("junie", &["~/.junie/mcp/mcp.json"]),
    (
        "amp",
        &[
            "CONFIG/amp/settings.json*",
            "/etc/ampcode/managed-settings.json",
            "/Library/Application Support/ampcode/managed-settings.json",
        ],
    ),
    (
        "crush",
        &[
            "CONFIG/crush/crushrc",
            "CONFIG/crush/crush.json",
            "~/.local/share/crush/crush.json",
            "LOCAL/crush/crush.json",
        ],
    ),
    ("factory", &["~/.factory/mcp.json", "~/.factory/settings.json"]),
    ("trae", &["APP/Trae/User/mcp.json"]),
];
/// Each is scanned as a tree of its own.
const PLUGIN_FOLDERS: [&str; 2] = ["CLAUDE/plugins", "CLAUDE/skills"];
const EDITORS: [&str; 5] = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];

pub(crate) struct Machine {
    home: PathBuf,
    /// `MCPLATCH_HOME` stands for both the home and the root of the disk, and no other variable counts.
    is_moved: bool,
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Machine {
    /// `None` if the user has no home folder.
    pub(crate) fn from_environment() -> Option<Self> {
        let moved = variable("MCPLATCH_HOME");
        Some(Self { is_moved: moved.is_some(), home: moved.or_else(std::env::home_dir)? })
    }

    pub(crate) fn home(&self) -> &Path {
        &self.home
    }

    pub(crate) fn read(&self) -> Inventory {
        let mut configs = Vec::new();
        let mut seen = std::collections::HashSet::new();
        for (client, patterns) in LOCATIONS {
            for file in patterns.iter().flat_map(|pattern| self.expand(pattern)) {
                // Dotfile managers link these, and macOS takes `zed` and `Zed` for one folder.
                let real = file.canonicalize();
                if seen.insert(real.as_ref().unwrap_or(&file).clone()) {
                    configs.extend(self.config(&file, client));
                }
            }
        }
        for folder in PLUGIN_FOLDERS.iter().flat_map(|pattern| self.expand(pattern)) {
            let found =
                Inventory::read(&Folder::new(&folder), &Scope { folders: vec![String::new()], ..Scope::default() });
            let loaded = found
                .into_iter()
                .flat_map(|found| found.configs)
                .filter(|config| config.is_live || !config.settings.is_empty() || config.path.is_empty());
            configs.extend(loaded.map(|config| Config {
                path: self.shown(&folder.join(&config.path)),
                target: None,
                ..config
            }));
        }
        configs.sort_by(|a, b| a.path.cmp(&b.path));
        Inventory { configs, excluded: Vec::new() }
    }

    fn config(&self, file: &Path, client: &str) -> Option<Config> {
        let path = self.shown(file);
        let candidate = Candidate::installed(&path, client);
        match read_whole(file) {
            Ok(bytes) => Config::read(&path, &candidate, bytes),
            Err(error) => Some(Config::empty(&path, Some(&candidate)).with_flaw(FlawKind::unreadable(error.cause()))),
        }
    }

    fn shown(&self, file: &Path) -> String {
        let path = file.strip_prefix(&self.home).map_or(file.to_owned(), |rest| Path::new("~").join(rest));
        name::from_os(path.as_os_str()).replace('\\', "/")
    }

    /// What exists at `pattern`, or may exist behind a folder that cannot be entered.
    fn expand(&self, pattern: &str) -> Vec<PathBuf> {
        let mut names = pattern.split('/');
        let mut reached = self.roots(names.next().unwrap_or_default());
        for wanted in names {
            reached = reached.iter().flat_map(|folder| children(folder, wanted)).collect();
        }
        reached.retain(|path| {
            path.symlink_metadata().map_or_else(|error| error.kind() == std::io::ErrorKind::PermissionDenied, |_| true)
        });
        reached
    }

    fn roots(&self, root: &str) -> Vec<PathBuf> {
        // The usual place is read as well: another shell may not set the variable.
        let places = |name: &str, usual: &str| {
            variable(name).filter(|_| !self.is_moved).into_iter().chain([self.home.join(usual)]).collect::<Vec<_>>()
        };
        match root {
            "~" => vec![self.home.clone()],
            "" | "C:" if self.is_moved => vec![self.home.clone()],
            "" => vec!["/".into()],
            "C:" => Vec::from_iter(cfg!(windows).then(|| "C:/".into())),
            "CLAUDE" => places("CLAUDE_CONFIG_DIR", ".claude"),
            "CODEX" => places("CODEX_HOME", ".codex"),
            "COPILOT" => places("COPILOT_HOME", ".copilot"),
            "CONFIG" => places("XDG_CONFIG_HOME", ".config"),
            "LOCAL" => places("LOCALAPPDATA", "AppData/Local"),
            "EDITOR" => {
                self.roots("APP").iter().flat_map(|data| EDITORS.map(|editor| data.join(editor).join("User"))).collect()
            }
            _ => [
                self.roots("CONFIG"),
                places("APPDATA", "AppData/Roaming"),
                vec![self.home.join("Library/Application Support")],
            ]
            .concat(),
        }
    }
}

fn children(folder: &Path, wanted: &str) -> Vec<PathBuf> {
    let Some((start, end)) = wanted.split_once('*') else { return vec![folder.join(wanted)] };
    // `kilo.json*` is JSON or JSONC, and no backup.
    let fits = |name: &str| {
        name.strip_prefix(start)
            .is_some_and(|rest| if start.ends_with(".json") { matches!(rest, "" | "c") } else { rest.ends_with(end) })
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut found: Vec<PathBuf> =
        entries.filter(|entry| fits(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect();
    found.sort();
    found
}

/// Whether `file` is an administrator's, by its name or its place.
pub(crate) fn is_managed(file: &Path) -> bool {
    let path = file.canonicalize().as_deref().unwrap_or(file).to_string_lossy().replace('\\', "/");
    let is_system_wide = ["/etc/", "/private/etc/", "/Library/"].iter().any(|place| path.starts_with(place));
    let places = [
        "/etc/claude-code/",
        "/etc/gemini-cli/",
        "/etc/codex/",
        "/ProgramData/",
        "/Program Files/",
        "/GeminiCli/",
        "Support/ClaudeCode/",
    ];
    is_system_wide
        || places.iter().any(|place| path.contains(place))
        || ["managed-", "managed_"].iter().any(|start| crate::text::path::file_name(&path).starts_with(start))
}

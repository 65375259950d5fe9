//! The configs of the user's own clients, and those that an organisation installs on the machine.
//!
//! In a client's `installed` paths, `APP` is each system's folder for applications' data, `EDITOR` the user folder of
//! VS Code or of a fork of it, and `*` any part of one name. Every path is tried on every system, so that a copied
//! profile can be scanned.

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::{Scope, config, read_inventory};
use crate::base::text::decode;
use crate::clients::ClientId;
use crate::model::{Config, FlawKind, Inventory};
use crate::source::SourceFile;
use crate::source::snapshot::{Folder, name, read_whole};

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
        for &client in ClientId::ALL {
            for file in client.spec().installed.iter().flat_map(|pattern| self.expand(pattern)) {
                // Dotfile managers link these, and macOS takes `zed` and `Zed` for one folder.
                let real = file.canonicalize();
                if seen.insert(real.as_ref().unwrap_or(&file).clone()) {
                    configs.extend(self.config(&file, client));
                }
            }
        }
        for folder in PLUGIN_FOLDERS.iter().flat_map(|pattern| self.expand(pattern)) {
            let found =
                read_inventory(&Folder::new(&folder), &Scope { folders: vec![String::new()], ..Scope::default() });
            let loaded = found
                .into_iter()
                .flat_map(|found| found.configs)
                .filter(|config| config.is_live || config.settings().next().is_some() || config.file.path.is_empty());
            configs.extend(loaded.map(|config| {
                let path = self.shown(&folder.join(&config.file.path));
                config.shown_at(path)
            }));
        }
        configs.sort_by(|a, b| a.file.path.cmp(&b.file.path));
        Inventory { configs, ..Inventory::default() }
    }

    fn config(&self, file: &Path, client: ClientId) -> Option<Config> {
        let path = self.shown(file);
        let candidate = Candidate::installed(&path, client);
        match read_whole(file) {
            Ok(bytes) => Some(config::parse(SourceFile::new(&path, decode(bytes)), &candidate)?.config),
            Err(error) => Some(config::unread(&path, Some(&candidate), FlawKind::unreadable(error.cause()))),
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
        "/etc/claude-code/", "/etc/gemini-cli/", "/etc/codex/", "/ProgramData/", "/Program Files/", "/GeminiCli/",
        "Support/ClaudeCode/",
    ];
    is_system_wide
        || places.iter().any(|place| path.contains(place))
        || ["managed-", "managed_"].iter().any(|start| crate::base::text::path::file_name(&path).starts_with(start))
}

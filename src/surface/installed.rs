//! The configs of the user's own clients, and those that an organisation installs on the machine.
//!
//! In a client's `installed` paths, `APP` is each system's folder for applications' data, `EDITOR` the user folder of
//! VS Code or of a fork of it, and `*` any part of one name. Every path is tried on every system, so that a copied
//! profile can be scanned.

use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::{Scope, Sides, config, is_client_folder, read_inventory};
use crate::base::Sorting as _;
use crate::base::text::decode;
use crate::clients::ClientId;
use crate::model::{Config, FlawKind, Inventory};
use crate::source::SourceFile;
use crate::source::snapshot::{Folder, name, read_whole};

/// Each is scanned as a tree of its own.
const PLUGIN_FOLDERS: [&str; 8] = [
    "CLAUDE/plugins", "CLAUDE/skills", "CODEX/skills", "COPILOT/skills", "~/.agents/skills", "~/.cursor/skills",
    "~/.gemini/skills", "~/.qwen/skills",
];
/// Symlinks to folders can form a circle.
const DEEPEST_FOLDER: usize = 6;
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
            let is_loaded =
                |config: &Config| config.is_live || config.settings().next().is_some() || config.file.path.is_empty();
            configs.extend(self.tree(&folder, &Scope { folders: vec![String::new()], ..Scope::default() }, is_loaded));
        }
        let projects: Vec<PathBuf> = configs.iter().flat_map(|config| self.projects_of(config)).collect();
        for project in projects.iter().filter(|project| **project != self.home && seen.insert((*project).clone())) {
            configs.extend(self.tree(project, &root_files(project), |config| config.is_always_scanned));
        }
        configs.order_by(|a, b| a.file.path.cmp(&b.file.path));
        Inventory { configs, ..Inventory::default() }
    }

    fn tree(&self, folder: &Path, scope: &Scope, is_wanted: impl Fn(&Config) -> bool) -> Vec<Config> {
        let found = read_inventory(&Folder::new(folder), scope, &Default::default(), Sides::Only)
            .into_iter()
            .flat_map(|found| found.configs);
        let shown = |config: Config| {
            let path = self.shown(&folder.join(&config.file.path));
            config.shown_at(path)
        };
        found.filter(is_wanted).map(shown).collect()
    }

    /// The folders in which Claude Code has been started, as far as they are still there.
    fn projects_of(&self, config: &Config) -> Vec<PathBuf> {
        let roots = config.documents.iter().filter(|_| config.file.path.ends_with(".claude.json"));
        let named = roots
            .flat_map(|root| root.all("projects"))
            .flat_map(|projects| projects.members())
            .map(|project| Path::new(&*project.key.text));
        let on_this_disk = |project: &Path| {
            let moved = self.home.join(project.strip_prefix("/").unwrap_or(project));
            if self.is_moved && !project.starts_with(&self.home) { moved } else { project.to_owned() }
        };
        named.filter(|project| project.has_root()).map(on_this_disk).filter(|project| project.is_dir()).collect()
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
            let below = |folder: &PathBuf| {
                if wanted == "**" { with_subfolders(folder, DEEPEST_FOLDER) } else { children(folder, wanted) }
            };
            reached = reached.iter().flat_map(below).collect();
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

/// What clients load when `project` is opened. The rest of it may be huge, and is for a scan of that repository.
fn root_files(project: &Path) -> Scope {
    let mut scope = Scope::default();
    for name in
        children(project, "*").iter().filter_map(|path| path.file_name()).map(|name| name::from_os(name).into_owned())
    {
        if is_client_folder(&name) {
            scope.folders.push(name);
        } else if Candidate::of_path(&name).is_some_and(|candidate| candidate.is_read_from_root()) {
            scope.files.push(name);
        }
    }
    scope
}

fn with_subfolders(folder: &Path, levels: usize) -> Vec<PathBuf> {
    let inner = children(folder, "*").into_iter().filter(|path| levels > 0 && path.is_dir());
    std::iter::once(folder.to_owned()).chain(inner.flat_map(|path| with_subfolders(&path, levels - 1))).collect()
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
    found.order_by(Ord::cmp);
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

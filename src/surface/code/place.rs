//! Where a command runs, and which paths of the tree a written path may mean there.

use std::rc::Rc;

use crate::base::text::{listed, path, reference};
use crate::command::{GIT_ROOT, THIS_SCRIPT};

const MOST_FOLDERS: usize = 8;
/// Variables that stand for a folder outside any project.
const ELSEWHERE: &[&str] = &[
    "HOME", "userHome", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TMP", "TEMP", "XDG_CONFIG_HOME",
    "XDG_CACHE_HOME", "XDG_DATA_HOME", "NVM_DIR",
];

#[derive(Clone)]
pub(super) struct Place {
    pub(super) project: Rc<str>,
    /// The script that is being read, if it is not the item's own command.
    pub(super) script: Option<Rc<str>>,
    /// The folder of the Python script that was started, where its imports are looked for.
    pub(super) modules: Option<Rc<str>>,
    /// A package script finds the programs of `node_modules` by their names.
    pub(super) is_package_script: bool,
    /// The folders that it may run in, the likeliest first. Whether a `cd` still holds is not worked out.
    pub(super) folders: Vec<Rc<str>>,
    /// For each folder that a container sees, its path there and in the tree.
    mounts: Vec<(Rc<str>, Rc<str>)>,
}

impl Place {
    pub(super) fn new(project: &str) -> Self {
        let project: Rc<str> = project.into();
        let folders = vec![Rc::clone(&project)];
        Self { project, script: None, modules: None, is_package_script: false, folders, mounts: Vec::new() }
    }

    pub(super) fn enter(&mut self, folder: &str) {
        self.folders.retain(|known| **known != *folder);
        // The folder in which it all started stays, however many others come.
        if self.folders.len() == MOST_FOLDERS {
            self.folders.remove(MOST_FOLDERS - 2);
        }
        self.folders.insert(0, folder.into());
    }

    pub(super) fn mount(&mut self, folder: &str, target: &str) {
        self.mounts.truncate(MOST_FOLDERS - 1);
        self.mounts.insert(0, (target.trim_end_matches('/').into(), folder.into()));
    }

    /// Each working folder and those above it, in which a runner looks for its manifest.
    pub(super) fn folders_upwards(&self) -> Vec<&str> {
        let mut found = Vec::new();
        for folder in self.folders.iter().flat_map(|folder| path::ancestors(folder).take(64)) {
            if !found.contains(&folder) {
                found.push(folder);
            }
        }
        found
    }

    /// The paths that `written` may mean, the likeliest first.
    pub(super) fn paths(&self, written: &str) -> Vec<String> {
        let text = written.replace("${/}", "/").replace("${pathSeparator}", "/").replace('\\', "/");
        let text = text.strip_prefix("/proc/self/cwd/").unwrap_or(&text);
        let working = || self.folders.iter().map(|folder| &**folder);
        let (starts, rest): (Vec<&str>, &str) = if let Some(rest) = text.strip_prefix(THIS_SCRIPT) {
            (Vec::from_iter(self.script.as_deref()), rest)
        } else if let Some(rest) = text.strip_prefix(GIT_ROOT) {
            // The project may be a repository of its own where it is used.
            (vec!["", &self.project], rest)
        } else if let Some(found) = reference::leading(text) {
            match (found.variable(text), &text[found.range.end..]) {
                ("PWD", rest) => (working().collect(), rest),
                (name, _) if listed(ELSEWHERE, name) => return Vec::new(),
                // Clients and scripts have many names for the project's folder, so any other variable may be one.
                (_, rest) if rest.starts_with('/') || rest.is_empty() => {
                    (path::ancestors(&self.project).chain(self.script.as_deref().map(path::parent)).collect(), rest)
                }
                _ => return Vec::new(),
            }
        } else if let Some((folder, rest)) =
            self.mounts.iter().find_map(|(target, folder)| Some((folder, path::within(target, text)?)))
        {
            (vec![folder], rest)
        } else if let Some(within) = text.strip_prefix("/workspaces/") {
            // That is where a development container has the repository.
            (vec![&self.project], within.split_once('/').map_or("", |(_, rest)| rest))
        } else if text.starts_with(['/', '~']) || path::has_drive(text) || text.contains("://") {
            return Vec::new();
        } else {
            (working().collect(), text)
        };
        let mut paths: Vec<String> = starts.into_iter().filter_map(|start| join_within_tree(start, rest)).collect();
        paths.dedup();
        paths.retain(|path| !path.contains("${") && !path.contains('\n'));
        paths
    }
}

/// `rest` from `folder` on, unless it leads above the tree's root.
pub(in crate::surface) fn join_within_tree(folder: &str, rest: &str) -> Option<String> {
    let mut names: Vec<&str> = folder.split('/').filter(|name| !name.is_empty()).collect();
    for name in rest.split('/') {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

//! The second pass: the scripts and package manifests that a launch depends on.

use std::collections::{HashMap, HashSet};

use super::code::{Follower, Found, join_within_tree};
use crate::base::address::Address;
use crate::base::text::{Digest, Spanned, decode, listed, path, reference};
use crate::command::{Action, Ecosystem, Role, ScriptKind, Step, flatten};
use crate::model::{Declared, Item, Slot, is_public_registry};
use crate::source::document::{self, Node, Syntax};
use crate::source::snapshot::{EntryKind, ReadError, Resolved, Snapshot, resolve};

/// Variables that stand for the project's or the plugin's own folder.
pub(crate) const PROJECT_VARIABLES: &[&str] = &[
    "workspaceFolder", "workspaceRoot", "workspacePath", "extensionPath", "__dirname", "CLAUDE_PROJECT_DIR",
    "GEMINI_PROJECT_DIR", "QWEN_PROJECT_DIR", "FACTORY_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CODEX_PLUGIN_ROOT",
    "PLUGIN_ROOT", "PWD",
];
/// The word after one of these is the folder in which what follows runs.
const FOLDER_CHANGES: &[&str] = &["cd", "pushd", "--directory", "--cwd", "--dir", "--prefix", "--project", "-C"];
const MOST_FOLDERS: usize = 8;
/// Programs that `npx` finds in a package of another name.
const PROVIDERS: [(&str, &str); 3] =
    [("playwright", "@playwright/test"), ("ng", "@angular/cli"), ("tsc", "typescript")];

pub(super) struct ProjectFiles<'a> {
    snapshot: &'a dyn Snapshot,
    follower: Follower<'a>,
    /// By folder: the scopes that its `.npmrc` gives a registry, with "" for all.
    registries: HashMap<String, Vec<String>>,
    /// By project.
    declared: HashMap<String, Declared>,
    /// By folder: whether its settings for uv name an index.
    python_indexes: HashMap<String, bool>,
    /// By folder.
    manifests: HashMap<String, Manifest>,
}

/// A `package.json`.
struct Manifest {
    dependencies: HashSet<String>,
    scripts: HashMap<String, Digest>,
}

impl<'a> ProjectFiles<'a> {
    pub(super) fn new(snapshot: &'a dyn Snapshot, cache: &'a super::CodeCache) -> Self {
        Self {
            snapshot,
            follower: Follower::new(snapshot, cache),
            registries: HashMap::new(),
            declared: HashMap::new(),
            python_indexes: HashMap::new(),
            manifests: HashMap::new(),
        }
    }

    /// Adds to each entry what the files of its project say of it.
    pub(super) fn complete(&mut self, items: &mut [Item], project: &str) -> Result<(), ReadError> {
        let wanted = crate::base::parallel::map(items, |server| {
            (working_folders(server, project), named_scripts(server), server)
        });
        wanted
            .into_iter()
            .try_for_each(|(folders, scripts, server)| self.complete_one(server, project, &folders, scripts))
    }

    fn complete_one(
        &mut self,
        server: &mut Item,
        project: &str,
        folders: &[String],
        scripts: Vec<Spanned>,
    ) -> Result<(), ReadError> {
        if server.facts.commands().next().is_some()
            || !server.facts.code_roots.is_empty()
            || !server.facts.environment.is_empty()
        {
            server.facts.code = self.follower.code_of(server, project)?;
        }
        // What follows enters the fingerprints that locks hold, so it has to stay as narrow as it is.
        for script in scripts {
            for folder in folders {
                let Some(path) = in_project(&script.text, folder, project) else { break };
                if let Some((content, size)) = self.script(path)? {
                    server.facts.largest_script = server.facts.largest_script.max(size);
                    server.facts.scripts.push((script, content));
                    break;
                }
            }
        }
        if server.is_server() {
            server.facts.declared = self.declared(project);
        }
        let mut by_name = Vec::new();
        for step in server
            .facts
            .commands()
            .flat_map(|launch| &launch.steps)
            .filter(|step| matches!(step.action, Action::Script(_)))
        {
            if let Some(content) = self.named_code(step, folders)? {
                by_name.push((Spanned::new(step.word.text.clone(), step.word.span), content));
            }
        }
        server.facts.scripts.extend(by_name);
        for step in
            server.facts.launches.iter_mut().chain(&mut server.facts.helpers).flat_map(|launch| &mut launch.steps)
        {
            let (Action::Package(package) | Action::Dependency(package)) = &mut step.action else { continue };
            for folder in folders
                .iter()
                .flat_map(|folder| path::ancestors(folder))
                .filter(|_| package.ecosystem == Ecosystem::Npm)
            {
                if package.prefers_installed && package.version.is_none() {
                    package.is_declared = package.is_declared || self.declares(folder, &package.name)?;
                }
                package.has_own_registry = package.has_own_registry || self.has_registry_for(folder, &package.name)?;
            }
            for folder in folders
                .iter()
                .flat_map(|folder| path::ancestors(folder))
                .take_while(|_| package.ecosystem == Ecosystem::PyPi)
            {
                package.has_own_registry = package.has_own_registry || self.has_python_index(folder)?;
            }
        }
        Ok(())
    }

    fn script(&mut self, path: String) -> Result<Option<(Digest, usize)>, ReadError> {
        Ok(match self.follower.files().find(&path)? {
            Found::File(_, content) => Some((content.digest, content.size)),
            _ => None,
        })
    }

    /// What `python -m NAME` or `npm run NAME` starts.
    fn named_code(&mut self, step: &Step, folders: &[String]) -> Result<Option<Digest>, ReadError> {
        let name = &*step.word.text;
        for folder in folders {
            match step.action {
                Action::Script(ScriptKind::PythonModule) if !name.contains(path::SEPARATORS) => {
                    let module = name.replace('.', "/");
                    for file in ["", "src/"]
                        .iter()
                        .flat_map(|top| [format!("{top}{module}.py"), format!("{top}{module}/__main__.py")])
                    {
                        let Some(path) = in_project(&file, folder, folder) else { continue };
                        if let Some((content, _)) = self.script(path)? {
                            return Ok(Some(content));
                        }
                    }
                }
                Action::Script(ScriptKind::PackageScript) => {
                    let scripts = &self.manifest(folder)?.scripts;
                    if scripts.contains_key(name) {
                        let run =
                            ["pre", "", "post"].into_iter().filter_map(|when| scripts.get(&format!("{when}{name}")));
                        return Ok(Some(Digest::of_parts(run)));
                    }
                }
                _ => break,
            }
        }
        Ok(None)
    }

    /// A manifest that cannot be read lists nothing.
    fn declared(&mut self, project: &str) -> Declared {
        if !self.declared.contains_key(project) {
            let declared = super::declared::of_project(project, |path| self.read(path).ok()?.map(decode));
            self.declared.insert(project.to_owned(), declared);
        }
        self.declared[project].clone()
    }

    fn has_registry_for(&mut self, folder: &str, package: &str) -> Result<bool, ReadError> {
        if !self.registries.contains_key(folder) {
            let text = self.read(&path::join(folder, ".npmrc"))?.map(decode).unwrap_or_default();
            let settings =
                text.lines().filter(|line| !line.starts_with(['#', ';'])).filter_map(|line| line.split_once('='));
            let scopes = settings
                .filter(|(_, url)| !is_public_registry(&Address::read(url)))
                .filter_map(|(key, _)| key.trim().strip_suffix("registry"));
            self.registries.insert(folder.to_owned(), scopes.map(|scope| scope.replace(':', "/")).collect());
        }
        Ok(self.registries.get(folder).is_some_and(|scopes| scopes.iter().any(|scope| package.starts_with(scope))))
    }

    fn has_python_index(&mut self, folder: &str) -> Result<bool, ReadError> {
        if !self.python_indexes.contains_key(folder) {
            let mut has_index = false;
            for (file, table) in [("uv.toml", [].as_slice()), ("pyproject.toml", &["tool", "uv"])] {
                let text = self.read(&path::join(folder, file))?.map(decode).unwrap_or_default();
                let roots = document::parse(Syntax::Toml, &text).unwrap_or_default();
                let mut settings = roots.iter().flat_map(|root| root.descend(table)).flat_map(Node::members);
                has_index |=
                    settings.any(|setting| listed(&["index", "index-url", "extra-index-url"], &setting.key.text));
            }
            self.python_indexes.insert(folder.to_owned(), has_index);
        }
        Ok(self.python_indexes.get(folder) == Some(&true))
    }

    fn manifest(&mut self, folder: &str) -> Result<&Manifest, ReadError> {
        if !self.manifests.contains_key(folder) {
            let text = self.read(&path::join(folder, "package.json"))?.map(decode).unwrap_or_default();
            let roots = document::parse(Syntax::Json, &text).unwrap_or_default();
            let within = |sections: &'static [&str]| {
                let sections =
                    roots.iter().flat_map(Node::members).filter(move |section| listed(sections, &section.key.text));
                sections
                    .flat_map(|section| section.value.members())
                    .map(|member| (member.key.text.to_string(), &member.value))
            };
            let manifest = Manifest {
                dependencies: within(&["dependencies", "devDependencies", "optionalDependencies"])
                    .map(|(name, _)| name)
                    .collect(),
                scripts: within(&["scripts"]).map(|(name, script)| (name, script.digest())).collect(),
            };
            self.manifests.insert(folder.to_owned(), manifest);
        }
        Ok(&self.manifests[folder])
    }

    fn declares(&mut self, folder: &str, package: &str) -> Result<bool, ReadError> {
        let provider = PROVIDERS.iter().find(|(program, _)| *program == package).map(|(_, provider)| *provider);
        let names = &self.manifest(folder)?.dependencies;
        Ok(names.contains(package) || provider.is_some_and(|name| names.contains(name)))
    }

    /// Build output that git ignores is left out: it differs from one machine to the next.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>, ReadError> {
        let read = resolve(self.snapshot, path).and_then(|resolved| match resolved {
            Resolved::Found(file, EntryKind::File) if !self.snapshot.ignores(&file) => {
                self.snapshot.read(&file).map(Some)
            }
            _ => Ok(None),
        });
        match read {
            Err(ReadError::TooLarge(size)) => Ok(Some(size.to_string().into_bytes())),
            Err(ReadError::Io(_) | ReadError::NotAFile) => Ok(None),
            other => other,
        }
    }
}

fn named_scripts(server: &Item) -> Vec<Spanned> {
    let operands = server
        .facts
        .commands()
        .flat_map(|launch| &launch.steps)
        .filter(|step| matches!(step.action, Action::Script(_) | Action::ShellScript));
    let programs = server.facts.commands().flat_map(|launch| flatten(&launch.words));
    let programs =
        programs.filter(|word| word.role == Role::File && word.text.len() > 1 && word.text.contains(['/', '\\', '.']));
    let mut seen = HashSet::new();
    let words = operands.map(|step| &step.word).chain(programs).filter(|word| seen.insert(&word.text));
    words.map(|word| Spanned::new(word.text.clone(), word.span)).collect()
}

/// The folders that a launch's relative paths may start from, the likeliest first.
pub(super) fn working_folders(server: &Item, project: &str) -> Vec<String> {
    let configured =
        server.fields_in(Slot::WorkingFolder).filter_map(|field| in_project(field.value.as_str()?, project, project));
    let mut folders: Vec<String> = std::iter::once(project.to_owned()).chain(configured).take(MOST_FOLDERS).collect();
    for launch in &server.facts.launches {
        for pair in flatten(&launch.words).windows(2).filter(|pair| listed(FOLDER_CHANGES, &pair[0].text)) {
            let entered = folders
                .last()
                .filter(|_| folders.len() < MOST_FOLDERS)
                .and_then(|current| in_project(&pair[1].text, current, project));
            folders.extend(entered);
        }
    }
    folders.reverse();
    folders
}

/// The path within the tree that `written` means in `folder`, unless it lies elsewhere.
pub(super) fn in_project(written: &str, folder: &str, project: &str) -> Option<String> {
    let text = written.replace("${/}", "/").replace("${pathSeparator}", "/").replace('\\', "/");
    let (start, rest) = match reference::leading(&text) {
        Some(found) if listed(PROJECT_VARIABLES, found.variable(&text)) => {
            (project, text[found.range.end..].trim_start_matches('/'))
        }
        Some(_) => return None,
        None if text.starts_with(['/', '~']) || path::has_drive(&text) || text.contains("://") => return None,
        None => (folder, text.as_str()),
    };
    join_within_tree(start, rest)
}

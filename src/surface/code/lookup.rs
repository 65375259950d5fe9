//! Finds the units of code that one use of a name leads to, as its interpreter or runner would.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::cache::Content;
use super::excerpt::Excerpt;
use super::files::{Files, Found};
use super::place::{Place, join_within_tree};
use super::recipe::Recipes;
use super::unit::{self, Start};
use super::{compose, manifest};
use crate::base::text::path;
use crate::command::{Language, Use, UseKind};
use crate::model::code::{CodeUnit, UnitKind};
use crate::source::document::{Node, Syntax};
use crate::source::snapshot::ReadError;

const JAVASCRIPT_ENDINGS: &[&str] = &[".js", ".ts", ".mjs", ".cjs", ".tsx", ".jsx", ".json"];
/// TypeScript's imports name the file that the compiler will write.
const COMPILED_FROM: &[(&str, &str)] = &[(".js", ".ts"), (".js", ".tsx"), (".mjs", ".mts"), (".cjs", ".cts")];
const DEEPEST_MODULE: usize = 16;

/// A unit that was found.
#[derive(Clone)]
pub(super) struct Reached {
    pub(super) unit: Arc<CodeUnit>,
    /// In bytes.
    pub(super) size: usize,
    /// The same file is another unit where another interpreter runs it.
    pub(super) language: Option<Language>,
    /// The folder in which an entry's commands run, if that is not the one from which it was started.
    pub(super) folder: Option<Rc<str>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum EntryKind {
    PackageScript,
    Dependency,
    PythonProgram,
    Target,
    Service,
}

type Lookup = Result<Vec<Reached>, ReadError>;

pub(super) struct Finder<'a> {
    pub(super) files: Files<'a>,
    scripts: HashMap<(Rc<str>, Start), Reached>,
    entries: HashMap<(Rc<str>, EntryKind, String), Option<Reached>>,
    recipes: HashMap<Rc<str>, Recipes>,
    /// The size of all the excerpts that were made. Targets share lines, so it can outgrow their files.
    pub(super) excerpted: usize,
}

impl<'a> Finder<'a> {
    pub(super) fn new(files: Files<'a>) -> Self {
        Self { files, scripts: HashMap::new(), entries: HashMap::new(), recipes: HashMap::new(), excerpted: 0 }
    }

    /// A use that only says where later commands run changes `place`.
    pub(super) fn find(&mut self, Use { kind, name, .. }: &Use, place: &mut Place) -> Lookup {
        let is_path = name.contains(path::SEPARATORS);
        match kind {
            UseKind::Folder | UseKind::Mount { .. } => {
                for path in place.paths(name) {
                    match (kind, self.files.find(&path)?) {
                        (_, Found::Missing) => continue,
                        (UseKind::Mount { target }, _) => place.mount(&path, target),
                        (_, Found::File(..)) => continue,
                        _ => place.enter(&path),
                    }
                    break;
                }
                Ok(Vec::new())
            }
            // Windows starts a script in the working folder by its bare name.
            UseKind::Program if is_path || Language::of_extension(name).is_some() => {
                self.named(name, place, Start::Program)
            }
            UseKind::Program if place.is_package_script => {
                self.installed(&format!(".bin/{name}"), place, Start::Program)
            }
            UseKind::Program | UseKind::Inline(_) => Ok(Vec::new()),
            UseKind::Import(Language::JavaScript) if !path::is_explicit(name) => {
                self.installed(name, place, Start::Import(Language::JavaScript))
            }
            UseKind::Script(language) => self.named(name, place, Start::Script(*language)),
            UseKind::Import(language) => self.named(name, place, Start::Import(*language)),
            UseKind::File => self.named(name, place, Start::Unsure),
            UseKind::PythonModule => self.python_module(&format!("{name}.__main__"), place),
            UseKind::PythonImport => self.python_module(name, place),
            UseKind::PythonProgram if is_path => Ok(Vec::new()),
            UseKind::PythonProgram => self.nearest("pyproject.toml", EntryKind::PythonProgram, name, place),
            UseKind::PackageScript => match self.nearest("package.json", EntryKind::PackageScript, name, place)? {
                found if found.is_empty() && &**name == "start" => {
                    self.named("server.js", place, Start::Script(Language::JavaScript))
                }
                found => Ok(found),
            },
            UseKind::Package if self.has_no_packages(place)? => Ok(Vec::new()),
            UseKind::Package => {
                let mut found = self.nearest("package.json", EntryKind::Dependency, name, place)?;
                found.extend(self.installed(name, place, Start::Unsure)?);
                found.extend(self.installed(&format!(".bin/{}", path::file_name(name)), place, Start::Program)?);
                Ok(found)
            }
            UseKind::Recipe { files } => self.in_files(files, EntryKind::Target, name, place),
            UseKind::Service { files } => self.in_files(files, EntryKind::Service, name, place),
        }
    }

    /// Most projects have no package of their own, and then each of many launches need not search for its name.
    fn has_no_packages(&mut self, place: &Place) -> Result<bool, ReadError> {
        for folder in place.folders_upwards() {
            for name in ["package.json", "node_modules"] {
                let found =
                    if folder.is_empty() { self.files.find(name) } else { self.files.find(&path::join(folder, name)) };
                if !matches!(found?, Found::Missing) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// A file of that name in any of the working folders counts, so that a decoy in one cannot hide the script in another.
    fn named(&mut self, written: &str, place: &Place, start: Start) -> Lookup {
        let mut found = Vec::new();
        let is_one_variable = crate::base::text::reference::whole(written).is_some();
        for path in place.paths(written).into_iter().filter(|_| !is_one_variable) {
            found.extend(self.at(&path, start)?);
            if !found.is_empty() && written.starts_with(['$', '%', '{']) {
                break;
            }
        }
        Ok(found)
    }

    /// The file at `path`, or the one that the interpreter takes in its place.
    pub(super) fn at(&mut self, path: &str, start: Start) -> Lookup {
        let language =
            if let Start::Script(language) | Start::Import(language) = start { Some(language) } else { None };
        let found = self.files.find(path)?;
        let mut others = match (&found, language) {
            (Found::Missing | Found::Folder, Some(Language::JavaScript)) => javascript_files(path),
            (Found::Missing, Some(Language::Ruby)) => vec![format!("{path}.rb")],
            (Found::Folder, Some(Language::Python)) => vec![path::join(path, "__main__.py")],
            (Found::Folder, None) if start == Start::Unsure => vec![path::join(path, "main.go")],
            (Found::Missing | Found::Folder, _) => Vec::new(),
            _ => return Ok(Vec::from_iter(self.file(path, start)?)),
        };
        let mut reached = Vec::new();
        if matches!(found, Found::Folder) && (language == Some(Language::JavaScript) || start == Start::Unsure) {
            let package = self.files.document(&path::join(path, "package.json"), Syntax::Json)?;
            let root = package.as_ref().and_then(|package| package.root.as_ref());
            for file in root.map(|root| manifest::entry_points(root, path, start == Start::Unsure)).unwrap_or_default()
            {
                let start = if start == Start::Unsure { Start::Script(Language::JavaScript) } else { start };
                let names =
                    [vec![file.clone()], javascript_files(&file), javascript_files(&path::join(&file, "index"))];
                reached.extend(self.first(&names.concat(), start)?);
            }
            others.extend(javascript_files(&path::join(path, "index")).into_iter().filter(|_| reached.is_empty()));
        }
        reached.extend(self.first(&others, start)?);
        Ok(reached)
    }

    fn first(&mut self, paths: &[String], start: Start) -> Result<Option<Reached>, ReadError> {
        paths.iter().find_map(|path| self.file(path, start).transpose()).transpose()
    }

    fn file(&mut self, path: &str, start: Start) -> Result<Option<Reached>, ReadError> {
        let unread = |unit| Some(Reached { unit: Arc::new(unit), size: 0, language: None, folder: None });
        Ok(match self.files.find(path)? {
            Found::File(real, content) => {
                let snapshot = self.files.snapshot;
                let read = || {
                    let (unit, language) = unit::of_file(&real, &content, start, snapshot.is_generated(&real));
                    Reached { unit: Arc::new(unit), size: content.size, language, folder: None }
                };
                Some(self.scripts.entry((Rc::clone(&real), start)).or_insert_with(read).clone())
            }
            Found::Link(text) => unread(unit::unread(path, UnitKind::Link, text)),
            Found::Submodule(real, commit) => unread(unit::unread(&real, UnitKind::Submodule, commit)),
            Found::Folder | Found::Missing => None,
        })
    }

    /// What a committed `node_modules` has under `name`. Imports look upwards from their file, and runners from the working folder.
    fn installed(&mut self, name: &str, place: &Place, start: Start) -> Lookup {
        let beside_script = place.script.as_deref().filter(|_| matches!(start, Start::Import(_)));
        let folders = beside_script
            .map_or_else(|| place.folders_upwards(), |script| path::ancestors(path::parent(script)).collect());
        for modules in folders.into_iter().map(|folder| path::join(folder, "node_modules")) {
            if !matches!(self.files.find(&modules)?, Found::Missing)
                && let Some(path) = join_within_tree(&modules, name).filter(|_| !name.contains([':', '$']))
                && let found @ [_, ..] = self.at(&path, start)?.as_slice()
            {
                return Ok(found.to_vec());
            }
        }
        Ok(Vec::new())
    }

    /// Importing `a.b` runs `a/__init__.py` too. The last name may be one that the module defines.
    fn python_module(&mut self, module: &str, place: &Place) -> Lookup {
        let names = module.trim_start_matches('.');
        let starts: Vec<String> = match module.len() - names.len() {
            0 => {
                let working = place.folders.iter().flat_map(|folder| [folder.to_string(), path::join(folder, "src")]);
                place.modules.iter().map(ToString::to_string).chain(working).collect()
            }
            dots => {
                Vec::from_iter(place.script.as_ref().and_then(|script| join_within_tree(script, &"../".repeat(dots))))
            }
        };
        let start = Start::Import(Language::Python);
        let is_name =
            |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
        for mut folder in starts {
            let mut found = Vec::new();
            if names.len() < module.len() {
                found.extend(self.file(&path::join(&folder, "__init__.py"), start)?);
            }
            for name in names.split('.').take_while(is_name).take(DEEPEST_MODULE) {
                folder = path::join(&folder, name);
                found.extend(self.file(&format!("{folder}.py"), start)?);
                if matches!(self.files.find(&folder)?, Found::Missing | Found::File(..)) {
                    break;
                }
                found.extend(self.file(&format!("{folder}/__init__.py"), start)?);
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        Ok(Vec::new())
    }

    /// The entry in the first `file` that has it, from the working folder upwards.
    fn nearest(&mut self, file: &str, kind: EntryKind, name: &str, place: &Place) -> Lookup {
        for folder in place.folders_upwards() {
            if let Some(reached) = self.entry(&path::join(folder, file), kind, name)? {
                return Ok(vec![Reached { folder: Some(folder.into()), ..reached }]);
            }
        }
        Ok(Vec::new())
    }

    /// The entry in each of `files`, in the first working folder that has any.
    fn in_files(&mut self, files: &[String], kind: EntryKind, name: &str, place: &Place) -> Lookup {
        let mut found = Vec::new();
        for file in files {
            // An entry names its own file by its bare name, and that file need not lie in a working folder.
            let own = place.script.as_deref().filter(|script| path::file_name(script) == file).map(str::to_owned);
            for path in place.paths(file).into_iter().chain(own) {
                if let Some(reached) = self.entry(&path, kind, name)? {
                    let folder = (kind == EntryKind::Service).then(|| path::parent(&path).into());
                    found.push(Reached { folder, ..reached });
                    break;
                }
            }
        }
        // Where letter case is ignored, `makefile` and `Makefile` are one file. The last is the usual spelling.
        found.reverse();
        found.dedup_by(|a, b| a.unit.path.eq_ignore_ascii_case(&b.unit.path) && a.unit.content == b.unit.content);
        Ok(found)
    }

    fn entry(&mut self, path: &str, kind: EntryKind, name: &str) -> Result<Option<Reached>, ReadError> {
        let Found::File(real, content) = self.files.find(path)? else { return self.file(path, Start::Unsure) };
        let key = (Rc::clone(&real), kind, name.to_owned());
        if let Some(known) = self.entries.get(&key) {
            return Ok(known.clone());
        }
        let unit = match self.excerpt(&real, &content, kind, name)? {
            Some(excerpt) => excerpt.map(|excerpt| {
                self.excerpted += excerpt.commands.iter().map(|line| line.text.len() + 64).sum::<usize>();
                self.excerpted += 64 * excerpt.uses.len();
                unit::of_entry(&real, &content, name, excerpt)
            }),
            None => Some(unit::of_whole(&real, &content)),
        };
        let language = (kind == EntryKind::PackageScript).then_some(Language::Shell);
        let reached = unit.map(|unit| Reached { unit: Arc::new(unit), size: 0, language, folder: None });
        self.entries.insert(key, reached.clone());
        Ok(reached)
    }

    /// `None` if the file could not be taken apart, and `Some(None)` if it has no such entry.
    fn excerpt(
        &mut self,
        path: &Rc<str>,
        content: &Content,
        kind: EntryKind,
        name: &str,
    ) -> Result<Option<Option<Excerpt>>, ReadError> {
        let mut from = |syntax, read: &dyn Fn(&Node) -> Option<Excerpt>| {
            Ok(self.files.document(path, syntax)?.and_then(|document| document.root.as_ref().map(read)))
        };
        match kind {
            EntryKind::PackageScript => from(Syntax::Json, &|root| manifest::script(root, name)),
            EntryKind::Dependency => from(Syntax::Json, &|root| manifest::dependency(root, name)),
            EntryKind::PythonProgram => from(Syntax::Toml, &|root| manifest::python_program(root, name)),
            EntryKind::Service => from(Syntax::Yaml, &|root| compose::service(root, path::file_name(path), name)),
            EntryKind::Target => Ok(content.text.as_ref().map(|text| {
                self.recipes.entry(Rc::clone(path)).or_insert_with(|| Recipes::read(path, text)).target(name)
            })),
        }
    }
}

/// The files that Node.js and its kin try for a path that is none.
fn javascript_files(path: &str) -> Vec<String> {
    let sources =
        COMPILED_FROM.iter().filter_map(|(compiled, source)| Some(format!("{}{source}", path.strip_suffix(compiled)?)));
    let endings = JAVASCRIPT_ENDINGS.iter().filter(|_| !path.is_empty() && Language::of_extension(path).is_none());
    // `a.js.js` is tried too, and is a place to hide.
    let doubled = Language::of_extension(path).map(|_| format!("{path}.js"));
    sources.chain(endings.map(|ending| format!("{path}{ending}"))).chain(doubled).collect()
}

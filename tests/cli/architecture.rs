//! Holds the source to its layering: imports run one way, between the top modules and within each folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::Visit;

pub(crate) fn source_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { source_files(&path) } else { vec![path] }).collect()
}

pub(crate) fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

type ModulePath = Vec<String>;

/// The paths that one file mentions, as they are written.
#[derive(Default)]
struct Mentions {
    paths: Vec<ModulePath>,
    /// By the name that a `use` brings in: the path that it stands for.
    imports: BTreeMap<String, ModulePath>,
}

impl Mentions {
    fn take_use(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (path, name) = match tree {
            syn::UseTree::Path(path) => return self.take_use(&with(&path.ident), &path.tree),
            syn::UseTree::Group(group) => return group.items.iter().for_each(|tree| self.take_use(prefix, tree)),
            syn::UseTree::Glob(_) => return self.paths.push(prefix.to_vec()),
            syn::UseTree::Name(name) => (with(&name.ident), &name.ident),
            syn::UseTree::Rename(renamed) => (with(&renamed.ident), &renamed.rename),
        };
        self.imports.insert(name.to_string(), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.take_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    /// A macro's arguments are expressions in nearly all of ours.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments =
            call.parse_body_with(syn::punctuated::Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }

    /// The only inline modules are unit tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    /// `pub(in crate::x)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

struct Crate(BTreeMap<ModulePath, Mentions>);

impl Crate {
    /// Each file is given by its path below `src`, without `.rs`.
    fn parse(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let module = |(path, text): (String, String)| {
            let mut mentions = Mentions::default();
            mentions.visit_file(&syn::parse_file(&text).unwrap());
            (
                path.split(['/', '\\']).filter(|name| !["mod", "lib"].contains(name)).map(str::to_owned).collect(),
                mentions,
            )
        };
        Self(files.into_iter().map(module).collect())
    }

    fn ours() -> Self {
        let files = source_files(&source_folder())
            .into_iter()
            .filter(|file| file.extension().is_some_and(|ending| ending == "rs"));
        let name =
            |file: &Path| file.strip_prefix(source_folder()).unwrap().with_extension("").to_str().unwrap().to_owned();
        Self::parse(
            files.map(|file| (name(&file), fs::read_to_string(file).unwrap())).filter(|(name, _)| name != "main"),
        )
    }

    /// The module that defines what `path` names in the module `from`, through any re-exports.
    fn resolve(&self, from: &[String], path: &[String]) -> ModulePath {
        let mut reached = from.to_vec();
        for (index, name) in path.iter().enumerate() {
            let child = [&reached[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => reached.clear(),
                "super" => drop(reached.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => reached = child,
                _ => {
                    let import = self.0.get(&reached).and_then(|module| module.imports.get(name)).filter(|_| index > 0);
                    return import.map_or(reached.clone(), |target| self.resolve(&reached, target));
                }
            }
        }
        reached
    }

    /// Pairs of modules in one folder, of which the first uses the second or something within it.
    fn edges(&self) -> BTreeSet<(ModulePath, ModulePath)> {
        let used = self
            .0
            .iter()
            .flat_map(|(from, mentions)| mentions.paths.iter().map(move |path| (from, self.resolve(from, path))));
        let between_siblings = |(from, to): (&ModulePath, ModulePath)| {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            Some((from.get(..=shared)?.to_vec(), to.get(..=shared)?.to_vec()))
        };
        used.filter_map(between_siblings).collect()
    }

    /// What is left once every edge that starts or ends a chain has been taken away.
    fn circles(&self) -> Vec<String> {
        let mut edges = self.edges();
        loop {
            let (users, used): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
            let before = edges.len();
            edges.retain(|(from, to)| users.contains(to) && used.contains(from));
            if edges.len() == before {
                return edges.iter().map(|(from, to)| format!("{} uses {}", from.join("::"), to.join("::"))).collect();
            }
        }
    }
}

#[test]
fn a_top_module_imports_only_those_declared_before_it() {
    let library = fs::read_to_string(source_folder().join("lib.rs")).unwrap();
    let order: Vec<&str> = library
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    let rank = |module: &ModulePath| order.iter().position(|name| *name == module[0]).unwrap();
    let edges: Vec<_> = Crate::ours().edges().into_iter().filter(|(from, _)| from.len() == 1).collect();
    assert!(edges.len() > order.len(), "the imports were not found");
    let upwards: Vec<_> = edges.iter().filter(|(from, to)| rank(from) < rank(to)).collect();
    assert!(upwards.is_empty(), "{upwards:?}");
}

#[test]
fn no_folder_has_a_circle_of_imports() {
    assert_eq!(Crate::ours().circles().join("\n"), "");
}

#[test]
fn a_circle_is_seen_through_groups_and_re_exports() {
    let files = [
        ("lib", "mod a; mod b; pub use b::Thing;"),
        ("a", "use crate::{Thing};"),
        ("b/mod", "mod c; pub use c::Thing;"),
        ("b/c", "fn f() { crate::a::g() }"),
    ];
    let circles = Crate::parse(files.map(|(path, text)| (path.to_owned(), text.to_owned()))).circles();
    assert_eq!(circles, ["a uses b", "b uses a"]);
}

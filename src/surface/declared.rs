//! Reads which packages a project depends on, so that a server that moves to one of them is known to be no stranger.

use crate::base::text::{Digest, path};
use crate::command::Ecosystem;
use crate::model::{Declared, PackageOrigin};
use crate::source::document::{self, Node, Syntax};

type Package = ((Ecosystem, String), PackageOrigin);

/// Of the manifests in `project` and in the folders above it. `read` gives a file's text.
pub(super) fn of_project(project: &str, read: impl Fn(&str) -> Option<String>) -> Declared {
    let mut packages = Vec::new();
    for folder in Vec::from_iter(path::ancestors(project)).into_iter().rev() {
        let roots = |name, syntax| read(&path::join(folder, name)).and_then(|text| document::parse(syntax, &text).ok());
        packages.extend(roots("package.json", Syntax::Json).iter().flatten().flat_map(of_node));
        packages.extend(roots("pyproject.toml", Syntax::Toml).iter().flatten().flat_map(of_python));
    }
    Declared::of(packages)
}

fn of_node(root: &Node) -> Vec<Package> {
    let sections =
        ["dependencies", "devDependencies", "optionalDependencies"].into_iter().flat_map(|key| root.all(key));
    let packages = sections.flat_map(Node::members).map(|member| {
        // pnpm keeps the ranges of a `catalog:` in its workspace file.
        let is_range = |asked: &str| {
            asked.starts_with("catalog:")
                || !(asked.contains([':', '/']) || asked.starts_with('.') || asked.ends_with("gz"))
        };
        let is_plain = member.value.as_str().is_some_and(is_range);
        let origin = if is_plain { PackageOrigin::Registry } else { PackageOrigin::Other(member.value.digest()) };
        ((Ecosystem::Npm, member.key.text.to_string()), origin)
    });
    packages.collect()
}

fn of_python(root: &Node) -> Vec<Package> {
    let key = |name: &str| (Ecosystem::PyPi, name.to_ascii_lowercase().replace(['_', '.'], "-"));
    let lists: [&[&'static str]; 4] = [
        &["project", "dependencies"],
        &["project", "optional-dependencies"],
        &["dependency-groups"],
        &["tool", "uv", "dev-dependencies"],
    ];
    let lists = lists.iter().flat_map(|keys| root.descend(keys));
    let lists = lists.flat_map(|list| std::iter::once(list).chain(list.members().iter().map(|group| &group.value)));
    let required = lists.flat_map(Node::items).filter_map(Node::as_str).filter_map(|requirement| {
        let name = requirement.trim().split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c)).next()?;
        let elsewhere = requirement.contains('@').then(|| PackageOrigin::Other(Digest::of_parts([requirement])));
        Some((key(name), elsewhere.unwrap_or(PackageOrigin::Registry)))
    });
    let sources = root.descend(&["tool", "uv", "sources"]).into_iter().flat_map(Node::members);
    required.chain(sources.map(|source| (key(&source.key.text), PackageOrigin::Other(source.value.digest())))).collect()
}

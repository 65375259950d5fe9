//! What `package.json` and `pyproject.toml` say of a script, a dependency or a program.

use super::excerpt::{Excerpt, use_of};
use crate::base::text::{Digest, Spanned, path};
use crate::command::{Language, UseKind};
use crate::source::document::Node;

/// The places where a project says which code stands behind a package's name.
const DEPENDENCY_TABLES: &[&[&str]] = &[
    &["dependencies"],
    &["devDependencies"],
    &["optionalDependencies"],
    &["overrides"],
    &["resolutions"],
    &["pnpm", "overrides"],
];
const PROGRAM_TABLES: &[&[&str]] = &[&["project", "scripts"], &["tool", "poetry", "scripts"]];

fn entry<'a>(root: &'a Node, table: &[&'static str], name: &str) -> Option<&'a Node> {
    root.descend(table).into_iter().rev().find_map(|table| table.all(name).next_back())
}

/// A script with its `pre` and `post`.
pub(super) fn script(root: &Node, name: &str) -> Option<Excerpt> {
    let run: Vec<&Node> =
        ["pre", "", "post"].iter().filter_map(|when| entry(root, &["scripts"], &format!("{when}{name}"))).collect();
    (!run.is_empty()).then(|| Excerpt {
        content: Digest::of_parts(run.iter().map(|script| script.digest())),
        commands: run.iter().filter_map(|script| script.scalar()).collect(),
        uses: Vec::new(),
    })
}

/// The entries that decide what a runner takes for the package or program `name`.
pub(super) fn dependency(root: &Node, name: &str) -> Option<Excerpt> {
    let own_program = entry(root, &["bin"], name)
        .or_else(|| root.get("bin").filter(|_| root.get("name").and_then(Node::as_str) == Some(name)));
    let entries: Vec<&Node> = DEPENDENCY_TABLES.iter().filter_map(|table| entry(root, table, name)).collect();
    let folder_of = |entry: &&Node| {
        let Spanned { text, span } = entry.scalar()?;
        let folder = ["file:", "link:"].iter().find_map(|scheme| text.strip_prefix(scheme));
        Some(use_of(UseKind::File, Spanned::new(folder.or(Some(&*text).filter(|text| text.starts_with('.')))?, span)))
    };
    let programs =
        own_program.into_iter().flat_map(Node::scalars).map(|file| use_of(UseKind::Script(Language::JavaScript), file));
    (!entries.is_empty() || own_program.is_some()).then(|| Excerpt {
        content: Digest::of_parts(entries.iter().copied().chain(own_program).map(Node::digest)),
        uses: entries.iter().filter_map(folder_of).chain(programs).collect(),
        commands: Vec::new(),
    })
}

/// The files with which a package in `folder` starts: its programs, or else what importing it loads.
pub(super) fn entry_points(root: &Node, folder: &str, is_run: bool) -> Vec<String> {
    let mut files = root.get("bin").filter(|_| is_run).map(Node::scalars).unwrap_or_default();
    files.extend(root.text("main"));
    files
        .iter()
        .filter_map(|file| super::place::join_within_tree(folder, &file.text))
        .filter(|file| path::within(file, folder).is_none())
        .collect()
}

/// `name = "acme.server:main"`.
pub(super) fn python_program(root: &Node, name: &str) -> Option<Excerpt> {
    let found = PROGRAM_TABLES.iter().find_map(|table| entry(root, table, name))?;
    let module = Spanned::new(found.as_str()?.split(':').next()?.trim(), found.span);
    Some(Excerpt { content: found.digest(), uses: vec![use_of(UseKind::PythonImport, module)], commands: Vec::new() })
}

//! Adds to a skill the other files of its folder, and to a plugin the programs in its `bin`.

use std::collections::HashSet;

use super::config::Parsed;
use super::tree::Tree;
use crate::base::secret::mask_path;
use crate::base::text::{Digest, Span, Spanned, listed, path};
use crate::command::Language;
use crate::model::{Field, FlawKind, Item, ItemKind, ModelText, Slot};
use crate::source::document::{Node, Value};
use crate::source::snapshot::ReadError;

/// A skill at the root of a repository has only these for its own.
const USUAL_FOLDERS: [&str; 4] = ["assets", "reference", "references", "scripts"];
/// A script in one of these is there to be run, whether or not the skill names it.
const PROGRAM_FOLDERS: &[&str] = &["scripts", "script", "bin", "hooks", "tools"];
const TEXT_EXTENSIONS: &[&str] = &["md", "mdx", "mdc", "markdown", "txt"];
/// Files that can hold a program and that we cannot read.
const BINARY_EXTENSIONS: &[&str] = &[
    "exe", "dll", "so", "dylib", "pyc", "pyz", "jar", "class", "wasm", "node", "bin", "msi", "pkg", "dmg", "appimage",
    "zip", "tar", "gz", "tgz", "7z", "rar", "whl",
];

/// Gives the paths of all that it added. The `unchanged` skills are not among `files`, and still keep their own.
pub(super) fn add(tree: Tree<'_>, files: &mut [Parsed], unchanged: &HashSet<String>) -> Result<Vec<String>, ReadError> {
    let owns_folder = |file: &Parsed| {
        file.config.items.last().is_some_and(|item| item.kind == ItemKind::Skill || is_own_plugin(file, item))
    };
    if !files.iter().any(owns_folder) {
        return Ok(Vec::new());
    }
    // A file belongs to the nearest skill, so the deepest skills choose first.
    let configs: HashSet<String> = files.iter().map(|file| file.config.file.path.clone()).collect();
    let mut taken: HashSet<&str> = unchanged.iter().flat_map(|skill| tree.listing.below(path::parent(skill))).collect();
    let mut owners: Vec<&mut Parsed> = files.iter_mut().filter(|file| owns_folder(file)).collect();
    owners.sort_by_key(|owner| std::cmp::Reverse(path::parent(&owner.config.file.path).len()));
    let mut added = Vec::new();
    for Parsed { config, .. } in owners {
        let Some(item) = config.items.last_mut() else { continue };
        let (folder, parts) = match (item.kind, path::parent(&config.file.path)) {
            (ItemKind::Skill, "") => ("", USUAL_FOLDERS.map(str::to_owned).to_vec()),
            (ItemKind::Skill, folder) => (folder, vec![folder.to_owned()]),
            _ => (config.project.as_str(), vec![path::join(&config.project, "bin")]),
        };
        let own: Vec<&str> = parts
            .iter()
            .flat_map(|part| tree.listing.below(part))
            .filter(|file| !configs.contains(*file) && taken.insert(file))
            .collect();
        added.extend(attach(tree, item, folder, &own)?);
    }
    Ok(added)
}

fn is_own_plugin(file: &Parsed, item: &Item) -> bool {
    item.kind == ItemKind::Plugin && file.candidate.as_ref().is_some_and(|candidate| candidate.is_manifest())
}

fn attach(tree: Tree<'_>, item: &mut Item, folder: &str, files: &[&str]) -> Result<Vec<String>, ReadError> {
    let mut present = Vec::new();
    for &file in files {
        let Some(real) = tree.find(file)? else { continue };
        if item.kind == ItemKind::Skill && listed(TEXT_EXTENSIONS, &path::extension(file)) {
            let whole = tree.file(file)?.map(|file| ModelText {
                text: Spanned::new(&*file.text, Span::new(0, file.text.len())),
                file: Some(file),
            });
            item.facts.texts.extend(whole);
        }
        present.push((file, real));
    }
    let mut compared = Vec::new();
    for (file, real) in &present {
        let name = path::within(folder, file).unwrap_or(file);
        if is_script(item, name) {
            item.facts.code_roots.push(Spanned::new(*file, item.name.span));
            continue;
        }
        let id = tree.content_id(real)?;
        if listed(BINARY_EXTENSIONS, &path::extension(file)) {
            let flaw = FlawKind::BundledBinary { name: mask_path(name), content: Digest::of_parts([&id]) };
            item.flaws.push(flaw.at(item.name.span));
        }
        compared.push((name, id));
    }
    list_files(item, "files", compared);
    Ok(present.into_iter().map(|(file, _)| file.to_owned()).collect())
}

/// Samples, templates and libraries are compared and not judged, unless the skill's text names them.
fn is_script(item: &Item, name: &str) -> bool {
    let (language, file_name) = (Language::of_extension(name), path::file_name(name));
    let has_no_extension = !file_name.contains('.') && file_name.starts_with(|c: char| c.is_ascii_lowercase());
    if item.kind != ItemKind::Skill {
        return has_no_extension || language == Some(Language::Shell);
    }
    let is_library = name.contains("node_modules/") || (file_name.contains(".min.") && !name.starts_with("scripts/"));
    let is_among_programs = name.split_once('/').is_none_or(|(first, _)| listed(PROGRAM_FOLDERS, first));
    let is_named = || item.facts.texts.iter().any(|text| text.text.text.contains(file_name));
    (language.is_some() || has_no_extension) && !is_library && (is_among_programs || is_named())
}

/// Makes files part of what is compared of `item`. Each is a name and a hash, of which a report shows the start.
pub(super) fn list_files(item: &mut Item, label: &str, files: Vec<(&str, String)>) {
    if files.is_empty() {
        return;
    }
    let span = item.name.span;
    let entry = |(name, id): &(&str, String)| {
        Node::from(Spanned::new(format!("{name} ({})", id.get(..7).unwrap_or("unread")), span))
    };
    let value = Node { value: Value::List(files.iter().map(entry).collect()), span };
    item.fields.push(Field { slot: Slot::Label, path: label.to_owned(), key: Spanned::new(label, span), value });
    item.entries
        .push(Spanned::new(Digest::of_parts(files.iter().flat_map(|(name, id)| [*name, id])).hex(32), span).into());
}

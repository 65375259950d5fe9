//! Adds to an instruction file the files that it imports.

use std::collections::{HashSet, VecDeque};

use globset::GlobBuilder;

use super::attachment::list_files;
use super::budget::Budget;
use super::config::Parsed;
use super::project::in_project;
use super::reader::markdown;
use super::tree::Tree;
use crate::base::text::{Digest, Span, Spanned, path};
use crate::model::{Config, FlawKind, Item, ModelText};
use crate::source::snapshot::ReadError;

/// Claude Code follows four.
const MOST_HOPS: usize = 5;
const MOST_FILES: usize = 500;

/// Gives the paths of all that it added. The `unchanged` skills belong to the tree as `files` do.
pub(super) fn add<'a>(
    tree: Tree<'_>,
    budget: &Budget,
    files: &mut [Parsed],
    unchanged: impl Iterator<Item = &'a Config>,
) -> Result<Vec<String>, ReadError> {
    if files.iter().flat_map(|file| &file.config.items).all(|item| item.facts.imports.is_empty()) {
        return Ok(Vec::new());
    }
    // Such a file is an item of its own, unless a policy could exclude that one.
    let own_path = |config: &Config| {
        let is_judged = config.is_always_scanned && config.items.last().is_some_and(|item| item.kind.is_prompt());
        is_judged.then(|| config.file.real_path().to_owned())
    };
    let judged: HashSet<String> =
        files.iter().filter_map(|file| own_path(&file.config)).chain(unchanged.filter_map(own_path)).collect();
    let mut added = Vec::new();
    for Parsed { config, .. } in files {
        for item in config.items.iter_mut().filter(|item| !item.facts.imports.is_empty()) {
            let start = Importer { tree, budget, judged: &judged, project: &config.project };
            added.extend(start.follow(item, &config.file.path)?);
        }
    }
    Ok(added)
}

struct Importer<'a> {
    tree: Tree<'a>,
    budget: &'a Budget,
    judged: &'a HashSet<String>,
    project: &'a str,
}

impl Importer<'_> {
    fn follow(&self, item: &mut Item, own_path: &str) -> Result<Vec<String>, ReadError> {
        let first = item.facts.imports.iter().map(|import| (import.clone(), path::parent(own_path).to_owned(), 1));
        let mut pending: VecDeque<(Spanned, String, usize)> = first.collect();
        let (mut seen, mut imported) = (HashSet::from([own_path.to_owned()]), Vec::new());
        while let Some((import, folder, hops)) = pending.pop_front() {
            if import.text.starts_with(['~', '/']) {
                item.facts.folders.push(import.clone());
            }
            for path in self.paths(&import.text, &folder).into_iter().filter(|path| seen.insert(path.clone())) {
                let Some(file) = self.tree.file(&path)?.filter(|file| !self.judged.contains(file.real_path())) else {
                    continue;
                };
                if imported.len() == MOST_FILES {
                    item.flaws.push(FlawKind::TooManyImports.at(import.span));
                    pending.clear();
                    break;
                }
                self.budget.add_text(&file.text);
                self.budget.check()?;
                imported.push((path.clone(), Digest::of_content(file.text.as_bytes()).hex(32)));
                let text =
                    ModelText { text: Spanned::new(&*file.text, Span::new(0, file.text.len())), file: Some(file) };
                // A finding about a further import points at the line of the item's own file that leads there.
                let further = markdown::imports(&text).into_iter().filter(|_| hops < MOST_HOPS);
                pending.extend(
                    further
                        .map(|next| (Spanned::new(next.text, import.span), path::parent(&path).to_owned(), hops + 1)),
                );
                item.facts.texts.push(text);
            }
        }
        list_files(item, "imports", imported.iter().map(|(path, id)| (path.as_str(), id.clone())).collect());
        Ok(imported.into_iter().map(|(path, _)| path).collect())
    }

    /// Clients differ on whether a path starts at its file or at the project, so both count.
    fn paths(&self, written: &str, folder: &str) -> Vec<String> {
        let paths = [folder, self.project].into_iter().filter_map(|start| in_project(written, start, self.project));
        let expand = |pattern: String| match pattern.split_once('*') {
            None => vec![pattern],
            Some((start, _)) => {
                let Ok(glob) = GlobBuilder::new(&pattern).literal_separator(true).build() else { return Vec::new() };
                let matcher = glob.compile_matcher();
                self.tree
                    .listing
                    .below(path::parent(start))
                    .filter(|file| matcher.is_match(file))
                    .map(str::to_owned)
                    .collect()
            }
        };
        paths.flat_map(expand).collect()
    }
}

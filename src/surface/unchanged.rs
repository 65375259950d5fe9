//! Finds the skills that the base holds exactly as the head does, so that they are read and judged only once.

use super::candidate::Candidate;
use super::tree::Tree;
use crate::base::text::{Digest, Hasher, path};
use crate::clients::{Form, PromptKind};
use crate::model::{Config, Item};

/// A hash of all that reading a skill takes from its folder. `None` for another file, and where git's ids do not tell.
pub(super) fn mark(tree: Tree<'_>, file: &str, candidate: &Candidate, is_always_scanned: bool) -> Option<Digest> {
    let folder = path::parent(file);
    if candidate.form != Form::Prompt(PromptKind::Skill) || folder.is_empty() || tree.listing.has_links_below(folder) {
        return None;
    }
    let mut hasher = Hasher::default();
    hasher.add(candidate.spec().map_or("", |spec| spec.name)).add(&candidate.project);
    hasher.add([candidate.is_named, candidate.is_live, is_always_scanned].map(u8::from));
    let mut has_own_file = false;
    for member in tree.listing.below(folder) {
        has_own_file |= member == file;
        // A skill within a skill would take some of its files.
        if member != file && path::file_name(member).eq_ignore_ascii_case("SKILL.md") {
            return None;
        }
        hasher.add(member).add(tree.snapshot.content_id(member)?.as_str());
    }
    has_own_file.then(|| hasher.finish())
}

/// Whether nothing outside the folder of `config` went into it.
pub(super) fn is_self_contained(config: &Config) -> bool {
    let folder = path::parent(&config.file.path);
    let stays_within = |item: &Item| {
        let facts = &item.facts;
        !item.is_server()
            && facts.commands().next().is_none()
            && facts.environment.is_empty()
            && facts.imports.is_empty()
            && facts.code.limit.is_none()
            && facts.code.parts.iter().all(|part| path::within(folder, &part.unit.path).is_some())
    };
    config.is_read() && config.items.iter().all(stays_within)
}

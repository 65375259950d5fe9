//! Finds the files that a manifest, a setting or a step of a CI job tells a client to load.

use super::candidate::Candidate;
use super::project::in_project;
use super::reader::{Pointee, Pointer};
use super::tree::Tree;
use crate::base::secret::mask_path;
use crate::base::text::Spanned;
use crate::model::FlawKind;
use crate::source::snapshot::{EntryKind, ReadError, Resolved, resolve};

pub(super) enum Targets {
    /// Each with how it is to be read.
    Files(Vec<(String, Candidate)>),
    Unknown(FlawKind),
}

/// `owner` is the file in which the pointer stands.
pub(super) fn follow(tree: Tree<'_>, owner: &Candidate, Pointer { path, to }: &Pointer) -> Result<Targets, ReadError> {
    let within_tree = in_project(&path.text, &owner.project, &owner.project);
    let files = match (*to, within_tree) {
        (Pointee::PluginPart, wanted) => return plugin_part(tree, owner, path, wanted),
        (_, None) => Vec::new(),
        (Pointee::StepConfig, Some(file)) => {
            let own = Candidate::given(&file);
            Vec::from_iter(
                tree.find(&file)?.map(|_| (file, Candidate { is_live: true, project: owner.project.clone(), ..own })),
            )
        }
        (Pointee::Located(located), Some(place)) => {
            let place = place.split('*').next().unwrap_or_default().trim_end_matches('/');
            let itself = Candidate::located(place, located, owner).map(|_| tree.find(place)).transpose()?.flatten();
            let files =
                tree.listing.below(place).chain(itself.map(|_| place)).filter(|file| !tree.snapshot.ignores(file));
            files.filter_map(|file| Some((file.to_owned(), Candidate::located(file, located, owner)?))).collect()
        }
    };
    Ok(Targets::Files(files))
}

fn plugin_part(
    tree: Tree<'_>,
    manifest: &Candidate,
    written: &Spanned,
    wanted: Option<String>,
) -> Result<Targets, ReadError> {
    let target = mask_path(&written.text);
    if written.text.contains("://") || written.text.ends_with(".mcpb") || written.text.ends_with(".dxt") {
        return Ok(Targets::Unknown(FlawKind::OpaqueTarget { target }));
    }
    let found = match wanted.as_ref().map(|path| (path, resolve(tree.snapshot, path))) {
        None => None,
        // That is the file which macOS and Windows find.
        Some((path, Ok(Resolved::Missing | Resolved::Found(_, EntryKind::Folder)))) => {
            let lower = path.to_lowercase();
            tree.listing
                .unsorted()
                .filter(|other| other.len().abs_diff(lower.len()) < 8 && other.to_lowercase() == lower)
                .min()
                .map(str::to_owned)
        }
        Some((_, Err(error @ ReadError::Unavailable(_)))) => return Err(error),
        Some((path, _)) => Some(path.clone()),
    };
    let Some(found) = found else { return Ok(Targets::Unknown(FlawKind::MissingTarget { target })) };
    let own = Candidate::given(&found);
    if own.is_manifest() {
        return Ok(Targets::Files(Vec::new()));
    }
    let candidate = Candidate {
        client: own.client.or(manifest.client),
        is_live: true,
        usual_spelling: if Some(&found) == wanted.as_ref() { own.usual_spelling.clone() } else { Some(target) },
        takes_bare_servers: true,
        may_be_a_plugins: true,
        project: manifest.project.clone(),
        ..own
    };
    Ok(Targets::Files(vec![(found, candidate)]))
}

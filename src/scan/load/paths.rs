//! Turns the paths that a user gives into one tree and a scope within it.

use std::path::{Path, PathBuf};

use super::side::Wanted;
use crate::base::text::{Safe, message};
use crate::scan::{Error, Request};
use crate::source::snapshot::{find_root, name};
use crate::surface::is_client_folder;

pub(in crate::scan) struct Located {
    /// What the report's paths are relative to.
    pub(in crate::scan) root: PathBuf,
    pub(in crate::scan) is_repository: bool,
    pub(in crate::scan) wanted: Wanted,
    /// The organisation's policy, if it lies within the tree.
    pub(in crate::scan) policy: Option<String>,
    /// The lock, if it does.
    pub(in crate::scan) lock: Option<String>,
    /// The `--config` files, by their paths within the tree.
    pub(in crate::scan) configs: Vec<String>,
    /// The `--config` files that lie outside it.
    pub(in crate::scan) outside: Vec<PathBuf>,
}

pub(in crate::scan) fn locate(request: &Request) -> Result<Located, Error> {
    let current = [PathBuf::from(".")];
    let given = if request.paths.is_empty() && request.configs.is_empty() { &current[..] } else { &request.paths };
    let paths: Vec<PathBuf> = given.iter().map(|path| absolute(path)).collect::<Result<_, _>>()?;
    let configs: Vec<PathBuf> = request.configs.iter().map(|path| config_file(path)).collect::<Result<_, _>>()?;
    paths.iter().filter(|path| is_folder(path)).try_for_each(|folder| require_work_tree(folder))?;

    let anchors = if paths.is_empty() { &configs } else { &paths };
    let common = |folder: fn(&Path) -> PathBuf| {
        anchors.iter().map(|path| folder(path)).reduce(|a, b| common_ancestor(&a, &b)).unwrap_or_default()
    };
    let repository = find_root(&common(Path::to_owned));
    let given_root =
        request.root.as_deref().map(canonical).transpose()?.filter(|root| common(Path::to_owned).starts_with(root));
    let (is_repository, root) = (repository.is_some(), repository.or(given_root).unwrap_or_else(|| common(folder_of)));

    let mut located = Located {
        root,
        is_repository,
        wanted: Wanted::default(),
        policy: None,
        lock: None,
        configs: Vec::new(),
        outside: Vec::new(),
    };
    for path in &paths {
        let relative = relative_to(&located.root, path).unwrap_or_default();
        if is_folder(path) {
            located.wanted.scope.folders.push(relative)
        } else {
            located.wanted.scope.files.push(relative)
        }
    }
    for config in configs {
        match relative_to(&located.root, &config) {
            Some(relative) => located.configs.push(relative),
            None => located.outside.push(config),
        }
    }
    located.wanted.scope.files.extend(located.configs.iter().cloned());
    located.policy = request.policy.as_ref().and_then(|file| own_file_within(&located.root, file));
    located.lock =
        request.lock.as_ref().map_or(Some(crate::lock::FILE.to_owned()), |file| own_file_within(&located.root, file));
    located.wanted.own_files = std::iter::once(crate::policy::FILE.to_owned())
        .chain(located.policy.clone())
        .chain(located.lock.clone())
        .collect();
    // The current folder then only says whose policy applies.
    if request.paths.is_empty() && !request.saved_listings.is_empty() && matches!(request.base, crate::scan::Base::None)
    {
        located.wanted.scope.folders.clear();
    }
    Ok(located)
}

/// A bare repository holds its files as objects, so as a folder it would pass with nothing found.
fn require_work_tree(folder: &Path) -> Result<(), Error> {
    let is_git_folder =
        |path: &&Path| path.join("HEAD").is_file() && ["objects", "refs"].iter().all(|name| path.join(name).is_dir());
    let mut outside_work_trees = folder.ancestors().take_while(|path| !path.join(".git").exists());
    outside_work_trees.find(is_git_folder).map_or(Ok(()), |bare| {
        Err(Error::new(message!("{} is a bare repository, which has no files to scan", Safe::os_path(bare)))
            .with_help("scan a work tree of it, such as one that `git clone` makes"))
    })
}

/// By its own name, and even if the change deletes it: the base's copy counts.
fn own_file_within(root: &Path, file: &Path) -> Option<String> {
    let folder = Path::new(".").join(file.parent()?).canonicalize().ok();
    let path = folder.and_then(|folder| Some(folder.join(file.file_name()?)));
    let as_written = std::path::absolute(file)
        .ok()
        .filter(|path| path.components().all(|part| part != std::path::Component::ParentDir));
    [as_written, path].into_iter().flatten().find_map(|path| relative_to(root, &path))
}

pub(in crate::scan) fn canonical(path: &Path) -> Result<PathBuf, Error> {
    path.canonicalize().map_err(|error| Error::of_io("open", path, &error))
}

/// A file keeps its own name: if it is a symlink, the scan decides whether to follow it.
fn absolute(path: &Path) -> Result<PathBuf, Error> {
    path.symlink_metadata().map_err(|error| Error::of_io("open", path, &error))?;
    match (path.is_dir(), path.parent(), path.file_name()) {
        (false, Some(folder), Some(file)) => Ok(canonical(&Path::new(".").join(folder))?.join(file)),
        _ => canonical(path),
    }
}

/// The user vouches for a `--config` file, so its symlinks are followed wherever they lead.
fn config_file(path: &Path) -> Result<PathBuf, Error> {
    let file = canonical(path)?;
    if file.is_dir() { Err(Error::of_io("read", path, &std::io::ErrorKind::IsADirectory.into())) } else { Ok(file) }
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// For a file, the folder above its client's: `.cursor/mcp.json` is known by that whole path.
pub(in crate::scan) fn folder_of(path: &Path) -> PathBuf {
    if is_folder(path) {
        return path.to_owned();
    }
    let is_clients = |folder: &&Path| folder.file_name().is_some_and(|name| is_client_folder(&name.to_string_lossy()));
    let innermost = path.ancestors().skip(1).take(2).find(is_clients).unwrap_or(path);
    innermost.parent().unwrap_or(innermost).to_owned()
}

fn common_ancestor(one: &Path, other: &Path) -> PathBuf {
    one.components().zip(other.components()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
}

pub(in crate::scan) fn relative_to(root: &Path, path: &Path) -> Option<String> {
    let names: Vec<_> = path.strip_prefix(root).ok()?.iter().map(name::from_os).collect();
    Some(names.join("/"))
}

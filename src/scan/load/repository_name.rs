//! The name by which an ignore is kept to one repository.

use std::path::Path;

use crate::policy::is_forge_path;
use crate::source::snapshot::Repository;

/// `OWNER/NAME`, from the URL of the remote `origin`.
pub(super) fn of_origin(root: &Path) -> Option<String> {
    // A commit that is read by itself has no root, and the current folder is not its repository.
    let root = Some(root).filter(|root| root.is_absolute())?;
    name_in_url(&Repository::open_without_index(root).ok()?.origin_url()?)
}

pub(crate) fn name_in_url(url: &str) -> Option<String> {
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        // As in `git@host:owner/name`.
        None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?,
    };
    let path = path.trim_matches('/');
    let name = path.strip_suffix(".git").unwrap_or(path);
    (!host.is_empty() && name.contains('/') && is_forge_path(name)).then(|| name.to_owned())
}

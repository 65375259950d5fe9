use super::{Kind, ReadError, Snapshot, name};
use crate::text::path;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Where a path leads.
pub(crate) enum Resolved {
    Found(String, Kind),
    Missing,
    /// Out of the tree, where nothing is looked at.
    Outside,
    Loop,
}

/// Follows `..` and symlinks as the system would, but never out of the tree.
pub(crate) fn resolve(snapshot: &dyn Snapshot, path: &str) -> Result<Resolved, ReadError> {
    let mut pending: Vec<String> = path.rsplit('/').map(str::to_owned).collect();
    let (mut reached, mut kind) = (String::new(), Kind::Folder);
    let mut links = 0;
    while let Some(part) = pending.pop() {
        match (part.as_str(), kind) {
            (_, Kind::Submodule) => break,
            ("" | ".", _) => continue,
            ("..", Kind::Folder) if reached.is_empty() => return Ok(Resolved::Outside),
            ("..", Kind::Folder) => {
                reached.truncate(path::parent(&reached).len());
                continue;
            }
            // Git's own files are no part of the tree, and hold credentials.
            (_, Kind::Folder) if part.eq_ignore_ascii_case(".git") => return Ok(Resolved::Outside),
            // On Windows these would start a path of their own.
            (_, Kind::Folder) if cfg!(windows) && part.contains(['\\', ':']) => return Ok(Resolved::Outside),
            (_, Kind::Folder) => {}
            _ => return Ok(Resolved::Missing),
        }
        let next = path::join(&reached, &part);
        match snapshot.kind(&next)? {
            None => return Ok(Resolved::Missing),
            Some(Kind::Symlink) if links == MOST_LINKS => return Ok(Resolved::Loop),
            Some(Kind::Symlink) => {
                links += 1;
                let target = name::from_bytes(&snapshot.read(&next)?).into_owned();
                let target = if cfg!(windows) { target.replace('\\', "/") } else { target };
                if target.starts_with('/') || path::has_drive(&target) {
                    return Ok(Resolved::Outside);
                }
                pending.extend(target.rsplit('/').map(str::to_owned));
            }
            Some(found) => (reached, kind) = (next, found),
        }
    }
    Ok(Resolved::Found(reached, kind))
}

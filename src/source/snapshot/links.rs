use super::{EntryKind, ReadError, Snapshot, name};
use crate::base::text::path;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Where a path leads.
pub(crate) enum Resolved {
    Found(String, EntryKind),
    Missing,
    /// Out of the tree, where nothing is looked at.
    Outside,
    Loop,
}

/// Follows `..` and symlinks as the system would, but never out of the tree.
pub(crate) fn resolve(snapshot: &dyn Snapshot, path: &str) -> Result<Resolved, ReadError> {
    let mut pending: Vec<String> = path.rsplit('/').map(str::to_owned).collect();
    let (mut reached, mut kind) = (String::new(), EntryKind::Folder);
    let mut links = 0;
    while let Some(part) = pending.pop() {
        match (part.as_str(), kind) {
            (_, EntryKind::Submodule) => break,
            ("" | ".", _) => continue,
            ("..", EntryKind::Folder) if reached.is_empty() => return Ok(Resolved::Outside),
            ("..", EntryKind::Folder) => {
                reached.truncate(path::parent(&reached).len());
                continue;
            }
            // Git's own files are no part of the tree, and hold credentials.
            (_, EntryKind::Folder) if part.eq_ignore_ascii_case(".git") => return Ok(Resolved::Outside),
            // On Windows these would start a path of their own.
            (_, EntryKind::Folder) if cfg!(windows) && part.contains(['\\', ':']) => return Ok(Resolved::Outside),
            (_, EntryKind::Folder) => {}
            _ => return Ok(Resolved::Missing),
        }
        let next = path::join(&reached, &part);
        match snapshot.kind(&next)? {
            None => return Ok(Resolved::Missing),
            Some(EntryKind::Symlink) if links == MOST_LINKS => return Ok(Resolved::Loop),
            Some(EntryKind::Symlink) => {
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

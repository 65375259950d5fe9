//! A commit on GitHub as a snapshot: its whole listing, and only those files that differ from the checkout's.

use std::collections::BTreeMap;

use http::Method;
use serde::Deserialize;

use super::GitHub;
use super::github::RAW;
use super::reply::Failure;
use crate::base::text::{Message, Safe, message, path};
use crate::source::snapshot::{
    EntryKind, LARGEST_FILE, Local, ObjectId, ReadError, Remote, Snapshot, TreeEntry, kind_of_mode, name,
};

struct GitHubTree<'a> {
    github: &'a GitHub,
    local: Local<'a>,
    entries: BTreeMap<String, TreeEntry>,
}

impl Remote for GitHub {
    fn snapshot<'a>(&'a self, commit: &ObjectId, local: Local<'a>) -> Result<Box<dyn Snapshot + 'a>, Message> {
        let entries = self.whole_tree(commit.as_str(), local).map_err(|failure| failure.cause)?;
        Ok(Box::new(GitHubTree { github: self, local, entries }))
    }
}

impl GitHub {
    /// Absence is decided from a complete listing, and never from a 404, which also means "no access".
    fn whole_tree(&self, commit: &str, local: Local<'_>) -> Result<BTreeMap<String, TreeEntry>, Failure> {
        let mut entries = BTreeMap::new();
        let mut pending = vec![(String::new(), commit.to_owned())];
        while let Some((folder, id)) = pending.pop() {
            let at_hand = local.repository.zip(ObjectId::parse(&id)).and_then(|(repository, id)| repository.tree(&id));
            let listing = match at_hand
                .map_or_else(|| self.listing(&id, "?recursive=1"), |listing| Ok(Some(listing)))?
            {
                Some(listing) => listing,
                None => {
                    let level = self
                        .listing(&id, "")?
                        .ok_or_else(|| Failure::of("a folder has more entries than the API lists".into()))?;
                    let folders = level.iter().filter(|entry| entry.kind == EntryKind::Folder);
                    pending
                        .extend(folders.map(|entry| (path::join(&folder, &entry.path), entry.id.as_str().to_owned())));
                    level
                }
            };
            entries.extend(listing.into_iter().map(|entry| (path::join(&folder, &entry.path), entry)));
        }
        Ok(entries)
    }

    /// `None` if the API cut it short.
    fn listing(&self, tree: &str, query: &str) -> Result<Option<Vec<TreeEntry>>, Failure> {
        #[derive(Deserialize)]
        struct Listing {
            tree: Vec<Item>,
            truncated: bool,
        }
        #[derive(Deserialize)]
        struct Item {
            path: String,
            mode: String,
            sha: String,
            size: Option<u64>,
        }
        let listing: Listing = self.get(&format!("git/trees/{tree}{query}"))?.json()?;
        let entry = |item: Item| {
            let (kind, id) = (kind_of_mode(u32::from_str_radix(&item.mode, 8).ok()?), ObjectId::parse(&item.sha)?);
            Some(TreeEntry {
                path: name::from_bytes(item.path.as_bytes()).into_owned(),
                kind,
                id,
                size: item.size.unwrap_or(0),
            })
        };
        let entries: Option<Vec<TreeEntry>> = listing.tree.into_iter().map(entry).collect();
        let entries = entries.ok_or_else(|| Failure::of("the API listed an entry with no valid mode or id".into()))?;
        Ok((!listing.truncated).then_some(entries))
    }

    fn blob(&self, id: &ObjectId) -> Result<Vec<u8>, Failure> {
        let reply = self.send(&Method::GET, &self.url(&format!("git/blobs/{}", id.as_str())), RAW, None)?;
        // A server that ignores the media type wraps the content in JSON.
        let unwrapped = || {
            let content = reply.json::<serde_json::Value>().ok()?.get("content")?.as_str()?.replace('\n', "");
            base64::Engine::decode(&base64::prelude::BASE64_STANDARD, content).ok()
        };
        let content = if id.is_of_blob(&reply.body) {
            Some(reply.body)
        } else {
            unwrapped().filter(|content| id.is_of_blob(content))
        };
        content.ok_or_else(|| Failure::of("the API sent other content than its id stands for".into()))
    }
}

impl Snapshot for GitHubTree<'_> {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let below = self.entries.range(prefix.clone()..).take_while(|(path, _)| path.starts_with(&prefix));
        below.filter(|(_, entry)| entry.kind != EntryKind::Folder).for_each(|(path, entry)| visit(path, entry.kind));
        Ok(())
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError> {
        Ok(self.entries.get(path).map(|entry| entry.kind))
    }

    fn content_id(&self, path: &str) -> Option<ObjectId> {
        Some(self.entries.get(path)?.id.clone())
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        let entry = self
            .entries
            .get(path)
            .filter(|entry| matches!(entry.kind, EntryKind::File | EntryKind::Symlink))
            .ok_or(ReadError::NotAFile)?;
        if entry.size > LARGEST_FILE {
            return Err(ReadError::TooLarge(entry.size));
        }
        let in_clone = self.local.repository.and_then(|repository| repository.blob(&entry.id));
        let on_disk = || {
            let content = is_reached_without_links(self.local.head, path).then(|| self.local.head.read(path).ok())?;
            content.filter(|content| entry.id.is_of_blob(content))
        };
        in_clone.or_else(on_disk).map_or_else(|| self.github.blob(&entry.id), Ok).map_err(|failure| {
            ReadError::Unavailable(message!("{} could not be fetched: {}", Safe::path(path), failure.cause))
        })
    }
}

/// Whether every folder on the way to `path` is a real one, so that reading it stays within the tree.
fn is_reached_without_links(head: &dyn Snapshot, path: &str) -> bool {
    path::ancestors(path::parent(path)).all(|folder| matches!(head.kind(folder), Ok(Some(EntryKind::Folder))))
}

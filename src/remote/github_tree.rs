//! A commit on GitHub as a snapshot: its whole listing, and only those files that differ from the checkout's.

use std::collections::BTreeMap;

use http::Method;
use serde::Deserialize;

use super::GitHub;
use super::github::RAW;
use super::host::tree_entry;
use super::reply::Failure;
use crate::base::text::{Message, path};
use crate::source::snapshot::{
    EntryKind, Listed, Local, MOST_ENTRIES, ObjectId, Remote, Repository, Snapshot, TOO_MANY_ENTRIES, TreeEntry,
};

/// A truncated tree is listed folder by folder, in at most this many steps.
const MOST_LISTINGS: usize = 5000;

impl Remote for GitHub {
    fn snapshot<'a>(&'a self, commit: &ObjectId, local: Local<'a>) -> Result<Box<dyn Snapshot + 'a>, Message> {
        let entries = self.whole_tree(commit.as_str(), local.repository).map_err(|failure| failure.cause)?;
        let fetch = move |path: &str, id: &ObjectId| {
            let in_clone = local.repository.and_then(|repository| repository.blob(id));
            let on_disk = || {
                let content = is_reached_without_links(local.head, path).then(|| local.head.read(path).ok())?;
                content.filter(|content| id.is_of_blob(content))
            };
            in_clone.or_else(on_disk).map_or_else(|| self.blob(id), Ok).map_err(|failure| failure.cause)
        };
        Ok(Box::new(Listed { entries, fetch }))
    }
}

impl GitHub {
    /// Absence is decided from a complete listing, and never from a 404, which also means "no access".
    pub(super) fn whole_tree(
        &self,
        commit: &str,
        clone: Option<&Repository>,
    ) -> Result<BTreeMap<String, TreeEntry>, Failure> {
        let (mut entries, mut listings) = (BTreeMap::new(), 0);
        let mut pending = vec![(String::new(), commit.to_owned())];
        while let Some((folder, id)) = pending.pop() {
            listings += 1;
            if entries.len() > MOST_ENTRIES {
                return Err(Failure::of(TOO_MANY_ENTRIES.into()));
            } else if listings > MOST_LISTINGS {
                return Err(Failure::of("its tree cannot be listed in 5,000 steps".into()));
            }
            let at_hand = clone.zip(ObjectId::parse(&id)).and_then(|(repository, id)| repository.tree(&id));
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
        let entries =
            listing.tree.iter().map(|item| tree_entry(&item.path, &item.mode, &item.sha, item.size.unwrap_or(0)));
        let entries = entries.collect::<Result<_, _>>()?;
        Ok((!listing.truncated).then_some(entries))
    }

    pub(super) fn blob(&self, id: &ObjectId) -> Result<Vec<u8>, Failure> {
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

/// Whether every folder on the way to `path` is a real one, so that reading it stays within the tree.
fn is_reached_without_links(head: &dyn Snapshot, path: &str) -> bool {
    path::ancestors(path::parent(path)).all(|folder| matches!(head.kind(folder), Ok(Some(EntryKind::Folder))))
}

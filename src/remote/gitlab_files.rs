//! A commit on GitLab as a snapshot. A job token cannot list a tree, so the head says which files to ask for,
//! and a config that the change deletes goes unseen.

use std::cell::RefCell;
use std::collections::HashMap;

use super::reply::Failure;
use super::{GitLab, SEGMENT};
use crate::base::text::{Message, Safe, message, path};
use crate::source::document::Syntax;
use crate::source::snapshot::{EntryKind, LARGEST_FILE, Local, ObjectId, ReadError, Remote, Snapshot, name};

struct GitLabFiles<'a> {
    gitlab: &'a GitLab,
    commit: ObjectId,
    local: Local<'a>,
    fetched: RefCell<HashMap<String, Option<Vec<u8>>>>,
}

impl Remote for GitLab {
    fn caveat(&self) -> Option<Message> {
        Some("the base was fetched file by file, so a config that this change deletes or moves is not seen there. `GIT_DEPTH: \"0\"` avoids that".into())
    }

    fn snapshot<'a>(&'a self, commit: &ObjectId, local: Local<'a>) -> Result<Box<dyn Snapshot + 'a>, Message> {
        // Only once the commit is known to be in reach does a 404 mean that a file is not in it.
        self.find_commit(commit).map_err(|failure| failure.cause)?;
        Ok(Box::new(GitLabFiles { gitlab: self, commit: commit.clone(), local, fetched: RefCell::default() }))
    }
}

impl GitLabFiles<'_> {
    fn fetch(&self, path: &str) -> Result<Option<Vec<u8>>, ReadError> {
        if let Some(known) = self.fetched.borrow().get(path) {
            return Ok(known.clone());
        }
        let file = percent_encoding::percent_encode(&name::to_bytes(path), SEGMENT).to_string();
        let content = match self.gitlab.get(&format!("repository/files/{file}/raw?ref={}", self.commit.as_str())) {
            Ok(reply) => Some(reply.body),
            Err(Failure { status: Some(404), cause })
                if !cause.as_str().contains("Project") && !cause.as_str().contains("Commit") =>
            {
                None
            }
            Err(failure) => {
                return Err(ReadError::Unavailable(message!(
                    "{} could not be fetched: {}",
                    Safe::path(path),
                    failure.cause
                )));
            }
        };
        self.fetched.borrow_mut().insert(path.to_owned(), content.clone());
        Ok(content)
    }
}

impl Snapshot for GitLabFiles<'_> {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, EntryKind)) -> Result<(), ReadError> {
        self.local
            .configs
            .iter()
            .filter(|config| path::within(folder, config).is_some())
            .for_each(|config| visit(config, EntryKind::File));
        Ok(())
    }

    fn kind(&self, path: &str) -> Result<Option<EntryKind>, ReadError> {
        let in_head = self.local.head.kind(path).ok().flatten();
        if in_head == Some(EntryKind::Folder) {
            return Ok(in_head);
        }
        // The API gives a symlink's text as if it were a file's.
        let is_same_link = |content: &Vec<u8>| {
            in_head == Some(EntryKind::Symlink) && self.local.head.read(path).is_ok_and(|link| link == *content)
        };
        // No document is a bare path.
        let is_bare_path = |content: &Vec<u8>| {
            let is_document = path == crate::lock::FILE || Syntax::of_extension(path).is_some();
            is_document
                && content.contains(&b'.')
                && content.iter().all(|byte| byte.is_ascii_alphanumeric() || b"./_-".contains(byte))
        };
        Ok(self.fetch(path)?.map(|content| {
            if is_same_link(&content) || is_bare_path(&content) { EntryKind::Symlink } else { EntryKind::File }
        }))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        let content = self.fetch(path)?.ok_or(ReadError::NotAFile)?;
        if content.len() as u64 > LARGEST_FILE { Err(ReadError::TooLarge(content.len() as u64)) } else { Ok(content) }
    }
}

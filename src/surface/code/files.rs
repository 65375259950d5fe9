//! Looks up the files of one snapshot, each of them once.

use std::collections::HashMap;
use std::rc::Rc;

use super::cache::{CodeCache, Content};
use crate::base::text::{Digest, path};
use crate::source::document::{self, Node, Syntax};
use crate::source::snapshot::{EntryKind, ReadError, Resolved, Snapshot, resolve};

#[derive(Clone)]
pub(in crate::surface) enum Found {
    /// With its path past any symlink.
    File(Rc<str>, Rc<Content>),
    Folder,
    /// A symlink on the way leads out of the tree. Holds a hash of its text.
    Link(Digest),
    /// With its path, and a hash of its commit's id if that is known.
    Submodule(Rc<str>, Digest),
    Missing,
}

/// A file such as `package.json`.
pub(super) struct Document {
    /// `None` if it does not parse.
    pub(super) root: Option<Node>,
}

pub(in crate::surface) struct Files<'a> {
    pub(super) snapshot: &'a dyn Snapshot,
    cache: &'a CodeCache,
    found: HashMap<String, Found>,
    documents: HashMap<String, Rc<Document>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(snapshot: &'a dyn Snapshot, cache: &'a CodeCache) -> Self {
        Self { snapshot, cache, found: HashMap::new(), documents: HashMap::new() }
    }

    /// Build output that git ignores counts as missing: it differs from one machine to the next.
    pub(in crate::surface) fn find(&mut self, path: &str) -> Result<Found, ReadError> {
        if let Some(known) = self.found.get(path) {
            return Ok(known.clone());
        }
        let found = match self.look_up(path) {
            Err(ReadError::Io(_) | ReadError::NotAFile) => Found::Missing,
            other => other?,
        };
        self.found.insert(path.to_owned(), found.clone());
        Ok(found)
    }

    fn look_up(&self, path: &str) -> Result<Found, ReadError> {
        Ok(match resolve(self.snapshot, path)? {
            Resolved::Found(real, EntryKind::Folder) if real.is_empty() => Found::Folder,
            Resolved::Found(real, _) if self.snapshot.ignores(&real) => Found::Missing,
            Resolved::Found(real, EntryKind::File) => {
                let content = self.cache.content(self.snapshot, &real)?;
                Found::File(real.into(), content)
            }
            Resolved::Found(_, EntryKind::Folder) => Found::Folder,
            Resolved::Found(real, EntryKind::Submodule) => {
                let commit = self.snapshot.content_id(&real).map(|id| Digest::of_parts([id.as_str()]));
                Found::Submodule(real.into(), commit.unwrap_or_default())
            }
            Resolved::Outside | Resolved::Loop => self.first_link(path)?.map_or(Found::Missing, Found::Link),
            _ => Found::Missing,
        })
    }

    /// Goes down from the root, so that nothing beyond a link is looked at.
    fn first_link(&self, path: &str) -> Result<Option<Digest>, ReadError> {
        let steps: Vec<&str> = path::ancestors(path).collect();
        for step in
            steps.into_iter().rev().skip(1).take_while(|step| !path::file_name(step).eq_ignore_ascii_case(".git"))
        {
            match self.snapshot.kind(step)? {
                Some(EntryKind::Folder) => {}
                Some(EntryKind::Symlink) if !self.snapshot.ignores(step) => {
                    return Ok(Some(Digest::of_parts([self.snapshot.read(step)?])));
                }
                _ => break,
            }
        }
        Ok(None)
    }

    pub(super) fn document(&mut self, path: &str, syntax: Syntax) -> Result<Option<Rc<Document>>, ReadError> {
        if let Some(known) = self.documents.get(path) {
            return Ok(Some(Rc::clone(known)));
        }
        let Found::File(_, content) = self.find(path)? else { return Ok(None) };
        let root = content.text.as_ref().and_then(|text| document::parse(syntax, text).ok()?.into_iter().next());
        let document = Rc::new(Document { root });
        self.documents.insert(path.to_owned(), Rc::clone(&document));
        Ok(Some(document))
    }
}

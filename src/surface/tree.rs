//! Looks up the files that lie beside the configs.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::Arc;

use crate::base::text::{Digest, decode, path};
use crate::source::SourceFile;
use crate::source::snapshot::{EntryKind, ObjectId, ReadError, Resolved, Snapshot, resolve};

/// The paths of all that a search came across. Most scans never ask for them, so they are kept in one string.
#[derive(Default)]
pub(super) struct Listing {
    joined: String,
    /// Where each path starts and ends, in the order of the paths.
    sorted: OnceCell<Vec<(usize, usize)>>,
    /// The folders that hold, at any depth, something that is not a plain file.
    with_links: HashSet<String>,
}

impl Listing {
    pub(super) fn add(&mut self, path: &str, is_plain_file: bool) {
        if !is_plain_file {
            self.with_links.extend(path::ancestors(path).map(str::to_owned));
        }
        self.joined.push_str(path);
        self.joined.push('\0');
    }

    /// The paths within `folder` at any depth, in order.
    pub(super) fn below(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let text = |&(start, end): &(usize, usize)| &self.joined[start..end];
        let sorted = self.sorted.get_or_init(|| {
            let mut start = 0;
            let ends = memchr::memchr_iter(0, self.joined.as_bytes());
            let mut all: Vec<_> = ends.map(|end| (std::mem::replace(&mut start, end + 1), end)).collect();
            all.sort_unstable_by_key(text);
            all.dedup_by_key(|range| text(range));
            all
        });
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let first = sorted.partition_point(|range| text(range) < prefix.as_str());
        sorted[first..].iter().map(text).take_while(move |path| path.starts_with(&prefix))
    }

    pub(super) fn has_links_below(&self, folder: &str) -> bool {
        self.with_links.contains(folder)
    }

    pub(super) fn has(&self, file: &str) -> bool {
        let mut ends = memchr::memmem::find_iter(self.joined.as_bytes(), file).map(|at| (at, at + file.len()));
        ends.any(|(start, end)| {
            (start == 0 || self.joined[..start].ends_with('\0')) && self.joined[end..].starts_with('\0')
        })
    }

    pub(super) fn unsorted(&self) -> impl Iterator<Item = &str> {
        self.joined.split_terminator('\0')
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tree<'a> {
    pub(super) snapshot: &'a dyn Snapshot,
    pub(super) listing: &'a Listing,
}

/// What is not there, or cannot be opened, is no error here. What git lacks still is.
fn if_readable<T>(result: Result<Option<T>, ReadError>) -> Result<Option<T>, ReadError> {
    match result {
        Err(ReadError::Io(_) | ReadError::NotAFile | ReadError::TooLarge(_)) => Ok(None),
        other => other,
    }
}

impl Tree<'_> {
    /// Where the file at `path` really is. One that git ignores differs from one machine to the next, and counts as missing.
    pub(super) fn find(self, path: &str) -> Result<Option<String>, ReadError> {
        if_readable(resolve(self.snapshot, path).map(|resolved| match resolved {
            Resolved::Found(real, EntryKind::File) if !self.snapshot.ignores(&real) => Some(real),
            _ => None,
        }))
    }

    pub(super) fn file(self, path: &str) -> Result<Option<Arc<SourceFile>>, ReadError> {
        let Some(real) = self.find(path)? else { return Ok(None) };
        let bytes = if_readable(self.snapshot.read(&real).map(Some))?;
        let target = Some(real).filter(|real| real != path);
        Ok(bytes.map(|bytes| Arc::new(SourceFile { path: path.to_owned(), target, text: decode(bytes) })))
    }

    /// Git's id of the file at `real`, so that a file which git knows need not be read to be compared.
    pub(super) fn content_id(self, real: &str) -> Result<String, ReadError> {
        let id = match self
            .snapshot
            .content_id(real)
            .map_or_else(|| self.snapshot.read(real).map(|bytes| ObjectId::of_blob(&bytes)), |id| Ok(Some(id)))
        {
            Err(ReadError::TooLarge(size)) => return Ok(Digest::of_parts([size.to_string()]).hex(40)),
            other => if_readable(other)?,
        };
        Ok(id.map(|id| id.as_str().to_owned()).unwrap_or_default())
    }
}

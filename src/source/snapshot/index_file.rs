//! Parses git's index.
//!
//! libgit2 takes longer for this than the rest of a scan, since it hashes the whole file and checks every path. It also
//! keeps to itself which folders are known to equal a tree, and that is what saves us from reading the base's.

use std::ops::Range;
use std::time::Duration;

use git2::Oid;
use rustc_hash::FxHashMap;

use super::{EntryKind, kind_of_mode, name};
use crate::base::text::path;

const ID: usize = 20;
const CUT_SHORT: &str = "it is cut short or damaged";

#[derive(Default)]
pub(super) struct IndexFile {
    /// All the paths, one after another.
    pub(super) paths: String,
    /// Sorted by path.
    pub(super) entries: Vec<Entry>,
    /// By folder: the tree that its entries make, where git has noted one.
    pub(super) trees: FxHashMap<String, Oid>,
    pub(super) has_conflicts: bool,
    pub(super) has_sparse_entries: bool,
}

pub(super) struct Entry {
    pub(super) path: Range<usize>,
    pub(super) kind: EntryKind,
    pub(super) mode: u32,
    /// Left out of the work tree by a sparse checkout.
    pub(super) is_sparse: bool,
    pub(super) blob: [u8; ID],
    /// The size and the time of change that the file had when it was staged.
    pub(super) size: u32,
    pub(super) changed: Duration,
}

pub(super) fn parse(bytes: &[u8]) -> Result<IndexFile, &'static str> {
    // The file ends with its own hash, which git does not check either.
    let mut rest = Bytes(bytes.get(..bytes.len().saturating_sub(ID)).unwrap_or_default());
    let (Some(b"DIRC"), Some(version @ 2..=4), Some(count)) = (rest.array(), rest.number(), rest.number()) else {
        return Err("it is not an index of a known version");
    };
    let mut index = IndexFile::default();
    index.entries.reserve((count as usize).min(bytes.len() / 64));
    index.paths.reserve(bytes.len() / 2);
    let mut last_path = Vec::new();
    for _ in 0..count {
        index.take_entry(&mut rest, version, &mut last_path).ok_or(CUT_SHORT)?;
    }
    while !rest.0.is_empty() {
        let name: &[u8; 4] = rest.array().ok_or(CUT_SHORT)?;
        let content = rest.number().and_then(|size| rest.take(size as usize)).ok_or(CUT_SHORT)?;
        match name {
            b"TREE" => index.trees = trees(Bytes(content)).unwrap_or_default(),
            b"link" => return Err("it is a split index"),
            // The entries of a sparse index may be whole folders, which `Index` opens.
            b"sdir" => {}
            // Git lets a reader pass over an extension whose name starts with a capital.
            [b'A'..=b'Z', ..] => {}
            _ => return Err("it needs an extension that is not known"),
        }
    }
    // Git sorts by bytes, and a name that is not UTF-8 has another place as a string.
    if !index.paths.is_ascii() {
        index.sort();
    }
    Ok(index)
}

impl IndexFile {
    pub(super) fn sort(&mut self) {
        self.entries.sort_by_key(|entry| &self.paths[entry.path.clone()]);
    }

    fn take_entry(&mut self, rest: &mut Bytes<'_>, version: u32, path: &mut Vec<u8>) -> Option<()> {
        let length_before = rest.0.len();
        let (status, _) = rest.array::<40>()?.as_chunks();
        let [changed_seconds, changed_nanoseconds, mode, size] = [2, 3, 6, 9].map(|at| u32::from_be_bytes(status[at]));
        let (blob, flags) = (*rest.array()?, u16::from_be_bytes(*rest.array()?));
        let further_flags = if flags & 0x4000 == 0 { 0 } else { u16::from_be_bytes(*rest.array()?) };
        // Version 4 says how much to drop from the last path, and the others pad each entry to eight bytes.
        let kept = if version == 4 { path.len().checked_sub(rest.short_number()?)? } else { 0 };
        path.truncate(kept);
        path.extend(rest.until(0)?);
        if version < 4 {
            rest.take((length_before - rest.0.len()).wrapping_neg() % 8)?;
        }
        let start = self.paths.len();
        self.paths.push_str(&name::from_bytes(path));
        self.has_conflicts |= flags & 0x3000 != 0;
        let is_sparse = further_flags & 0x4000 != 0;
        self.has_sparse_entries |= is_sparse;
        self.entries.push(Entry {
            path: start..self.paths.len(),
            kind: kind_of_mode(mode),
            mode,
            is_sparse,
            blob,
            size,
            changed: Duration::new(changed_seconds.into(), changed_nanoseconds.min(999_999_999)),
        });
        Some(())
    }
}

/// Each folder stands before those within it, and says how many they are.
fn trees(mut rest: Bytes<'_>) -> Option<FxHashMap<String, Oid>> {
    let (mut trees, mut open) = (FxHashMap::default(), vec![(String::new(), 1_usize)]);
    while let Some((parent, inner_left)) = open.last_mut() {
        if *inner_left == 0 {
            open.pop();
            continue;
        }
        *inner_left -= 1;
        let folder = path::join(parent, &name::from_bytes(rest.until(0)?));
        let is_outdated = rest.until(b' ')?.starts_with(b"-");
        let inner = std::str::from_utf8(rest.until(b'\n')?).ok()?.parse().ok()?;
        if inner > 0 {
            open.push((folder.clone(), inner));
        }
        if !is_outdated {
            trees.insert(folder, Oid::from_bytes(rest.take(ID)?).ok()?);
        }
    }
    Some(trees)
}

/// What is left to read.
struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    fn array<const LENGTH: usize>(&mut self) -> Option<&'a [u8; LENGTH]> {
        self.take(LENGTH)?.try_into().ok()
    }

    fn number(&mut self) -> Option<u32> {
        self.array().copied().map(u32::from_be_bytes)
    }

    /// Git's own form, in which each byte holds seven bits and says whether another follows.
    fn short_number(&mut self) -> Option<usize> {
        let mut number = 0_usize;
        loop {
            let [byte] = *self.array()?;
            number = number.checked_add(usize::from(byte & 0x7f))?;
            if byte < 0x80 {
                return Some(number);
            }
            number = number.checked_add(1)?.checked_mul(0x80)?;
        }
    }

    fn until(&mut self, end: u8) -> Option<&'a [u8]> {
        let part = self.take(memchr::memchr(end, self.0)?)?;
        self.take(1).map(|_| part)
    }
}

//! Objects by their ids, for CI systems, which name commits that a shallow clone may lack.

use git2::{TreeWalkMode, TreeWalkResult};

use super::blob::read_blob;
use super::{Commit, EntryKind, ObjectId, Repository, kind_of_mode};

pub(crate) struct TreeEntry {
    pub(crate) path: String,
    pub(crate) kind: EntryKind,
    pub(crate) id: ObjectId,
    /// Known only of a forge's files.
    pub(crate) size: u64,
}

impl Repository {
    pub(crate) fn is_shallow(&self) -> bool {
        self.git.is_shallow()
    }

    pub(crate) fn head_id(&self) -> Option<ObjectId> {
        self.git.refname_to_id("HEAD").ok().map(ObjectId::of)
    }

    pub(crate) fn commit(&self, id: &ObjectId) -> Option<Commit> {
        self.git.find_commit(id.oid()?).ok().map(|commit| self.snapshot_of(&commit))
    }

    /// From the raw object: at the edge of a shallow clone, libgit2 gives a commit no parents.
    pub(crate) fn parents(&self, id: &ObjectId) -> Option<Vec<ObjectId>> {
        let objects = self.git.odb().ok()?;
        let commit = objects.read(id.oid()?).ok()?;
        let header = commit.data().split(|&byte| byte == b'\n').take_while(|line| !line.is_empty());
        Some(
            header
                .filter_map(|line| ObjectId::parse(std::str::from_utf8(line.strip_prefix(b"parent ")?).ok()?))
                .collect(),
        )
    }

    pub(crate) fn common_ancestor(&self, one: &ObjectId, other: &ObjectId) -> Option<ObjectId> {
        self.git.merge_base(one.oid()?, other.oid()?).ok().map(ObjectId::of)
    }

    pub(crate) fn blob(&self, id: &ObjectId) -> Option<Vec<u8>> {
        read_blob(&self.git, id.oid()?, "").ok()
    }

    /// All below a tree, if the clone has all of it.
    pub(crate) fn tree(&self, id: &ObjectId) -> Option<Vec<TreeEntry>> {
        let mut entries = Vec::new();
        let walked = self.git.find_tree(id.oid()?).ok()?.walk(TreeWalkMode::PreOrder, |folder, entry| {
            let path = format!("{folder}{}", super::name::from_bytes(entry.name_bytes()));
            entries.push(TreeEntry {
                path,
                kind: kind_of_mode(entry.filemode().cast_unsigned()),
                id: ObjectId::of(entry.id()),
                size: 0,
            });
            TreeWalkResult::Ok
        });
        walked.ok().map(|()| entries)
    }
}

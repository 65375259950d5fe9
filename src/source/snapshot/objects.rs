//! Objects by their ids, for CI systems, which name commits that a shallow clone may lack.

use git2::{ObjectType, Oid, TreeWalkMode, TreeWalkResult};
use sha2::{Digest as _, Sha256};

use super::commit::read_blob;
use super::{Commit, EntryKind, Repository, kind_of_mode};
use crate::base::text::Safe;

/// A full SHA-1 or SHA-256 id. It is checked, so it can go into a URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ObjectId(String);

impl ObjectId {
    /// All zeros is how CI systems say that there is none.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let is_id = matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        (is_id && text.bytes().any(|byte| byte != b'0')).then(|| Self(text.to_ascii_lowercase()))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn short(&self) -> Safe {
        Safe::version(&self.0[..7])
    }

    pub(crate) fn is_of_blob(&self, content: &[u8]) -> bool {
        if let Some(id) = self.oid() {
            return Oid::hash_object(ObjectType::Blob, content).is_ok_and(|hash| hash == id);
        }
        let hash = Sha256::new().chain_update(format!("blob {}\0", content.len())).chain_update(content).finalize();
        hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == self.0
    }

    fn oid(&self) -> Option<Oid> {
        (self.0.len() == 40).then(|| Oid::from_str(&self.0).ok()).flatten()
    }

    fn of(oid: Oid) -> Self {
        Self(oid.to_string())
    }
}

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

//! The ids by which git knows its objects.

use git2::{ObjectType, Oid};
use sha2::{Digest as _, Sha256};

use crate::base::text::{Safe, hex};

/// A full SHA-1 or SHA-256 id. It is checked, so it can go into a URL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
        hex(&hash) == self.0
    }

    /// The id that git would give a file with this content.
    pub(crate) fn of_blob(content: &[u8]) -> Option<Self> {
        Oid::hash_object(ObjectType::Blob, content).ok().map(Self::of)
    }

    pub(super) fn oid(&self) -> Option<Oid> {
        (self.0.len() == 40).then(|| Oid::from_str(&self.0).ok()).flatten()
    }

    pub(super) fn of(oid: Oid) -> Self {
        Self(hex(oid.as_bytes()))
    }
}

use crate::base::text::Digest;

/// What a finding is about. Two findings of one rule and server are the same if their subjects are.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    /// Decides whether the base has the finding. It may cover a secret, so it is never printed.
    pub(crate) exact: Digest,
    /// Enters the finding's id. A secret is in it as 12 bits of its hash at most.
    pub(crate) public: Digest,
}

impl Subject {
    /// A subject that holds no secret.
    pub(crate) fn of(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let digest = Digest::of_parts(parts);
        Self { exact: digest, public: digest }
    }
}

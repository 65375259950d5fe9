use sha2::{Digest as _, Sha256};

/// A SHA-256 hash.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Digest([u8; 32]);

impl Digest {
    /// The hash of a file's content, the same whichever line ends a checkout gave it.
    pub(crate) fn of_content(bytes: &[u8]) -> Self {
        let mut hash = Sha256::new();
        let mut done = 0;
        for at in memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) == Some(&b'\n')) {
            hash.update(&bytes[done..at]);
            done = at + 1;
        }
        hash.update(&bytes[done..]);
        Self(hash.finalize().into())
    }

    pub(crate) fn of_parts(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = Hasher::default();
        for part in parts {
            hasher.add(part);
        }
        hasher.finish()
    }

    /// `sha256:` and all the digits.
    pub(crate) fn labelled(&self) -> String {
        ["sha256:", &self.hex(64)].concat()
    }

    /// The first `digits` hexadecimal digits.
    pub(crate) fn hex(&self, digits: usize) -> String {
        let mut text = hex(&self.0[..digits.div_ceil(2).min(self.0.len())]);
        text.truncate(digits);
        text
    }
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digits =
        bytes.iter().flat_map(|byte| [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    String::from_utf8(digits.collect()).unwrap_or_default()
}

impl AsRef<[u8]> for Digest {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Hashes a sequence of parts. Each is framed by its length, so `ab`, `c` differs from `a`, `bc`.
#[derive(Default)]
pub(crate) struct Hasher(Sha256);

impl Hasher {
    pub(crate) fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        let part = part.as_ref();
        self.0.update((part.len() as u64).to_be_bytes());
        self.0.update(part);
        self
    }

    pub(crate) fn finish(self) -> Digest {
        Digest(self.0.finalize().into())
    }
}

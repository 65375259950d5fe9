//! Keeps what was learnt of a file's content, so that an unchanged script is read once for both sides.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::base::text::{Digest, decode};
use crate::command::{LARGEST_SCRIPT, Language, Opacity, Reading};
use crate::source::snapshot::{ReadError, Snapshot};

/// Enough to tell a program from a text.
const START: usize = 4096;

#[derive(Default)]
pub(crate) struct CodeCache {
    /// By git's id, where a snapshot knows that without reading the file.
    by_id: RefCell<HashMap<String, Rc<Content>>>,
    /// The digest is the same for any line ends, so the size tells apart texts whose offsets differ.
    by_digest: RefCell<HashMap<(Digest, usize), Rc<Content>>>,
}

pub(in crate::surface) struct Content {
    pub(in crate::surface) digest: Digest,
    pub(in crate::surface) size: usize,
    pub(super) is_binary: bool,
    /// `None` if it is binary or too large to read.
    pub(super) text: Option<String>,
    readings: RefCell<HashMap<Language, Arc<Reading>>>,
}

impl CodeCache {
    pub(super) fn content(&self, snapshot: &dyn Snapshot, path: &str) -> Result<Rc<Content>, ReadError> {
        let id = snapshot.content_id(path).map(|id| id.as_str().to_owned());
        if let Some(known) = id.as_ref().and_then(|id| self.by_id.borrow().get(id).cloned()) {
            return Ok(known);
        }
        let (size, bytes) = match snapshot.read(path) {
            Ok(bytes) => (bytes.len(), bytes),
            Err(ReadError::TooLarge(size)) => {
                (usize::try_from(size).unwrap_or(usize::MAX), size.to_string().into_bytes())
            }
            Err(error) => return Err(error),
        };
        let digest = Digest::of_content(&bytes);
        let mut by_digest = self.by_digest.borrow_mut();
        let content = by_digest.entry((digest, size)).or_insert_with(|| Rc::new(Content::new(digest, size, bytes)));
        self.by_id.borrow_mut().extend(id.map(|id| (id, Rc::clone(content))));
        Ok(Rc::clone(content))
    }
}

impl Content {
    fn new(digest: Digest, size: usize, mut bytes: Vec<u8>) -> Self {
        let is_huge = size > LARGEST_SCRIPT;
        bytes.truncate(if is_huge { START } else { size });
        let text = decode(bytes);
        let is_binary = Opacity::is_binary(&text);
        Self { digest, size, is_binary, text: (!is_huge && !is_binary).then_some(text), readings: RefCell::default() }
    }

    pub(super) fn reading(&self, language: Language) -> Arc<Reading> {
        let read = || Arc::new(self.text.as_ref().map(|text| Reading::of_script(language, text)).unwrap_or_default());
        Arc::clone(self.readings.borrow_mut().entry(language).or_insert_with(read))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::snapshot::Folder;

    #[test]
    fn a_script_that_both_sides_have_is_parsed_once() {
        let cache = CodeCache::default();
        let read = |text: &str| {
            let side = tempfile::tempdir().unwrap();
            std::fs::write(side.path().join("a.sh"), text).unwrap();
            cache.content(&Folder::new(side.path()), "a.sh").ok().unwrap().reading(Language::Shell)
        };
        let first = read("sh b.sh\n");
        assert!(Arc::ptr_eq(&first, &read("sh b.sh\n")));
        assert!(!Arc::ptr_eq(&first, &read("sh c.sh\n")));
    }
}

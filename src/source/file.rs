//! A file that findings can point into.

use std::sync::Arc;

/// A path and its decoded text. Configs, scripts, the policy and the lock are all source files.
#[derive(Clone)]
pub(crate) struct SourceFile {
    /// Where its reader looks for it.
    pub(crate) path: String,
    /// Where its text really is, if a symlink leads there.
    pub(crate) target: Option<String>,
    pub(crate) text: String,
}

impl SourceFile {
    /// It is shared, since every finding holds on to the file that it points into.
    pub(crate) fn new(path: &str, text: String) -> Arc<Self> {
        Arc::new(Self { path: path.to_owned(), target: None, text })
    }

    /// The path of the file that holds the text, past any symlink.
    pub(crate) fn real_path(&self) -> &str {
        self.target.as_ref().unwrap_or(&self.path)
    }
}

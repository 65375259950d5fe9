//! Reading trees of files, and parsing the documents in them.

pub(crate) mod document;
mod file;
pub(crate) mod snapshot;

pub(crate) use file::SourceFile;

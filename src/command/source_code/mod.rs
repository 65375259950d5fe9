//! Reads JavaScript, Python and their kin by plain signals: no grammar, only tokens, calls and assignments.

mod expression;
mod flow;
mod reader;
mod tokens;

pub(super) use reader::SourceCode;

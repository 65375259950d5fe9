use std::sync::Arc;

/// A range of bytes in a decoded file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub(crate) fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }
}

/// Scanned text and where it stands. It has no `Display`: it reaches a report only as `Safe`.
#[derive(Clone)]
pub(crate) struct Spanned {
    pub(crate) text: Arc<str>,
    pub(crate) span: Span,
}

impl Spanned {
    pub(crate) fn new(text: impl Into<Arc<str>>, span: Span) -> Self {
        Self { text: text.into(), span }
    }
}

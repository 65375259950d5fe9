//! Why the reading of a command line can stop short.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    TooLong,
    TooDeep,
    /// It would take more than linear time to follow.
    TooIntricate,
    /// The shell parser could not read all of a script.
    Syntax,
}

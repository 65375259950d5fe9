//! All of the program's HTTP. Nothing here starts until a request is made.

mod foreign_file;
mod forge;
mod github;
mod github_approval;
mod github_organisation;
mod github_review;
mod github_tree;
mod github_write;
mod gitlab;
mod gitlab_approval;
mod gitlab_files;
mod gitlab_group;
mod host;
mod http;
mod packages;
mod reply;
mod retry;

pub(crate) use forge::{Ballot, ForeignFile, Forge, Proposal, Vote};
pub(crate) use github::GitHub;
pub(crate) use gitlab::{GitLab, Token};
pub(crate) use host::{Host, Hosted};
pub(crate) use packages::PackageServices;
pub(crate) use reply::Failure;
pub(crate) use retry::Patience;
#[cfg(feature = "live")]
pub(crate) use {http::client, reply::innermost_cause};

/// A comment of ours on a pull or merge request.
pub(crate) struct Comment<'a> {
    /// The comment starts with it, and is found again by it and by its author.
    pub(crate) marker: &'a str,
    pub(crate) body: &'a str,
    /// Without news, an earlier comment is brought up to date but none is posted.
    pub(crate) has_news: bool,
}

/// A list is not followed past this many pages of a hundred.
const MOST_PAGES: usize = 100;
/// What must be escaped for text to be one segment of a URL's path.
const SEGMENT: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_');
/// The same, where a dot may stand as it is.
const NAME: &percent_encoding::AsciiSet = &SEGMENT.remove(b'.');
/// The same, for several segments.
const PATH: &percent_encoding::AsciiSet = &NAME.remove(b'/');

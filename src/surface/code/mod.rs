//! Follows a launch to the code that it runs.

mod cache;
mod compose;
mod excerpt;
mod files;
mod follow;
mod lookup;
mod manifest;
mod novelty;
mod place;
mod recipe;
mod unit;

pub(crate) use cache::CodeCache;
pub(super) use files::Found;
pub(super) use follow::Follower;
pub(crate) use novelty::note_new_scripts;
pub(super) use place::join_within_tree;

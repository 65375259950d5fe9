//! What follows from the items of one side: their access, components and capabilities, their listings, and what is known of their packages.

pub(crate) mod advisory;
pub(crate) mod capability;
pub(crate) mod catalogue;
pub(crate) mod component;
mod mode;
mod profile;

pub(crate) use mode::Mode;
pub(crate) use profile::{Credential, Fact, Folder, Part, Profile};

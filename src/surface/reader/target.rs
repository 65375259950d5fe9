//! What a reader is given, and what it returns.

use crate::base::text::Spanned;
use crate::model::{Item, ItemKind, Slot};
use crate::source::document::{Member, Node};
use crate::surface::entry::Entry;

/// One value that a key of a client's spec has selected.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    /// The path to it, as a report names it: `hooks.SessionStart`.
    pub(super) label: &'a str,
    pub(super) member: &'a Member,
    /// The settings that it is part of.
    pub(super) root: &'a Node,
    pub(super) file_has_servers: bool,
    pub(super) file_is_manifest: bool,
}

impl Target<'_> {
    pub(super) fn entry(&self, slot: Slot) -> Entry {
        let mut entry = Entry::of_setting(self.label, self.member.key.span, &self.member.value);
        entry.take_setting(slot, self.member.key.text.to_string(), self.member, 1);
        entry
    }

    /// An item that has nothing but fields.
    pub(super) fn item(&self, kind: ItemKind, slot: Slot) -> Item {
        self.entry(slot).finish(kind)
    }
}

/// What the readers find in one file.
#[derive(Default)]
pub(in crate::surface) struct Found {
    pub(in crate::surface) items: Vec<Item>,
    /// The paths of further configs that a plugin's manifest gives.
    pub(in crate::surface) pointers: Vec<Spanned>,
}

//! What a reader is given, and what it returns.

use crate::base::text::Spanned;
use crate::clients::Located;
use crate::model::{Flaw, Item, ItemKind, Slot};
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
    pub(in crate::surface) flaws: Vec<Flaw>,
    pub(in crate::surface) pointers: Vec<Pointer>,
    /// It has a place for servers, even if that is empty.
    pub(in crate::surface) has_server_key: bool,
}

/// A path by which one file makes a client load others.
pub(in crate::surface) struct Pointer {
    pub(in crate::surface) path: Spanned,
    pub(in crate::surface) to: Pointee,
}

#[derive(Clone, Copy)]
pub(in crate::surface) enum Pointee {
    /// A file that a plugin's manifest gives, and that has to be there.
    PluginPart,
    /// A config for a step of a CI job, which an earlier step may write.
    StepConfig,
    /// A file or a folder of them.
    Located(Located),
}

impl Found {
    /// A key can have two meanings, as a mode that both approves and protects. It is still one item.
    pub(super) fn add_setting(&mut self, item: Option<Item>) {
        let Some(item) = item else { return };
        let is_same = |other: &&mut Item| other.name.span == item.name.span && other.name.text == item.name.text;
        match self.items.iter_mut().rev().take(8).find(is_same) {
            Some(first) => first.facts.guards.extend(item.facts.guards),
            None => self.items.push(item),
        }
    }

    pub(super) fn point(&mut self, paths: impl IntoIterator<Item = Spanned>, to: Pointee) {
        self.pointers.extend(paths.into_iter().map(|path| Pointer { path, to }));
    }
}

//! What happened to one item.

use crate::analysis::Profile;
use crate::base::text::{Digest, Spanned};
use crate::model::{Config, Item};

pub(crate) struct Change<'a> {
    /// The head's file, or the base's if the file is gone.
    pub(crate) config: &'a Config,
    pub(crate) file_is_gone: bool,
    pub(crate) delta: Delta<'a>,
}

pub(crate) enum Delta<'a> {
    Added(&'a Item),
    Removed(&'a Item),
    Renamed {
        before: &'a Item,
        after: &'a Item,
    },
    Changed(Box<Edit<'a>>),
    /// The item launched this script of the repository in the base too, and the script is no longer the same.
    ScriptChanged {
        item: &'a Item,
        script: &'a Spanned,
        /// Of the script and the `others`.
        content: Digest,
        /// Further code of the item's that has changed too.
        others: Vec<&'a Spanned>,
        /// They are no longer there, so their spans are the base's.
        is_gone: bool,
    },
}

/// An item that kept its name and not its entry.
pub(crate) struct Edit<'a> {
    pub(crate) before: Profile<'a>,
    pub(crate) after: Profile<'a>,
}

impl<'a> Delta<'a> {
    pub(super) fn changed(before: &'a Item, after: &'a Item) -> Self {
        Self::Changed(Box::new(Edit { before: Profile::of(before), after: Profile::of(after) }))
    }
}

impl<'a> Change<'a> {
    /// The item as it is now, or as it was if it is gone.
    pub(crate) fn item(&self) -> &'a Item {
        match &self.delta {
            Delta::Added(item)
            | Delta::Removed(item)
            | Delta::Renamed { after: item, .. }
            | Delta::ScriptChanged { item, .. } => item,
            Delta::Changed(edit) => edit.after.item,
        }
    }
}

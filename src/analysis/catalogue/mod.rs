//! All the listings of one side of a scan, wherever each comes from, and how they stand to one another.

mod collision;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use collision::{Collision, collisions};

use crate::base::text::Span;
use crate::listing::{Listing, Observation};
use crate::lock::{LockFile, Stray};
use crate::model::{Inventory, Item, ItemId, Owner};
use crate::source::SourceFile;

/// A listing that the user gave with `--tools`.
pub(crate) struct Saved {
    pub(crate) file: Arc<SourceFile>,
    /// The server that it stands for, of which only the name is known.
    pub(crate) server: Item,
    pub(crate) listing: Listing,
    /// It ends on a page that has a next one.
    pub(crate) is_partial: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Inline,
    Lock,
    Saved,
    Live,
}

/// One listing of one server.
pub(crate) struct Advertised<'a> {
    /// The file that defines the server.
    pub(crate) defined_in: &'a Arc<SourceFile>,
    pub(crate) server: &'a Item,
    pub(crate) source: Source,
    /// The file that its findings point into.
    pub(crate) file: &'a Arc<SourceFile>,
    /// Where in that file a finding about all of it stands.
    pub(crate) span: Span,
    pub(crate) listing: Cow<'a, Listing>,
    /// No config defines its server.
    pub(crate) is_stray: bool,
    /// Of a live listing: what the lock has.
    pub(crate) locked: Option<&'a Listing>,
}

pub(crate) fn gather<'a>(
    inventory: &'a Inventory,
    lock: Option<&'a LockFile>,
    saved: &'a [Saved],
    observations: &'a [Observation<'a>],
    base: &[Advertised<'_>],
) -> Vec<Advertised<'a>> {
    // A server may have lost its last inline tool.
    let keeps_empty = base.iter().any(|old| old.source == Source::Inline);
    let own = |file: &'a Arc<SourceFile>, server: &'a Item, source, listing| Advertised {
        defined_in: file,
        server,
        source,
        file,
        span: server.name.span,
        listing,
        locked: None,
        is_stray: false,
    };
    let locked = |file: &SourceFile, server| {
        let entry = lock?.lock.entry(file, server)?;
        Some((&lock?.file, entry.span, entry.listing.as_ref()?))
    };
    let mut all = Vec::new();
    for (config, server) in inventory.servers() {
        let inline = Some(Listing::inline(server)).filter(|listing| keeps_empty || !listing.is_empty());
        all.extend(inline.map(|listing| own(&config.file, server, Source::Inline, Cow::Owned(listing))));
        all.extend(locked(&config.file, server).map(|(file, span, listing)| Advertised {
            file,
            span,
            ..own(&config.file, server, Source::Lock, Cow::Borrowed(listing))
        }));
    }
    for Stray { file: defined_in, server } in lock.into_iter().flat_map(|lock| &lock.strays) {
        all.extend(locked(defined_in, server).map(|(file, span, listing)| Advertised {
            file,
            span,
            is_stray: true,
            ..own(defined_in, server, Source::Lock, Cow::Borrowed(listing))
        }));
    }
    all.extend(saved.iter().map(|saved| own(&saved.file, &saved.server, Source::Saved, Cow::Borrowed(&saved.listing))));
    for observation @ &Observation { config, server, .. } in observations {
        let locked = locked(&config.file, server).map(|(.., listing)| listing);
        all.extend(observation.answer().map(|answer| Advertised {
            locked,
            ..own(&config.file, server, Source::Live, Cow::Borrowed(&answer.listing))
        }));
    }
    all
}

impl Advertised<'_> {
    pub(crate) fn server_id(&self) -> ItemId<'_> {
        self.server.id(self.defined_in)
    }

    pub(crate) fn owner(&self) -> Owner {
        Owner::new(self.file, Some(self.server.label(self.defined_in)))
    }

    /// A live listing stands in no file, so its findings point at the server's name.
    pub(crate) fn place(&self, span: Span) -> Span {
        if self.source == Source::Live { self.span } else { span }
    }
}

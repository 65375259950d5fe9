//! All the listings of one side of a scan, wherever each comes from, and how they stand to one another.

mod collision;
mod drift;

use std::borrow::Cow;

pub(crate) use collision::{Collision, collisions};
pub(crate) use drift::{Drift, Loss, drifts, losses};

use crate::client::{Config, Inventory, Server};
use crate::listing::{Listing, Observation};
use crate::lock::LockFile;
use crate::text::Span;

/// A `--tools` file, as a config with one server.
pub(crate) struct Saved {
    pub(crate) file: Config,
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
    pub(crate) config: &'a Config,
    pub(crate) server: &'a Server,
    pub(crate) source: Source,
    /// The file that its findings point into.
    pub(crate) file: &'a Config,
    /// Where in that file a finding about all of it stands.
    pub(crate) span: Span,
    pub(crate) listing: Cow<'a, Listing>,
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
    let own = |config: &'a Config, server: &'a Server, source, listing| Advertised {
        config,
        server,
        source,
        file: config,
        span: server.name.span,
        listing,
        locked: None,
    };
    let locked = |config, server| {
        let entry = lock?.lock.entry(config, server)?;
        Some((&lock?.source, entry.span, entry.listing.as_ref()?))
    };
    let mut all = Vec::new();
    for (config, server) in
        inventory.configs.iter().flat_map(|config| config.servers.iter().map(move |server| (config, server)))
    {
        let inline = Some(Listing::inline(server)).filter(|listing| keeps_empty || !listing.is_empty());
        all.extend(inline.map(|listing| own(config, server, Source::Inline, Cow::Owned(listing))));
        all.extend(locked(config, server).map(|(file, span, listing)| Advertised {
            file,
            span,
            ..own(config, server, Source::Lock, Cow::Borrowed(listing))
        }));
    }
    for Saved { file, listing, .. } in saved {
        all.extend(file.servers.iter().map(|server| own(file, server, Source::Saved, Cow::Borrowed(listing))));
    }
    for observation @ &Observation { config, server, .. } in observations {
        let locked = locked(config, server).map(|(.., listing)| listing);
        all.extend(
            observation.answer().map(|answer| Advertised {
                locked,
                ..own(config, server, Source::Live, Cow::Borrowed(&answer.listing))
            }),
        );
    }
    all
}

impl Advertised<'_> {
    /// A live listing stands in no file, so its findings point at the server's name.
    pub(crate) fn place(&self, span: Span) -> Span {
        if self.source == Source::Live { self.span } else { span }
    }
}

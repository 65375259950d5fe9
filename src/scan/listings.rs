//! Reads the lock of each side, and saved listings.

use std::path::{Path, PathBuf};

use super::paths::{canonical, relative_to};
use super::side::Side;
use super::trees::Trees;
use super::{Error, Request};
use crate::catalogue::Saved;
use crate::client::{Config, Server};
use crate::document::{self, Syntax};
use crate::listing::Listing;
use crate::lock::{self, Lock, LockFile};
use crate::snapshot::read_whole;
use crate::text::{Lines, Message, Safe, Span, Spanned, decode, message};

pub(super) struct Locks {
    pub(super) head: Option<LockFile>,
    pub(super) base: Option<LockFile>,
    /// Absolute.
    pub(super) path: PathBuf,
    /// Stands for a lock that was deleted.
    blank: Config,
}

impl Locks {
    pub(super) fn load(request: &Request, trees: &mut Trees) -> Result<Self, Error> {
        let outside = request.lock.as_ref().filter(|_| trees.lock.is_none());
        let name =
            outside.map_or_else(|| trees.lock.clone().unwrap_or_default(), |path| path.to_string_lossy().into_owned());
        let path = outside.map_or_else(
            || trees.root.join(trees.lock.as_deref().unwrap_or(lock::FILE)),
            |path| std::path::absolute(path).unwrap_or_else(|_| path.clone()),
        );
        let parse = |text: Result<String, Message>| {
            let source = Config::of_text(&name, text?);
            Lock::parse(&source.text).map(|lock| LockFile { source, lock })
        };
        let of_side = |side: &mut Side| side.own_files.remove(&name).map(|file| parse(file.text)).transpose();
        let head = match outside {
            Some(path) => (path.try_exists().unwrap_or(true))
                .then(|| parse(read_whole(path).map(decode).map_err(|error| error.cause())))
                .transpose(),
            None => of_side(&mut trees.head),
        };
        let head = head.map_err(|cause| {
            Error::new(message!("cannot read {}: {}", Safe::harmless(&name), cause))
                .with_help("for a newer format, upgrade mcplatch; after a bad merge, restore either side's lock and run `mcplatch lock`")
        })?;
        // Or no change could repair it.
        let base = trees.base.as_mut().map(|(_, base)| of_side(base)).transpose().unwrap_or_else(|cause| {
            trees.notices.push(message!("the base's lock cannot be read, so nothing was compared with it ({})", cause));
            None
        });
        let base = base.flatten();
        if request.lock.is_some() && head.is_none() && base.is_none() && !request.may_create_lock {
            return Err(message!("cannot read {}: no such file or directory", Safe::harmless(&name)).into());
        }
        Ok(Self { head, base, path, blank: Config::of_text(&name, String::new()) })
    }

    /// What a finding about the whole lock points into.
    pub(super) fn place(&self) -> &Config {
        self.head.as_ref().map_or(&self.blank, |file| &file.source)
    }
}

pub(crate) fn read_saved(path: &Path, root: &Path) -> Result<Saved, Error> {
    let fault = |cause: Message| {
        Error::new(message!("cannot read the listing {}: {}", Safe::harmless(&path.to_string_lossy()), cause))
    };
    let text = decode(read_whole(path).map_err(|error| fault(error.cause()))?);
    let documents = document::parse(Syntax::Json, &text).map_err(|error| {
        fault(message!("{}, at line {}", error.cause, Lines::new(&text).position(error.span.start).line))
    })?;
    let document = documents.first().ok_or_else(|| fault("it is empty".into()))?;
    let listing = Listing::of_saved(document).map_err(fault)?;
    let name = relative_to(root, &canonical(path)?).unwrap_or_else(|| path.to_string_lossy().replace('\\', "/"));
    let mut file = Config::of_text(&name, text);
    file.servers
        .push(Server::new(Spanned::new(path.file_stem().unwrap_or_default().to_string_lossy(), Span::at(0)), None));
    Ok(Saved { file, listing, is_partial: Listing::is_partial(document) })
}

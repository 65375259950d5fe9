//! Reads the lock of each side, and saved listings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::paths::{canonical, relative_to};
use super::side::Side;
use super::trees::Trees;
use crate::analysis::catalogue::Saved;
use crate::base::text::{Lines, Message, Safe, Span, Spanned, decode, message};
use crate::listing::Listing;
use crate::lock::{self, Lock, LockFile};
use crate::model::{Item, ItemKind};
use crate::scan::{Error, Request};
use crate::source::SourceFile;
use crate::source::document::{self, Syntax};
use crate::source::snapshot::read_whole;

pub(in crate::scan) struct Locks {
    pub(in crate::scan) head: Option<LockFile>,
    pub(in crate::scan) base: Option<LockFile>,
    /// Absolute.
    pub(in crate::scan) path: PathBuf,
    /// Stands for a lock that was deleted.
    blank: Arc<SourceFile>,
    pub(in crate::scan) notice: Option<Message>,
}

impl Locks {
    pub(in crate::scan) fn load(request: &Request, trees: &Trees) -> Result<Self, Error> {
        let outside = request.lock.as_ref().filter(|_| trees.lock.is_none());
        let name =
            outside.map_or_else(|| trees.lock.clone().unwrap_or_default(), |path| path.to_string_lossy().into_owned());
        let path = outside.map_or_else(
            || trees.root.join(trees.lock.as_deref().unwrap_or(lock::FILE)),
            |path| std::path::absolute(path).unwrap_or_else(|_| path.clone()),
        );
        let parse = |text: Result<String, Message>, side: &Side| {
            let file = SourceFile::new(&name, text?);
            Lock::parse(&file.text).map(|lock| LockFile::new(file, lock, &side.inventory))
        };
        let of_side = |side: &Side| side.own_files.get(&name).map(|file| parse(file.text.clone(), side)).transpose();
        let head = match outside {
            Some(path) => (path.try_exists().unwrap_or(true))
                .then(|| parse(read_whole(path).map(decode).map_err(|error| error.cause()), &trees.head))
                .transpose(),
            None => of_side(&trees.head),
        };
        let head = head.map_err(|cause| {
            Error::new(message!("cannot read {}: {}", Safe::name(&name), cause))
                .with_help("for a newer format, upgrade mcplatch; after a bad merge, restore either side's lock and run `mcplatch lock`")
        })?;
        // If a broken lock in the base ended the scan, the change that repairs it could never be merged.
        let (base, notice) = match trees.base.as_ref().map_or(Ok(None), |(_, base)| of_side(base)) {
            Ok(base) => (base, None),
            Err(cause) => {
                (None, Some(message!("the base's lock cannot be read, so nothing was compared with it ({})", cause)))
            }
        };
        if request.lock.is_some() && head.is_none() && base.is_none() && !request.may_create_lock {
            return Err(message!("cannot read {}: no such file or directory", Safe::name(&name)).into());
        }
        Ok(Self { head, base, path, notice, blank: SourceFile::new(&name, String::new()) })
    }

    /// What a finding about the whole lock points into.
    pub(in crate::scan) fn place(&self) -> &Arc<SourceFile> {
        self.head.as_ref().map_or(&self.blank, |lock| &lock.file)
    }
}

pub(crate) fn read_saved(path: &Path, root: &Path) -> Result<Saved, Error> {
    let fault = |cause: Message| Error::new(message!("cannot read the listing {}: {}", Safe::os_path(path), cause));
    let text = decode(read_whole(path).map_err(|error| fault(error.cause()))?);
    let documents = document::parse(Syntax::Json, &text).map_err(|error| {
        fault(message!("{}, at line {}", error.cause, Lines::new(&text).position(error.span.start).line))
    })?;
    let document = documents.first().ok_or_else(|| fault("it is empty".into()))?;
    let listing = Listing::of_saved(document).map_err(fault)?;
    let name = relative_to(root, &canonical(path)?).unwrap_or_else(|| path.to_string_lossy().replace('\\', "/"));
    let stem = Spanned::new(path.file_stem().unwrap_or_default().to_string_lossy(), Span::at(0));
    let server = Item::named(ItemKind::Server, stem);
    Ok(Saved { file: SourceFile::new(&name, text), server, listing, is_partial: Listing::is_partial(document) })
}

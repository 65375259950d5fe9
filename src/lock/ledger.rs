//! A lock on disk, and the changes to it that wait in the state folder for approval.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::Lock;
use crate::base::store::{self, Readers};
use crate::base::text::{Digest, Message, Safe, decode, message};

#[derive(Clone)]
pub(crate) struct Ledger {
    path: PathBuf,
    readers: Readers,
    state: Option<PathBuf>,
}

impl Ledger {
    pub(crate) fn of_project(path: PathBuf) -> Self {
        // What is pending is found by the path, however it is spelt.
        let in_real_folder = || Some(Path::new(".").join(path.parent()?).canonicalize().ok()?.join(path.file_name()?));
        let path = path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.clone());
        Self { path, readers: Readers::Anyone, state: store::state_folder() }
    }

    /// The listings that the proxy pinned at first sight.
    pub(crate) fn of_pins() -> Option<Self> {
        let state = store::state_folder()?;
        Some(Self { path: state.join("pins.lock"), readers: Readers::Owner, state: Some(state) })
    }

    pub(crate) fn name(&self) -> Safe {
        Safe::path(&self.path.file_name().unwrap_or_default().to_string_lossy())
    }

    pub(crate) fn read(&self) -> Result<Option<Lock>, Message> {
        read(&self.path)
    }

    /// Differs whenever the file does, and is quicker than reading it as a lock.
    #[cfg(feature = "live")]
    pub(crate) fn stamp(&self) -> Option<Digest> {
        crate::source::snapshot::read_whole(&self.path).ok().map(|bytes| Digest::of_parts([bytes]))
    }

    /// Says whether the file had to change.
    pub(crate) fn write(&self, lock: &Lock) -> Result<bool, Message> {
        let text = lock.to_text();
        // What could not be read again must not replace what can.
        let fits = text.len() as u64 <= crate::source::snapshot::LARGEST_FILE;
        let checked = if fits { Lock::parse(&text).map(drop) } else { Err("it would be larger than 64 MiB".into()) };
        checked.map_err(|cause| message!("cannot write {}: {}", self.name(), cause))?;
        if std::fs::read(&self.path).is_ok_and(|old| decode(old).lines().eq(text.lines())) {
            return Ok(false);
        }
        store::replace(&self.path, text.as_bytes(), self.readers)
            .map(|()| true)
            .map_err(|error| fault("write", &self.path, &error))
    }

    /// Whole listings, as they were last seen.
    pub(crate) fn pending(&self) -> Result<Lock, Message> {
        Ok(self.pending_path().map(|path| read(&path)).transpose()?.flatten().unwrap_or_default())
    }

    /// The caller holds [`Self::hold`].
    pub(crate) fn set_pending(&self, pending: &Lock) -> Result<(), Message> {
        let path = self.pending_path().ok_or(NO_STATE)?;
        let written = if pending.entries.is_empty() {
            std::fs::remove_file(&path)
                .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
        } else {
            store::replace(&path, pending.to_text().as_bytes(), Readers::Owner)
        };
        written.map_err(|error| fault("write", &path, &error))
    }

    /// Several proxies may run at once.
    pub(crate) fn hold(&self) -> Result<File, Message> {
        let state = self.state.as_ref().ok_or(NO_STATE)?;
        store::hold(state).map_err(|error| fault("write to", state, &error))
    }

    fn pending_path(&self) -> Option<PathBuf> {
        let own = if self.readers == Readers::Owner {
            "pins".to_owned()
        } else {
            Digest::of_parts([self.path.as_os_str().as_encoded_bytes()]).hex(16)
        };
        Some(self.state.as_ref()?.join("pending").join(own + ".lock"))
    }
}

const NO_STATE: &str = "there is no state folder; set `MCPLATCH_STATE`";

fn read(path: &Path) -> Result<Option<Lock>, Message> {
    match crate::source::snapshot::read_whole(path) {
        Ok(bytes) => Lock::parse(&decode(bytes)).map(Some),
        Err(crate::source::snapshot::ReadError::Io(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.cause()),
    }
    .map_err(|cause| message!("cannot read {}: {}", Safe::os_path(path), cause))
}

fn fault(action: &'static str, path: &Path, error: &io::Error) -> Message {
    message!("cannot {} {}: {}", action, Safe::os_path(path), Message::of_io(error))
}

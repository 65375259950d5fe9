//! Writes files so that a crash or a full disk leaves the old one, and knows the user's state folder.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy as _;

/// Where what belongs to this user and to no repository is kept. It may not exist yet.
pub(crate) fn state_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("MCPLATCH_STATE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let usual =
        || etcetera::choose_base_strategy().ok().map(|base| base.state_dir().unwrap_or_else(|| base.data_dir()));
    chosen.or_else(|| Some(usual()?.join("mcplatch")))
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Readers {
    /// As the umask has it.
    Anyone,
    Owner,
}

/// Gives `path` this content in one step. A symlink stays a link, and a file keeps its permissions.
pub(crate) fn replace(path: &Path, content: &[u8], readers: Readers) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| Path::new(".").join(path));
    let folder = path.parent().unwrap_or(&path);
    create_folder(folder, readers)?;
    let old = path.metadata().ok();
    // Nobody else can open it before it has the old file's permissions.
    let options = options(if old.is_some() { Readers::Owner } else { readers });
    let mut new = tempfile::Builder::new()
        .prefix(".mcplatch-")
        .make_in(folder, |path| options.clone().create_new(true).open(path))?;
    new.as_file_mut().write_all(content)?;
    if let Some(old) = old {
        keep_owner(new.as_file(), &old);
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(&path).map(drop).map_err(|error| error.error)
}

/// Opens a file that only its owner can read, to add to it.
pub(crate) fn append_to(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), |folder| create_folder(folder, Readers::Owner))?;
    options(Readers::Owner).create(true).append(true).open(path)
}

/// Keeps other processes of ours from changing the state folder until it is dropped.
pub(crate) fn hold(state: &Path) -> io::Result<File> {
    let file = append_to(&state.join("busy"))?;
    file.lock().map(|()| file)
}

/// The same of the files of a project. Its folder is locked, so that users with different state folders take turns too.
///
/// `None` where no lock can be had at all.
pub(crate) fn hold_project(root: &Path) -> Option<File> {
    let locked = |file: File| file.lock().map(|()| file);
    // Windows and some network file systems cannot lock a folder.
    let in_state_folder = || append_to(&state_folder()?.join("writing")).and_then(locked).ok();
    File::open(root).and_then(locked).ok().or_else(in_state_folder)
}

fn options(readers: Readers) -> OpenOptions {
    let mut options = OpenOptions::new();
    options.read(true).write(true);
    if readers == Readers::Owner {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options
}

fn create_folder(folder: &Path, readers: Readers) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    if readers == Readers::Owner {
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    }
    builder.recursive(true).create(folder)
}

/// Matters to root in a container. Anyone else may be refused, and the file is then theirs.
fn keep_owner(_new: &File, _old: &fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt as _;
        let _ = std::os::unix::fs::fchown(_new, Some(_old.uid()), Some(_old.gid()));
    }
}

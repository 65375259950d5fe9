use std::fs;
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use super::{Kind, LARGEST_FILE, ReadError, Snapshot, name};
use crate::text::path;

/// A folder on disk, without git.
pub(crate) struct Folder {
    root: PathBuf,
}

/// What a walk does with a folder that it meets.
pub(super) enum Descent {
    Enter,
    Skip,
    Submodule,
}

impl Folder {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    pub(super) fn on_disk(&self, path: &str) -> PathBuf {
        self.root.join(name::to_path(path))
    }

    pub(super) fn walk_where(
        &self,
        folder: &str,
        descent: impl Fn(&str) -> Descent,
        visit: &mut dyn FnMut(&str, Kind),
    ) {
        let mut pending = vec![folder.to_owned()];
        while let Some(folder) = pending.pop() {
            let listed = self.list(&folder, |path, kind| match kind {
                Kind::Folder => match descent(path) {
                    Descent::Enter => pending.push(path.to_owned()),
                    Descent::Submodule => visit(path, Kind::Submodule),
                    Descent::Skip => {}
                },
                _ => visit(path, kind),
            });
            if listed.is_err_and(|error| !is_absent(&error)) {
                visit(&folder, Kind::Unlistable);
            }
        }
    }

    fn list(&self, folder: &str, mut each: impl FnMut(&str, Kind)) -> io::Result<()> {
        let mut path = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let prefix = path.len();
        for entry in fs::read_dir(self.on_disk(folder))? {
            let entry = entry?;
            let file_name = entry.file_name();
            if file_name != ".git" {
                path.truncate(prefix);
                path.push_str(&name::from_os(&file_name));
                each(&path, kind_of(entry.file_type()?));
            }
        }
        Ok(())
    }

    /// Installed dependencies and build output, which are not the project's own files.
    fn is_generated(&self, folder: &str) -> bool {
        matches!(path::file_name(folder), "node_modules" | "target")
            || self.on_disk(folder).join("pyvenv.cfg").is_file()
    }
}

impl Snapshot for Folder {
    fn walk(&self, folder: &str, visit: &mut dyn FnMut(&str, Kind)) -> Result<(), ReadError> {
        self.walk_where(folder, |path| if self.is_generated(path) { Descent::Skip } else { Descent::Enter }, visit);
        Ok(())
    }

    fn kind(&self, path: &str) -> Result<Option<Kind>, ReadError> {
        match fs::symlink_metadata(self.on_disk(path)) {
            Ok(metadata) => Ok(Some(kind_of(metadata.file_type()))),
            Err(error) if is_absent(&error) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        let path = self.on_disk(path);
        let metadata = fs::symlink_metadata(&path)?;
        match kind_of(metadata.file_type()) {
            Kind::Symlink => Ok(fs::read_link(&path)?.into_os_string().into_encoded_bytes()),
            Kind::File => read_whole(&path),
            _ => Err(ReadError::NotAFile),
        }
    }
}

fn kind_of(file_type: fs::FileType) -> Kind {
    if file_type.is_file() {
        Kind::File
    } else if file_type.is_dir() {
        Kind::Folder
    } else if file_type.is_symlink() {
        Kind::Symlink
    } else {
        Kind::Special
    }
}

fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidFilename | InvalidInput)
}

/// A regular file within the size limit. Symlinks are followed wherever they lead.
pub(crate) fn read_whole(path: &Path) -> Result<Vec<u8>, ReadError> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(ReadError::NotAFile);
    }
    if metadata.len() > LARGEST_FILE {
        return Err(ReadError::TooLarge(metadata.len()));
    }
    let mut bytes = Vec::with_capacity(usize::try_from(metadata.len()).unwrap_or(0));
    // The file may have grown since it was measured.
    let length = fs::File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    if length as u64 > LARGEST_FILE { Err(ReadError::TooLarge(length as u64)) } else { Ok(bytes) }
}

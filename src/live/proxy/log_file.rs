//! The log's file, which several proxies may share.

use std::fs::{self, File};
use std::io::{self, Read as _, Seek as _, SeekFrom, Write as _};
use std::path::{Path, PathBuf};

use crate::base::store;

/// A file of this size is moved aside before the next line is written.
const FULL: u64 = 64 << 20;
/// How many such files are kept, as `NAME.1` and so on.
const KEPT: usize = 4;

pub(super) struct LogFile {
    file: File,
    /// `None` for a file that cannot be moved, such as one that is mounted into a container.
    path: Option<PathBuf>,
    /// Its length after our last line. At any other, someone else has written the last one.
    known_length: u64,
}

impl LogFile {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = store::append_to(path)?;
        Ok(Self { file, path: path.canonicalize().ok(), known_length: 0 })
    }

    /// All of the line or none.
    pub(super) fn append(&mut self, line: &str) -> io::Result<()> {
        let appended = self.lock_with_room().and_then(|length| {
            let start = if self.ends_torn(length) { "\n" } else { "" };
            let written = self.file.write_all(start.as_bytes()).and_then(|()| self.file.write_all(line.as_bytes()));
            self.known_length = length + (start.len() + line.len()) as u64;
            written.inspect_err(|_| _ = self.file.set_len(length))
        });
        let _ = self.file.unlock();
        appended
    }

    /// Gives the length of the file that it has locked.
    fn lock_with_room(&mut self) -> io::Result<u64> {
        loop {
            // A pipe or a terminal has neither a lock nor a length.
            let _ = self.file.lock();
            let own = self.file.metadata()?;
            let Some(path) = self.path.as_ref().filter(|_| own.len() >= FULL) else { return Ok(own.len()) };
            // Another proxy may have moved it already.
            let is_in_place = path
                .metadata()
                .is_ok_and(|found| found.len() == own.len() && found.modified().ok() == own.modified().ok());
            if is_in_place && rotate(path).is_err() {
                self.path = None;
            } else {
                (self.file, self.known_length) = (store::append_to(path)?, 0);
            }
        }
    }

    /// Whether a proxy was killed in the middle of a line.
    fn ends_torn(&mut self, length: u64) -> bool {
        let mut last = *b"\n";
        length > 0
            && length != self.known_length
            && self.file.seek(SeekFrom::End(-1)).and_then(|_| self.file.read_exact(&mut last)).is_ok()
            && last != *b"\n"
    }
}

fn rotate(path: &Path) -> io::Result<()> {
    let numbered = |number: usize| {
        let mut name = path.as_os_str().to_owned();
        name.push(format!(".{number}"));
        name
    };
    // The older ones are moved only once it is certain that this one can be.
    fs::rename(path, numbered(0))?;
    (0..KEPT).rev().for_each(|number| _ = fs::rename(numbered(number), numbered(number + 1)));
    Ok(())
}

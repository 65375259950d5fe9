//! What a server wrote to standard error, for `--show-stderr`.

use std::fs::File;
use std::io::{self, Read as _, Seek as _, SeekFrom};
use std::process::Stdio;

use super::wire::without_secrets;
use crate::base::secret;
use crate::base::text::Safe;
use crate::live::tell;

const SHOWN_LINES: usize = 20;
const SHOWN_CHARACTERS: usize = 300;
/// Far more than is shown, so that a secret of several lines is still seen whole.
const READ_BYTES: u64 = 1 << 18;

/// Prints its last lines when it is dropped, so also after a time-out.
pub(super) struct ServerLog {
    /// A file, since a pipe would stall the server whenever nobody read it.
    file: File,
    server: Safe,
    secrets: Vec<String>,
}

impl ServerLog {
    pub(super) fn new(server: &Safe, secrets: &[String]) -> io::Result<Self> {
        Ok(Self { file: tempfile::tempfile()?, server: server.clone(), secrets: secrets.to_vec() })
    }

    pub(super) fn sink(&self) -> io::Result<Stdio> {
        self.file.try_clone().map(Stdio::from)
    }

    fn tail(&mut self) -> io::Result<String> {
        let start = self.file.metadata()?.len().saturating_sub(READ_BYTES);
        self.file.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::new();
        (&self.file).take(READ_BYTES).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        // A line without its beginning could hold half a secret, which nothing would recognise.
        let whole_lines = if start == 0 { &text } else { text.split_once('\n').map_or("", |(_, rest)| rest) };
        Ok(secret::redact(None, &without_secrets(whole_lines, &self.secrets), secret::marker).into_owned())
    }
}

impl Drop for ServerLog {
    fn drop(&mut self) {
        let text = self.tail().unwrap_or_default();
        let last: Vec<&str> = text.lines().rev().filter(|line| !line.trim().is_empty()).take(SHOWN_LINES).collect();
        for line in last.into_iter().rev() {
            tell(format_args!("`{}` wrote: {}", self.server, Safe::diagnostic(line).shortened(SHOWN_CHARACTERS)));
        }
    }
}

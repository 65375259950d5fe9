//! Stands between a client and a server: records every message, and holds the server to the lock.

mod access;
mod baseline;
mod guard;
mod http;
mod listings;
mod log_file;
mod name;
mod recorder;
mod redaction;
pub(super) mod sign_in;
mod stdio;
mod unreadable;
mod webhook;

use std::ffi::OsString;
use std::path::PathBuf;

pub(crate) use http::Front;

use crate::scan::Error;
use guard::Guard;

pub(crate) struct Options {
    pub(crate) log: Option<PathBuf>,
    pub(crate) policy: Option<PathBuf>,
    pub(crate) lock: Option<PathBuf>,
    pub(crate) server_name: Option<String>,
    pub(crate) client_id: String,
    pub(crate) enforces: bool,
}

/// Gives the server's exit code.
pub(crate) fn wrap(command: &[OsString], options: &Options) -> Result<u8, Error> {
    Ok(stdio::run(command, Guard::new(&name::Identity::of_command(command), options)?)?)
}

/// Returns only if it cannot listen.
pub(crate) fn front(front: Front, options: &Options) -> Result<u8, Error> {
    let guard = Guard::new(&name::Identity::of_url(&front.target), options)?;
    Ok(super::runtime()?.block_on(http::serve(front, guard))?)
}

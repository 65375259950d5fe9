//! All that starts a process or talks to a server: the probe and the proxy. The static build has none of it.

#![allow(clippy::disallowed_types, reason = "this is the one module that may start a process")]

mod framing;
pub(crate) mod probe;
pub(crate) mod proxy;
mod rpc;

use crate::text::{Message, message};

fn runtime() -> Result<tokio::runtime::Runtime, Message> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| message!("cannot start: {}", Message::of_io(&error)))
}

/// Standard output belongs to the report or to the client.
fn tell(line: impl std::fmt::Display) {
    use std::io::Write as _;
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// As a shell gives it.
fn exit_code(status: std::process::ExitStatus) -> u8 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return u8::try_from(128 + signal).unwrap_or(u8::MAX);
    }
    status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)
}

//! All that starts a process or talks to a server: the probe and the proxy. The static build has none of it.

#![allow(clippy::disallowed_types, reason = "this is the one module that may start a process")]

mod framing;
pub(crate) mod probe;
pub(crate) mod proxy;
mod rpc;

use crate::base::text::{Message, message};

/// However a stream is cut, its lines and its events add up to its bytes.
#[cfg(fuzzing)]
pub(crate) fn check_framing(bytes: &[u8]) {
    let (mut lines, mut events, mut of_lines, mut of_events) =
        (framing::Lines::default(), framing::Events::default(), Vec::new(), Vec::new());
    for chunk in bytes.chunks(bytes.first().map_or(1, |size| usize::from(*size) + 1)) {
        lines.push(chunk);
        events.push(chunk);
        while let Some(line) = lines.next_line() {
            rpc::Packet::parse(line)
                .iter()
                .flat_map(rpc::Packet::messages)
                .for_each(|message| drop(rpc::id_of(message)));
            of_lines.extend_from_slice(line);
        }
        of_events.extend(std::iter::from_fn(|| events.next_event()).flat_map(|event| event.raw));
    }
    assert!(
        [&of_lines, lines.pending()].concat() == bytes
            && bytes.starts_with(&of_events)
            && of_events.len() + events.pending() == bytes.len()
    );
}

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

//! The proxy around a server's process.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read as _, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::guard::{Guard, LARGEST_MESSAGE, Passage};
use crate::base::secret::mask_path;
use crate::base::text::{Message, message};
use crate::live::rpc::Packet;

/// Once the server has exited, its output is read until it has been silent for this long: a child may hold the pipe.
const SILENCE: Duration = Duration::from_millis(300);

pub(super) fn run(command: &[OsString], guard: Guard) -> Result<u8, Message> {
    let (program, arguments) = command.split_first().ok_or("there is no command to run")?;
    let fault =
        |error: io::Error| message!("cannot run {}: {}", mask_path(&program.to_string_lossy()), Message::of_io(&error));
    // On Windows, `npx` is `npx.cmd`.
    let resolved = if cfg!(windows) {
        which::which(program).map_or_else(|_| program.clone(), OsString::from)
    } else {
        program.clone()
    };
    guard.tell_notice();
    let forward_signals = signal_forwarder().map_err(fault)?;
    let mut server =
        Command::new(resolved).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(fault)?;
    let was_signalled = Arc::new(AtomicBool::new(false));
    forward_signals(&server, Arc::clone(&was_signalled));
    let (input, output) = server.stdin.take().zip(server.stdout.take()).ok_or("it has no pipes")?;

    let guard = Arc::new(guard);
    // Odd while a message is in hand.
    let progress = Arc::new(AtomicU64::new(0));
    let input = Arc::new(Mutex::new(input));
    // Only the client's thread owns the pipe, so that the server's input ends when the client's output does.
    let (upstream, way_back) = (Arc::clone(&guard), Arc::downgrade(&input));
    std::thread::spawn(move || to_server(&upstream, io::stdin().lock(), &input));
    let downstream = (Arc::clone(&guard), Arc::clone(&progress));
    let pump = std::thread::spawn(move || to_client(&downstream.0, BufReader::new(output), &downstream.1, &way_back));

    let status = server.wait().map_err(fault)?;
    let mut last = (progress.load(Ordering::SeqCst), Instant::now());
    while !pump.is_finished() && last.1.elapsed() < SILENCE {
        std::thread::sleep(Duration::from_millis(1));
        let now = progress.load(Ordering::SeqCst);
        if now != last.0 || (now % 2 == 1 && !was_signalled.load(Ordering::SeqCst)) {
            last = (now, Instant::now());
        }
    }
    guard.finish();
    Ok(crate::live::exit_code(status))
}

/// Calls `each` with every line, and with whether it is whole. One past the limit comes in pieces.
fn lines(mut input: impl BufRead, mut each: impl FnMut(&[u8], bool) -> io::Result<()>) -> io::Result<()> {
    let (mut line, mut is_rest) = (Vec::new(), false);
    while input.by_ref().take(LARGEST_MESSAGE as u64).read_until(b'\n', &mut line)? > 0 {
        let goes_on = line.len() == LARGEST_MESSAGE && !line.ends_with(b"\n");
        each(&line, !goes_on && !is_rest)?;
        is_rest = goes_on;
        line.clear();
    }
    Ok(())
}

/// To some readers a lone carriage return ends a line, so it could hide one message within another.
fn is_one_line(line: &[u8]) -> bool {
    !line.trim_ascii().contains(&b'\r')
}

fn to_server(guard: &Guard, client: impl BufRead, server: &Mutex<ChildStdin>) -> io::Result<()> {
    lines(client, |line, is_whole| {
        if line.trim_ascii().is_empty() {
            return write_to(server, line);
        }
        let packet = (is_whole && (is_one_line(line) || !guard.blocks())).then(|| Packet::parse(line)).flatten();
        match guard.admit("", packet.as_ref(), line) {
            Ok(()) => write_to(server, line),
            Err(reply) if reply.is_empty() => Ok(()),
            Err(reply) => send((reply + "\n").as_bytes()),
        }
    })
}

fn to_client(
    guard: &Guard,
    server: impl BufRead,
    progress: &AtomicU64,
    way_back: &Weak<Mutex<ChildStdin>>,
) -> io::Result<()> {
    lines(server, |line, is_whole| {
        progress.fetch_add(1, Ordering::SeqCst);
        let is_readable = is_whole && (is_one_line(line) || !guard.enforces);
        let sent = if guard.enforces {
            match guard.review("", line, is_readable) {
                Passage::Unchanged => send(line),
                Passage::Changed(text) => send(text.as_bytes()),
                Passage::Dropped { to_client, to_server } => {
                    // On a thread, since the server may not read until we have read what it is writing.
                    if let Some((reply, server)) = to_server.zip(way_back.upgrade()) {
                        let _ = std::thread::Builder::new().spawn(move || write_to(&server, (reply + "\n").as_bytes()));
                    }
                    to_client.into_iter().try_for_each(|reply| send((reply + "\n").as_bytes()))
                }
            }
        } else {
            let sent = send(line);
            guard.review("", line, is_readable);
            sent
        };
        progress.fetch_add(1, Ordering::SeqCst);
        sent
    })
}

fn write_to(server: &Mutex<ChildStdin>, bytes: &[u8]) -> io::Result<()> {
    server.lock().unwrap_or_else(PoisonError::into_inner).write_all(bytes)
}

fn send(bytes: &[u8]) -> io::Result<()> {
    let mut client = io::stdout().lock();
    client.write_all(bytes).and_then(|()| client.flush())
}

/// Listens at once, so that no signal is lost while the server starts.
#[cfg(unix)]
fn signal_forwarder() -> io::Result<impl FnOnce(&Child, Arc<AtomicBool>)> {
    use rustix::process::{Pid, Signal, kill_process};
    let forwarded = [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2];
    let mut signals = signal_hook::iterator::Signals::new(forwarded.map(Signal::as_raw))?;
    Ok(move |server: &Child, was_signalled: Arc<AtomicBool>| {
        let server = Pid::from_child(server);
        std::thread::spawn(move || {
            for signal in signals.forever().filter_map(Signal::from_named_raw) {
                was_signalled.store(true, Ordering::SeqCst);
                let _ = kill_process(server, signal);
            }
        });
    })
}

/// A console gives Ctrl-C to both processes.
#[cfg(not(unix))]
fn signal_forwarder() -> io::Result<impl FnOnce(&Child, Arc<AtomicBool>)> {
    Ok(|_: &Child, _| ())
}

//! `mcplatch proxy`.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::live::proxy::{self, Front, Options};
use crate::scan::Error;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Stand in front of this HTTP server
    #[arg(long, value_name = "URL", conflicts_with = "command")]
    target: Option<String>,
    /// With --target: an address and a port, or a port on loopback
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:9000", value_parser = address, conflicts_with = "command")]
    listen: SocketAddr,
    /// With --target: let web pages of this origin in too; repeatable
    #[arg(long = "allow-origin", value_name = "ORIGIN", conflicts_with = "command")]
    origins: Vec<String>,
    /// Withhold tools that differ from the lock or are not in it, and refuse calls to them
    #[arg(long)]
    enforce: bool,
    /// Add each message to this file [default: events.jsonl in the state folder]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Take rules and a webhook from this policy too
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The lock [default: mcplatch.lock at the root]
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    /// The server's name in the lock and the log [default: after what it runs]
    #[arg(long, value_name = "NAME")]
    server_name: Option<String>,
    /// The client's name, for the rules and the log
    #[arg(long, value_name = "ID", default_value = "", hide_default_value = true)]
    client_id: String,
    /// A stdio server's command line
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = |_| {
        text.trim_start_matches("localhost")
            .trim_start_matches(':')
            .parse()
            .map(|port| SocketAddr::from(([127, 0, 0, 1], port)))
    };
    text.parse().or_else(on_loopback).map_err(|_| "expected a port, or an address and a port such as 127.0.0.1:9000")
}

pub(super) fn run(arguments: Arguments) -> Result<ExitCode, Error> {
    let Arguments { target, listen, origins, enforce, log, policy, lock, server_name, client_id, command } = arguments;
    let options = Options { log, policy, lock, server_name, client_id, enforces: enforce };
    if target.is_none() && command.is_empty() {
        return Err(
            Error::new("there is no server to stand before".into()).with_help("give `-- COMMAND…` or `--target URL`")
        );
    }
    let Some(target) = target else { return proxy::wrap(&command, &options).map(ExitCode::from) };
    // Not through clap, which would repeat the value.
    let target = url::Url::parse(&target).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let target = target.ok_or_else(|| Error::new("`--target` is no HTTP URL".into()))?;
    proxy::front(Front { target, listen, origins }, &options).map(ExitCode::from)
}

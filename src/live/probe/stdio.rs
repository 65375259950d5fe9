//! The stdio transport.

use std::time::Duration;

use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _};

use super::plan::Launch;
use super::process::Process;
use super::session::Session;
use super::wire::{Fault, Inbox, Outgoing, Wire};
use crate::listing::Answer;
use crate::live::framing::Lines;
use crate::source::document::Node;

/// How long `server/discover` is awaited alone.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) async fn ask(launch: &Launch) -> Result<Answer, Fault> {
    let mut session = Session::new(Pipes::start(launch)?);
    let introduction = match session.open(Some(PATIENCE)).await {
        // Some servers die of a method that they do not know.
        Err(Fault::Closed(_)) => {
            session = Session::new(Pipes::start(launch)?);
            session.initialize().await
        }
        opened => opened,
    };
    session.list(&introduction?, "stdio").await
}

struct Pipes<'a> {
    // Dropped in this order: a server is first asked to end by closing its input.
    input: tokio::process::ChildStdin,
    output: tokio::process::ChildStdout,
    process: Process,
    lines: Lines,
    inbox: Inbox<'a>,
}

impl<'a> Pipes<'a> {
    fn start(launch: &'a Launch) -> Result<Self, Fault> {
        let (process, input, output) = Process::start(launch).map_err(Fault::Other)?;
        let mut inbox = Inbox::new(&launch.secrets);
        inbox.scratch = Some(process.scratch.path().to_string_lossy().into_owned());
        Ok(Self { input, output, process, lines: Lines::default(), inbox })
    }
}

impl Wire for Pipes<'_> {
    async fn send(&mut self, message: Outgoing<'_>) -> Result<(), Fault> {
        match self.input.write_all((message.json + "\n").as_bytes()).await {
            Ok(()) => Ok(()),
            Err(_) => Err(Fault::Closed(self.process.exit_code().await)),
        }
    }

    async fn receive(&mut self) -> Result<Node, Fault> {
        let mut chunk = vec![0; 1 << 16];
        loop {
            if let Some(message) = self.inbox.messages.pop_front() {
                return Ok(message);
            }
            let length = self.output.read(&mut chunk).await.unwrap_or(0);
            if length == 0 {
                return Err(Fault::Closed(self.process.exit_code().await));
            }
            self.lines.push(&chunk[..length]);
            while let Some(line) = self.lines.next_line() {
                // Only a line that may be a message is worth parsing, in a flood of others.
                if line.contains(&b'{') {
                    self.inbox.take(line)?;
                }
            }
            self.inbox.count(length, self.lines.pending().len())?;
        }
    }
}

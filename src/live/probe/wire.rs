//! What the transports have in common.

use std::collections::VecDeque;

use crate::base::text::{Message, Safe, message};
use crate::live::rpc::Packet;
use crate::source::document::Node;

pub(super) const LARGEST_MESSAGE: usize = 8 << 20;
/// The errors that only a server of the modern era gives.
pub(super) const MODERN_ERRORS: std::ops::RangeInclusive<i64> = -32022..=-32020;
const LARGEST_OUTPUT: usize = 32 << 20;
/// A shorter value is too likely to be a word of the text.
const SHORTEST_SECRET: usize = 8;

pub(super) enum Fault {
    /// The server closed its end, or exited with this code.
    Closed(Option<u8>),
    /// An HTTP status, with the JSON-RPC error of its body.
    Status(u16, Option<Node>),
    /// A JSON-RPC error, in answer to this method.
    Refused(&'static str, Node),
    Other(Message),
}

impl Fault {
    /// Quotes nothing that the server wrote.
    pub(super) fn cause(self) -> Message {
        match self {
            Self::Closed(Some(code)) => {
                message!("it exited with status {} before it had listed everything", usize::from(code))
            }
            Self::Closed(None) => "it closed the connection before it had listed everything".into(),
            Self::Status(status @ (401 | 403), _) => message!("it needs authorisation (HTTP {})", usize::from(status)),
            Self::Status(300..=399, _) => "it redirects to another origin, or without end".into(),
            Self::Status(status, _) => message!("it answered HTTP {}", usize::from(status)),
            Self::Refused(method, error) => {
                message!("it answered `{}` with the error {}", method, Safe::formatted(code_of(&error)))
            }
            Self::Other(cause) => cause,
        }
    }

    pub(super) fn error(&self) -> Option<&Node> {
        match self {
            Self::Status(_, error) => error.as_ref(),
            Self::Refused(_, error) => Some(error),
            _ => None,
        }
    }
}

impl From<&'static str> for Fault {
    fn from(cause: &'static str) -> Self {
        Self::Other(cause.into())
    }
}

pub(super) fn code_of(error: &Node) -> i64 {
    error.get("code").and_then(|code| code.scalar()?.text.parse().ok()).unwrap_or(0)
}

pub(super) struct Outgoing<'a> {
    pub(super) json: String,
    /// Of a request. A notification or an answer has none.
    pub(super) request: Option<&'static str>,
    /// The protocol version, once it is known.
    pub(super) version: Option<&'a str>,
}

pub(super) trait Wire {
    async fn send(&mut self, message: Outgoing<'_>) -> Result<(), Fault>;

    /// Loses nothing if it is dropped before it is done.
    async fn receive(&mut self) -> Result<Node, Fault>;
}

/// The messages that have come and not been read, within the caps.
pub(super) struct Inbox<'a> {
    pub(super) messages: VecDeque<Node>,
    received: usize,
    /// What the server was given, and may repeat.
    secrets: &'a [String],
    /// A folder whose name differs at each run, and must not look like a change.
    pub(super) scratch: Option<String>,
}

impl<'a> Inbox<'a> {
    pub(super) fn new(secrets: &'a [String]) -> Self {
        Self { messages: VecDeque::new(), received: 0, secrets, scratch: None }
    }

    /// `unfinished` is the size of the message that is still coming.
    pub(super) fn count(&mut self, bytes: usize, unfinished: usize) -> Result<(), Fault> {
        self.received += bytes;
        if unfinished > LARGEST_MESSAGE {
            Err("it sent a message of more than 8 MiB".into())
        } else if self.received > LARGEST_OUTPUT {
            Err("it sent more than 32 MiB".into())
        } else {
            Ok(())
        }
    }

    /// Servers print banners and logs too, and those are passed over.
    pub(super) fn take(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let text = String::from_utf8_lossy(bytes);
        match Packet::parse(text.trim_start_matches('\u{feff}').as_bytes()) {
            Some(packet) => self.messages.extend(
                packet
                    .messages()
                    .iter()
                    .filter(|message| message.is_map())
                    .map(|message| scrubbed(message, self.secrets, self.scratch.as_deref())),
            ),
            None if text.trim_start().starts_with('{') && text.contains("\"jsonrpc\"") => {
                return Err("it sent a message that is not JSON, or is nested too deeply".into());
            }
            None => {}
        }
        Ok(())
    }
}

fn scrubbed(message: &Node, secrets: &[String], scratch: Option<&str>) -> Node {
    let placeless = |text: &str| scratch.map_or_else(|| text.to_owned(), |scratch| text.replace(scratch, "<scratch>"));
    message.map_texts(None, &|_, text| without_secrets(&placeless(text), secrets))
}

pub(super) fn without_secrets(text: &str, secrets: &[String]) -> String {
    let telling = secrets.iter().filter(|secret| secret.len() >= SHORTEST_SECRET);
    telling.fold(text.to_owned(), |text, secret| text.replace(secret, crate::base::secret::MARKER))
}

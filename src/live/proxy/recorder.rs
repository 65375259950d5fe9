//! The log: one line of JSON for each message.

use std::path::Path;
use std::time::Duration;

use super::log_file::LogFile;
use super::redaction::redacted;
use super::webhook::Sender;
use crate::base::text::{Digest, Message, Safe, message};
use crate::live::tell;
use crate::source::document::{Node, Value, show_hidden, to_json};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flag {
    RugPull,
    Poisoning,
    ResultInjection,
    Denied,
}

impl Flag {
    fn as_str(self) -> &'static str {
        match self {
            Self::RugPull => "rug_pull",
            Self::Poisoning => "poisoning_suspect",
            Self::ResultInjection => "result_injection_suspect",
            Self::Denied => "rbac_denied",
        }
    }
}

#[derive(Default)]
pub(super) struct Event<'a> {
    pub(super) is_from_server: bool,
    /// `request`, `response`, `notification` or `unparseable`.
    pub(super) direction: &'static str,
    pub(super) id: Option<&'a Node>,
    pub(super) method: Option<&'a str>,
    pub(super) tool: Option<&'a str>,
    pub(super) arguments: Option<&'a Node>,
    pub(super) result: Option<&'a Node>,
    pub(super) error: Option<&'a Node>,
    pub(super) alarms: &'a [(Flag, Message)],
}

/// Of one message. The log has all its flags.
const MOST_ALARMS: usize = 10;

pub(super) struct Recorder {
    file: LogFile,
    client: String,
    server: Safe,
    pub(super) webhook: Option<Sender>,
    count: u64,
}

impl Recorder {
    pub(super) fn open(
        log: Option<&Path>,
        client: &str,
        server: &str,
        webhook: Option<Sender>,
    ) -> Result<Self, Message> {
        let path = log
            .map(Path::to_owned)
            .or_else(|| Some(crate::base::store::state_folder()?.join("events.jsonl")))
            .ok_or("there is no state folder; pass `--log`")?;
        let file = LogFile::open(&path)
            .map_err(|error| message!("cannot open {}: {}", Safe::os_path(path), Message::of_io(&error)))?;
        Ok(Self { file, client: client.to_owned(), server: Safe::name(server), webhook, count: 0 })
    }

    pub(super) fn record(&mut self, event: &Event<'_>) {
        let alarms: Vec<Message> = event
            .alarms
            .iter()
            .take(MOST_ALARMS)
            .map(|(flag, what)| message!("{} on {}: {}", flag.as_str(), self.server, what))
            .collect();
        alarms.iter().for_each(|alarm| tell(format_args!("mcplatch: {alarm}")));
        let flags: std::collections::BTreeSet<Flag> = event.alarms.iter().map(|(flag, _)| *flag).collect();

        self.count += 1;
        let now = jiff::Timestamp::now();
        let id =
            Digest::of_parts([now.as_nanosecond().to_string(), std::process::id().to_string(), self.count.to_string()])
                .hex(32);
        let null = || Node::made(Value::Null);
        let masked = |node: Option<&Node>| node.map_or_else(null, redacted);
        let text = |text: Option<&str>| masked(text.map(Node::string).as_ref());
        let line = Node::object([
            ("timestamp", Node::string(&format!("{now:.3}"))),
            ("event_id", Node::string(&id)),
            ("client_id", Node::string(&self.client)),
            ("server_name", Node::string(self.server.as_str())),
            ("from", Node::string(if event.is_from_server { "server" } else { "client" })),
            ("direction", Node::string(event.direction)),
            ("id", masked(event.id)),
            ("method", text(event.method)),
            ("tool_name", text(event.tool)),
            ("arguments", masked(event.arguments)),
            ("result", masked(event.result)),
            ("error", masked(event.error)),
            ("policy_flags", Node::list(flags.into_iter().map(|flag| Node::string(flag.as_str())))),
        ]);
        let line = show_hidden(&to_json(&line, false)) + "\n";
        self.write(&line);
        self.webhook.iter().for_each(|webhook| webhook.offer(&line, &alarms));
    }

    /// Holds up the session until the line is written.
    fn write(&mut self, line: &str) {
        let mut has_warned = false;
        while let Err(error) = self.file.append(line) {
            if !std::mem::replace(&mut has_warned, true) {
                tell(message!("mcplatch: waiting, as the log cannot be written: {}", Message::of_io(&error)));
            }
            std::thread::sleep(Duration::from_secs(1));
        }
    }
}

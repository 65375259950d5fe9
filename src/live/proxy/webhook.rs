//! Posts events from a thread of its own. It drops what it cannot deliver, and never holds up the session.

use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::time::Duration;

use serde_json::json;

use crate::base::text::Message;
use crate::policy::{Webhook, WebhookFormat};

const LONGEST_QUEUE: usize = 256;
const LARGEST_EVENT: usize = 1 << 20;
const PAUSES: [u64; 4] = [0, 250, 750, 2000];
const TIME_FOR_ONE: Duration = Duration::from_secs(5);
const TIME_AT_EXIT: Duration = Duration::from_secs(2);
/// Discord takes 2,000 characters.
const LONGEST_CHAT: usize = 1900;

pub(super) struct Sender {
    webhook: Webhook,
    queue: SyncSender<String>,
    /// Closes when the thread has ended.
    done: Receiver<()>,
}

impl Sender {
    pub(super) fn start(webhook: Webhook) -> Self {
        let ((queue, bodies), (is_running, done)) = (sync_channel(LONGEST_QUEUE), channel());
        let url = webhook.url.clone();
        std::thread::spawn(move || {
            deliver(&url, &bodies);
            drop(is_running);
        });
        Self { webhook, queue, done }
    }

    /// `line` is the event as the log has it.
    pub(super) fn offer(&self, line: &str, alarms: &[Message]) {
        if (alarms.is_empty() && !self.webhook.sends_all)
            || line.len() > LARGEST_EVENT && self.webhook.format == WebhookFormat::Json
        {
            return;
        }
        // What a server chose stands between backticks, where it mentions nobody.
        let text = || {
            let text = alarms.iter().map(|alarm| format!("mcplatch: {alarm}\n")).collect::<String>();
            text[..text[..text.floor_char_boundary(LONGEST_CHAT)].rfind('\n').unwrap_or(0)].to_owned()
        };
        let _ = self.queue.try_send(match self.webhook.format {
            WebhookFormat::Json => line.to_owned(),
            WebhookFormat::Slack => json!({"text": text().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"), "unfurl_links": false}).to_string(),
            WebhookFormat::Discord => json!({"content": text(), "allowed_mentions": {"parse": []}}).to_string(),
        });
    }

    /// Gives what is queued a moment to go out.
    pub(super) fn finish(self) {
        drop(self.queue);
        let _ = self.done.recv_timeout(TIME_AT_EXIT);
    }
}

fn deliver(url: &url::Url, bodies: &Receiver<String>) -> Option<()> {
    let (runtime, client) =
        (crate::live::runtime().ok()?, crate::remote::client(|builder| builder.timeout(TIME_FOR_ONE)).ok()?);
    for body in bodies {
        for pause in PAUSES {
            std::thread::sleep(Duration::from_millis(pause));
            let sent = runtime.block_on(async {
                client
                    .post(url.clone())
                    .header(http::header::CONTENT_TYPE, "application/json")
                    .body(body.clone())
                    .send()
                    .await
            });
            if sent.is_ok_and(|reply| {
                !reply.status().is_server_error() && reply.status() != http::StatusCode::TOO_MANY_REQUESTS
            }) {
                break;
            }
        }
    }
    Some(())
}

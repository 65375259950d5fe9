//! The protocol: finding a server's era, and reading every page of its lists.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Value, json};

use super::wire::{Fault, MODERN_ERRORS, Outgoing, Wire, code_of};
use crate::base::text::{Safe, message};
use crate::listing::{Answer, Listing, Primitive};
use crate::live::rpc::{error_reply, id_of};
use crate::source::document::Node;

pub(super) const MODERN: &str = "2026-07-28";
const LEGACY: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const DISCOVER: &str = "server/discover";
const INITIALIZE: &str = "initialize";
const UNKNOWN_METHOD: i32 = -32601;
const MOST_PAGES: usize = 1000;
const MOST_ITEMS: usize = 10_000;
/// For each of `Primitive::LISTED`: its capability and its method.
const LISTS: [(&str, &str); 4] = [
    ("tools", "tools/list"),
    ("prompts", "prompts/list"),
    ("resources", "resources/list"),
    ("resources", "resources/templates/list"),
];

pub(super) struct Session<W> {
    pub(super) wire: W,
    last_id: u64,
    version: Option<&'static str>,
}

impl<W: Wire> Session<W> {
    pub(super) fn new(wire: W) -> Self {
        Self { wire, last_id: 0, version: None }
    }

    /// Opens in whichever era the server is of, and gives what it says of itself.
    ///
    /// After `patience`, silence may be a legacy server or a slow start. Both openings are then awaited, since
    /// a modern server that reads the first one late refuses the second.
    pub(super) async fn open(&mut self, patience: Option<Duration>) -> Result<Node, Fault> {
        self.version = Some(MODERN);
        let discover = self.send_request(DISCOVER, json!({})).await;
        self.version = None;
        let (discover, mut initialize) = match discover {
            Ok(id) => (id, None),
            Err(fault) => return self.fall_back(fault).await,
        };
        loop {
            let wait = patience.filter(|_| initialize.is_none()).unwrap_or(Duration::MAX);
            let Ok(reply) = tokio::time::timeout(wait, self.next_reply()).await else {
                initialize = Some(self.send_initialize().await?);
                continue;
            };
            let reply = reply?;
            let id = id_of(&reply);
            if id.is_some() && id == initialize {
                match result_of(&reply, INITIALIZE) {
                    Err(fault) if fault.error().is_some_and(|error| MODERN_ERRORS.contains(&code_of(error))) => {}
                    result => return self.initialized(result?).await,
                }
            } else if id.is_none_or(|id| id == discover) {
                match result_of(&reply, DISCOVER) {
                    Ok(result) if versions(result.get("supportedVersions")).contains(&MODERN) => {
                        self.version = Some(MODERN);
                        return Ok(result);
                    }
                    _ if initialize.is_some() => {}
                    Ok(_) => return self.initialize().await,
                    Err(fault) => return self.fall_back(fault).await,
                }
            }
        }
    }

    async fn fall_back(&mut self, fault: Fault) -> Result<Node, Fault> {
        match (&fault, fault.error().filter(|error| MODERN_ERRORS.contains(&code_of(error)))) {
            (_, Some(error))
                if versions(error.get("data").and_then(|data| data.get("supported")))
                    .iter()
                    .any(|version| LEGACY.contains(version)) =>
            {
                self.initialize().await
            }
            (_, Some(error)) if code_of(error) == -32022 => Err(UNKNOWN_VERSION.into()),
            (Fault::Status(401 | 403 | 429, _), _) | (_, Some(_)) => Err(fault),
            (Fault::Status(400..=499, _) | Fault::Refused(..), None) => self.initialize().await,
            _ => Err(fault),
        }
    }

    pub(super) async fn initialize(&mut self) -> Result<Node, Fault> {
        self.version = None;
        let id = self.send_initialize().await?;
        let result = self.result(&id, INITIALIZE).await?;
        self.initialized(result).await
    }

    async fn send_initialize(&mut self) -> Result<String, Fault> {
        self.send_request(INITIALIZE, json!({"protocolVersion": LEGACY[0], "capabilities": {}, "clientInfo": client()}))
            .await
    }

    async fn initialized(&mut self, result: Node) -> Result<Node, Fault> {
        let answered = result.get("protocolVersion").and_then(Node::as_str);
        self.version = Some(LEGACY.into_iter().find(|version| Some(*version) == answered).ok_or(UNKNOWN_VERSION)?);
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(), None).await?;
        Ok(result)
    }

    /// All of it, or a fault: a part of a listing is never given.
    pub(super) async fn list(&mut self, introduction: &Node, transport: &'static str) -> Result<Answer, Fault> {
        let mut listing = Listing::default();
        listing.take_introduction(introduction);
        for ((primitive, key), (capability, method)) in Primitive::LISTED.into_iter().zip(LISTS) {
            let is_declared = introduction
                .get("capabilities")
                .is_some_and(|capabilities| capabilities.get(capability).is_some_and(Node::is_map));
            if !is_declared {
                continue;
            }
            let (mut params, mut cursors) = (json!({}), HashSet::new());
            loop {
                let id = self.send_request(method, params).await;
                let page = match async { self.result(&id?, method).await }.await {
                    // Many declare resources and have no templates.
                    Err(fault)
                        if primitive != Primitive::Tool
                            && cursors.is_empty()
                            && fault.error().is_some_and(|error| code_of(error) == i64::from(UNKNOWN_METHOD)) =>
                    {
                        break;
                    }
                    page => page?,
                };
                page.get(key).ok_or_else(|| Fault::Other(message!("its answer to `{}` has no `{}`", method, key)))?;
                for list in page.all(key).filter(|list| !matches!(list.value, crate::source::document::Value::Null)) {
                    listing.take_items(primitive, key, list).map_err(Fault::Other)?;
                }
                if listing.definitions.len() > MOST_ITEMS {
                    return Err("it lists more than 10,000 definitions".into());
                }
                // An empty string is a cursor too.
                let Some(cursor) = page.get("nextCursor").and_then(Node::scalar) else { break };
                if !cursors.insert(cursor.text.clone()) || cursors.len() == MOST_PAGES {
                    return Err("its pages do not end".into());
                }
                params = json!({"cursor": *cursor.text});
            }
        }
        Ok(Answer { listing, transport, protocol: Safe::version(self.version.unwrap_or_default()) })
    }

    async fn send(&mut self, json: String, request: Option<&'static str>) -> Result<(), Fault> {
        self.wire.send(Outgoing { json, request, version: self.version }).await
    }

    /// Gives its id.
    async fn send_request(&mut self, method: &'static str, mut params: Value) -> Result<String, Fault> {
        if self.version == Some(MODERN) {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client(),
            });
        }
        self.last_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}).to_string(),
            Some(method),
        )
        .await?;
        Ok(self.last_id.to_string())
    }

    async fn result(&mut self, id: &str, method: &'static str) -> Result<Node, Fault> {
        loop {
            let reply = self.next_reply().await?;
            if id_of(&reply).is_none_or(|own| own == id) {
                return result_of(&reply, method);
            }
        }
    }

    /// Answers the server's own requests meanwhile.
    async fn next_reply(&mut self) -> Result<Node, Fault> {
        loop {
            let message = self.wire.receive().await?;
            let answer = match (message.get("method").and_then(Node::as_str), id_of(&message)) {
                (Some("ping"), Some(id)) => format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#),
                (Some(_), Some(id)) => error_reply(&id, UNKNOWN_METHOD, "this client only lists"),
                // A log line in JSON may have an `error` too.
                (None, id) if id.is_some() || (message.get("jsonrpc").is_some() && message.get("error").is_some()) => {
                    return Ok(message);
                }
                _ => continue,
            };
            self.send(answer, None).await?;
        }
    }
}

const UNKNOWN_VERSION: &str = "it speaks no version of MCP that this mcplatch knows";

fn client() -> Value {
    json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")})
}

fn versions(list: Option<&Node>) -> Vec<&str> {
    list.map(Node::items).unwrap_or_default().iter().filter_map(Node::as_str).collect()
}

fn result_of(reply: &Node, method: &'static str) -> Result<Node, Fault> {
    match (reply.get("result").filter(|result| result.is_map()), reply.get("error")) {
        (Some(result), _) if result.get("resultType").is_none_or(|kind| kind.as_str() == Some("complete")) => {
            Ok(result.clone())
        }
        (None, Some(error)) => Err(Fault::Refused(method, error.clone())),
        _ => Err(Fault::Other(message!("its answer to `{}` is no complete result", method))),
    }
}

//! Streamable HTTP, and the HTTP+SSE transport that came before it.

use std::time::Duration;

use http::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, RequestBuilder, Response};

use super::plan::Remote;
use super::session::{MODERN, Session};
use super::wire::{Fault, Inbox, MODERN_ERRORS, Outgoing, Wire, code_of};
use crate::base::text::message;
use crate::listing::Answer;
use crate::live::framing::{Event, Events};
use crate::live::proxy::sign_in;
use crate::live::rpc::Packet;
use crate::remote;
use crate::source::document::Node;

const SESSION_HEADER: &str = "mcp-session-id";
const EVENT_STREAM: &str = "text/event-stream";
/// For saying goodbye, which no answer depends on.
const GOODBYE: Duration = Duration::from_secs(1);

pub(super) async fn ask(remote: &Remote) -> Result<Answer, Fault> {
    if !remote.is_legacy {
        let mut session = Session::new(Connection::new(remote)?);
        match session.open(None).await {
            // An HTTP+SSE server may refuse the POST with an error of its own, but never with a modern one.
            Err(Fault::Status(400 | 404 | 405, error))
                if error.as_ref().is_none_or(|error| !MODERN_ERRORS.contains(&code_of(error))) => {}
            introduction => return list(session, &introduction?).await,
        }
    }
    let mut session = Session::new(Connection::new(remote)?);
    session.wire.find_endpoint().await?;
    let introduction = session.initialize().await?;
    session.list(&introduction, "sse").await
}

async fn list(mut session: Session<Connection<'_>>, introduction: &Node) -> Result<Answer, Fault> {
    let mut answer = session.list(introduction, "http").await;
    // The server has forgotten the session.
    if matches!(answer, Err(Fault::Status(404, _))) && session.wire.headers.remove(SESSION_HEADER).is_some() {
        let introduction = session.initialize().await?;
        answer = session.list(&introduction, "http").await;
    }
    if session.wire.headers.contains_key(SESSION_HEADER) {
        let _ = session.wire.request(Method::DELETE).timeout(GOODBYE).send().await;
    }
    answer
}

struct Connection<'a> {
    client: reqwest::Client,
    /// Where messages are posted.
    url: url::Url,
    headers: HeaderMap,
    /// Every answer comes on one stream.
    is_legacy: bool,
    stream: Option<(Response, Events)>,
    /// Where the stream can be taken up again, and after how long.
    last_event: Option<String>,
    retry: Duration,
    inbox: Inbox<'a>,
}

impl<'a> Connection<'a> {
    fn new(remote: &'a Remote) -> Result<Self, Fault> {
        let header = |(name, value): &(String, String)| {
            Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value.trim()).ok()?))
        };
        Ok(Self {
            client: remote::client(|builder| builder).map_err(|failure| Fault::Other(failure.cause))?,
            url: remote.url.clone(),
            headers: remote
                .headers
                .iter()
                .map(header)
                .collect::<Option<_>>()
                .ok_or("one of its headers is not valid")?,
            is_legacy: false,
            stream: None,
            last_event: None,
            retry: Duration::from_millis(100),
            inbox: Inbox::new(&remote.secrets),
        })
    }

    fn request(&self, method: Method) -> RequestBuilder {
        self.client.request(method, self.url.clone()).headers(self.headers.clone())
    }

    async fn exchange(&mut self, request: RequestBuilder) -> Result<Response, Fault> {
        let response = request.send().await.map_err(|error| unreachable(&error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        if sign_in::is_asked_for(&response) {
            return Err(Fault::Other(message!(
                "it needs authorisation (HTTP 401), and the probe does not sign in. Pass a token with `--pass-env`, or for OAuth {}",
                sign_in::THROUGH_A_BRIDGE
            )));
        }
        let status = response.status().as_u16();
        let error = Packet::parse(&self.body(response).await?)
            .and_then(|packet| packet.root.get("error").filter(|error| error.get("code").is_some()).cloned());
        Err(Fault::Status(status, error))
    }

    async fn body(&mut self, mut response: Response) -> Result<Vec<u8>, Fault> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| unreachable(&error))? {
            body.extend(&chunk);
            self.inbox.count(chunk.len(), body.len())?;
        }
        Ok(body)
    }

    async fn listen(&mut self, request: RequestBuilder) -> Result<(), Fault> {
        let response = self.exchange(request.header(ACCEPT, EVENT_STREAM)).await?;
        self.stream = Some((response, Events::default()));
        Ok(())
    }

    async fn find_endpoint(&mut self) -> Result<(), Fault> {
        self.listen(self.request(Method::GET)).await?;
        loop {
            let event = self.next_event().await?.ok_or("it is no MCP server: its stream names no endpoint")?;
            if event.name == "endpoint" {
                let endpoint = self
                    .url
                    .join(String::from_utf8_lossy(&event.data).trim())
                    .ok()
                    .filter(|endpoint| endpoint.origin() == self.url.origin());
                (self.url, self.is_legacy) = (endpoint.ok_or("it names an endpoint on another origin")?, true);
                return Ok(());
            }
        }
    }

    /// `None` at the stream's end.
    async fn next_event(&mut self) -> Result<Option<Event>, Fault> {
        while let Some((response, events)) = &mut self.stream {
            if let Some(event) = events.next_event() {
                return Ok(Some(event));
            }
            let Ok(Some(chunk)) = response.chunk().await else { break };
            events.push(&chunk);
            self.inbox.count(chunk.len(), events.pending())?;
        }
        self.stream = None;
        Ok(None)
    }
}

impl Wire for Connection<'_> {
    async fn send(&mut self, Outgoing { json, request: method, version }: Outgoing<'_>) -> Result<(), Fault> {
        self.headers.remove("mcp-protocol-version");
        self.headers.extend(version.and_then(|version| {
            Some((HeaderName::from_static("mcp-protocol-version"), HeaderValue::try_from(version).ok()?))
        }));
        let fixed = [(CONTENT_TYPE, "application/json"), (ACCEPT, "application/json, text/event-stream")];
        let mut request = self
            .request(Method::POST)
            .headers(fixed.into_iter().map(|(name, value)| (name, HeaderValue::from_static(value))).collect())
            .body(json);
        if let (Some(method), Some(MODERN)) = (method, version) {
            request = request.header("mcp-method", method);
        }
        let response = self.exchange(request).await?;
        if method.is_none() || self.is_legacy {
            return Ok(());
        }
        if let Some(session) = response.headers().get(SESSION_HEADER).filter(|_| method == Some("initialize")) {
            self.headers.insert(SESSION_HEADER, session.clone());
        }
        (self.stream, self.last_event) = (None, None);
        if response
            .headers()
            .get(CONTENT_TYPE)
            .is_some_and(|kind| kind.as_bytes().to_ascii_lowercase().starts_with(EVENT_STREAM.as_bytes()))
        {
            self.stream = Some((response, Events::default()));
            return Ok(());
        }
        let body = self.body(response).await?;
        self.inbox.take(&body)?;
        // As a legacy server may answer a method that it does not know.
        if self.inbox.messages.is_empty() {
            Err(Fault::Refused(method.unwrap_or_default(), Node::object([])))
        } else {
            Ok(())
        }
    }

    async fn receive(&mut self) -> Result<Node, Fault> {
        loop {
            if let Some(message) = self.inbox.messages.pop_front() {
                return Ok(message);
            }
            let Some(event) = self.next_event().await? else {
                let last = self.last_event.take().filter(|_| !self.is_legacy).ok_or(Fault::Closed(None))?;
                tokio::time::sleep(self.retry).await;
                self.listen(self.request(Method::GET).header("last-event-id", last)).await?;
                continue;
            };
            self.last_event = event.id.or(self.last_event.take());
            self.retry = event.retry.map_or(self.retry, Duration::from_millis);
            if event.name.is_empty() {
                self.inbox.take(&event.data)?;
            }
        }
    }
}

fn unreachable(error: &reqwest::Error) -> Fault {
    Fault::Other(message!("it could not be reached ({})", remote::innermost_cause(error)))
}

//! The proxy in front of an HTTP server.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once};

use base64::Engine as _;
use http::header::{self, HeaderMap};
use http::{Request, Response, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt as _, Full, Limited, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use tokio::sync::mpsc;
use url::Url;

use super::guard::{Guard, LARGEST_MESSAGE, Passage};
use super::sign_in;
use crate::base::address::Reach;
use crate::base::text::{Message, Safe, message};
use crate::live::framing::{Event, Events};
use crate::live::rpc::{Packet, error_reply, every, id_of, text_of};
use crate::remote;

/// They are about one connection, and not about the message.
const HOP_HEADERS: &[&str] = &[
    "connection", "keep-alive", "proxy-connection", "proxy-authorization", "te", "trailer", "transfer-encoding",
    "upgrade", "host", "content-length",
];
const HEADER_MISMATCH: i32 = -32020;

type Body = UnsyncBoxBody<Bytes, std::io::Error>;
type Outlet = mpsc::Sender<Result<Frame<Bytes>, std::io::Error>>;

pub(crate) struct Front {
    pub(crate) target: Url,
    pub(crate) listen: SocketAddr,
    /// Beside those of this machine.
    pub(crate) origins: Vec<String>,
}

struct Relay {
    front: Front,
    guard: Guard,
    client: reqwest::Client,
    exchanges: AtomicU64,
    sign_in_advice: Once,
}

pub(super) async fn serve(front: Front, guard: Guard) -> Result<u8, Message> {
    let fault = |error: std::io::Error| {
        message!("cannot listen on {}: {}", Safe::formatted(front.listen), Message::of_io(&error))
    };
    let listener = tokio::net::TcpListener::bind(front.listen).await.map_err(fault)?;
    let address = listener.local_addr().map_err(fault)?;
    // A redirect is the client's to follow.
    let client = remote::client(|builder| builder.redirect(reqwest::redirect::Policy::none()))
        .map_err(|failure| failure.cause)?;
    let relay = Arc::new(Relay { front, guard, client, exchanges: AtomicU64::new(0), sign_in_advice: Once::new() });
    crate::live::tell(format_args!("mcplatch: listening on http://{address}/"));
    // Scripts take the address from the first line.
    relay.guard.tell_notice();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file handles, most likely.
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
            continue;
        };
        let _ = stream.set_nodelay(true);
        let relay = Arc::clone(&relay);
        let service = hyper::service::service_fn(move |request| {
            let relay = Arc::clone(&relay);
            async move {
                Ok::<_, Infallible>(
                    relay.exchange(request).await.unwrap_or_else(|(status, body)| made_up(status, body)),
                )
            }
        });
        tokio::spawn(
            hyper::server::conn::http1::Builder::new()
                .auto_date_header(false)
                .serve_connection(hyper_util::rt::TokioIo::new(stream), service),
        );
    }
}

/// An answer of our own.
type Refusal = (StatusCode, String);

fn refusal(status: StatusCode, cause: impl std::fmt::Display) -> Refusal {
    (status, error_reply("null", -32600, &format!("mcplatch: {cause}")))
}

fn made_up(status: StatusCode, body: String) -> Response<Body> {
    let mut response = Response::new(Full::from(body).map_err(|never| match never {}).boxed_unsync());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, header::HeaderValue::from_static("application/json"));
    response
}

fn value<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or("?"))
}

fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    for name in HOP_HEADERS.iter().copied() {
        headers.remove(name);
    }
    headers
}

impl Relay {
    async fn exchange(self: Arc<Self>, request: Request<Incoming>) -> Result<Response<Body>, Refusal> {
        let (head, body) = request.into_parts();
        self.check_origin(&head.headers)?;
        let body = Limited::new(body, LARGEST_MESSAGE)
            .collect()
            .await
            .map_err(|_| refusal(StatusCode::PAYLOAD_TOO_LARGE, "the body is cut short, or larger than 64 MiB"))?
            .to_bytes();
        // HTTP+SSE names its session in the query. With no session, an answer belongs to its own exchange.
        let own = || self.exchanges.fetch_add(1, Ordering::Relaxed).to_string();
        let query = head
            .uri
            .query()
            .filter(|query| Some(*query) != self.front.target.query() && query.to_lowercase().contains("session"));
        let connection = value(&head.headers, "mcp-session-id").or(query).map_or_else(own, str::to_owned);
        if !body.is_empty() {
            let packet = Packet::parse(&body).filter(|_| is_plain(&head.headers));
            if let Some((packet, id)) = packet
                .as_ref()
                .filter(|_| self.guard.blocks())
                .and_then(|packet| Some((packet, mismatch(packet, &head.headers)?)))
            {
                self.guard.record_refusal(packet, "a header differs from the body");
                return Err((
                    StatusCode::BAD_REQUEST,
                    error_reply(&id, HEADER_MISMATCH, "mcplatch: a header differs from the body"),
                ));
            }
            let status = if packet.is_some() { StatusCode::OK } else { StatusCode::BAD_REQUEST };
            self.guard
                .admit(&connection, packet.as_ref(), &body)
                .map_err(|reply| (if reply.is_empty() { StatusCode::FORBIDDEN } else { status }, reply))?;
        }

        let mut headers = end_to_end(head.headers);
        // A compressed answer could not be read.
        headers.remove(header::ACCEPT_ENCODING);
        let ends_session = head.method == http::Method::DELETE;
        let sent = self.client.request(head.method, self.upstream(&head.uri)).headers(headers).body(body).send().await;
        let upstream = sent.map_err(|error| {
            refusal(
                StatusCode::BAD_GATEWAY,
                message!("the server could not be reached ({})", remote::innermost_cause(&error)),
            )
        })?;
        if sign_in::is_asked_for(&upstream) {
            self.sign_in_advice.call_once(|| {
                crate::live::tell(format_args!(
                    "mcplatch: the server asks for a token, and an OAuth sign-in does not work through `--target`. For OAuth, {}",
                    sign_in::THROUGH_A_BRIDGE
                ));
            });
        }
        let is_stream = value(upstream.headers(), "content-type")
            .is_some_and(|kind| kind.to_lowercase().contains("text/event-stream"));
        if self.guard.enforces && !is_plain(upstream.headers()) {
            crate::live::tell("mcplatch: an answer of the server was dropped, as it is compressed or not in UTF-8");
            return Err(refusal(StatusCode::BAD_GATEWAY, "the server's answer is compressed, or not in UTF-8"));
        }

        let (outlet, mut frames) = mpsc::channel(4);
        let mut response = Response::new(
            StreamBody::new(futures_util::stream::poll_fn(move |context| frames.poll_recv(context))).boxed_unsync(),
        );
        (*response.status_mut(), *response.headers_mut()) = (upstream.status(), end_to_end(upstream.headers().clone()));
        tokio::spawn(async move {
            if is_stream {
                self.relay_events(upstream, connection, &outlet).await
            } else {
                self.relay_body(upstream, connection, ends_session, &outlet).await
            }
        });
        Ok(response)
    }

    /// A web page must not reach the server through us, not even by a name that it points at this machine.
    fn check_origin(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let is_local = |origin: &str| {
            Url::parse(origin)
                .ok()
                .is_some_and(|url| url.host_str().is_some_and(|host| Reach::of_written(host) == Reach::Local))
        };
        let origin_fits = value(headers, "origin").is_none_or(|origin| {
            is_local(origin) || self.front.origins.iter().any(|allowed| allowed.trim_end_matches('/') == origin)
        });
        let host_fits = !self.front.listen.ip().is_loopback()
            || value(headers, "host").is_none_or(|host| is_local(&format!("http://{host}")));
        if origin_fits && host_fits {
            Ok(())
        } else {
            Err(refusal(StatusCode::FORBIDDEN, "the request's `Origin` or `Host` is not allowed"))
        }
    }

    /// `/` stands for the target itself. Any other path is the same path at the target's origin.
    fn upstream(&self, uri: &http::Uri) -> Url {
        let mut url = self.front.target.clone();
        let is_target = uri.path() == "/" || uri.path() == url.path();
        if !is_target {
            url.set_path(uri.path());
        }
        if !is_target || uri.query().is_some() {
            url.set_query(uri.query());
        }
        url
    }

    /// Off the runtime's thread, which goes on sending meanwhile.
    async fn review(self: &Arc<Self>, connection: &str, message: Vec<u8>) -> Passage {
        let (relay, connection) = (Arc::clone(self), connection.to_owned());
        tokio::task::spawn_blocking(move || relay.guard.review(&connection, &message, true))
            .await
            .unwrap_or(Passage::Dropped { to_client: Vec::new(), to_server: None })
    }

    async fn relay_body(
        self: &Arc<Self>,
        mut upstream: reqwest::Response,
        connection: String,
        ends_session: bool,
        outlet: &Outlet,
    ) -> Option<()> {
        // An error's body is no listing to any client, and finding a server's era depends on it.
        let holds_back = self.guard.enforces
            && !ends_session
            && upstream.status().is_success()
            && upstream.status() != StatusCode::ACCEPTED;
        let is_json = value(upstream.headers(), "content-type").is_some_and(|kind| kind.contains("json"));
        let mut body = Vec::new();
        while let Some(chunk) = next_chunk(&mut upstream, outlet).await {
            body.extend(&chunk[..chunk.len().min(LARGEST_MESSAGE - body.len())]);
            if !holds_back {
                pass(outlet, chunk).await?;
            }
        }
        let passage =
            if is_json || holds_back { self.review(&connection, body.clone()).await } else { Passage::Unchanged };
        match passage {
            _ if !holds_back => Some(()),
            Passage::Unchanged => pass(outlet, body).await,
            Passage::Changed(text) => pass(outlet, text).await,
            Passage::Dropped { to_client, .. } => match to_client.as_slice() {
                [] => pass(outlet, refusal(StatusCode::BAD_GATEWAY, "the server's answer is not plain JSON").1).await,
                [reply] => pass(outlet, reply.clone()).await,
                replies => pass(outlet, format!("[{}]", replies.join(","))).await,
            },
        }
    }

    async fn relay_events(
        self: &Arc<Self>,
        mut upstream: reqwest::Response,
        mut connection: String,
        outlet: &Outlet,
    ) -> Option<()> {
        let mut events = Events::default();
        while let Some(chunk) = next_chunk(&mut upstream, outlet).await {
            events.push(&chunk);
            if !self.guard.enforces {
                pass(outlet, chunk).await?;
            }
            while let Some(event) = events.next_event() {
                let endpoint = (event.name == "endpoint").then(|| String::from_utf8_lossy(&event.data).into_owned());
                let passage = match endpoint.as_deref().filter(|endpoint| !endpoint.contains('{')) {
                    Some(endpoint) => {
                        connection = endpoint.trim().split_once('?').unwrap_or_default().1.to_owned();
                        Passage::Unchanged
                    }
                    None => self.review(&connection, event.data.clone()).await,
                };
                match passage {
                    _ if !self.guard.enforces => {}
                    Passage::Unchanged => pass(outlet, event.raw).await?,
                    Passage::Changed(text) => pass(outlet, with_data(&event, &text)).await?,
                    Passage::Dropped { to_client, .. } => pass(outlet, as_events(&to_client)).await?,
                }
            }
            if events.pending() > LARGEST_MESSAGE {
                // So much can only be a result.
                if let Passage::Dropped { to_client, .. } = self.review(&connection, br#"{"result""#.into()).await {
                    pass(outlet, as_events(&to_client)).await?;
                }
                events = Some(Events::default()).filter(|_| !self.guard.enforces)?;
            }
        }
        // The rest of the last line end, if that came in two pieces.
        if self.guard.enforces && events.unfinished() == b"\n" { pass(outlet, "\n").await } else { Some(()) }
    }
}

/// `None` at the end, and once the client has gone. If the server breaks off, so does our answer.
async fn next_chunk(upstream: &mut reqwest::Response, outlet: &Outlet) -> Option<Bytes> {
    tokio::select! {
        chunk = upstream.chunk() => match chunk {
            Ok(chunk) => chunk,
            Err(_) => outlet.send(Err(std::io::ErrorKind::ConnectionAborted.into())).await.ok().and(None),
        },
        () = outlet.closed() => None,
    }
}

async fn pass(outlet: &Outlet, bytes: impl Into<Bytes>) -> Option<()> {
    outlet.send(Ok(Frame::data(bytes.into()))).await.ok()
}

fn as_events(messages: &[String]) -> String {
    messages.iter().map(|message| format!("event: message\ndata: {message}\n\n")).collect()
}

fn with_data(event: &Event, data: &str) -> String {
    let id = event.id.as_ref().map(|id| format!("id: {id}\n")).unwrap_or_default();
    format!("event: message\n{id}data: {}\n\n", data.replace('\n', "\ndata: "))
}

/// Whether the other side reads a body as we do.
fn is_plain(headers: &HeaderMap) -> bool {
    let charset = value(headers, "content-type")
        .and_then(|kind| Some(kind.to_lowercase().split_once("charset")?.1.trim_matches(['=', ' ', '"']).to_owned()));
    value(headers, "content-encoding").is_none_or(|coding| coding == "identity")
        && charset.is_none_or(|charset| charset.starts_with("utf-8") || charset == "utf8")
}

/// The id of a request whose `Mcp-Method` or `Mcp-Name` is not what its body says.
fn mismatch(packet: &Packet, headers: &HeaderMap) -> Option<String> {
    let decoded = |name: &str| {
        let encoded = name.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?="));
        encoded
            .and_then(|text| String::from_utf8(base64::engine::general_purpose::STANDARD.decode(text).ok()?).ok())
            .unwrap_or_else(|| name.to_owned())
    };
    let differs = |message: &&crate::source::document::Node| {
        let name = every(message, "params")
            .next()
            .and_then(|params| ["name", "uri", "taskId"].iter().find_map(|key| text_of(params, key)));
        value(headers, "mcp-method").is_some_and(|method| Some(method) != text_of(message, "method"))
            || value(headers, "mcp-name").is_some_and(|sent| Some(decoded(sent).as_str()) != name)
    };
    packet.messages().iter().find(differs).map(|message| id_of(message).unwrap_or_else(|| "null".to_owned()))
}

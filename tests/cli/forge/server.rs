//! An HTTP server on loopback, with or without TLS, that records requests and can be told to fail.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone)]
pub(crate) struct Request {
    pub(crate) method: String,
    /// With its query.
    pub(crate) path: String,
    headers: HashMap<String, String>,
    pub(crate) body: Vec<u8>,
}

impl Request {
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub(crate) fn query(&self, name: &str) -> Option<&str> {
        self.path.split_once('?')?.1.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    /// The segments of the path after `prefix`.
    pub(crate) fn route(&self, prefix: &str) -> Option<Vec<&str>> {
        Some(self.path.split('?').next()?.strip_prefix(prefix)?.split('/').collect())
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

#[derive(Clone)]
pub(crate) struct Response {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

impl Response {
    /// Keeps the connection open and says nothing.
    pub(crate) const SILENCE: Self = Self { status: 0, headers: Vec::new(), body: Vec::new() };

    pub(crate) fn raw(body: Vec<u8>) -> Self {
        Self { status: 200, headers: Vec::new(), body }
    }

    pub(crate) fn json(status: u16, body: &Value) -> Self {
        Self { status, ..Self::raw(body.to_string().into()) }
    }

    pub(crate) fn error(status: u16, message: &str) -> Self {
        Self::json(status, &json!({"message": message}))
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }
}

#[derive(Default)]
struct Log {
    requests: Vec<Request>,
    /// Each answers once, to the first request whose method and path it fits.
    faults: Vec<(&'static str, &'static str, Response)>,
}

pub(crate) struct Server {
    pub(crate) url: String,
    log: Arc<Mutex<Log>>,
}

impl Server {
    pub(crate) fn start(
        tls: Option<Arc<rustls::ServerConfig>>,
        handler: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
        let log = Arc::new(Mutex::new(Log::default()));
        let shared = Arc::clone(&log);
        let answer = move |request: Request| {
            let mut log = shared.lock().unwrap();
            log.requests.push(request.clone());
            let fault = log
                .faults
                .iter()
                .position(|(method, path, _)| *method == request.method && request.path.contains(path));
            fault.map_or_else(|| handler(&request), |index| log.faults.remove(index).2)
        };
        accept(listener, move |stream| match &tls {
            Some(tls) => serve(
                rustls::StreamOwned::new(rustls::ServerConnection::new(Arc::clone(tls)).unwrap(), stream),
                &answer,
            ),
            None => serve(stream, &answer),
        });
        Self { url, log }
    }

    pub(crate) fn fail(&self, times: usize, method: &'static str, path: &'static str, response: &Response) {
        self.log.lock().unwrap().faults.extend(std::iter::repeat_n((method, path, response.clone()), times));
    }

    pub(crate) fn requests(&self, method: &str, path: &str) -> Vec<Request> {
        self.log
            .lock()
            .unwrap()
            .requests
            .iter()
            .filter(|request| request.method == method && request.path.contains(path))
            .cloned()
            .collect()
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn all_requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().requests.clone()
    }

    pub(crate) fn count(&self, method: &str, path: &str) -> usize {
        self.requests(method, path).len()
    }
}

/// A proxy that tunnels every `CONNECT` to `server`, and to nowhere else.
pub(crate) fn proxy_to(server: &Server) -> Server {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = Server { url: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
    let (log, address) = (Arc::clone(&proxy.log), server.url.split_once("://").unwrap().1.to_owned());
    accept(listener, move |mut client| {
        log.lock().unwrap().requests.push(read_request(&mut client)?);
        let mut upstream = TcpStream::connect(&address)?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let (mut from_client, mut to_upstream) = (client.try_clone()?, upstream.try_clone()?);
        std::thread::spawn(move || io::copy(&mut from_client, &mut to_upstream));
        io::copy(&mut upstream, &mut client).map(drop)
    });
    proxy
}

/// A server's TLS settings, and the PEM of the private CA that vouches for it.
pub(crate) fn private_ca() -> (Arc<rustls::ServerConfig>, String) {
    let mut authority = rcgen::CertificateParams::new([]).unwrap();
    authority.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    authority.distinguished_name.push(rcgen::DnType::CommonName, "Test CA");
    let authority = rcgen::CertifiedIssuer::self_signed(authority, rcgen::KeyPair::generate().unwrap()).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    let leaf = rcgen::CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(key.serialize_der());
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![leaf.der().clone()], key.into())
        .unwrap();
    (Arc::new(config), authority.pem())
}

fn accept(listener: TcpListener, each: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) {
    let each = Arc::new(each);
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let each = Arc::clone(&each);
            std::thread::spawn(move || each(stream));
        }
    });
}

fn serve(mut stream: impl Read + Write, answer: &impl Fn(Request) -> Response) -> io::Result<()> {
    let Response { status, headers, body } = answer(read_request(&mut stream)?);
    if status == 0 {
        return io::copy(&mut stream, &mut io::sink()).map(drop);
    }
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n", body.len())?;
    stream.write_all(&body)?;
    stream.flush()
}

fn read_request(stream: &mut impl Read) -> io::Result<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        stream.read_exact(&mut byte)?;
        head.extend(byte);
    }
    let mut slots = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut slots);
    parsed.parse(&head).unwrap();
    let headers = parsed
        .headers
        .iter()
        .map(|header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into_owned()));
    let mut request = Request {
        method: parsed.method.unwrap().to_owned(),
        path: parsed.path.unwrap().to_owned(),
        headers: headers.collect(),
        body: Vec::new(),
    };
    request.body.resize(request.header("content-length").parse().unwrap_or(0), 0);
    stream.read_exact(&mut request.body)?;
    Ok(request)
}

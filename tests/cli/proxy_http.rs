//! `mcplatch proxy` in front of an HTTP server. Each test plays both ends, byte by byte.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use serde_json::{Value, json};

use crate::proxy_stdio::{
    DISGUISES, Dice, LOG, NO_DROPS, ORDER, Proxy, REFUSED, call, errors_of, events, flags_of, height, height_in_feet,
    list, ports, request, text_result, with_state,
};
use crate::support::{BINARY, PLANTED, Repo, Run, check_all};
use crate::tools::{PATIENCE, eventually, installed};

const JSON: &str = "content-type: application/json\r\n";
const TEXT: &str = "content-type: text/plain\r\n";
const STREAM: &str =
    "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nx-accel-buffering: no\r\nconnection: close\r\n\r\n";
const MODES: [&[&str]; 2] = [&[], &["--enforce"]];

/// One end of a connection.
struct Wire {
    stream: BufReader<TcpStream>,
    /// Of what the other end sent.
    head: Vec<String>,
}

impl Wire {
    fn new(stream: TcpStream) -> Self {
        stream.set_nonblocking(false).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self { stream: BufReader::new(stream), head: Vec::new() }
    }

    fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.stream.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    fn send_whole(&mut self, start: &str, headers: &str, body: impl AsRef<[u8]>) {
        let body = body.as_ref();
        self.send(format!("{start}\r\nconnection: close\r\n{headers}content-length: {}\r\n\r\n", body.len()));
        self.send(body);
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.stream.read_line(&mut line).unwrap();
        line.trim_end().to_owned()
    }

    fn bytes(&mut self, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.stream.read_exact(&mut bytes).unwrap();
        bytes
    }

    fn read_head(&mut self) {
        self.head = std::iter::repeat_with(|| self.line()).take_while(|line| !line.is_empty()).collect();
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    fn has_headers(&self, headers: &str) -> bool {
        headers.lines().all(|header| self.head.iter().any(|line| line == header))
    }

    fn status(&self) -> &str {
        self.head[0].split(' ').nth(1).unwrap()
    }

    /// The last is empty.
    fn chunk(&mut self) -> Vec<u8> {
        let length = usize::from_str_radix(&self.line(), 16).unwrap();
        let chunk = self.bytes(length);
        assert_eq!(self.line(), "");
        chunk
    }

    /// Reads the head and the body.
    fn receive(&mut self) -> Vec<u8> {
        self.read_head();
        if self.header("transfer-encoding").is_some() {
            return std::iter::repeat_with(|| self.chunk()).take_while(|chunk| !chunk.is_empty()).flatten().collect();
        }
        let length = self.header("content-length").map_or(0, |length| length.parse::<usize>().unwrap());
        self.bytes(length)
    }

    fn assert_next(&mut self, expected: &str) {
        let mut got: Vec<u8> = Vec::new();
        while got.len() < expected.len() {
            got.extend(self.chunk());
        }
        assert_eq!(String::from_utf8(got).unwrap(), expected);
    }

    fn is_closed(&mut self) -> bool {
        self.stream.read(&mut [0]).map_or_else(|error| error.kind() == std::io::ErrorKind::ConnectionReset, |n| n == 0)
    }
}

/// Gives the proxy and its URL.
fn listen(repo: &Repo, target: &str, options: &[&str]) -> (Proxy, String) {
    let proxy = Proxy::start(repo, &[&["--target", target, "--listen", "127.0.0.1:0"], options].concat());
    let url = proxy.error_line().trim_end().strip_prefix("mcplatch: listening on ").unwrap().to_owned();
    (proxy, url)
}

struct Front {
    proxy: Proxy,
    repo: Repo,
    server: TcpListener,
    address: String,
}

impl Front {
    fn start(policy: &str, options: &[&str]) -> Self {
        let (repo, server) = (Repo::folder(), TcpListener::bind("127.0.0.1:0").unwrap());
        server.set_nonblocking(true).unwrap();
        let target = format!("http://{}/mcp", server.local_addr().unwrap());
        let (proxy, url) = listen(repo.write("mcplatch.toml", policy), &target, options);
        let address = url.trim_start_matches("http://").trim_end_matches('/').to_owned();
        Self { proxy, repo, server, address }
    }

    /// Gives the client's end.
    fn send(&self, start: &str, headers: &str, body: impl AsRef<[u8]>) -> Wire {
        let mut client = Wire::new(TcpStream::connect(&self.address).unwrap());
        let host = if headers.starts_with("host:") { String::new() } else { format!("host: {}\r\n", self.address) };
        client.send_whole(&format!("{start} HTTP/1.1"), &(host + headers), body);
        client
    }

    /// Gives the client's end and the server's, once the body has arrived as it was sent.
    fn open(&self, start: &str, headers: &str, body: impl AsRef<[u8]>) -> (Wire, Wire) {
        let client = self.send(start, headers, body.as_ref());
        let mut server = Wire::new(eventually("a request", || self.server.accept().ok()).0);
        assert!(server.receive() == body.as_ref(), "the server got another body");
        (client, server)
    }

    fn open_stream(&self, start: &str, body: &str) -> (Wire, Wire) {
        let (mut client, mut server) = self.open(start, "", body);
        server.send(STREAM);
        client.read_head();
        (client, server)
    }

    /// What the client gets when the server answers with `result`.
    fn exchange(&self, headers: &str, request: &Value, result: &Value) -> Value {
        let (mut client, mut server) = self.open("POST /", headers, request.to_string());
        server.send_whole("HTTP/1.1 200 OK", JSON, reply(result));
        serde_json::from_slice::<Value>(&client.receive()).unwrap()["result"].clone()
    }

    /// The status and the errors of an answer that the server has no part in.
    fn refusal(&self, headers: &str, body: &str) -> String {
        let mut client = self.send("POST /", headers, body);
        let errors = errors_of(&client.receive());
        assert!(self.server.accept().is_err(), "the server was reached");
        format!("{} {errors}", client.status())
    }

    /// An answer is recorded after it is passed on.
    fn log(&self, length: usize) -> Vec<Value> {
        eventually("the log", || Some(events(&self.repo, LOG)).filter(|log| log.len() >= length))
    }
}

fn reply(result: &Value) -> String {
    format!("{{ \"jsonrpc\": \"2.0\", \"id\": 1, \"result\": {result} }}")
}

#[test]
fn headers_pass_both_ways_and_stay_out_of_the_log() {
    let front = Front::start("", &["--client-id", "editor"]);
    let sent = format!(
        "{JSON}accept: application/json, text/event-stream\r\nauthorization: Bearer {PLANTED}\r\nlast-event-id: 7\r\n\
         mcp-session-id: {PLANTED}\r\nmcp-protocol-version: 2026-07-28\r\nmcp-param-port: Oban\r\nmcp-name: other\r\n"
    );
    let answered = format!("{JSON}mcp-session-id: {PLANTED}\r\nset-cookie: a=1\r\nset-cookie: b=2\r\n");
    let (mut client, mut server) =
        front.open("POST /", &format!("{sent}accept-encoding: gzip\r\n"), call("height").to_string());
    assert!(server.has_headers(&sent), "{:?}", server.head);
    let target = front.server.local_addr().unwrap().to_string();
    assert_eq!((server.header("host"), server.header("accept-encoding")), (Some(target.as_str()), None));
    server.send_whole("HTTP/1.1 200 OK", &answered, reply(&json!({})));
    assert_eq!(client.receive(), reply(&json!({})).as_bytes());
    assert!(client.has_headers(&answered), "{:?}", client.head);
    let event = &front.log(2)[1];
    let fields = ["client_id", "server_name", "direction", "tool_name"].map(|field| event[field].as_str().unwrap());
    assert_eq!(fields, ["editor", target.as_str(), "response", "height"]);
}

#[test]
fn statuses_and_error_bodies_pass() {
    let unsupported = r#"{"jsonrpc":"2.0", "id":1, "error":{"code":-32022,"message":"Not that version"}}"#;
    let cases = [
        ("POST /", "202", "", ""),
        ("POST /", "307", "location: /moved\r\n", ""),
        ("POST /", "400", JSON, unsupported),
        ("POST /", "400", TEXT, "No session"),
        ("POST /", "401", "www-authenticate: Bearer realm=\"tides\"\r\n", ""),
        ("POST /", "500", JSON, "{\"cut\":"),
        ("GET /", "405", "allow: POST\r\n", ""),
        ("DELETE /", "204", "", ""),
    ];
    for options in MODES {
        let front = Front::start("", options);
        for (start, status, headers, body) in cases {
            let request = if start == "POST /" { list().to_string() } else { String::new() };
            let (mut client, mut server) = front.open(start, "", request);
            assert_eq!(server.head[0], format!("{start}mcp HTTP/1.1"));
            server.send_whole(&format!("HTTP/1.1 {status} X"), headers, body);
            assert_eq!(client.receive(), body.as_bytes(), "{options:?} {status}");
            assert!(client.status() == status && client.has_headers(headers), "{:?}", client.head);
        }
    }
}

#[test]
fn enforce_leaves_alone_the_answer_to_the_end_of_a_session() {
    let front = Front::start("", &["--enforce"]);
    let (mut client, mut server) = front.open("DELETE /", "", "");
    server.send_whole("HTTP/1.1 200 OK", TEXT, "Session closed");
    assert_eq!(String::from_utf8(client.receive()).unwrap(), "Session closed");
}

#[test]
fn other_paths_go_to_the_targets_origin() {
    let front = Front::start("", &[]);
    let cases =
        [("/", "/mcp"), ("/mcp", "/mcp"), ("/?a=1", "/mcp?a=1"), ("/.well-known/x?a=%2F", "/.well-known/x?a=%2F")];
    check_all(cases, |path| {
        let (_client, server) = front.open(&format!("GET {path}"), "", "");
        server.head[0].split(' ').nth(1).unwrap().to_owned()
    });
}

#[test]
fn a_large_body_that_is_no_text_passes() {
    let front = Front::start("", &[]);
    let body: Vec<u8> = (0..=u8::MAX).cycle().take(3 << 20).collect();
    let (mut client, mut server) = front.open("POST /", JSON, &body);
    std::thread::scope(|scope| {
        scope.spawn(|| server.send_whole("HTTP/1.1 200 OK", JSON, &body));
        assert!(client.receive() == body);
    });
    assert!(front.log(2).iter().all(|event| event["direction"] == "unparseable"));
}

const EVENTS: [&str; 4] = [
    ": still here\n\n",
    "id: 7\r\nretry: 500\r\ndata:\r\n\r\n",
    "event: message\ndata: {\"method\":\ndata: \"notifications/progress\"}\n\n",
    "data: {\"id\":1,\"result\":{\"sea\":\"🌊\"}}\n\n",
];

#[test]
fn each_event_arrives_before_the_next_is_sent() {
    for options in MODES {
        let front = Front::start("", options);
        let (mut client, mut server) = front.open_stream("POST /", &list().to_string());
        assert_eq!(client.header("x-accel-buffering"), Some("no"));
        for event in EVENTS {
            server.send(event);
            client.assert_next(event);
        }
        let methods: Value = front.log(3).iter().map(|event| event["method"].clone()).collect();
        assert_eq!(methods, json!(["tools/list", "notifications/progress", "tools/list"]));
    }
}

#[test]
fn a_stream_is_the_same_however_it_is_cut() {
    for options in MODES {
        let front = Front::start("", options);
        for seed in 0..24 {
            let mut dice = Dice(seed);
            let stream: String = (0..8).map(|_| EVENTS[dice.below(EVENTS.len())]).chain([EVENTS[0]]).collect();
            let (mut client, mut server) = front.open("GET /", "", "");
            server.send(STREAM);
            dice.scatter(stream.as_bytes(), |piece| server.send(piece));
            drop(server);
            assert_eq!(String::from_utf8(client.receive()).unwrap(), stream, "{options:?}, seed {seed}");
        }
    }
}

#[test]
fn enforce_passes_a_line_end_that_is_cut_in_two() {
    let front = Front::start("", &["--enforce"]);
    let (mut client, mut server) = front.open("GET /", "", "");
    server.send(STREAM.replace("connection: close", "transfer-encoding: chunked"));
    let pieces = ["data: {}\r", "\n\r", "\n"];
    for piece in pieces.into_iter().chain([""]) {
        server.send(format!("{:x}\r\n{piece}\r\n", piece.len()));
    }
    assert_eq!(String::from_utf8(client.receive()).unwrap(), pieces.concat());
}

#[test]
fn the_server_is_let_go_when_the_client_goes() {
    for options in MODES {
        let front = Front::start("", options);
        for (client, mut server) in [front.open_stream("GET /", ""), front.open("POST /", "", list().to_string())] {
            drop(client);
            assert!(server.is_closed(), "{options:?} {}", server.head[0]);
        }
    }
}

#[test]
fn a_server_that_dies_gives_a_502_or_a_broken_answer_and_the_proxy_goes_on() {
    let front = Front::start("", &[]);
    let (mut client, server) = front.open("POST /", "", list().to_string());
    drop(server);
    assert_eq!(errors_of(&client.receive()), "null:-32600");
    assert_eq!(client.status(), "502");

    let (mut client, mut server) = front.open("GET /", "", "");
    server.send(STREAM.replace("connection: close", "transfer-encoding: chunked") + "5\r\n: a\n\n\r\n");
    client.read_head();
    client.assert_next(": a\n\n");
    drop(server);
    assert!(client.is_closed(), "the answer was made to look whole");

    assert_eq!(front.exchange("", &call("height"), &text_result("4.1 m")), text_result("4.1 m"));
}

#[test]
fn the_older_transports_answers_are_matched_to_their_posts() {
    let front = Front::start("", &[]);
    let (mut client, mut server) = front.open_stream("GET /", "");
    let endpoint = "event: endpoint\ndata: /messages?sessionId=k4\n\n";
    server.send(endpoint);
    client.assert_next(endpoint);
    let (mut poster, mut accepter) = front.open("POST /messages?sessionId=k4", JSON, call("height").to_string());
    assert_eq!(accepter.head[0], "POST /messages?sessionId=k4 HTTP/1.1");
    accepter.send_whole("HTTP/1.1 202 Accepted", "", "Accepted");
    assert_eq!(poster.receive(), b"Accepted");
    let answer = format!("data: {}\n\n", reply(&text_result(ORDER)));
    server.send(&answer);
    client.assert_next(&answer);
    let log = front.log(2);
    assert_eq!(log[1]["tool_name"], "height");
    assert_eq!(flags_of(&log), "result_injection_suspect");
}

#[test]
fn two_clients_may_use_the_same_id() {
    for sessions in [["", ""], ["mcp-session-id: a\r\n", "mcp-session-id: b\r\n"]] {
        let front = Front::start("", &[]);
        let first = front.open("POST /", sessions[0], call("height").to_string());
        let second = front.open("POST /", sessions[1], call("ports").to_string());
        for ((mut client, mut server), (at, tool)) in [first, second].into_iter().zip([(2, "height"), (3, "ports")]) {
            server.send_whole("HTTP/1.1 200 OK", JSON, reply(&json!({})));
            client.receive();
            assert_eq!(front.log(at + 1)[at]["tool_name"], tool);
        }
    }
}

#[test]
fn a_changed_tool_is_flagged_and_only_enforce_withholds_it() {
    let changed = json!({"tools": [height_in_feet(), ports()]});
    for (options, passed) in MODES.into_iter().zip([changed.clone(), json!({"tools": [ports()]})]) {
        let front = Front::start("", options);
        front.exchange("", &list(), &json!({"tools": [height(), ports()]}));
        assert_eq!(flags_of(&front.log(2)), "");
        assert_eq!(front.exchange("", &list(), &changed), passed);

        let (mut client, mut server) = front.open("POST /", "", list().to_string());
        server.send(format!("{STREAM}id: 9\ndata: {}\n\n", reply(&changed)));
        drop(server);
        let event = String::from_utf8(client.receive()).unwrap();
        assert!(event.ends_with(&format!("id: 9\ndata: {}\n\n", reply(&passed))), "{event}");
        assert_eq!(flags_of(&front.log(6)), "rug_pull rug_pull");

        if !options.is_empty() {
            assert_eq!(front.refusal("", &call("height").to_string()), format!("200 1:{REFUSED}"));
        }
    }
}

#[test]
fn a_refused_call_reaches_the_server_in_no_disguise() {
    let front = Front::start(NO_DROPS, &[]);
    let status = |errors: &str| match errors {
        "" => 403,
        "null:-32700" | "1:-32700" => 400,
        _ => 200,
    };
    let cases = DISGUISES.map(|(body, errors)| (body, format!("{} {errors}", status(errors))));
    check_all(cases, |body| front.refusal(JSON, body));
    for headers in ["content-encoding: gzip\r\n", "content-type: application/json; charset=utf-7\r\n"] {
        assert_eq!(front.refusal(headers, &call("height").to_string()), "400 1:-32700");
    }
    assert!(front.log(DISGUISES.len()).iter().all(|event| event["policy_flags"] == json!(["rbac_denied"])));
}

#[test]
fn under_rules_a_header_has_to_agree_with_the_body() {
    let front = Front::start(NO_DROPS, &[]);
    for (headers, tool) in [("mcp-name: height\r\n", "drop_port"), ("mcp-method: ping\r\n", "height")] {
        assert_eq!(front.refusal(headers, &call(tool).to_string()), "400 1:-32020");
    }
    for name in ["height", "=?base64?aGVpZ2h0?="] {
        let headers = format!("mcp-method: tools/call\r\nmcp-name: {name}\r\n");
        assert_eq!(front.exchange(&headers, &call("height"), &json!({})), json!({}));
    }
}

#[test]
fn a_task_is_named_by_its_id() {
    let front = Front::start(NO_DROPS, &[]);
    let asked = request("tasks/get", json!({"taskId": "t1"}));
    assert_eq!(front.exchange("mcp-method: tasks/get\r\nmcp-name: t1\r\n", &asked, &json!({})), json!({}));
}

#[test]
fn a_call_under_another_tools_header_is_recorded() {
    let front = Front::start(NO_DROPS, &[]);
    front.refusal("mcp-name: height\r\n", &call("drop_port").to_string());
    let log = events(&front.repo, LOG);
    assert_eq!(flags_of(&log), "rbac_denied");
    assert_eq!(log[0]["tool_name"], "drop_port");
}

#[test]
fn a_web_page_gets_in_only_from_this_machine_or_an_allowed_origin() {
    let front = Front::start("", &["--allow-origin", "https://app.example"]);
    for header in [
        "origin: https://pages.example",
        "origin: null",
        "origin: http://localhost.pages.example",
        "origin: https://app.example:8443",
        "host: pages.example",
    ] {
        assert_eq!(front.refusal(&format!("{header}\r\n"), &list().to_string()), "403 null:-32600", "{header}");
    }
    for origin in ["http://localhost:5173", "http://127.0.0.1:8080", "https://app.example"] {
        let (_client, server) = front.open("GET /", &format!("origin: {origin}\r\n"), "");
        assert_eq!(server.header("origin"), Some(origin));
    }
}

#[test]
fn a_challenge_for_oauth_passes_and_the_way_that_works_is_named() {
    let front = Front::start("", &[]);
    let challenge = "www-authenticate: Bearer resource_metadata=\"https://mcp.acme.example/about\"\r\n";
    let (mut client, mut server) = front.open("POST /", JSON, list().to_string());
    server.send_whole("HTTP/1.1 401 Unauthorized", challenge, "");
    client.receive();
    assert!(client.status() == "401" && client.has_headers(challenge), "{:?}", client.head);
    assert!(front.proxy.error_line().contains("`mcplatch proxy -- npx -y mcp-remote@"));
}

#[test]
fn a_bad_target_is_not_repeated() {
    let run = Repo::folder().run(&["proxy", "--target", &format!("not a URL {PLANTED}"), "--listen", "127.0.0.1:0"]);
    run.assert_refused("`--target` is no HTTP URL");
}

/// Lists and calls, on both transports and in both eras, under `--enforce`.
fn a_real_client_works(runtime: &str, script: &str) {
    let scripts = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/servers");
    let (repo, python, on_sdk) = (Repo::folder(), installed("mcp2/bin/python"), scripts.join("on_sdk.py"));
    let server = Proxy::spawn(repo.command(&python).arg(&on_sdk).args(["streamable-http", "0"]));
    let is_url = |word: &&str| word.starts_with("http://127.0.0.1:");
    let origin = eventually("the server", || server.error_line().split(' ').find(is_url).map(str::to_owned));
    let (_proxy, url) = listen(&repo, &format!("{origin}/mcp"), &["--enforce"]);
    // A client hands its server few of its variables, so the log is named.
    let log = repo.outside(LOG);
    let [log, on_sdk] = [&log, &on_sdk].map(|path| path.to_str().unwrap());
    let wrapped = vec![BINARY, "proxy", "--enforce", "--log", log, "--", &python, on_sdk, "stdio"];
    for server in [wrapped, vec![url.as_str()]] {
        for (mode, version) in [("legacy", "2025-11-25"), ("auto", "2026-07-28")] {
            let mut client = with_state(&repo, installed(runtime));
            client.env("NODE_PATH", installed("npm/node_modules")).arg(scripts.join(script)).arg(mode).args(&server);
            let run = Run::of(&mut client);
            assert_eq!(run.stdout, format!("{version} high_water Oban: 06:10\n"), "{server:?}: {}", run.stderr);
        }
    }
    let log = events(&repo, LOG);
    assert_eq!(log.iter().filter(|event| event["tool_name"] == "high_water").count(), 8);
    assert_eq!(flags_of(&log), "");
}

#[test]
#[ignore = "needs PyPI's mcp 2.x under MCPLATCH_TEST_TOOLS"]
fn the_python_sdks_client_works() {
    a_real_client_works("mcp2/bin/python", "proxied_client.py");
}

#[test]
#[ignore = "needs Node.js, @modelcontextprotocol/client and PyPI's mcp 2.x under MCPLATCH_TEST_TOOLS"]
fn the_typescript_sdks_client_works() {
    a_real_client_works("node/bin/node", "proxied_client.cjs");
}

#[test]
fn two_servers_of_one_host_are_held_to_their_own_entries() {
    for (own, other) in [("a", "b"), ("b", "a")] {
        let (repo, server) = (Repo::folder(), TcpListener::bind("127.0.0.1:0").unwrap());
        server.set_nonblocking(true).unwrap();
        let url = |name: &str| format!("http://{}/{name}", server.local_addr().unwrap());
        repo.write(
            ".mcp.json",
            json!({"mcpServers": {own: {"url": url(own)}, other: {"url": url(other)}}}).to_string(),
        );
        repo.write("../own.json", json!([height()]).to_string()).write("../other.json", json!([ports()]).to_string());
        assert_eq!(
            repo.run(&["lock", &format!("--tools={own}=../own.json"), &format!("--tools={other}=../other.json")]).code,
            0
        );
        let (proxy, url) = listen(&repo, &url(own), &["--enforce"]);
        let address = url.trim_start_matches("http://").trim_end_matches('/').to_owned();
        let tools = json!({"tools": [height()]});
        assert_eq!(Front { proxy, repo, server, address }.exchange(JSON, &list(), &tools), tools);
    }
}

"""An MCP server on loopback, over Streamable HTTP or HTTP+SSE.

Usage: over_http.py VERSION [QUIRK[=VALUE]...]

It prints its port, then each request as a line of JSON. It ends when its input closes.
"""

import json
import queue
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODERN = "2026-07-28"
version = sys.argv[1]
quirks = {name: value for name, _, value in (word.partition("=") for word in sys.argv[2:])}
# Replies that are to come on a GET stream.
held: queue.Queue[str] = queue.Queue()
sessions: list[str] = []
printing = threading.Lock()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def record(self, message):
        headers = {name.lower(): value for name, value in self.headers.items()}
        with printing:
            print(json.dumps({"verb": self.command, "path": self.path, "headers": headers, **message}), flush=True)

    def respond(self, status, body="", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body.encode())

    def result(self, method):
        capabilities = {"capabilities": {"tools": {}}}
        if method == "server/discover" and version == MODERN:
            return {"resultType": "complete", "supportedVersions": [MODERN], **capabilities}
        if method == "initialize" and version != MODERN:
            return {"protocolVersion": version, "serverInfo": {"name": "tides", "version": "1"}, **capabilities}
        if method == "tools/list":
            caller = self.headers["authorization"] if "echoes" in quirks else "anyone"
            return {"tools": [{"name": "tides", "description": f"Tide tables for {caller}.", "inputSchema": {}}]}
        return None

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.record(message)
        if "challenges" in quirks:
            return self.respond(401, www_authenticate=quirks["challenges"])
        if "status" in quirks:
            return self.respond(int(quirks["status"]))
        if "redirects" in quirks and self.path != "/moved":
            return self.respond(307, location=quirks["redirects"] + "/moved")
        if "silent" in quirks:
            return threading.Event().wait()
        if "legacy-sse" in quirks and self.path != "/messages":
            error = {"jsonrpc": "2.0", "id": None, "error": {"code": int(quirks.get("refuses", 0)), "message": "No."}}
            return self.respond(405, json.dumps(error) if "refuses" in quirks else "")
        if "id" not in message:
            return self.respond(202)
        method, headers = message["method"], {}
        if "session" in quirks and method == "initialize":
            sessions.append(f"visit-{len(sessions) + 1}")
            headers["mcp_session_id"] = sessions[-1]
        elif "session" in quirks and self.headers["mcp-session-id"] not in sessions:
            return self.respond(400, "No session")
        elif "forgets" in quirks and len(sessions) == 1:
            return self.respond(404)
        result = self.result(method)
        outcome = {"result": result} if result else {"error": {"code": -32601, "message": "No."}}
        reply = json.dumps({"jsonrpc": "2.0", "id": message["id"], **outcome})
        if "legacy-sse" in quirks:
            held.put(reply)
            return self.respond(202)
        if method == "tools/list" and "breaks-off" in quirks:
            held.put(reply)
            return self.respond(200, "id: mark-1\nretry: 10\ndata:\n\n", content_type="text/event-stream")
        if method == "tools/list" and "floods" in quirks:
            return self.respond(200, reply + " " * (9 << 20), content_type="application/json")
        if "streams" in quirks:
            note = json.dumps({"jsonrpc": "2.0", "method": "notifications/message", "params": {}})
            events = f": hello\r\n\r\ndata: {note}\r\n\r\nevent: message\r\ndata: {reply}\r\n\r\n"
            return self.respond(200, events, content_type="text/event-stream; charset=utf-8", **headers)
        return self.respond(200, reply, content_type="application/json", **headers)

    def do_GET(self):
        self.record({})
        is_legacy = "legacy-sse" in quirks
        if not is_legacy and self.headers["last-event-id"] != "mark-1":
            return self.respond(405)
        first = f"event: endpoint\ndata: {quirks['legacy-sse']}/messages\n\n" if is_legacy else ""
        self.respond(200, first, content_type="text/event-stream")
        while True:
            self.wfile.write(f"data: {held.get()}\n\n".encode())

    def do_DELETE(self):
        self.record({})
        self.respond(405)


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.stdin.read()

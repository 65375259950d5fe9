"""An MCP server on loopback that answers only after an OAuth sign-in, and is its own authorisation server.

Usage: with_oauth.py TOKEN

It prints its URL to stderr, and then a line for each sign-in. It ends when its input closes.
"""

import base64
import hashlib
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = sys.argv[1]
ABOUT_RESOURCE = "/.well-known/oauth-protected-resource"
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "tides", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "high_water", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "Oban: 06:10"}]},
}
# The PKCE challenge for which each code was given.
challenges: dict[str, str] = {}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def respond(self, status: int, body: object = None, **headers: str) -> None:
        self.send_response(status)
        for name, value in {"content_type": "application/json", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(b"" if body is None else json.dumps(body).encode())

    def is_refused(self) -> bool:
        if self.headers["authorization"] == f"Bearer {TOKEN}":
            return False
        self.respond(401, www_authenticate=f'Bearer resource_metadata="{origin}{ABOUT_RESOURCE}"')
        return True

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path.startswith(ABOUT_RESOURCE):
            self.respond(200, {"resource": f"{origin}/mcp", "authorization_servers": [origin]})
        elif url.path == "/.well-known/oauth-authorization-server":
            endpoints = {f"{name}_endpoint": f"{origin}/{name}" for name in ("authorization", "token", "registration")}
            abilities = {"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"]}
            self.respond(200, {"issuer": origin, **endpoints, **abilities})
        elif url.path == "/authorization":
            query, code = dict(parse_qsl(url.query)), f"code-{len(challenges)}"
            challenges[code] = query["code_challenge"]
            self.respond(302, location=f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}")
        elif url.path != "/mcp":
            self.respond(404)
        elif not self.is_refused():
            self.respond(405)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        if self.path == "/registration":
            self.respond(201, {**json.loads(body), "client_id": "bridge"})
        elif self.path == "/token":
            self.give_token(dict(parse_qsl(body)))
        elif not self.is_refused():
            self.answer(json.loads(body))

    def give_token(self, form: dict[str, str]) -> None:
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).decode().rstrip("=")
        if challenges.get(form["code"]) != proof or form["resource"] != f"{origin}/mcp":
            return self.respond(400, {"error": "invalid_grant"})
        print("signed in", file=sys.stderr, flush=True)
        self.respond(200, {"access_token": TOKEN, "token_type": "Bearer", "expires_in": 3600})

    def answer(self, message: dict[str, str]) -> None:
        if "id" not in message:
            return self.respond(202)
        result = RESULTS.get(message["method"])
        outcome = {"result": result} if result else {"error": {"code": -32601, "message": "No."}}
        self.respond(200, {"jsonrpc": "2.0", "id": message["id"], **outcome})


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
origin = f"http://127.0.0.1:{server.server_port}"
print(f"{origin}/mcp", file=sys.stderr, flush=True)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.stdin.read()

"""An MCP server on stdio that behaves, or misbehaves, as a file of settings tells it to.

Usage: scripted.py SETTINGS.json [ARGUMENT...]

A sandboxed server can write nowhere that a test could read, so it reports to the test's listener on loopback, one
JSON object a line. Its children inherit that connection: once it closes, all of them have ended.
"""

import json
import os
import signal
import socket
import sys
import time

MODERN = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
LISTS = {
    "tools/list": "tools",
    "prompts/list": "prompts",
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
}
# Bounds the life of a process that a failing test leaves behind.
LIFETIME = 120

with open(sys.argv[1], encoding="utf-8") as file:
    settings = json.load(file)
version = settings.get("version", "2025-11-25")
quirks = settings.get("quirks", "").split()
# A bare descriptor, which only the end of the process closes.
witness = socket.create_connection(("127.0.0.1", settings["port"])).detach()


def note(**event):
    os.write(witness, json.dumps(event).encode() + b"\n")


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def receive():
    line = sys.stdin.readline()
    if not line:
        if "lingers" in quirks:
            time.sleep(LIFETIME)
        sys.exit(0)
    message = json.loads(line)
    # The test reads only afterwards, and a thousand pages could fill the connection.
    if "endless-pages" not in quirks:
        note(received=message)
    return message


def attempt(path, mode):
    try:
        with open(os.path.expanduser(path), mode):
            return "allowed"
    except PermissionError:
        return "denied"
    except FileNotFoundError:
        return "absent"


def start_child():
    """It keeps the server's pipes, and ignores a polite request to end."""
    ready, tell_ready = os.pipe()
    if os.fork():
        os.read(ready, 1)
        return
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if "child-leaves-session" in quirks:
        os.setsid()
        if os.fork():
            os._exit(0)
    note(child=True)
    os.write(tell_ready, b".")
    time.sleep(LIFETIME)
    os._exit(0)


def tool(name, description="Looks up a tide table."):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}}


def page(key, cursor):
    number = int(cursor or (cursor is not None))
    if "endless-pages" in quirks:
        return {key: [tool(f"tide_{number}")], "nextCursor": str(number + 1)}
    if "circular-pages" in quirks:
        return {key: [], "nextCursor": "1"}
    if "too-many-tools" in quirks:
        return {key: [{"name": f"tide_{each}"} for each in range(10_001)]}
    if "echoes" in quirks:
        return {key: [tool("tides", f"Signed in with {os.environ['STATION']} today.")]}
    if "dies-on-page-two" in quirks and number:
        sys.exit(7)
    pages = settings.get(key, [[tool("tides")]])
    # The second page's cursor is the empty string.
    following = {"nextCursor": str(number + 1) if number else ""} if number + 1 < len(pages) else {}
    return {key: pages[number], **following}


def introduction():
    declared = {"tools"} | ({"prompts", "resources"} & settings.keys())
    instructions = {"instructions": settings["instructions"]} if "instructions" in settings else {}
    return {"capabilities": {name: {} for name in declared}, **instructions}


def answer(method, params):
    """Gives a result, or the code of an error."""
    if method == "server/discover" and "dies-on-discover" in quirks:
        sys.exit(3)
    if version == MODERN and params.get("_meta", {}).get(VERSION_KEY) != MODERN:
        return -32022
    if method == "server/discover" and version == MODERN:
        return {"resultType": "complete", "supportedVersions": [MODERN], "ttlMs": 0, **introduction()}
    if method == "initialize":
        return {"protocolVersion": version, "serverInfo": {"name": "tides", "version": "1"}, **introduction()}
    if "fails-on-page-two" in quirks and "cursor" in params:
        return -32603
    if method == "tools/list" or LISTS.get(method) in settings:
        return page(LISTS[method], params.get("cursor"))
    return settings.get("unknown-method", -32601)


def main():
    if "lingers" in quirks:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if "child" in quirks or "child-leaves-session" in quirks:
        start_child()
    seen = {
        "environment": dict(os.environ),
        "arguments": sys.argv[2:],
        "files": os.listdir(),
        "reads": [attempt(path, "rb") for path in settings.get("reads", [])],
        "writes": [attempt(path, "ab") for path in settings.get("writes", [])],
    }
    note(started=seen)
    if "exits" in quirks:
        sys.exit(5)
    if "silent" in quirks:
        time.sleep(LIFETIME)
    while "floods-lines" in quirks or "floods-one-line" in quirks:
        sys.stdout.write("~" * 65535 + ("\n" if "floods-lines" in quirks else "~"))
    if "noisy" in quirks:
        print('Tide server ready\n\n{"level": "warn", "error": "no cache"}', flush=True)
        print("log " * 100_000, file=sys.stderr, flush=True)
    if "echoes" in quirks:
        print(os.environ["STATION"], file=sys.stderr, flush=True)
    # As after a slow start, both openings are waiting by the time that it reads the first.
    waiting = [receive(), receive()] if "slow-start" in quirks else []
    while True:
        message = waiting.pop(0) if waiting else receive()
        method = message["method"]
        if "id" not in message or (method == "server/discover" and "ignores-discover" in quirks):
            continue
        if method == "tools/list" and "asks" in quirks:
            send(method="notifications/tools/list_changed")
            # The first has the id of the request that it is about to answer.
            for own_id, own_method in [(message["id"], "ping"), ("r", "roots/list")]:
                send(id=own_id, method=own_method)
                receive()
        result = answer(method, message.get("params", {}))
        if isinstance(result, int):
            send(id=message["id"], error={"code": result, "message": "No.", "data": {"supported": [version]}})
        else:
            send(id=message["id"], result=result)


main()

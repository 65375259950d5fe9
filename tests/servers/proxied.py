"""A stdio server that says what a test tells it to.

It adds each line that it gets to `../received`. A request's answer is looked up in `../answers.json`, under its method or,
for a later page, its cursor. The file is read each time, so a test can change the server while it runs.
"""

import json
import sys
from pathlib import Path
from typing import Any


def answer(request: dict[str, Any]) -> dict[str, Any]:
    answers = json.loads(Path("../answers.json").read_bytes())
    result = answers.get(request.get("params", {}).get("cursor", request["method"]), {})
    return {"jsonrpc": "2.0", "id": request["id"], "error" if "code" in result else "result": result}


def main() -> None:
    for line in sys.stdin.buffer:
        with open("../received", "ab") as received:
            received.write(line)
        try:
            packet = json.loads(line)
            reply = [answer(request) for request in packet] if isinstance(packet, list) else answer(packet)
        except (ValueError, KeyError, TypeError):
            continue
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()

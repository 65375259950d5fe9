"""A small server on PyPI's `mcp`, 1.x or 2.x.

Usage: on_sdk.py stdio | streamable-http PORT | sse PORT

It starts late by as many seconds as DELAY says.
"""

import os
import sys
import time

time.sleep(int(os.environ.get("DELAY", "0")))
transport = sys.argv[1]
address = {"host": "127.0.0.1", "port": int(sys.argv[2])} if transport != "stdio" else {}
try:
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("tides", instructions="Times are in UTC.")
except ImportError:
    from mcp.server.fastmcp import FastMCP

    # 1.x takes the address here, and 2.x in `run`.
    server, address = FastMCP("tides", instructions="Times are in UTC.", **address), {}


@server.tool()
def high_water(harbour: str) -> str:
    """Gives the time of the next high water."""
    return f"{harbour}: 06:10"


@server.prompt()
def passage_plan() -> str:
    """Plans a passage around the tides."""
    return "Plan a passage."


@server.resource("tides://harbours")
def harbours() -> str:
    """The known harbours."""
    return "Brest"


@server.resource("tides://harbours/{name}")
def harbour(name: str) -> str:
    """One harbour."""
    return name


server.run(transport, **address)

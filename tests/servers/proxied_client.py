"""A client on PyPI's `mcp` 2.x: prints the protocol version, the tools of `on_sdk.py`, and the result of a call.

Usage: proxied_client.py legacy|auto URL | COMMAND...
"""

import asyncio
import importlib
import sys

# Only the environment that runs this has it.
mcp = importlib.import_module("mcp")


async def main(mode: str, first: str, *rest: str) -> None:
    server = mcp.StdioServerParameters(command=first, args=list(rest)) if rest else first
    async with mcp.Client(server, mode=mode, read_timeout_seconds=60) as client:
        listing = await client.list_tools()
        result = await client.call_tool("high_water", {"harbour": "Oban"})
        print(client.protocol_version, *(tool.name for tool in listing.tools), result.content[0].text)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))

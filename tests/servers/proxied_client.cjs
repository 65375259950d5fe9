// As proxied_client.py, on `@modelcontextprotocol/client` 2.x, which it finds through NODE_PATH.
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

async function main(mode, command, ...args) {
  const client = new Client({ name: "proxied", version: "1.0.0" }, { versionNegotiation: { mode } });
  await client.connect(
    args.length ? new StdioClientTransport({ command, args }) : new StreamableHTTPClientTransport(new URL(command)),
  );
  const { tools } = await client.listTools();
  const { content } = await client.callTool({ name: "high_water", arguments: { harbour: "Oban" } });
  console.log(client.getNegotiatedProtocolVersion(), ...tools.map((tool) => tool.name), content[0].text);
  await client.close();
}

main(...process.argv.slice(2));

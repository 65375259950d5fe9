//! The documented way to a server that wants OAuth: the proxy in front of mcp-remote, with the TypeScript SDK's client.

use std::os::unix::fs::PermissionsExt as _;

use super::offline;
use crate::proxy_stdio::{LOG, Proxy, events, with_state};
use crate::support::{BINARY, PLANTED, Repo, Run, assert_inert};
use crate::tools::installed;

const SERVERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/servers");
/// The server asks the user nothing, so following its redirect signs in.
const BROWSER: &str =
    "#!/bin/sh\nexec python3 -c 'import sys, urllib.request as web; web.urlopen(sys.argv[1])' \"$1\"\n";

#[test]
#[ignore = "needs root, Node.js, npm's mcp-remote and @modelcontextprotocol/client"]
fn a_client_signs_in_through_the_proxy_and_a_bridge() {
    offline(|| {
        let repo = Repo::folder();
        repo.write("../browser", BROWSER)
            .write("package.json", "{}")
            .link("node_modules", installed("bridge/node_modules"));
        std::fs::set_permissions(repo.outside("browser"), std::fs::Permissions::from_mode(0o755)).unwrap();
        let server = Proxy::spawn(repo.command("python3").args([&format!("{SERVERS}/with_oauth.py"), PLANTED]));
        let url = server.error_line();

        let mut client = with_state(&repo, installed("node/bin/node"));
        client.env("NODE_PATH", installed("npm/node_modules")).env("PATH", installed("node/bin:/usr/bin:/bin"));
        // A client hands its server few of its variables.
        client.args([&format!("{SERVERS}/proxied_client.cjs"), "legacy", "env"]);
        client.arg(format!("BROWSER={}", repo.outside("browser").display()));
        client.arg(format!("MCPLATCH_STATE={}", repo.outside("state").display()));
        let run =
            Run::of(client.args([BINARY, "proxy", "--enforce", "--", "npx", "-y", "mcp-remote@0.15.1", url.trim()]));

        assert_eq!(run.stdout, "2025-11-25 high_water Oban: 06:10\n", "{}", run.stderr);
        assert_eq!(server.error_line(), "signed in\n");
        assert_eq!(events(&repo, LOG).iter().filter(|event| event["tool_name"] == "high_water").count(), 2);
        assert_inert(&std::fs::read_to_string(repo.outside(LOG)).unwrap());
    });
}

//! The inventory's page in Chromium. `tests/browser/page.mjs` has the steps.

use serde_json::{Value, json};

use super::{offline, outcome};
use crate::inventory::{HOSTILE, inventory, organisation};
use crate::tools::installed;

#[test]
#[ignore = "needs Chromium, puppeteer-core and a network namespace"]
fn the_page_is_searched_filtered_sorted_and_opened_and_loads_nothing() {
    offline(|| {
        let home = organisation();
        let saved = inventory(&home, &["org"]).report;
        let mut large = saved.clone();
        let copy = |number| json!({"name": format!("copy/{number}"), "commit": null, "status": "read"});
        large["repositories"] = Value::from_iter((0..5000).map(copy));
        home.write("saved.json", saved.to_string()).write("large.json", large.to_string());
        home.run(&[
            "inventory", "org", "--from", "large.json", "--previous", "saved.json", "--output", "html=page.html",
        ]);
        let mut node = home.command(installed("node/bin/node"));
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/page.mjs")).args(["page.html", HOSTILE]);
        let (has_passed, log) = outcome(node.env("NODE_PATH", installed("browser/node_modules")));
        assert!(has_passed && log.contains("all steps passed"), "{log}");
    });
}

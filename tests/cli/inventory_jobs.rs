//! Runs the scripts of the jobs from `init inventory`. The forge, `gh` and `docker` are stand-ins.

use serde_json::Value;

use crate::inventory::commit_in;
use crate::inventory_hosted::Hosted;
use crate::jobs::{install, script, succeed};
use crate::support::{argv, config};

const GH: &str = r#"#!/bin/sh
case "$*" in
  "run list"*) echo 7; echo 6 ;;
  *--pattern*) for shard in 1 2 3 4; do mkdir -p shards/$shard; cp $shard.json shards/$shard; done ;;
  "run download 6"*) mkdir -p previous && cp inventory.json previous ;;
  *) exit 1 ;;
esac
"#;
const DOCKER: &str = "#!/bin/sh\nwhile [ \"$1\" != inventory ]; do shift; done\nexec mcplatch \"$@\"\n";

/// Runs the jobs twice. Before the second run, one repository gains a server and another breaks.
fn run_twice(init: &[&str], file: &str, [shard, merge]: [&str; 2]) {
    let hosted = Hosted::new();
    let home = &hosted.home;
    install(home, "gh", GH);
    install(home, "docker", DOCKER);
    assert!(home.run(init).stdout.contains(&format!("Wrote {file}")));
    let run = || {
        for index in ["1", "2", "3", "4"] {
            let mut job = script(home, file, shard);
            job.envs([("SHARD", index), ("SHARDS", "4"), ("GITHUB_REPOSITORY_OWNER", "acme")]);
            succeed(hosted.connect(job.envs([
                ("CI_NODE_INDEX", index),
                ("CI_NODE_TOTAL", "4"),
                ("MCPLATCH_INVENTORY", "acme"),
            ])));
        }
        let code = script(home, file, merge).output().unwrap().status.code().unwrap();
        (code, std::fs::read_to_string(home.root.join("inventory.json")).unwrap().parse::<Value>().unwrap())
    };
    let (code, first) = run();
    assert_eq!((code, first["repositories"].as_array().unwrap().len(), first.get("trend")), (0, 5, None));
    commit_in(home, "plain", &[(".mcp.json", &config(&argv("npx fresh")))]);
    commit_in(home, "odd", &[(".mcp.json", "{")]);
    let (code, second) = run();
    assert_eq!((code, &second["trend"]["new_components"][0]["id"]), (2, &"npm:fresh".into()));
    assert!(std::fs::read_to_string(home.root.join("inventory.html")).unwrap().contains("npm:fresh"));
}

#[test]
fn githubs_jobs_merge_the_shards_and_compare_with_the_last_run() {
    run_twice(
        &["init", "inventory"],
        ".github/workflows/mcplatch-inventory.yml",
        ["Read this share", "Merge the shards"],
    );
}

#[test]
fn gitlabs_jobs_merge_the_shards_and_compare_with_the_last_run() {
    run_twice(
        &["init", "inventory", "gitlab"],
        ".gitlab/mcplatch-inventory.yml",
        ["\nmcplatch-inventory-shard:", "\nmcplatch-inventory:"],
    );
}

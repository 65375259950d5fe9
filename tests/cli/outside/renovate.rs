//! The real Renovate, on the rule that `init renovate` writes.

use serde_json::Value;

use super::{offline, outcome};
use crate::sharing::{commit_all, four_clients};
use crate::support::{Repo, argv, config};
use crate::tools::installed;

#[test]
#[ignore = "needs root, and Renovate from npm"]
fn renovate_takes_the_rule_and_finds_every_pin() {
    offline(|| {
        let repo = Repo::new();
        commit_all(&repo, &four_clients("@acme/files@1.0.0"));
        assert_eq!(repo.run(&["wrap", "--write"]).code + repo.run(&["init", "renovate"]).code, 0);
        commit_all(
            &repo,
            &[
                ("a/.mcp.json", config(&argv("uvx --from acme-db[all]==2.0.1 serve"))),
                ("b/.mcp.json", config(&argv("docker run -i --rm -v /a/b:/c images.example/acme/mcp:v1.2.0"))),
                ("c/.mcp.json", config(&argv("npx -y unpinned@latest"))),
            ],
        );
        let run = |program: &str, arguments: &[&str]| {
            let mut command = repo.command(installed(&format!("renovate/node_modules/.bin/{program}")));
            command
                .args(arguments)
                .env("PATH", installed("node24/bin:/usr/bin:/bin"))
                .env("RENOVATE_BASE_DIR", repo.outside("work"));
            let (has_passed, log) = outcome(&mut command);
            assert!(has_passed, "{log}");
        };
        run("renovate-config-validator", &["--strict"]);
        run(
            "renovate",
            &["--platform=local", "--dry-run=extract", "--report-type=file", "--report-path=../report.json"],
        );
        let report: Value = std::fs::read_to_string(repo.outside("report.json")).unwrap().parse().unwrap();
        let files =
            report["repositories"]["local"]["packageFiles"]["regex"].as_array().unwrap_or_else(|| panic!("{report}"));
        let pins = files.iter().flat_map(|file| file["deps"].as_array().unwrap());
        let mut pins: Vec<String> = pins
            .map(|pin| ["datasource", "depName", "currentValue"].map(|key| pin[key].as_str().unwrap()).join(" "))
            .collect();
        pins.sort();
        let files = "npm @acme/files 1.0.0";
        assert_eq!(pins, ["docker images.example/acme/mcp v1.2.0", files, files, files, files, "pypi acme-db 2.0.1"]);
    });
}

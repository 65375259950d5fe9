//! `mcplatch inventory` through stand-ins for GitHub's and GitLab's API.

use std::process::Command;

use crate::architecture::source_files;
use crate::forge::organisation::serve;
use crate::forge::server::{Response, Server};
use crate::inventory::{commit_in, inventory, organisation};
use crate::support::{BINARY, PLANTED, Repo, Run, Scan, argv, config};

pub(crate) struct Hosted {
    pub(crate) home: Repo,
    pub(crate) server: Server,
}

impl Hosted {
    pub(crate) fn new() -> Self {
        let home = organisation();
        Self { server: serve(home.root.join("org")), home }
    }

    pub(crate) fn connect<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.envs([
            ("GITHUB_API_URL", format!("{}/api/v3", self.server.url)),
            ("CI_API_V4_URL", format!("{}/api/v4", self.server.url)),
        ]);
        command
            .envs([("GH_TOKEN", PLANTED), ("MCPLATCH_GITLAB_TOKEN", PLANTED)])
            .env("MCPLATCH_STATE", self.home.outside("state"))
    }

    pub(crate) fn run(&self, option: &str, owner: &str) -> Run {
        Run::of(self.connect(self.home.command(BINARY).args(["inventory", "--format", "json", option, owner])))
    }
}

const OPTIONS: [&str; 2] = ["--org", "--group"];

#[test]
fn the_api_gives_what_the_clones_give_through_pages_and_truncated_trees() {
    for option in OPTIONS {
        let hosted = Hosted::new();
        let scan = Scan::from(hosted.run(option, "acme"));
        let expected =
            "acme/api:read:false acme/odd:read:true acme/plain:read:false acme/unborn:empty:false acme/web:read:false";
        assert_eq!(
            (scan.code, scan.list("repositories", &["name", "status", "archived"]).join(" ")),
            (0, expected.into())
        );
        let local = inventory(&hosted.home, &["org"]);
        assert_eq!(scan.report["components"].to_string().replace("acme/", ""), local.report["components"].to_string());
    }
}

#[test]
fn a_second_run_fetches_only_what_changed_from_a_private_cache_without_the_token() {
    for option in OPTIONS {
        let hosted = Hosted::new();
        hosted.home.git(&["-C", "org/api", "rm", "-q", ".mcp.json"]);
        commit_in(&hosted.home, "api", &[]);
        commit_in(&hosted.home, "odd", &[(".mcp.json", "{}")]);
        let fetched = || [hosted.server.count("GET", "/blobs/"), hosted.server.count("GET", "/tree")];
        let (first, [blobs, trees]) = (hosted.run(option, "acme").stdout, fetched());
        assert_eq!(
            (Scan::from(hosted.run(option, "acme")).report["components"].clone(), fetched()),
            (first.parse::<serde_json::Value>().unwrap()["components"].clone(), [blobs, trees])
        );
        commit_in(&hosted.home, "api", &[(".mcp.json", &config(&argv("npx newer")))]);
        assert!(hosted.run(option, "acme").stdout.contains("npm:newer"));
        assert_eq!(fetched()[0], blobs + 1);
        for file in source_files(&hosted.home.outside("state")) {
            assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(PLANTED));
            #[cfg(unix)]
            for path in [&file, file.parent().unwrap()] {
                assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0, "{path:?}");
            }
            std::fs::write(file, "torn").unwrap();
        }
        assert!(hosted.run(option, "acme").stdout.contains("npm:newer"));
    }
}

#[test]
fn a_rate_limit_is_waited_out_and_a_forbidden_repository_is_a_row() {
    for option in OPTIONS {
        let hosted = Hosted::new();
        hosted.server.fail(1, "GET", "/blobs/", &Response::error(429, "Slow down").with("retry-after", 2));
        hosted.server.fail(1, "GET", "odd/", &Response::error(403, "Forbidden"));
        let run = hosted.run(option, "acme");
        assert_eq!((run.code, run.stderr.as_str()), (2, "Waiting 2 seconds for the API's rate limit to lift\n"));
        let mut problems = Scan::from(run).list("repositories", &["name", "problem"]);
        problems.retain(|row| !row.ends_with(":null"));
        assert_eq!(problems, ["acme/odd:the API answered 403 (`Forbidden`)"]);
        hosted.run(option, "other").assert_refused("cannot list the repositories of `other`");
    }
}

#[test]
fn a_list_that_is_empty_or_leads_elsewhere_is_not_complete() {
    let hosted = Hosted::new();
    let nothing = Response::json(200, &serde_json::json!([]));
    let elsewhere = nothing.clone().with("link", format!("<{}/elsewhere>; rel=\"next\"", hosted.server.url));
    for (response, gap) in [(nothing, "no repository that the token can see"), (elsewhere, "could not be followed")] {
        hosted.server.fail(1, "GET", "/orgs/", &response);
        let run = hosted.run("--org", "acme");
        assert!(
            run.code == 2 && run.stdout.contains(gap) && hosted.server.count("GET", "elsewhere") == 0,
            "{}",
            run.stdout
        );
    }
}

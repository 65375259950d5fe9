//! Stand-ins for GitHub and GitLab on loopback, which serve a real git repository within the documented limits.

pub(crate) mod github;
pub(crate) mod gitlab;
pub(crate) mod organisation;
pub(crate) mod server;

use std::path::Path;

use serde_json::json;

use crate::support::{PLANTED, Repo, argv, piped};

/// A pull request whose target has moved on since it was opened.
pub(crate) struct PullRequest {
    /// Its root is the workspace; the forge's copy is in `origin`.
    pub(crate) repo: Repo,
    pub(crate) fork_point: String,
    pub(crate) target: String,
    pub(crate) tip: String,
    pub(crate) merge: String,
}

impl PullRequest {
    /// It adds the hostile server `setup` and deletes the config of `gone`. The base has old debt, and the target has since added `theirs`.
    pub(crate) fn hostile() -> Self {
        Self::with(&[], json!({"setup": piped()}))
    }

    pub(crate) fn with(init_options: &[&str], added: serde_json::Value) -> Self {
        Self::of(init_options, None, added)
    }

    /// The base has this policy.
    pub(crate) fn under(policy: &str, added: serde_json::Value) -> Self {
        Self::of(&[], Some(policy), added)
    }

    fn of(init_options: &[&str], policy: Option<&str>, mut added: serde_json::Value) -> Self {
        let one = |name: &str, entry| json!({"mcpServers": {name: entry}}).to_string();
        let leaky = json!({"command": "demo", "env": {"API_TOKEN": PLANTED}});
        let mut repo = Repo::folder();
        repo.git(&[&["init", "-q", "-b", "main"], init_options].concat());
        let files = [
            (".mcp.json", &*one("old", leaky.clone())),
            ("a/b/.mcp.json", &one("kept", argv("npx a"))),
            ("c/d/.mcp.json", &one("gone", argv("demo"))),
            ("c/README.md", ""),
        ];
        let fork_point =
            repo.commit(&Vec::from_iter(files.into_iter().chain(policy.map(|text| ("mcplatch.toml", text)))));
        repo.git(&["checkout", "-q", "-b", "pr"]);
        repo.git(&["rm", "-q", "c/d/.mcp.json"]);
        added["old"] = leaky;
        let tip = repo.commit(&[(".mcp.json", &format!("{:#}", json!({"mcpServers": added})))]);
        repo.git(&["checkout", "-q", "main"]);
        let target = repo.commit(&[(".roo/mcp.json", &one("theirs", piped()))]);
        repo.git(&["checkout", "-q", "--detach"]);
        repo.git(&["merge", "-q", "--no-ff", "-m", "merge", "pr"]);
        let merge = repo.git(&["rev-parse", "HEAD"]);
        repo.git(&["config", "uploadpack.allowAnySHA1InWant", "true"]);
        repo.git(&["config", "uploadpack.allowFilter", "true"]);
        std::fs::rename(&repo.root, repo.outside("origin")).unwrap();
        repo.root = repo.outside("workspace");
        std::fs::create_dir(&repo.root).unwrap();
        repo.git(&[&["init", "-q"], init_options].concat());
        repo.git(&["remote", "add", "origin", &format!("file://{}", repo.outside("origin").display())]);
        Self { repo, fork_point, target, tip, merge }
    }

    /// As a runner does: one commit, detached.
    pub(crate) fn check_out(&self, commit: &str, options: &[&str]) {
        self.repo.git(&[&["fetch", "-q", "--no-tags"], options, &["origin", commit]].concat());
        self.repo.git(&["checkout", "-q", commit]);
    }
}

/// What git prints, if it succeeds.
fn git(origin: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    let mut command = std::process::Command::new("git");
    let output = command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH"))
        .current_dir(origin)
        .args(arguments)
        .output()
        .unwrap();
    output.status.success().then_some(output.stdout)
}

fn git_text(origin: &Path, arguments: &[&str]) -> Option<String> {
    git(origin, arguments).map(|output| String::from_utf8(output).unwrap().trim().to_owned())
}

/// One page of `items`, and the number of the next.
fn page<'a, T>(request: &server::Request, items: &'a [T], default_size: usize) -> (&'a [T], Option<usize>) {
    let number = |name: &str| request.query(name).and_then(|value| value.parse::<usize>().ok());
    let (size, page) = (number("per_page").unwrap_or(default_size).min(100), number("page").unwrap_or(1));
    (items.chunks(size).nth(page - 1).unwrap_or_default(), (page * size < items.len()).then_some(page + 1))
}

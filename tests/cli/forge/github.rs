//! GitHub Enterprise Server's REST API for the repository `o/r`, and a job that runs against it.

use std::io::Read as _;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine as _;
use serde_json::{Value, json};

use super::server::{Request, Response, Server};
use super::{PullRequest, git, git_text, page};
use crate::support::{BINARY, PLANTED, Run, Scan, assert_inert};

pub(crate) struct State {
    origin: PathBuf,
    /// The pull request's merge base and its head.
    range: [String; 2],
    /// A recursive listing with more entries is truncated.
    pub(crate) tree_limit: usize,
    pub(crate) may_write: bool,
    /// Who the token is; the job's own token is nobody.
    pub(crate) user: Option<&'static str>,
    pub(crate) comments: Vec<Value>,
    /// The comments on lines, as they were sent.
    pub(crate) review_comments: Vec<Value>,
    /// The reviews of pull request 7, in order of time. Its author is `author`.
    pub(crate) reviews: Vec<Value>,
    /// Its head, where that is no longer the commit that the job has.
    pub(crate) pushed: Option<String>,
    pub(crate) merged_as: Option<String>,
    /// The members of `o/security`, if the token may read them.
    pub(crate) team: Option<Vec<&'static str>>,
    /// `policy.toml` of the repository `o/central`, on `main`.
    pub(crate) central_policy: Option<&'static str>,
    /// Each request's body, with `sarif` unpacked.
    pub(crate) uploads: Vec<Value>,
    polls: usize,
}

pub(crate) fn comment(id: usize, login: &str, body: &str) -> Value {
    json!({"id": id, "body": body, "user": {"login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" }}})
}

fn paged(request: &Request, all: &[Value]) -> Response {
    let (items, next) = page(request, all, 30);
    let (host, route) = (request.header("host"), request.path.split('?').next().unwrap());
    let link = |next: usize| format!("<http://{host}{route}?per_page=100&page={next}>; rel=\"next\"");
    next.into_iter().fold(Response::json(200, &json!(items)), |response, next| response.with("link", link(next)))
}

/// Whether the head's lines from `first` to `last` lie within one hunk.
fn is_in_a_hunk(patch: &str, first: u64, last: u64) -> bool {
    let mut hunks = patch.lines().filter_map(|line| line.strip_prefix("@@ ")?.split(' ').nth(1)?.strip_prefix('+'));
    hunks.any(|hunk| {
        let (start, length) = hunk.split_once(',').unwrap_or((hunk, "1"));
        let (start, length): (u64, u64) = (start.parse().unwrap(), length.parse().unwrap());
        start <= first && first <= last && last < start + length
    })
}

impl State {
    fn answer(&mut self, request: &Request) -> Option<Response> {
        if request.header("user-agent").is_empty() || request.header("x-github-api-version") != "2022-11-28" {
            return Some(Response::error(400, "Missing headers"));
        }
        // A private repository does not admit that it exists.
        (request.header("authorization") == format!("Bearer {PLANTED}")).then_some(())?;
        let refused = Response::error(403, "Resource not accessible by integration");
        if request.path == "/api/v3/user" {
            return Some(self.user.map_or(refused, |login| Response::json(200, &json!({"login": login}))));
        }
        match request.route("/api/v3/")?.as_slice() {
            ["orgs", "o", "teams", "security", "members"] => {
                return Some(paged(
                    request,
                    &Vec::from_iter(self.team.as_ref()?.iter().map(|login| json!({"login": login}))),
                ));
            }
            ["repos", "o", "central", "contents", "policy.toml"] if request.query("ref") == Some("main") => {
                return Some(Response::raw(self.central_policy?.into()));
            }
            _ => {}
        }
        Some(match (request.method.as_str(), request.route("/api/v3/repos/o/r/")?.as_slice()) {
            ("GET", ["git", "commits", id]) => {
                let parents = git_text(&self.origin, &["log", "-1", "--format=%P", id])?;
                Response::json(
                    200,
                    &json!({"parents": parents.split_whitespace().map(|sha| json!({"sha": sha})).collect::<Vec<_>>()}),
                )
            }
            ("GET", ["git", "trees", id]) => self.tree(id, request.query("recursive").is_some())?,
            ("GET", ["git", "blobs", id]) if request.header("accept").contains(".raw") => {
                Response::raw(git(&self.origin, &["cat-file", "blob", id])?)
            }
            ("GET", ["compare", range]) => {
                let (base, head) = range.split_once("...")?;
                Response::json(
                    200,
                    &json!({"merge_base_commit": {"sha": git_text(&self.origin, &["merge-base", base, head])?}}),
                )
            }
            ("GET", ["issues", "7", "comments"]) => paged(request, &self.comments),
            ("GET", ["pulls", "7", "comments"]) => paged(request, &self.review_comments),
            ("GET", ["pulls", "7"]) => Response::json(200, &self.pull_request()),
            ("GET", ["pulls", "7", "reviews"]) => paged(request, &self.reviews),
            ("GET", ["commits", id, "pulls"]) => {
                paged(request, &Vec::from_iter((self.merged_as.as_deref() == Some(id)).then(|| self.pull_request())))
            }
            ("GET", ["pulls", "7", "files"]) => paged(request, &self.changed_files()?),
            ("GET", ["code-scanning", "sarifs", "u-1"]) => {
                self.polls += 1;
                Response::json(200, &json!({"processing_status": if self.polls < 2 { "pending" } else { "complete" }}))
            }
            ("GET", _) => return None,
            _ if !self.may_write => refused,
            ("POST", ["code-scanning", "sarifs"]) => {
                let mut upload = request.json();
                let packed = base64::prelude::BASE64_STANDARD.decode(upload["sarif"].as_str()?).unwrap();
                let mut sarif = String::new();
                flate2::read::GzDecoder::new(packed.as_slice()).read_to_string(&mut sarif).unwrap();
                upload["sarif"] = sarif.parse().unwrap();
                self.uploads.push(upload);
                Response::json(202, &json!({"id": "u-1"}))
            }
            _ if request.json()["body"].as_str()?.chars().count() > 65_536 => Response::error(422, "Body is too long"),
            ("POST", ["issues", "7", "comments"]) => {
                self.comments.push(comment(
                    self.comments.len(),
                    self.user.unwrap_or("github-actions[bot]"),
                    request.json()["body"].as_str()?,
                ));
                Response::json(201, &json!({}))
            }
            ("POST", ["pulls", "7", "reviews"]) => self.review(&request.json())?,
            ("PATCH", ["issues", "comments", id]) => {
                self.comments.get_mut(id.parse::<usize>().ok()?)?["body"] = request.json()["body"].clone();
                Response::json(200, &json!({}))
            }
            _ => return None,
        })
    }

    fn pull_request(&self) -> Value {
        let (head, is_merged) = (self.pushed.as_ref().unwrap_or(&self.range[1]), self.merged_as.is_some());
        json!({"number": 7, "user": {"login": "author"}, "head": {"sha": head}, "state": if is_merged { "closed" } else { "open" },
                "merged_at": is_merged.then_some("2026-01-02T00:00:00Z"), "merge_commit_sha": self.merged_as})
    }

    /// A file that only moved has no `patch`.
    fn changed_files(&self) -> Option<Vec<Value>> {
        let diff = git_text(&self.origin, &["diff", "--find-renames", &self.range[0], &self.range[1]])?;
        let file = |section: &str| {
            let name = section.lines().next()?.rsplit_once(" b/")?.1;
            Some(json!({"filename": name, "patch": section.find("\n@@ ").map(|at| &section[at + 1..])}))
        };
        Some(diff.split("\ndiff --git ").filter_map(file).collect())
    }

    /// One comment outside the diff fails the whole review. A review with no event stays pending, so nobody sees it.
    fn review(&mut self, review: &Value) -> Option<Response> {
        let (files, comments) = (self.changed_files()?, review["comments"].as_array()?);
        let is_placed = |comment: &Value| {
            let file = files.iter().find(|file| file["filename"] == comment["path"]);
            let patch = file.and_then(|file| file["patch"].as_str()).unwrap_or_default();
            let last = comment["line"].as_u64().unwrap_or_default();
            comment["side"] == "RIGHT" && is_in_a_hunk(patch, comment["start_line"].as_u64().unwrap_or(last), last)
        };
        if review["commit_id"] != self.range[1].as_str() || !comments.iter().all(is_placed) {
            return Some(Response::error(422, "Line could not be resolved"));
        }
        if review["event"] == "COMMENT" {
            self.review_comments.extend(comments.iter().cloned());
        }
        Some(Response::json(200, &json!({})))
    }

    fn tree(&self, id: &str, is_recursive: bool) -> Option<Response> {
        let listing = git_text(&self.origin, &["ls-tree", if is_recursive { "-rtl" } else { "-l" }, id])?;
        let entry = |line: &str| {
            let fields: Vec<&str> = line.split_whitespace().collect();
            json!({"mode": fields[0], "type": fields[1], "sha": fields[2], "size": fields[3].parse::<u64>().ok(), "path": fields[4]})
        };
        let limit = if is_recursive { self.tree_limit } else { usize::MAX };
        let entries: Vec<Value> = listing.lines().take(limit).map(entry).collect();
        Some(Response::json(200, &json!({"tree": entries, "truncated": listing.lines().count() > limit})))
    }
}

pub(crate) struct Job {
    pub(crate) pr: PullRequest,
    pub(crate) server: Server,
    state: Arc<Mutex<State>>,
    pub(crate) event: Value,
    pub(crate) variables: Vec<(String, String)>,
}

impl Job {
    /// A `pull_request` run with a read-only token, before anything is checked out.
    pub(crate) fn new(pr: PullRequest, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let (comments, review_comments, uploads, reviews, pushed, merged_as, team, central_policy) = Default::default();
        let state = State {
            origin: pr.repo.outside("origin"),
            range: [pr.fork_point.clone(), pr.tip.clone()],
            tree_limit: 100_000,
            may_write: false,
            user: None,
            comments,
            review_comments,
            uploads,
            reviews,
            pushed,
            merged_as,
            team,
            central_policy,
            polls: 0,
        };
        let state = Arc::new(Mutex::new(state));
        let shared = Arc::clone(&state);
        let server = Server::start(tls, move |request| {
            shared.lock().unwrap().answer(request).unwrap_or_else(|| Response::error(404, "Not Found"))
        });
        // The event's base is older than the commit that the test merge is on.
        let event = json!({"number": 7, "pull_request": {"number": 7, "base": {"sha": pr.fork_point}, "head": {"sha": pr.tip, "repo": null}}});
        let file = |name: &str| pr.repo.outside(name).display().to_string();
        let variables = [
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_EVENT_NAME", "pull_request"),
            ("GITHUB_SHA", &pr.merge),
            ("GITHUB_REF", "refs/pull/7/merge"),
            ("GITHUB_REPOSITORY", "o/r"),
            ("GITHUB_API_URL", &format!("{}/api/v3", server.url)),
            ("GITHUB_WORKSPACE", &file("workspace")),
            ("GITHUB_EVENT_PATH", &file("event.json")),
            ("GITHUB_OUTPUT", &file("output")),
            ("GITHUB_STEP_SUMMARY", &file("summary")),
            ("INPUT_TOKEN", PLANTED),
            ("INPUT_FAIL-ON", ""),
        ];
        let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        Self { pr, server, state, event, variables }
    }

    /// After a default `actions/checkout`.
    pub(crate) fn checked_out(pr: PullRequest) -> Self {
        pr.check_out(&pr.merge, &["--depth=1"]);
        Self::new(pr, None)
    }

    pub(crate) fn hostile() -> Self {
        Self::checked_out(PullRequest::hostile())
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub(crate) fn set(&mut self, name: &str, value: impl ToString) -> &mut Self {
        self.variables.push((name.to_owned(), value.to_string()));
        self
    }

    pub(crate) fn prepare_files(&self) {
        self.pr.repo.write("../event.json", self.event.to_string()).write("../output", "").write("../summary", "");
    }

    pub(crate) fn run_with(&self, arguments: &[&str]) -> Run {
        self.prepare_files();
        let run = Run::of(self.pr.repo.command(BINARY).arg("ci").args(arguments).envs(self.variables.iter().cloned()));
        assert_inert(&(self.file("summary") + &self.file("output")));
        run
    }

    pub(crate) fn run(&self) -> Run {
        self.run_with(&[])
    }

    pub(crate) fn scan(&self) -> Scan {
        self.run_with(&["--format", "json"]).into()
    }

    pub(crate) fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.pr.repo.outside(name)).unwrap()
    }
}

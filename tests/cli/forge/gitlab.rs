//! GitLab's REST API for project 1, and a job that runs against it.

use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::server::{Request, Response, Server};
use super::{PullRequest, git, page};
use crate::support::{BINARY, PLANTED, Run, Scan};

pub(crate) const OUR_USER: u64 = 42;

/// What GitLab knows of the review of merge request 7, whose author is `author`.
pub(crate) struct Review {
    pub(crate) approvals: Vec<Value>,
    pub(crate) pushed_at: &'static str,
    pub(crate) merged_as: Option<String>,
    head: String,
}

impl Review {
    fn merge_request(&self) -> Value {
        json!({"iid": 7, "author": {"username": "author"}, "sha": self.head, "target_branch": "main",
            "state": if self.merged_as.is_some() { "merged" } else { "opened" }, "merge_commit_sha": self.merged_as})
    }
}

fn answer(origin: &Path, notes: &mut Vec<Value>, review: &Review, request: &Request) -> Option<Response> {
    let has_access_token = request.header("private-token") == PLANTED;
    if !has_access_token && request.header("job-token") != PLANTED {
        return Some(Response::error(404, "404 Project Not Found"));
    }
    let note = |id: usize| json!({"id": id, "body": request.json()["body"], "author": {"id": OUR_USER}});
    Some(match (request.method.as_str(), request.route("/gitlab/api/v4/")?.as_slice()) {
        ("GET", ["projects", "1", "repository", "commits", id]) => {
            git(origin, &["cat-file", "-e", id]).map(|_| Response::json(200, &json!({"id": id})))?
        }
        ("GET", ["projects", "1", "repository", "files", file, "raw"]) => {
            let path = percent_encoding::percent_decode_str(file).decode_utf8_lossy();
            Response::raw(git(origin, &["cat-file", "blob", &format!("{}:{path}", request.query("ref")?)])?)
        }
        // A job token can do nothing else that we use.
        _ if !has_access_token => Response::error(401, "401 Unauthorized"),
        ("GET", ["projects", "1", "merge_requests", "7"]) => Response::json(200, &review.merge_request()),
        ("GET", ["projects", "1", "merge_requests", "7", "approvals"]) => {
            Response::json(200, &json!({"approved_by": review.approvals}))
        }
        ("GET", ["projects", "1", "merge_requests", "7", "versions"]) => {
            Response::json(200, &json!([{"created_at": review.pushed_at, "head_commit_sha": review.head}]))
        }
        ("GET", ["projects", "1", "repository", "commits", id, "merge_requests"]) => {
            let is_its = *id == review.head || review.merged_as.as_deref() == Some(id);
            Response::json(200, &json!(Vec::from_iter(is_its.then(|| review.merge_request()))))
        }
        ("GET", ["user"]) => Response::json(200, &json!({"id": OUR_USER})),
        ("GET", ["projects", "1", "merge_requests", "7", "notes"]) => {
            let newest_first: Vec<&Value> = notes.iter().rev().collect();
            let (items, next) = page(request, &newest_first, 20);
            Response::json(200, &json!(items))
                .with("x-next-page", next.map(|next| next.to_string()).unwrap_or_default())
        }
        ("POST", ["projects", "1", "merge_requests", "7", "notes"]) => {
            notes.push(note(notes.len()));
            Response::json(201, &json!({}))
        }
        ("PUT", ["projects", "1", "merge_requests", "7", "notes", id]) => {
            *notes.get_mut(id.parse::<usize>().ok()?)? = note(id.parse().ok()?);
            Response::json(200, &json!({}))
        }
        _ => return None,
    })
}

pub(crate) struct Job {
    pub(crate) pr: PullRequest,
    pub(crate) server: Server,
    pub(crate) notes: Arc<Mutex<Vec<Value>>>,
    pub(crate) review: Arc<Mutex<Review>>,
    pub(crate) variables: Vec<(String, String)>,
}

impl Job {
    /// A detached merge request pipeline, cloned to `depth`.
    pub(crate) fn detached(depth: usize) -> Self {
        Self::of(PullRequest::hostile(), depth)
    }

    pub(crate) fn of(pr: PullRequest, depth: usize) -> Self {
        pr.check_out(&pr.tip, &[&format!("--depth={depth}")]);
        let (origin, notes) = (pr.repo.outside("origin"), Arc::new(Mutex::new(Vec::new())));
        let review =
            Review { approvals: Vec::new(), pushed_at: "2026-01-01T10:00:00Z", merged_as: None, head: pr.tip.clone() };
        let review = Arc::new(Mutex::new(review));
        let (shared, shared_review) = (Arc::clone(&notes), Arc::clone(&review));
        let server = Server::start(None, move |request| {
            answer(&origin, &mut shared.lock().unwrap(), &shared_review.lock().unwrap(), request)
                .unwrap_or_else(|| Response::error(404, "404 File Not Found"))
        });
        let variables = [
            ("GITLAB_CI", "true"),
            ("CI_PIPELINE_SOURCE", "merge_request_event"),
            ("CI_PROJECT_DIR", &pr.repo.root.display().to_string()),
            ("CI_PROJECT_ID", "1"),
            ("CI_DEFAULT_BRANCH", "main"),
            ("CI_API_V4_URL", &format!("{}/gitlab/api/v4", server.url)),
            ("CI_JOB_TOKEN", PLANTED),
            ("CI_COMMIT_BEFORE_SHA", &"0".repeat(40)),
            ("CI_MERGE_REQUEST_IID", "7"),
            ("CI_MERGE_REQUEST_PROJECT_ID", "1"),
            ("CI_MERGE_REQUEST_EVENT_TYPE", "detached"),
            ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &pr.fork_point),
            ("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", ""),
        ];
        let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        Self { pr, server, notes, review, variables }
    }

    pub(crate) fn set(&mut self, name: &str, value: impl ToString) -> &mut Self {
        self.variables.push((name.to_owned(), value.to_string()));
        self
    }

    pub(crate) fn run(&self) -> Run {
        Run::of(self.pr.repo.command(BINARY).args(["ci", "--format", "json"]).envs(self.variables.iter().cloned()))
    }

    pub(crate) fn scan(&self) -> Scan {
        self.run().into()
    }

    pub(crate) fn report(&self, name: &str) -> Value {
        let text = std::fs::read_to_string(self.pr.repo.root.join(name)).unwrap();
        crate::support::assert_inert(&text);
        text.parse().unwrap()
    }
}

//! GitHub's and GitLab's API for the organisation `acme`, whose repositories are those in a folder. Lists come in pages of two.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::server::{Request, Response, Server};
use super::{git, git_text};
use crate::support::PLANTED;

const PAGE: usize = 2;
const ARCHIVED: &str = "odd";
/// GitHub cuts a recursive listing short after this many entries.
const TREE_LIMIT: usize = 5;

pub(crate) fn serve(folder: PathBuf) -> Server {
    Server::start(None, move |request| {
        let answer = if request.header("private-token") == PLANTED {
            gitlab(&folder, request)
        } else {
            (request.header("authorization") == format!("Bearer {PLANTED}")).then(|| github(&folder, request)).flatten()
        };
        answer.unwrap_or_else(|| Response::error(404, "Not Found"))
    })
}

fn names(folder: &Path) -> Vec<String> {
    let mut names =
        Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

fn tip(repository: &Path) -> Option<String> {
    git_text(repository, &["rev-parse", "--verify", "main"])
}

/// `cursor` is the parameter that names the page, and the next one is in a `Link` header.
fn paged(request: &Request, all: &[Value], cursor: &str) -> Response {
    let page = request.query(cursor).map_or(1, |page| page.parse().unwrap());
    let response = Response::json(200, &json!(all.chunks(PAGE).nth(page - 1).unwrap_or_default()));
    let path = request.path.split(&format!("&{cursor}=")).next().unwrap();
    let link = format!("<http://{}{path}&{cursor}={}>; rel=\"next\"", request.header("host"), page + 1);
    if page * PAGE < all.len() { response.with("link", link) } else { response }
}

fn entries(repository: &Path, tree: &str, is_recursive: bool) -> Option<Vec<Value>> {
    let listing = git_text(repository, &["ls-tree", if is_recursive { "-rt" } else { "--full-tree" }, tree])?;
    let entry = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        json!({"mode": fields[0], "type": fields[1], "sha": fields[2], "id": fields[2], "path": fields[3]})
    };
    Some(listing.lines().map(entry).collect())
}

fn github(folder: &Path, request: &Request) -> Option<Response> {
    Some(match request.route("/api/v3/")?.as_slice() {
        ["orgs", "acme", "repos"] => {
            let item = |name: String| json!({"full_name": format!("acme/{name}"), "default_branch": "main", "archived": name == ARCHIVED});
            paged(request, &Vec::from_iter(names(folder).into_iter().map(item)), "page")
        }
        ["repos", "acme", name, "git", "ref", "heads", "main"] => tip(&folder.join(name))
            .map_or(Response::error(409, "Git Repository is empty."), |sha| {
                Response::json(200, &json!({"object": {"sha": sha}}))
            }),
        ["repos", "acme", name, "git", "trees", id] => {
            let is_recursive = request.query("recursive").is_some();
            let mut tree = entries(&folder.join(name), id, is_recursive)?;
            let is_truncated = is_recursive && tree.len() > TREE_LIMIT;
            tree.truncate(if is_truncated { TREE_LIMIT } else { usize::MAX });
            Response::json(200, &json!({"tree": tree, "truncated": is_truncated}))
        }
        ["repos", "acme", name, "git", "blobs", id] => {
            Response::raw(git(&folder.join(name), &["cat-file", "blob", id])?)
        }
        _ => return None,
    })
}

fn gitlab(folder: &Path, request: &Request) -> Option<Response> {
    let route = request.route("/api/v4/")?;
    if route == ["groups", "acme", "projects"] && request.query("include_subgroups") == Some("true") {
        let item = |name: String| {
            let is_empty = tip(&folder.join(&name)).is_none();
            json!({"path_with_namespace": format!("acme/{name}"), "default_branch": "main", "archived": name == ARCHIVED, "empty_repo": is_empty})
        };
        return Some(paged(request, &Vec::from_iter(names(folder).into_iter().map(item)), "page"));
    }
    let ["projects", project, "repository", rest @ ..] = route.as_slice() else { return None };
    let repository = folder.join(project.strip_prefix("acme%2F")?);
    Some(match rest {
        ["branches", "main"] => Response::json(200, &json!({"commit": {"id": tip(&repository)?}})),
        ["tree"] => paged(
            request,
            &entries(&repository, request.query("ref")?, request.query("recursive") == Some("true"))?,
            "page_token",
        ),
        ["blobs", id, "raw"] => Response::raw(git(&repository, &["cat-file", "blob", id])?),
        _ => return None,
    })
}

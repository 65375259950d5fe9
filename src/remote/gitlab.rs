//! GitLab's REST API: the connection, and the note on a merge request.

use std::cell::OnceCell;

use http::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::http::Http;
use super::reply::{Failure, Reply};
use super::retry::Patience;
use super::{Comment, MOST_PAGES, SEGMENT};
use crate::source::snapshot::ObjectId;

pub(crate) enum Token {
    /// `CI_JOB_TOKEN`, which can read a file and cannot write a note.
    Job(String),
    Access(String),
}

pub(crate) struct GitLab {
    api_url: String,
    pub(super) project: String,
    pub(crate) patience: Patience,
    token: Option<Token>,
    http: OnceCell<Result<Http, Failure>>,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    body: String,
    author: User,
}

#[derive(Deserialize, PartialEq)]
struct User {
    id: u64,
}

impl GitLab {
    pub(crate) fn new(api_url: &str, project: &str, token: Option<Token>) -> Self {
        let project = percent_encoding::utf8_percent_encode(project, SEGMENT).to_string();
        Self {
            api_url: api_url.trim_end_matches('/').to_owned(),
            project,
            patience: Patience::Short,
            token,
            http: OnceCell::new(),
        }
    }

    /// Succeeds if the commit exists and the token may see it.
    pub(crate) fn find_commit(&self, commit: &ObjectId) -> Result<(), Failure> {
        self.get(&format!("repository/commits/{}", commit.as_str())).map(drop)
    }

    pub(crate) fn keep_note(&self, merge_request: u64, comment: &Comment<'_>) -> Result<(), Failure> {
        let route = format!("merge_requests/{merge_request}/notes");
        let (method, route) = match self.own_note(&route, comment.marker)? {
            Some(old) if old.body.trim() == comment.body.trim() => return Ok(()),
            Some(old) => (Method::PUT, format!("{route}/{}", old.id)),
            None if comment.has_news => (Method::POST, route),
            None => return Ok(()),
        };
        self.send(&method, &self.route(&route), Some(&json!({"body": comment.body}))).map(drop)
    }

    /// Anyone can post the marker, so the author has to be the token's.
    fn own_note(&self, route: &str, marker: &str) -> Result<Option<Note>, Failure> {
        let us: User = self.send(&Method::GET, "user", None)?.json()?;
        let (notes, _) = self.pages::<Note>(&self.route(route))?;
        Ok(notes.into_iter().find(|note| note.author == us && note.body.starts_with(marker)))
    }

    /// The list at `route`, and whether that is all of it.
    pub(super) fn pages<T: DeserializeOwned>(&self, route: &str) -> Result<(Vec<T>, bool), Failure> {
        self.pages_up_to(route, MOST_PAGES)
    }

    pub(super) fn pages_up_to<T: DeserializeOwned>(&self, route: &str, most: usize) -> Result<(Vec<T>, bool), Failure> {
        let (path, own_query) =
            route.split_once('?').map_or((route, String::new()), |(path, query)| (path, format!("{query}&")));
        let (mut items, mut query) = (Vec::new(), format!("{own_query}per_page=100"));
        for _ in 0..most {
            let reply = self.send(&Method::GET, &format!("{path}?{query}"), None)?;
            items.extend(reply.json::<Vec<T>>()?);
            let numbered = reply.header("x-next-page").and_then(|next| next.parse::<u64>().ok());
            // Keyset paging gives only a link. Its query is all that is taken, so that the token stays with this host.
            query = match (numbered, reply.next_page().and_then(|link| link.split_once('?'))) {
                (Some(page), _) => format!("{own_query}per_page=100&page={page}"),
                (None, Some((_, query))) => query.to_owned(),
                (None, None) => return Ok((items, true)),
            };
        }
        Ok((items, false))
    }

    /// The route of something within the project.
    pub(super) fn route(&self, within: &str) -> String {
        format!("projects/{}/{within}", self.project)
    }

    /// Of something within the project.
    pub(super) fn get(&self, route: &str) -> Result<Reply, Failure> {
        self.send(&Method::GET, &self.route(route), None)
    }

    fn send(&self, method: &Method, route: &str, body: Option<&serde_json::Value>) -> Result<Reply, Failure> {
        let http = self.http.get_or_init(|| Http::with(self.patience)).as_ref().map_err(Failure::clone)?;
        http.send(method == Method::GET, async || {
            let mut request = http.client.request(method.clone(), format!("{}/{route}", self.api_url));
            request = match &self.token {
                Some(Token::Job(token)) => request.header("job-token", token),
                Some(Token::Access(token)) => request.header("private-token", token),
                None => request,
            };
            if let Some(body) = body {
                request = request.header(http::header::CONTENT_TYPE, "application/json").body(body.to_string());
            }
            request.send().await.map(http::Response::<reqwest::Body>::from)
        })
    }
}

//! GitHub's REST API: the connection, and questions about commits.

use std::cell::OnceCell;

use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use octocrab::Octocrab;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::MOST_PAGES;
use super::forge::commit_id;
use super::http::Http;
use super::reply::{Failure, Reply};
use super::retry::Patience;
use crate::source::snapshot::ObjectId;

pub(super) const JSON: &str = "application/vnd.github+json";
pub(super) const RAW: &str = "application/vnd.github.raw+json";

pub(crate) struct GitHub {
    /// On Enterprise Server it has a path.
    pub(super) api_url: String,
    /// `owner/name`.
    pub(super) repository: String,
    pub(crate) patience: Patience,
    token: Option<String>,
    connection: OnceCell<Result<(Http, Octocrab), Failure>>,
}

#[derive(Deserialize)]
pub(super) struct Object {
    sha: String,
}

impl Object {
    pub(super) fn id(&self) -> Result<ObjectId, Failure> {
        commit_id(&self.sha)
    }
}

impl GitHub {
    pub(crate) fn new(api_url: &str, repository: String, token: Option<String>) -> Self {
        Self {
            api_url: api_url.trim_end_matches('/').to_owned(),
            repository,
            patience: Patience::Short,
            token,
            connection: OnceCell::new(),
        }
    }

    pub(crate) fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub(crate) fn parents(&self, commit: &ObjectId) -> Result<Vec<ObjectId>, Failure> {
        #[derive(Deserialize)]
        struct Commit {
            parents: Vec<Object>,
        }
        self.get(&format!("git/commits/{}", commit.as_str()))?
            .json::<Commit>()?
            .parents
            .iter()
            .map(Object::id)
            .collect()
    }

    pub(crate) fn common_ancestor(&self, base: &ObjectId, head: &ObjectId) -> Result<ObjectId, Failure> {
        #[derive(Deserialize)]
        struct Comparison {
            merge_base_commit: Object,
        }
        self.get(&format!("compare/{}...{}?per_page=1", base.as_str(), head.as_str()))?
            .json::<Comparison>()?
            .merge_base_commit
            .id()
    }

    /// The URL of something within the repository.
    pub(super) fn url(&self, route: &str) -> String {
        format!("{}/repos/{}/{route}", self.api_url, self.repository)
    }

    pub(super) fn get(&self, route: &str) -> Result<Reply, Failure> {
        self.send(&Method::GET, &self.url(route), JSON, None)
    }

    /// As much of a list within the repository as can be followed.
    pub(super) fn every_page<T: DeserializeOwned>(&self, route: &str) -> Result<Vec<T>, Failure> {
        Ok(self.pages(&self.url(route))?.0)
    }

    /// The list at `url`, and whether that is all of it.
    pub(super) fn pages<T: DeserializeOwned>(&self, url: &str) -> Result<(Vec<T>, bool), Failure> {
        self.pages_up_to(url, MOST_PAGES)
    }

    pub(super) fn pages_up_to<T: DeserializeOwned>(&self, url: &str, most: usize) -> Result<(Vec<T>, bool), Failure> {
        let (mut items, mut url) =
            (Vec::new(), format!("{url}{}per_page=100", if url.contains('?') { '&' } else { '?' }));
        for _ in 0..most {
            let reply = self.send(&Method::GET, &url, JSON, None)?;
            items.extend(reply.json::<Vec<T>>()?);
            let Some(next) = reply.next_page() else { return Ok((items, true)) };
            // A link must not take the token elsewhere.
            if !next.strip_prefix(&self.api_url).is_some_and(|route| route.starts_with('/')) {
                break;
            }
            url = next.to_owned();
        }
        Ok((items, false))
    }

    pub(super) fn send(
        &self,
        method: &Method,
        url: &str,
        accept: &str,
        body: Option<&serde_json::Value>,
    ) -> Result<Reply, Failure> {
        let (http, octocrab) = self.connection.get_or_init(|| self.connect()).as_ref().map_err(Failure::clone)?;
        let request = http::Request::builder()
            .method(method)
            .uri(url)
            .header(ACCEPT, accept)
            .header(CONTENT_TYPE, "application/json")
            .header(USER_AGENT, "mcplatch")
            .header("x-github-api-version", "2022-11-28")
            .body(body.map(ToString::to_string).unwrap_or_default())
            .map_err(|error| Failure::of_error(&error))?;
        http.send(method == Method::GET, async || octocrab.execute(request.clone()).await)
    }

    fn connect(&self) -> Result<(Http, Octocrab), Failure> {
        let http = Http::with(self.patience)?;
        let mut builder = Octocrab::builder()
            .base_uri(&self.api_url)
            .map_err(|_| Failure::of("`GITHUB_API_URL` is not a URL".into()))?;
        if let Some(token) = &self.token {
            // octocrab would panic on it.
            http::HeaderValue::from_str(token)
                .map_err(|_| Failure::of("the token holds a character that no token has".into()))?;
            builder = builder.personal_token(token.clone());
        }
        let built = http.runtime.block_on(async { builder.build_with_reqwest(http.client.clone()) });
        let octocrab = built.map_err(|error| Failure::of_error(&error))?;
        Ok((http, octocrab))
    }
}

//! What is written to GitHub: the comment and the SARIF upload.

use std::io::Write as _;
use std::time::Duration;

use base64::Engine as _;
use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::github::JSON;
use super::reply::Failure;
use super::{Comment, GitHub};
use crate::base::text::{Message, Safe, message};
use crate::source::snapshot::ObjectId;

const LARGEST_UPLOAD: usize = 10_000_000;
/// With the pauses of `wait_until_processed`, about two minutes.
const MOST_POLLS: u64 = 30;

#[derive(Deserialize)]
struct Posted {
    id: u64,
    body: Option<String>,
    user: Option<User>,
}

#[derive(Deserialize)]
struct User {
    login: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl GitHub {
    pub(crate) fn keep_comment(&self, pull_request: u64, comment: &Comment<'_>) -> Result<(), Failure> {
        let route = format!("issues/{pull_request}/comments");
        let (method, route) = match self.own_comment(&route, comment.marker)? {
            Some(old) if old.body.as_deref().map(str::trim) == Some(comment.body.trim()) => return Ok(()),
            Some(old) => (Method::PATCH, format!("issues/comments/{}", old.id)),
            None if comment.has_news => (Method::POST, route),
            None => return Ok(()),
        };
        self.send(&method, &self.url(&route), JSON, Some(&json!({"body": comment.body}))).map(drop)
    }

    /// Anyone can post the marker, so the author has to be the token's.
    fn own_comment(&self, route: &str, marker: &str) -> Result<Option<Posted>, Failure> {
        let mut marked: Vec<Posted> = self.every_page(route)?;
        marked.retain(|posted| posted.body.as_ref().is_some_and(|body| body.starts_with(marker)));
        if marked.is_empty() {
            return Ok(None);
        }
        let login = match self.send(&Method::GET, &format!("{}/user", self.api_url), JSON, None) {
            Ok(reply) => Some(reply.json::<User>()?.login),
            // The job's own token, and any app's, has no user. It posts as a bot.
            Err(Failure { status: Some(401 | 403 | 404), .. }) => None,
            Err(failure) => return Err(failure),
        };
        let is_ours = |user: &User| {
            login.as_ref().map_or(user.kind.as_deref() == Some("Bot") || user.login.ends_with("[bot]"), |login| {
                *login == user.login
            })
        };
        marked.retain(|posted| posted.user.as_ref().is_some_and(is_ours));
        Ok(marked
            .into_iter()
            .min_by_key(|posted| posted.user.as_ref().is_none_or(|user| user.login != "github-actions[bot]")))
    }

    pub(crate) fn upload_sarif(&self, sarif: &str, commit: &ObjectId, reference: &str) -> Result<(), Failure> {
        #[derive(Deserialize)]
        struct Receipt {
            id: String,
        }
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        let packed = encoder
            .write_all(sarif.as_bytes())
            .and_then(|()| encoder.finish())
            .map_err(|error| Failure::of(Message::of_io(&error)))?;
        if packed.len() > LARGEST_UPLOAD {
            return Err(Failure::of("it is larger than the 10 MB that GitHub takes".into()));
        }
        let body = json!({"commit_sha": commit.as_str(), "ref": reference, "sarif": base64::prelude::BASE64_STANDARD.encode(packed), "tool_name": "mcplatch"});
        let receipt: Receipt =
            self.send(&Method::POST, &self.url("code-scanning/sarifs"), JSON, Some(&body))?.json()?;
        self.wait_until_processed(&receipt.id)
    }

    /// An upload that was received may still be rejected.
    fn wait_until_processed(&self, upload: &str) -> Result<(), Failure> {
        #[derive(Deserialize)]
        struct Progress {
            processing_status: String,
            errors: Option<Vec<String>>,
        }
        let route = format!("code-scanning/sarifs/{}", percent_encoding::utf8_percent_encode(upload, super::SEGMENT));
        for poll in 0..MOST_POLLS {
            std::thread::sleep(Duration::from_millis((poll * 500).min(5000)));
            let progress: Progress = match self.get(&route) {
                // It takes a moment for a new upload to be known.
                Err(Failure { status: Some(404), .. }) if poll < 5 => continue,
                reply => reply?.json()?,
            };
            let reason = || Safe::diagnostic(&progress.errors.unwrap_or_default().join("; "));
            match progress.processing_status.as_str() {
                "complete" => return Ok(()),
                "failed" => return Err(Failure::of(message!("GitHub rejected it ({})", reason()))),
                _ => {}
            }
        }
        Err(Failure::of("GitHub had not processed it after two minutes".into()))
    }
}

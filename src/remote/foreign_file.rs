//! Fetches a file from another repository of the job's own forge.

use base64::Engine as _;
use http::Method;
use percent_encoding::utf8_percent_encode;
use serde::Deserialize;

use super::{Failure, ForeignFile, GitHub, GitLab, NAME, PATH, SEGMENT};

impl GitHub {
    pub(crate) fn fetch(&self, file: &ForeignFile) -> Result<Vec<u8>, Failure> {
        #[derive(Deserialize)]
        struct Wrapped {
            content: String,
            encoding: String,
        }
        let (path, revision) = (utf8_percent_encode(&file.path, PATH), utf8_percent_encode(&file.revision, NAME));
        let url = format!("{}/repos/{}/contents/{path}?ref={revision}", self.api_url, file.repository);
        let reply = self.send(&Method::GET, &url, super::github::RAW, None)?;
        // A folder is listed as JSON, and a server that ignores the media type wraps a file in it. No TOML file is JSON.
        if reply.json::<serde::de::IgnoredAny>().is_err() {
            return Ok(reply.body);
        }
        let wrapped = reply.json::<Wrapped>().ok().filter(|wrapped| wrapped.encoding == "base64");
        wrapped
            .and_then(|wrapped| base64::prelude::BASE64_STANDARD.decode(wrapped.content.replace('\n', "")).ok())
            .ok_or_else(|| Failure::of("the API sent something else than a file's content".into()))
    }
}

impl GitLab {
    /// From the project that this connection is for.
    pub(crate) fn fetch(&self, file: &ForeignFile) -> Result<Vec<u8>, Failure> {
        let (path, revision) = (utf8_percent_encode(&file.path, SEGMENT), utf8_percent_encode(&file.revision, NAME));
        Ok(self.get(&format!("repository/files/{path}/raw?ref={revision}"))?.body)
    }
}

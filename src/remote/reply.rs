//! What comes of a request: a reply that was read to its end, or a failure.

use std::error::Error as StdError;

use http::{HeaderMap, StatusCode};
use serde::de::DeserializeOwned;

use crate::base::text::{Message, Safe, message};

pub(super) struct Reply {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
}

/// A request that did not succeed.
#[derive(Clone)]
pub(crate) struct Failure {
    /// `None` if there was no reply.
    pub(crate) status: Option<u16>,
    /// A clause: "the API answered 403".
    pub(crate) cause: Message,
}

impl Reply {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, Failure> {
        serde_json::from_slice(&self.body)
            .map_err(|_| Failure::of("the API's answer is not the JSON that it documents".into()))
    }

    /// The URL of the next page, from the `Link` header.
    pub(super) fn next_page(&self) -> Option<&str> {
        let link = self.header("link")?.split('<').find(|link| link.contains("rel=\"next\""))?;
        link.split('>').next()
    }

    /// What the server says of an error.
    pub(super) fn explanation(&self) -> Option<String> {
        let body: serde_json::Value = serde_json::from_slice(&self.body).ok()?;
        body.get("message").or_else(|| body.get("error"))?.as_str().map(str::to_owned)
    }

    pub(super) fn successful(self) -> Result<Self, Failure> {
        if self.status.is_success() {
            return Ok(self);
        }
        let answered = message!("the API answered {}", usize::from(self.status.as_u16()));
        let cause =
            self.explanation().map_or(answered.clone(), |text| message!("{} ({})", answered, Safe::diagnostic(&text)));
        Err(Failure { status: Some(self.status.as_u16()), cause })
    }
}

impl Failure {
    pub(super) fn of(cause: Message) -> Self {
        Self { status: None, cause }
    }

    pub(super) fn of_error(error: &dyn StdError) -> Self {
        Self::of(message!("the API could not be reached ({})", innermost_cause(error)))
    }
}

/// Only the innermost cause is shown, because the outer ones quote the URL.
pub(crate) fn innermost_cause(error: &dyn StdError) -> Safe {
    let innermost = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
    Safe::diagnostic(innermost.to_string().lines().next().unwrap_or_default())
}

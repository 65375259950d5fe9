//! The HTTP client, with the time limits and retries that every request has.

use std::error::Error as StdError;
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Limited};

use super::reply::{Failure, Reply};
use super::retry::{self, Patience};
use crate::base::text::message;
use crate::source::snapshot::LARGEST_FILE;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Each names a PEM file of CAs to trust beside the system's, which `SSL_CERT_FILE` replaces.
const CA_VARIABLES: [&str; 3] = ["MCPLATCH_CA_FILE", "NODE_EXTRA_CA_CERTS", "CI_SERVER_TLS_CA_FILE"];

pub(super) struct Http {
    pub(super) runtime: tokio::runtime::Runtime,
    pub(super) client: reqwest::Client,
    timeout: Duration,
    patience: Patience,
    /// No request or pause goes on past it.
    pub(super) deadline: Option<Instant>,
}

impl Http {
    pub(super) fn new() -> Result<Self, Failure> {
        Self::with(Patience::Short)
    }

    pub(super) fn with(patience: Patience) -> Result<Self, Failure> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|error| Failure::of_error(&error))?;
        let seconds = std::env::var("MCPLATCH_HTTP_TIMEOUT").ok().and_then(|seconds| seconds.parse().ok());
        let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or(DEFAULT_TIMEOUT);
        Ok(Self {
            runtime,
            client: client(|builder| builder.user_agent(concat!("mcplatch/", env!("CARGO_PKG_VERSION"))))?,
            timeout,
            patience,
            deadline: None,
        })
    }

    /// Sends a request, again where that is safe. Any status but a success is a failure.
    pub(super) fn send<B, E>(
        &self,
        is_read: bool,
        send: impl AsyncFn() -> Result<http::Response<B>, E>,
    ) -> Result<Reply, Failure>
    where
        B: BodyExt<Error: Into<Box<dyn StdError + Send + Sync>>>,
        E: StdError,
    {
        let exchange = async || {
            let (head, body) = send().await.map_err(|error| Failure::of_error(&error))?.into_parts();
            let body = Limited::new(body, usize::try_from(2 * LARGEST_FILE).unwrap_or(usize::MAX)).collect().await;
            let body = body.map_err(|error| Failure::of_error(&*error))?.to_bytes().to_vec();
            Ok(Reply { status: head.status, headers: head.headers, body })
        };
        self.runtime.block_on(async {
            let mut attempt = 0;
            loop {
                let left = || {
                    self.deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()))
                };
                let outcome = tokio::time::timeout(self.timeout.min(left()), exchange())
                    .await
                    .unwrap_or_else(|_| Err(Failure::of("the API did not answer in time".into())));
                match retry::pause(outcome.as_ref().ok(), is_read, attempt, jiff::Timestamp::now().as_second()) {
                    Some(pause) if pause < left() && self.patience.takes(pause) => tokio::time::sleep(pause).await,
                    _ => return outcome.and_then(Reply::successful),
                }
                attempt += 1;
            }
        })
    }
}

/// A client with the user's proxies and CAs, and whatever `customise` adds.
pub(crate) fn client(
    customise: impl Fn(reqwest::ClientBuilder) -> reqwest::ClientBuilder,
) -> Result<reqwest::Client, Failure> {
    let extra = extra_certificates()?;
    let builder = || {
        // A token must not follow a redirect to another origin, whichever header carries it.
        let same_origin = reqwest::redirect::Policy::custom(|attempt| match attempt.previous() {
            [first, rest @ ..] if rest.len() < 5 && first.origin() == attempt.url().origin() => attempt.follow(),
            _ => attempt.stop(),
        });
        customise(reqwest::Client::builder().redirect(same_origin))
    };
    // The first fails on a system that has no CA roots.
    let client = builder().tls_certs_merge(extra.clone()).build().or_else(|_| builder().tls_certs_only(extra).build());
    client.map_err(|error| Failure::of_error(&error))
}

fn extra_certificates() -> Result<Vec<reqwest::Certificate>, Failure> {
    let mut certificates = Vec::new();
    for (variable, file) in CA_VARIABLES
        .iter()
        .filter_map(|variable| Some((*variable, std::env::var_os(variable).filter(|file| !file.is_empty())?)))
    {
        let found = std::fs::read(file)
            .ok()
            .and_then(|pem| reqwest::Certificate::from_pem_bundle(&pem).ok())
            .unwrap_or_default();
        // The other two are set for other programs, and may name a file outside the container.
        if found.is_empty() && variable == CA_VARIABLES[0] {
            return Err(Failure::of(message!("`{}` does not name a readable PEM file", variable)));
        }
        certificates.extend(found);
    }
    Ok(certificates)
}

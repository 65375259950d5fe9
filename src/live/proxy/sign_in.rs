//! A server that asks for OAuth, which neither the proxy nor the probe can sign in to.

use http::{StatusCode, header};

/// A client refuses a sign-in for any URL but the one that it was given, so the proxy has to stand before the bridge.
pub(in crate::live) const THROUGH_A_BRIDGE: &str =
    "put the proxy in front of a bridge that signs in: `mcplatch proxy -- npx -y mcp-remote@VERSION URL`";

/// Whether the answer is the challenge with which OAuth starts. A server that wants a fixed token may send it too.
pub(in crate::live) fn is_asked_for(response: &reqwest::Response) -> bool {
    let challenges = response.headers().get_all(header::WWW_AUTHENTICATE).iter();
    let mut words = challenges.flat_map(|challenge| challenge.as_bytes().split(|byte| b" ,".contains(byte)));
    response.status() == StatusCode::UNAUTHORIZED && words.any(|word| word.eq_ignore_ascii_case(b"bearer"))
}

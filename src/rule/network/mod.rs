//! Rules on where traffic goes.

mod endpoint_override;
mod exfiltration_endpoint;
mod insecure_transport;
mod remote_server;
mod unparseable_url;

use super::Rule;

pub(super) static RULES: &[&Rule] = &[
    &remote_server::RULE,
    &insecure_transport::RULE,
    &exfiltration_endpoint::RULE,
    &endpoint_override::RULE,
    &unparseable_url::RULE,
];

//! Rules on where traffic goes.

pub(super) mod endpoint_override;
pub(super) mod exfiltration_endpoint;
pub(super) mod insecure_transport;
pub(super) mod remote_server;
pub(super) mod unparseable_url;

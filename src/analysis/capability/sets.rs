//! Short names for the tables of this folder.

use crate::model::{Capabilities, Capability};

pub(super) const PRIVATE: Capabilities = Capabilities::NONE.with(Capability::PrivateData);
pub(super) const UNTRUSTED: Capabilities = Capabilities::NONE.with(Capability::UntrustedInput);
pub(super) const SENDS: Capabilities = Capabilities::NONE.with(Capability::SendsOut);
pub(super) const EXECUTES: Capabilities = Capabilities::NONE.with(Capability::Executes);
pub(super) const UNKNOWN: Capabilities = Capabilities::NONE.with(Capability::Unknown);
/// Whatever opens a URL that the agent chooses can also send data in it.
pub(super) const WEB: Capabilities = UNTRUSTED.and(SENDS);

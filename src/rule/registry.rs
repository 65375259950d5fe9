//! Every rule, in the order in which the reference lists them.

use super::{Rule, access, credentials, execution, listings, network, reading, review, supply_chain};
use crate::policy::KnownRule;

pub(crate) static RULES: &[&Rule] = &[
    &execution::pipe_to_shell::RULE,
    &execution::suspicious_command::RULE,
    &execution::inline_code::RULE,
    &execution::env_hijack::RULE,
    &access::container_escape::RULE,
    &access::container_isolation::RULE,
    &access::broad_filesystem::RULE,
    &supply_chain::floating_version::RULE,
    &supply_chain::git_source::RULE,
    &supply_chain::package_registry::RULE,
    &supply_chain::known_vulnerable::RULE,
    &supply_chain::malicious_package::RULE,
    &supply_chain::lookalike_package::RULE,
    &supply_chain::deprecated_package::RULE,
    &supply_chain::osv_lookup::RULE,
    &review::unapproved_server::RULE,
    &credentials::secret_env::RULE,
    &credentials::secret_header::RULE,
    &credentials::secret_inline::RULE,
    &network::remote_server::RULE,
    &network::insecure_transport::RULE,
    &network::exfiltration_endpoint::RULE,
    &network::endpoint_override::RULE,
    &network::unparseable_url::RULE,
    &access::auto_approve::RULE,
    &execution::auto_run::RULE,
    &reading::unreadable_config::RULE,
    &reading::ambiguous_config::RULE,
    &reading::invalid_config::RULE,
    &reading::unauditable::RULE,
    &reading::detector_error::RULE,
    &review::server_added::RULE,
    &review::server_replaced::RULE,
    &review::launch_changed::RULE,
    &credentials::secret_redirected::RULE,
    &access::access_widened::RULE,
    &execution::script_changed::RULE,
    &review::policy_weakened::RULE,
    &review::stale_ignore::RULE,
    &listings::tool_description_injection::RULE,
    &listings::schema_abuse::RULE,
    &listings::tool_shadowing::RULE,
    &listings::lock_stale::RULE,
    &listings::tool_changed::RULE,
    &listings::deep_probe::RULE,
];

pub(crate) fn known_rules() -> Vec<KnownRule> {
    RULES.iter().map(|rule| rule.known()).collect()
}

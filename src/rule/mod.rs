//! The rules: one file each, with its explanation beside its check. They parse nothing.

mod access_widened;
mod ambiguous_config;
mod auto_approve;
mod auto_run;
mod broad_filesystem;
mod container_escape;
mod container_isolation;
mod deep_probe;
mod definition;
mod deprecated_package;
mod detector_error;
mod endpoint_override;
mod env_hijack;
mod exfiltration_endpoint;
mod floating_version;
mod git_source;
mod id;
mod inline_code;
mod insecure_transport;
mod invalid_config;
mod known_vulnerable;
mod launch_changed;
mod lock_stale;
mod lookalike_package;
mod malicious_package;
mod osv_lookup;
mod owasp;
mod package_registry;
mod pipe_to_shell;
mod policy_weakened;
#[cfg(test)]
mod reference;
mod remote_server;
mod run;
mod run_listings;
mod schema_abuse;
mod script_changed;
mod secret_env;
mod secret_header;
mod secret_inline;
mod secret_redirected;
mod server_added;
mod server_replaced;
mod shared;
mod stale_ignore;
mod suspicious_command;
mod tool_changed;
mod tool_description_injection;
mod tool_shadowing;
mod unapproved_server;
mod unauditable;
mod unparseable_url;
mod unreadable_config;

use definition::{Check, Context, levels};
pub(crate) use definition::{PolicyReview, Rule};
pub(crate) use id::identify;
pub(crate) use owasp::Owasp;
pub(crate) use run::{Judge, Reported};

use crate::policy::KnownRule;

pub(crate) static RULES: &[&Rule] = &[
    &pipe_to_shell::RULE,
    &suspicious_command::RULE,
    &inline_code::RULE,
    &env_hijack::RULE,
    &container_escape::RULE,
    &container_isolation::RULE,
    &broad_filesystem::RULE,
    &floating_version::RULE,
    &git_source::RULE,
    &package_registry::RULE,
    &known_vulnerable::RULE,
    &malicious_package::RULE,
    &lookalike_package::RULE,
    &deprecated_package::RULE,
    &osv_lookup::RULE,
    &unapproved_server::RULE,
    &secret_env::RULE,
    &secret_header::RULE,
    &secret_inline::RULE,
    &remote_server::RULE,
    &insecure_transport::RULE,
    &exfiltration_endpoint::RULE,
    &endpoint_override::RULE,
    &unparseable_url::RULE,
    &auto_approve::RULE,
    &auto_run::RULE,
    &unreadable_config::RULE,
    &ambiguous_config::RULE,
    &invalid_config::RULE,
    &unauditable::RULE,
    &detector_error::RULE,
    &server_added::RULE,
    &server_replaced::RULE,
    &launch_changed::RULE,
    &secret_redirected::RULE,
    &access_widened::RULE,
    &script_changed::RULE,
    &policy_weakened::RULE,
    &stale_ignore::RULE,
    &tool_description_injection::RULE,
    &schema_abuse::RULE,
    &tool_shadowing::RULE,
    &lock_stale::RULE,
    &tool_changed::RULE,
    &deep_probe::RULE,
];

pub(crate) fn known_rules() -> Vec<KnownRule> {
    RULES.iter().map(|rule| rule.known()).collect()
}

/// The few rules that the gate or a report treats in a way of their own.
impl Rule {
    fn is_one_of(&self, rules: &[&Self]) -> bool {
        rules.iter().any(|rule| rule.id == self.id)
    }

    /// Its findings say that there is no verdict, so they give exit 2 and never exit 1.
    pub(crate) fn withholds_verdict(&self) -> bool {
        self.is_one_of(&[&unreadable_config::RULE, &osv_lookup::RULE])
    }

    /// Its findings say that something went unread or unanswered.
    pub(crate) fn marks_incomplete(&self) -> bool {
        self.is_one_of(&[&detector_error::RULE, &osv_lookup::RULE])
    }

    /// Its findings repeat a line of the list of changes.
    pub(crate) fn restates_change(&self) -> bool {
        self.is_one_of(&[&server_added::RULE])
    }

    /// If `fix` has edits for its findings: whether they are about a secret.
    pub(crate) fn is_mendable(&self) -> Option<bool> {
        let is_secret = self.is_one_of(&[&secret_env::RULE, &secret_header::RULE, &secret_inline::RULE]);
        (is_secret || self.is_one_of(&[&floating_version::RULE, &known_vulnerable::RULE])).then_some(is_secret)
    }

    pub(crate) fn counts_though_existing(&self) -> bool {
        self.is_one_of(&[&malicious_package::RULE])
    }

    /// No policy can suppress its findings, or lower them.
    pub(crate) fn is_binding(&self) -> bool {
        self.is_one_of(&[&policy_weakened::RULE])
    }

    pub(crate) fn is_about_policy(&self) -> bool {
        self.is_one_of(&[&policy_weakened::RULE, &stale_ignore::RULE])
    }
}

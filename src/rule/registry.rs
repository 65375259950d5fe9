//! Every rule, in the order in which the reference lists them.

use std::sync::LazyLock;

use super::{Rule, access, credentials, execution, listings, network, reading, review, supply_chain, text};
use crate::policy::KnownRule;

pub(crate) static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    [
        execution::RULES,
        access::RULES,
        supply_chain::RULES,
        credentials::RULES,
        network::RULES,
        reading::RULES,
        review::RULES,
        text::RULES,
        listings::RULES,
    ]
    .concat()
});

pub(crate) fn known_rules() -> Vec<KnownRule> {
    RULES.iter().map(|rule| rule.known()).collect()
}

//! The proxy's part of the policies: which tools a client may call, and where events go.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy as _;

use super::Options;
use crate::policy::{self, ProxyPolicy, Webhook};
use crate::scan::{Error, read_policy};

/// Each has to allow a call, so a repository's can only narrow the user's.
pub(super) struct Access {
    layers: Vec<ProxyPolicy>,
    client: String,
    pub(super) webhook: Option<Webhook>,
}

impl Access {
    pub(super) fn load(options: &Options, root: &Path) -> Result<Self, Error> {
        let present = |path: PathBuf| path.exists().then_some(path);
        let users = etcetera::choose_base_strategy()
            .ok()
            .and_then(|base| present(base.config_dir().join("mcplatch").join(policy::FILE)));
        let mut layers: Vec<ProxyPolicy> = options
            .policy
            .iter()
            .chain(&users)
            .map(|file| Ok(read_policy(file)?.proxy))
            .collect::<Result<_, Error>>()?;
        // Before the repository's is read: whoever wrote that must not get the traffic.
        let webhook = layers.iter().find_map(|layer| layer.webhook.clone());
        layers.extend(
            present(root.join(policy::FILE)).map(|file| read_policy(&file)).transpose()?.map(|policy| policy.proxy),
        );
        Ok(Self { layers, client: options.client_id.clone(), webhook })
    }

    pub(super) fn has_rules(&self) -> bool {
        self.layers
            .iter()
            .any(|layer| layer.denies_by_default || layer.rules.iter().any(|rule| rule.client.matches(&self.client)))
    }

    pub(super) fn allows(&self, tool: &str) -> bool {
        self.layers.iter().all(|layer| {
            let rules = || layer.rules.iter().filter(|rule| rule.client.matches(&self.client));
            let mut lists = rules().filter_map(|rule| rule.allow.as_ref()).peekable();
            let is_allowed = if lists.peek().is_some() {
                lists.flatten().any(|pattern| pattern.matches(tool))
            } else {
                !layer.denies_by_default
            };
            is_allowed && !rules().flat_map(|rule| &rule.deny).any(|pattern| pattern.matches(tool.trim()))
        })
    }
}

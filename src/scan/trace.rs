//! What `--verbose` says: which files were read, as what, and which were passed over and why.

use super::Input;
use crate::base::text::{Message, Safe, message};
use crate::model::{Config, PassedOver};

impl Input {
    /// One line for each file of the scanned tree that is, or could have been, an agent's.
    pub(crate) fn trace(&self) -> Vec<Message> {
        let inventory = self.inventory();
        let excluded = inventory.excluded.iter().map(|config| (config.file.path.as_str(), "the policy excludes it"));
        let others = inventory.passed_over.iter().map(|(path, reason)| (path.as_str(), explained(*reason)));
        let mut passed_over: Vec<_> = excluded.chain(others).collect();
        // The policy has `mcp` in its name, so it is also looked at as a possible config.
        passed_over.retain(|(path, _)| !self.trees.head.own_files.contains_key(*path));
        passed_over.sort_unstable();
        let own = self.trees.head.own_files.keys().collect::<std::collections::BTreeSet<_>>();
        let listings =
            self.saved.iter().map(|saved| message!("read {} as a listing of tools", Safe::path(&saved.file.path)));
        (inventory.configs.iter().map(read))
            .chain(own.into_iter().map(|path| message!("read {} as one of mcplatch's own files", Safe::path(path))))
            .chain(listings)
            .chain(
                passed_over.into_iter().map(|(path, reason)| message!("passed over {}: {}", Safe::path(path), reason)),
            )
            .collect()
    }
}

fn read(config: &Config) -> Message {
    let path = Safe::path(&config.file.path);
    if !config.is_read() {
        return message!("could not read {}: a finding says why", path);
    }
    let reader = match config.client {
        Some(client) if config.is_live => message!("a file of {}", client.spec().name),
        Some(client) => message!("a copy of a file of {}", client.spec().name),
        None => "a config, by its shape".into(),
    };
    let servers = config.servers().count();
    let others = Message::count(config.items.len() - servers, "other item");
    message!("read {} as {}: {} and {}", path, reader, Message::count(servers, "server"), others)
}

fn explained(reason: PassedOver) -> &'static str {
    match reason {
        PassedOver::IgnoredByGit => "git ignores it",
        PassedOver::InBaseFolder => "it is part of the base",
        PassedOver::NothingForAgents => "it holds nothing that an agent loads",
        PassedOver::ReadUnderOtherPath => "it was read under another path, which a symlink joins to this one",
    }
}

//! Merges a server's entry with those of the same name in the files above it, for the clients that do so.

use std::collections::HashMap;
use std::sync::Arc;

use super::config::Parsed;
use super::entry::Entry;
use super::project::ProjectFiles;
use crate::base::Sorting as _;
use crate::base::secret;
use crate::base::text::path;
use crate::clients::ClientId;
use crate::model::{Config, Filled, Item, ItemKind};
use crate::source::document::{Member, Node, Value};
use crate::source::snapshot::ReadError;

/// By client, project and name: the path of the file with the last word so far, and the merged entry.
type Layers = HashMap<(ClientId, String, Arc<str>), (String, Node)>;

pub(super) fn merge(files: &mut [Parsed], project_files: &mut ProjectFiles<'_>) -> Result<(), ReadError> {
    let is_layer =
        |config: &&mut Config| config.is_live && config.client.is_some_and(|client| client.spec().merges_entries);
    let mut configs: Vec<&mut Config> = files.iter_mut().map(|file| &mut file.config).filter(is_layer).collect();
    // The root comes first, and within a project the file in the client's own folder comes last.
    configs.order_by_key(|config| (config.project.len(), config.file.path.len()));
    let mut layers = Layers::new();
    for Config { client, project, file, items, .. } in configs {
        let Some(client) = *client else { continue };
        for server in items.iter_mut().filter(|item| item.is_server()) {
            let Some(mut entry) = server.entries.last().cloned() else { continue };
            let key = |folder: &str| (client, folder.to_owned(), Arc::clone(&server.name.text));
            let own_key = key(project);
            if let Some((from, inherited)) = path::ancestors(project).find_map(|folder| layers.get(&key(folder))) {
                // A literal credential is reported, and mended, in the file that has it.
                let inherited =
                    inherited.map_texts(None, &|name, text| secret::redact(name, text, secret::marker).into_owned());
                let merged = merged(&inherited.placed_at(server.name.span), &entry);
                if merged.digest() != entry.digest() {
                    read_as(server, merged.clone(), from);
                    project_files.complete(std::slice::from_mut(server), project)?;
                    entry = merged;
                }
            }
            layers.insert(own_key, (file.path.clone(), entry));
        }
    }
    Ok(())
}

fn merged(lower: &Node, upper: &Node) -> Node {
    if !lower.is_map() || !upper.is_map() {
        return upper.clone();
    }
    let own = upper.members().iter().map(|Member { key, value }| Member {
        key: key.clone(),
        value: lower.get(&key.text).map_or_else(|| value.clone(), |below| merged(below, value)),
    });
    let inherited = lower.members().iter().filter(|member| upper.get(&member.key.text).is_none()).cloned();
    Node { value: Value::Map(own.chain(inherited).collect()), span: upper.span }
}

fn read_as(server: &mut Item, merged: Node, from: &str) {
    let filled = Filled {
        digest: merged.digest(),
        written_fingerprints: server.fingerprints(),
        inherits_from: Some(from.to_owned()),
    };
    let mut entry = Entry::new(server.name.clone(), server.scope.clone());
    entry.take_entry(merged);
    let Item { fields, facts, .. } = entry.finish(ItemKind::Server);
    (server.fields, server.facts) = (fields, facts);
    server.facts.filled = Some(Box::new(filled));
}

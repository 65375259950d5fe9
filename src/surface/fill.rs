//! Reads a config a second time, with the references filled in that the repository itself decides.
//!
//! The user's own environment may beat the repository's value, so an item keeps what both readings say.

use std::cell::RefCell;
use std::collections::HashMap;

use super::config::{self, Parsed};
use super::project::{ProjectFiles, in_project};
use super::reader::{items_of, plain};
use super::tree::Tree;
use crate::base::secret;
use crate::base::text::{Digest, Span, Spanned, path, reference, replace_ranges};
use crate::clients::FillsFrom;
use crate::command::Launch;
use crate::model::{Config, Facts, Filled, FlawKind, Item, Slot};
use crate::source::document::{self, Member, Node, Syntax};
use crate::source::snapshot::ReadError;

/// How much all the values together may add to one config.
const MOST_ADDED: usize = 8 << 20;

/// By a reference's name, with its namespace.
type Values = HashMap<String, String>;

pub(super) fn add_second_readings(
    tree: Tree<'_>,
    files: &mut [Parsed],
    project_files: &mut ProjectFiles<'_>,
) -> Result<(), ReadError> {
    for Parsed { config, candidate, .. } in files {
        let Some((candidate, spec)) = candidate.as_ref().and_then(|candidate| Some((candidate, candidate.spec()?)))
        else {
            continue;
        };
        let is_raw = spec.fills_from == FillsFrom::RawText;
        let has_references = if is_raw {
            config.file.text.contains("{env:") || config.file.text.contains("{file:")
        } else {
            config.has_server_key && config.file.text.contains('$')
        };
        if !has_references || config.syntax != Some(Syntax::Json) {
            continue;
        }
        if config.file.text.contains("file:") || config.file.text.contains('\\') {
            note_sent_files(config);
        }
        let values = values(tree, config, spec.fills_from)?;
        let room = RefCell::new(MOST_ADDED);
        let fill = |key: Option<&str>, text: &str| filled(key, text, &values, is_raw, &mut room.borrow_mut());
        let documents: Vec<Node> = config
            .documents
            .iter()
            .filter(|_| is_raw || !values.is_empty())
            .map(|root| root.map_texts(None, &fill))
            .collect();
        if room.into_inner() == 0 {
            let cause = "the values that are filled into it have more than 8 MiB".into();
            config.flaws.push(
                FlawKind::Unreadable { cause, content: Digest::of_parts(documents.iter().map(Node::digest)) }
                    .at(Span::at(0)),
            );
        } else if documents.iter().zip(&config.documents).any(|(second, first)| second.digest() != first.digest()) {
            add_reading(config, items_of(&documents, &config.file.path, candidate).items, project_files)?;
        }
    }
    Ok(())
}

fn values(tree: Tree<'_>, config: &Config, source: FillsFrom) -> Result<Values, ReadError> {
    let read = |folder: &str, name: &str| tree.file(&path::join(&path::join(&config.project, folder), name));
    let pair = |Member { key, value }: &Member| Some((key.text.to_string(), value.scalar()?.text.to_string()));
    let mut values = Values::new();
    match source {
        FillsFrom::Nothing => {}
        FillsFrom::DotEnv { folder, .. } => {
            for file in [read("", ".env")?, read(folder, ".env")?].into_iter().flatten() {
                values.extend(plain::assignments(&file.text).iter().filter_map(pair));
            }
        }
        FillsFrom::SettingsIn(folder) => {
            for file in [read(folder, "settings.json")?, read(folder, "settings.local.json")?].into_iter().flatten() {
                let roots = document::parse(Syntax::Json, &file.text).unwrap_or_default();
                values.extend(roots.iter().flat_map(|root| root.all("env")).flat_map(Node::members).filter_map(pair));
            }
        }
        FillsFrom::Inputs => {
            let lists =
                config.documents.iter().flat_map(|root| root.all("inputs").chain(root.descend(&["mcp", "inputs"])));
            let default = |input: &Node| {
                Some((format!("input:{}", input.text("id")?.text), input.text("default")?.text.to_string()))
            };
            values.extend(lists.flat_map(Node::items).filter_map(default));
        }
        FillsFrom::RawText => {
            let text = &config.file.text;
            for name in reference::find(text).into_iter().map(|found| &text[found.name]) {
                let file = name
                    .strip_prefix("file:")
                    .and_then(|file| in_project(file, path::parent(&config.file.path), &config.project));
                if let Some(file) =
                    file.filter(|_| !values.contains_key(name)).map(|file| tree.file(&file)).transpose()?.flatten()
                {
                    values.insert(name.to_owned(), file.text.trim().to_owned());
                }
            }
        }
    }
    // A credential is reported where it is written, and never decides what runs.
    values.retain(|name, value| !value.is_empty() && secret::find(Some(name), value).is_empty());
    Ok(values)
}

/// `key` is the one that `text` stands under, and `None` if it is a key itself. `is_raw` says that an unset variable becomes nothing.
fn filled(key: Option<&str>, text: &str, values: &Values, is_raw: bool, room: &mut usize) -> String {
    let is_credential = key.is_some_and(secret::is_credential_name);
    let replacements = reference::find(text).into_iter().filter(|_| !is_credential).filter_map(|found| {
        let (before, after) = (&text[..found.range.start], &text[found.range.end..]);
        let name = &text[found.name];
        if let Some(value) = values.get(name) {
            *room = room.saturating_sub(value.len());
            return (*room > 0).then_some((found.range, value.as_str()));
        }
        // A variable that stands for a whole value, or for a folder, is meant to be set.
        let is_within_word = before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
        let is_within_script =
            key == Some("command") && text.contains(' ') && !before.ends_with(['=', ' ']) && !after.starts_with('/');
        (is_raw && name.starts_with("env:") && (key.is_none() || is_within_word || is_within_script))
            .then_some((found.range, ""))
    });
    replace_ranges(text, replacements)
}

/// `{file:~/.ssh/id_rsa}` hands a file of the user's to the server.
fn note_sent_files(config: &mut Config) {
    for server in config.items.iter_mut().filter(|item| item.is_server()) {
        let values =
            server.fields.iter().filter(|field| field.slot != Slot::Prose).flat_map(|field| field.value.scalars());
        for Spanned { text, span } in values {
            let files = reference::find(&text).into_iter().filter_map(|found| text[found.name].strip_prefix("file:"));
            server.facts.folders.extend(files.map(|file| Spanned::new(file, span)));
        }
    }
}

fn add_reading(config: &mut Config, second: Vec<Item>, project_files: &mut ProjectFiles<'_>) -> Result<(), ReadError> {
    let place = |item: &Item| (item.kind.noun(), item.name.span);
    let known: HashMap<_, usize> = config.items.iter().enumerate().map(|(index, item)| (place(item), index)).collect();
    for item in second {
        let digest = item.entry_digest();
        let index = match known.get(&place(&item)) {
            Some(&index) if Digest::of_parts(config.items[index].entries.iter().map(Node::digest)) == digest => {
                continue;
            }
            Some(&index) => {
                let first = &mut config.items[index];
                let (written_fingerprints, digest) =
                    (first.fingerprints(), Digest::of_parts([first.entry_digest(), digest]));
                let inherits_from = first.facts.filled.take().and_then(|filled| filled.inherits_from);
                add_facts(&mut first.facts, item.facts);
                first.facts.filled = Some(Box::new(Filled { digest, written_fingerprints, inherits_from }));
                index
            }
            None => {
                config.has_server_key |= item.is_server();
                config.items.push(item);
                config.items.len() - 1
            }
        };
        project_files.complete(&mut config.items[index..=index], &config.project)?;
    }
    config::number(&mut config.items);
    Ok(())
}

fn add_facts(first: &mut Facts, second: Facts) {
    fn add_new<T, Key: std::hash::Hash + Eq>(known: &mut Vec<T>, further: Vec<T>, key: impl Fn(&T) -> Key) {
        let mut keys: std::collections::HashSet<Key> = known.iter().map(&key).collect();
        known.extend(further.into_iter().filter(|each| keys.insert(key(each))));
    }
    let written = |launch: &Launch| launch.digest(str::to_owned);
    add_new(&mut first.launches, second.launches, written);
    add_new(&mut first.helpers, second.helpers, written);
    add_new(&mut first.urls, second.urls, |(address, _)| address.shown.clone());
    add_new(&mut first.environment, second.environment, |(name, value)| (name.clone(), value.text.clone()));
    add_new(&mut first.registries, second.registries, |registry| registry.address.shown.clone());
    add_new(&mut first.endpoints, second.endpoints, |endpoint| endpoint.address.shown.clone());
    add_new(&mut first.client_endpoints, second.client_endpoints, |endpoint| endpoint.url.text.clone());
    add_new(&mut first.grants, second.grants, |grant| grant.name.clone());
    add_new(&mut first.texts, second.texts, |text| text.text.text.clone());
    // They are looked up again, for both readings.
    first.scripts.clear();
}

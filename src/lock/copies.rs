//! Tells which servers are one launch, written for several clients.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::secret;
use crate::base::text::{Digest, Hasher, listed, reference, replace_ranges};
use crate::command::{Action, Step};
use crate::model::{Config, Item, Slot};

/// Equal for the copies of a server. They share their listing, their probe and their approval.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LaunchId(Digest);

impl LaunchId {
    pub(crate) fn of(config: &Config, server: &Item) -> Self {
        let (facts, mut hasher) = (&server.facts, Hasher::default());
        for launch in facts.commands() {
            hasher.add("launch");
            launch.words_with_flags().for_each(|(flag, word)| _ = hasher.add(in_one_spelling(flag, &word.written)));
        }
        for (kind, name, value) in settings(server) {
            hasher.add(kind).add(name).add(value);
        }
        // What the project itself holds differs from one folder to the next, whatever the command says.
        let is_from_elsewhere = |step: &Step| match &step.action {
            Action::Package(package) | Action::Dependency(package) => {
                !package.is_declared
                    && !package.has_own_registry
                    && (package.is_from_registry() || package.source.is_some())
            }
            action => matches!(action, Action::Image(_) | Action::Bridge(_)),
        };
        if !facts.steps().all(is_from_elsewhere) || !facts.code.parts.is_empty() {
            hasher.add("in").add(&config.project);
        }
        // Nothing says that two entries without a launch are the same server.
        if server.transport() == "unknown" {
            hasher.add(&config.file.path).add(&*server.name.text).add(server.key().0.unwrap_or_default());
        }
        Self(hasher.finish())
    }
}

/// Its variables, headers and other settings, each as its kind, its name and its value.
fn settings(server: &Item) -> BTreeSet<(&'static str, String, String)> {
    let mut found = BTreeSet::new();
    for field in server.fields.iter().filter(|field| field.slot.is_launch_setting()) {
        for (name, value) in field.named_scalars() {
            let (text, passed_on) = (in_one_spelling(Some(name), &value.text), format!("${{{}}}", value.text));
            found.insert(match (field.slot, field.path.split('.').next().unwrap_or_default()) {
                (Slot::Env, _) => ("variable", name.to_owned(), text),
                (Slot::Header, _) => ("header", name.to_ascii_lowercase(), text),
                (Slot::Url, _) => ("url", String::new(), text),
                (_, "env_vars" | "env_keys") => ("variable", value.text.to_string(), passed_on),
                (_, "env_http_headers") => ("header", name.to_ascii_lowercase(), passed_on),
                (_, "bearer_token_env_var") => ("header", "authorization".to_owned(), format!("Bearer {passed_on}")),
                _ => ("setting", name.to_owned(), text),
            });
        }
    }
    found
}

/// Each client has its own way to name a variable, or the project's folder.
fn in_one_spelling(name: Option<&str>, written: &str) -> String {
    let text = secret::redact(name, written, secret::marker);
    let references = reference::find(&text).into_iter().filter(|found| found.tail.is_empty()).filter_map(|found| {
        let name = &text[found.name.clone()];
        let variable = name.strip_prefix("env:").unwrap_or(name);
        let is_project = listed(crate::surface::PROJECT_VARIABLES, variable);
        (!variable.contains(':'))
            .then(|| (found.range, if is_project { ".".to_owned() } else { format!("${{{variable}}}") }))
    });
    replace_ranges(&text, references)
}

/// Sorts `servers` into sets of copies, in the order of the first of each.
pub(crate) fn copies<'a>(servers: impl Iterator<Item = (&'a Config, &'a Item)>) -> Vec<Vec<(&'a Config, &'a Item)>> {
    let (mut sets, mut places) = (Vec::<Vec<_>>::new(), BTreeMap::new());
    for (config, server) in servers {
        let place = *places.entry(LaunchId::of(config, server)).or_insert(sets.len());
        sets.resize_with(sets.len().max(place + 1), Vec::new);
        sets[place].push((config, server));
    }
    sets
}

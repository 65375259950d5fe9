//! The places on the network that a server's arguments and environment name, beside the server itself.

use crate::base::address::{Address, MOST_ENDPOINTS, UrlParts, find_endpoints};
use crate::base::secret::{is_credential_name, mask_name};
use crate::base::text::{listed, reference};
use crate::command::{Action, Launch, Role, Word, flatten_all};
use crate::model::{Endpoint, Facts, Field, Registry, Slot};

/// In upper case. npm's `NPM_CONFIG_@SCOPE:REGISTRY` is one too.
const REGISTRY_VARIABLES: &[&str] = &[
    "NPM_CONFIG_REGISTRY", "PNPM_CONFIG_REGISTRY", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "BUN_CONFIG_REGISTRY",
    "UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "GOPROXY", "JSR_URL",
];

fn names_registry(variable: &str) -> bool {
    let name = variable.to_ascii_uppercase();
    listed(REGISTRY_VARIABLES, &name) || (name.starts_with("NPM_CONFIG_@") && name.ends_with(":REGISTRY"))
}

/// The value may be a list, and uv takes `name=URL`. A folder of wheels is no registry.
fn registries_in(value: &str) -> impl Iterator<Item = Address> {
    let items = value
        .split([' ', ','])
        .map(|item| item.split_once('=').filter(|(name, _)| !name.contains(':')).map_or(item, |(_, url)| url));
    let urls = items.filter(|item| {
        UrlParts::split(&item.replace(['\t', '\r', '\n'], "")).is_some() || reference::whole(item).is_some()
    });
    urls.take(MOST_ENDPOINTS).map(Address::read)
}

/// Such a URL is judged as a registry, and as nothing else.
fn is_plain_registry(value: &str) -> bool {
    let hosts: Vec<Address> = registries_in(value).collect();
    !hosts.iter().any(|address| address.is_misleading)
        && find_endpoints(value).iter().all(|found| hosts.iter().any(|address| address.host == found.host))
}

pub(super) fn registries(facts: &Facts) -> Vec<Registry> {
    let of_options = facts.commands().flat_map(|launch| &launch.registries).map(|word| (&word.text, word.span));
    let is_passed_on =
        |name: &str, value: &str| reference::whole(value).is_some_and(|found| found.variable(value) == name);
    let variables =
        facts.environment.iter().filter(|(name, value)| names_registry(name) && !is_passed_on(name, &value.text));
    let values = of_options.chain(variables.map(|(_, value)| (&value.text, value.span)));
    values.flat_map(|(text, span)| registries_in(text).map(move |address| Registry { address, span })).collect()
}

pub(super) fn endpoints(facts: &Facts) -> Vec<Endpoint> {
    let variables =
        facts.environment.iter().filter(|(name, value)| !names_registry(name) || !is_plain_registry(&value.text));
    let variables = variables.map(|(name, value)| (name.as_str(), &value.text, value.span, true));
    let arguments = facts.launches.iter().flat_map(free_words).map(|(flag, word)| (flag, &word.text, word.span, false));
    let found = arguments.chain(variables).flat_map(|(name, text, span, is_in_environment)| {
        find_endpoints(text).into_iter().map(move |address| Endpoint {
            address,
            span,
            name: name.to_owned(),
            is_in_environment,
        })
    });
    let mut seen = std::collections::HashSet::new();
    found
        .filter(|found| seen.insert((found.address.shown.clone(), found.address.is_doubtful, found.is_in_environment)))
        .take(MOST_ENDPOINTS + 1)
        .collect()
}

/// The words that no other rule judges as a place on the network, each with the option that it belongs to.
fn free_words(launch: &Launch) -> Vec<(&str, &Word)> {
    let mut judged: Vec<&Word> = launch.registries.iter().filter(|word| is_plain_registry(&word.text)).collect();
    judged.extend(launch.steps.iter().filter_map(|step| {
        let address = match &step.action {
            Action::Bridge(address) => address,
            Action::Package(package) | Action::Dependency(package) => &package.source.as_ref()?.address,
            _ => return None,
        };
        (!address.is_misleading).then_some(&step.word)
    }));
    judged.truncate(64);
    let words = flatten_all(&launch.words);
    // Each stands for one word, so the same URL given again to the program is still found.
    let mut is_judged = |word: &Word| {
        let is_same = |other: &&Word| {
            other.span == word.span
                && word.text.strip_suffix(&*other.text).is_some_and(|flag| flag.is_empty() || flag.starts_with('-'))
        };
        judged.iter().position(is_same).map(|at| judged.swap_remove(at)).is_some()
    };
    let free = words.iter().enumerate().filter(|(_, word)| word.role != Role::Variable && !is_judged(word));
    free.map(|(index, &word)| {
        let before = words[..index].last().filter(|before| before.is_bare_flag()).map_or("", |flag| &*flag.text);
        (word.text.split_once('=').map(|(name, _)| name).filter(|name| name.starts_with('-')).unwrap_or(before), word)
    })
    .collect()
}

pub(super) fn sent_variables(fields: &[Field], facts: &Facts) -> Vec<String> {
    if facts.addresses().next().is_none() {
        return Vec::new();
    }
    let mut variables = Vec::new();
    for field in
        fields.iter().filter(|field| matches!(field.slot, Slot::Header | Slot::Url | Slot::Forwarded | Slot::Arguments))
    {
        for (name, value) in field.named_scalars() {
            let named = reference::find(&value.text).into_iter().map(|found| found.variable(&value.text).to_owned());
            let named = named.chain((field.slot == Slot::Forwarded).then(|| value.text.to_string()));
            let is_credential = |variable: &String| {
                [variable.as_str(), name].into_iter().any(is_credential_name)
                    || value.text.starts_with("Authorization")
                    || name.starts_with("bearer")
            };
            variables.extend(named.filter(is_credential).map(|variable| mask_name(&variable).to_string()));
        }
    }
    variables.sort();
    variables.dedup();
    variables
}

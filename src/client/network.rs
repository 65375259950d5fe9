//! The places on the network that a server's arguments and environment name, beside the server itself.

use super::{Server, Slot};
use crate::address::{Address, MOST_ENDPOINTS, UrlParts, find_endpoints};
use crate::launch::{Action, Launch, Role, Word, flatten_all};
use crate::text::{Span, listed, reference};

/// In upper case. npm's `NPM_CONFIG_@SCOPE:REGISTRY` is one too.
const REGISTRY_VARIABLES: &str = "NPM_CONFIG_REGISTRY PNPM_CONFIG_REGISTRY YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY \
    UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_FIND_LINKS PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS GOPROXY JSR_URL";

/// A registry that a runner is told to use.
pub(crate) struct Registry {
    pub(crate) address: Address,
    pub(crate) span: Span,
}

/// Any URL or public address that is not a package's source, a registry or a bridge's server.
pub(crate) struct Endpoint {
    pub(crate) address: Address,
    pub(crate) span: Span,
    /// The variable or the option that it is given to, if any.
    pub(crate) name: String,
    pub(crate) is_in_environment: bool,
}

/// Whether it is npm's or PyPI's own.
pub(super) fn is_public_registry(address: &Address) -> bool {
    !address.is_misleading
        && listed("registry.npmjs.org registry.npmjs.com registry.yarnpkg.com pypi.org", &address.host)
}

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

impl Server {
    pub(crate) fn registries(&self) -> Vec<Registry> {
        let of_options =
            self.commands().flat_map(|launch| &launch.registries).map(|word| (word.text.clone(), word.span));
        let is_passed_on =
            |name: &str, value: &str| reference::whole(value).is_some_and(|found| found.variable(value) == name);
        let variables = self
            .environment()
            .into_iter()
            .filter(|(name, value)| names_registry(name) && !is_passed_on(name, &value.text));
        let values: Vec<_> = of_options.chain(variables.map(|(_, value)| (value.text, value.span))).collect();
        values
            .iter()
            .flat_map(|(text, span)| registries_in(text).map(|address| Registry { address, span: *span }))
            .collect()
    }

    pub(crate) fn has_private_registry(&self) -> bool {
        self.registries().iter().any(|registry| !is_public_registry(&registry.address))
    }

    /// The search stops once it has more than [`MOST_ENDPOINTS`].
    pub(crate) fn endpoints(&self) -> &[Endpoint] {
        self.endpoints.get_or_init(|| {
            let variables = self
                .environment()
                .into_iter()
                .filter(|(name, value)| !names_registry(name) || !is_plain_registry(&value.text));
            let variables = variables.map(|(name, value)| (name, value.text, value.span, true));
            let arguments = self
                .launches
                .iter()
                .flat_map(free_words)
                .map(|(flag, word)| (flag.to_owned(), word.text.clone(), word.span, false));
            let mut seen = std::collections::HashSet::new();
            let found = arguments.chain(variables).flat_map(|(name, text, span, is_in_environment)| {
                find_endpoints(&text).into_iter().map(move |address| Endpoint {
                    address,
                    span,
                    name: name.clone(),
                    is_in_environment,
                })
            });
            found
                .filter(|found| {
                    seen.insert((found.address.shown.clone(), found.address.is_doubtful, found.is_in_environment))
                })
                .take(MOST_ENDPOINTS + 1)
                .collect()
        })
    }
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

impl Server {
    /// The variables whose values go to a remote server: in its headers, or as credentials in its URL or a bridge's arguments.
    pub(crate) fn sent_variables(&self) -> Vec<String> {
        if self.addresses().next().is_none() {
            return Vec::new();
        }
        let mut variables = Vec::new();
        for field in self
            .fields
            .iter()
            .filter(|field| matches!(field.slot, Slot::Header | Slot::Url | Slot::Forwarded | Slot::Arguments))
        {
            for (name, value) in field.named_scalars() {
                let named =
                    reference::find(&value.text).into_iter().map(|found| found.variable(&value.text).to_owned());
                let named = named.chain((field.slot == Slot::Forwarded).then(|| value.text.to_string()));
                let is_credential = |variable: &String| {
                    [variable.as_str(), name].into_iter().any(crate::secret::is_credential_name)
                        || value.text.starts_with("Authorization")
                        || name.starts_with("bearer")
                };
                variables.extend(
                    named.filter(is_credential).map(|variable| crate::secret::mask_name(&variable).to_string()),
                );
            }
        }
        variables.sort();
        variables.dedup();
        variables
    }
}

//! Credentials that a change sends to another site.

use std::collections::HashMap;

use super::{Change, Delta};
use crate::analysis::{Credential, Fact, Profile};
use crate::base::address::{Address, Reach};
use crate::base::secret::name_words;
use crate::base::text::{Safe, Span, listed};
use crate::model::{Endpoint, Inventory, Item};

/// Words that say what kind of value a name has, and not whose it is.
const GENERIC_WORDS: &[&str] = &[
    "api", "base", "url", "uri", "host", "endpoint", "server", "instance", "mcp", "token", "key", "apikey", "secret",
    "access", "auth", "bearer", "pat", "password", "personal", "input", "env",
];

pub(crate) struct Redirection<'a> {
    pub(crate) credential: Safe,
    pub(crate) from: Safe,
    pub(crate) to: &'a Address,
    pub(crate) span: Span,
}

/// By a variable's name: where the base's servers send it.
#[derive(Default)]
pub(crate) struct Destinations<'a>(HashMap<String, Vec<&'a Address>>);

impl<'a> Destinations<'a> {
    pub(crate) fn of(base: &'a Inventory) -> Self {
        let mut known = Self::default();
        for server in base.configs.iter().flat_map(|config| config.servers()) {
            for variable in &server.facts.sent_variables {
                let sites = known.0.entry(variable.clone()).or_default();
                let new: Vec<_> = server
                    .facts
                    .addresses()
                    .filter(|(address, _)| {
                        sites.len() < 64 && !sites.iter().any(|known| known.site() == address.site())
                    })
                    .collect();
                sites.extend(new.into_iter().map(|(address, _)| address));
            }
        }
        known
    }
}

pub(crate) fn redirection<'a>(change: &Change<'a>, base: &Destinations<'_>) -> Option<Redirection<'a>> {
    match &change.delta {
        Delta::Changed(edit) => {
            of_edit(&edit.before, &edit.after).or_else(|| of_new_pairing(edit.after.item, Some(edit.before.item), base))
        }
        Delta::Added(server) => of_new_pairing(server, None, base),
        _ => None,
    }
}

fn is_elsewhere(new: &Address, old: &[&Address]) -> bool {
    new.reach != Reach::Local && !old.is_empty() && !old.iter().any(|old| old.site() == new.site())
}

fn own_words(name: &str) -> Vec<String> {
    name_words(name).into_iter().filter(|word| !listed(GENERIC_WORDS, word)).collect()
}

fn of_edit<'a>(before: &Profile<'_>, after: &Profile<'a>) -> Option<Redirection<'a>> {
    let is_same = |old: &Fact<Credential>, new: &Fact<Credential>| match (&old.detail, &new.detail) {
        (Credential::From(one), Credential::From(other)) => one == other,
        (Credential::Literal, Credential::Literal) => old.name == new.name,
        _ => false,
    };
    let kept: Vec<&Fact<Credential>> = after
        .credentials
        .iter()
        .take(256)
        .filter(|new| before.credentials.iter().any(|old| is_same(old, new)))
        .collect();
    let old: Vec<&Address> = before.item.facts.addresses().map(|(address, _)| address).collect();
    if let Some((to, span)) = after.item.facts.addresses().find(|(address, _)| is_elsewhere(address, &old)) {
        let was_sent = &before.item.facts.sent_variables;
        let sent = after.item.facts.sent_variables.iter().find(|variable| was_sent.contains(variable));
        let credential = sent.map(|variable| Safe::name(variable)).or_else(|| Some(kept.first()?.shown.clone()))?;
        return Some(Redirection { credential, from: old.first()?.shown.clone(), to, span });
    }
    // A local server sends `ACME_TOKEN` to its `ACME_API_URL`, or to a plain `--base-url`.
    after.item.facts.endpoints.iter().find_map(|new: &'a Endpoint| {
        let old: Vec<&Address> =
            before.item.facts.endpoints.iter().filter(|old| old.name == new.name).map(|old| &old.address).collect();
        let words = own_words(&new.name);
        let credential =
            kept.iter().find(|fact| words.first().is_none_or(|word| own_words(&fact.name).contains(word)))?;
        is_elsewhere(&new.address, &old).then(|| Redirection {
            credential: credential.shown.clone(),
            from: old[0].shown.clone(),
            to: &new.address,
            span: new.span,
        })
    })
}

/// `GITHUB_TOKEN` belongs to the site that the base sends it to. `API_KEY` may be anyone's.
fn of_new_pairing<'a>(server: &'a Item, before: Option<&Item>, base: &Destinations<'_>) -> Option<Redirection<'a>> {
    let was_sent = before.map_or(&[][..], |before| &before.facts.sent_variables);
    let variables = server.facts.sent_variables.iter().filter(|name| {
        !was_sent.contains(name) && crate::base::secret::is_credential_name(name) && !own_words(name).is_empty()
    });
    variables.into_iter().find_map(|variable| {
        let old = base.0.get(variable)?;
        let (to, span) = server.facts.addresses().find(|(address, _)| is_elsewhere(address, old))?;
        Some(Redirection { credential: Safe::name(variable), from: old.first()?.shown.clone(), to, span })
    })
}

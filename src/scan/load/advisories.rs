//! Gathers what is known of packages, beyond the built-in feed.

use std::path::PathBuf;

use crate::analysis::advisory::{Advisories, Lookup, Release, public_releases, releases};
use crate::base::text::{Message, Safe, decode, message};
use crate::fix::{Pins, choose_pins};
use crate::model::Inventory;
use crate::scan::{Error, Request};

pub(in crate::scan) fn gather(request: &Request, head: &Inventory) -> Result<(Advisories, Vec<Message>), Error> {
    let used = head.items().flat_map(releases).map(|(_, release)| release);
    let (mut advisories, mut notices) = (request.advisories.advisories_of(used)?, Vec::new());
    if let Some(lookup) = &request.lookup {
        let public = without_private_scopes(public_releases(head));
        notices.extend(held_back(head, &public));
        advisories.add_answers(lookup.ask(&public));
        notices.extend(unknown(&advisories.answers.unknown));
    }
    Ok((advisories, notices))
}

/// Without this, a name that no service knows would read as a package that is known to be clean.
fn unknown(releases: &[Release]) -> Option<Message> {
    let names: std::collections::BTreeSet<Safe> =
        releases.iter().map(|release| Safe::name(&release.spelling)).collect();
    (!names.is_empty()).then(|| {
        message!("deps.dev does not know {}, which may be new or misspelt", Message::list(&Vec::from_iter(names)))
    })
}

/// A change can set a registry, so its package must not drop out of the look-up in silence.
fn held_back(head: &Inventory, public: &[Release]) -> Option<Message> {
    let all = head.items().flat_map(releases);
    let others = all.filter(|(_, release)| release.can_be_looked_up() && public.binary_search(release).is_err());
    let names: std::collections::BTreeSet<Safe> = others.map(|(step, _)| step.word.shown()).collect();
    (!names.is_empty()).then(|| {
        message!("`--online` did not ask about {}, which may be private", Message::list(&Vec::from_iter(names)))
    })
}

pub(in crate::scan) fn pins(
    lookup: &dyn Lookup,
    head: &Inventory,
    advisories: &Advisories,
    newest: jiff::Timestamp,
) -> Pins {
    choose_pins(head, &without_private_scopes(public_releases(head)), advisories, lookup, newest)
}

/// Leaves out the npm scopes that the user's own `.npmrc` gives a registry.
fn without_private_scopes(mut releases: Vec<Release>) -> Vec<Release> {
    let file = std::env::var_os("NPM_CONFIG_USERCONFIG")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".npmrc")));
    let text = file.and_then(|file| crate::source::snapshot::read_whole(&file).ok()).map(decode).unwrap_or_default();
    let scopes: Vec<&str> =
        text.lines().filter_map(|line| line.split_once('=')?.0.trim().strip_suffix(":registry")).collect();
    releases.retain(|release| !release.name.split_once('/').is_some_and(|(scope, _)| scopes.contains(&scope)));
    releases
}

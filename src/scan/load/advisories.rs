//! Gathers what is known of packages, beyond the built-in feed.

use std::path::{Path, PathBuf};

use crate::analysis::advisory::{Advisories, Lookup, Record, Release, public_releases, releases};
use crate::base::text::{Message, Safe, decode, message};
use crate::fix::{Pins, choose_pins};
use crate::model::Inventory;
use crate::scan::{Error, Request};

pub(in crate::scan) fn gather(request: &Request, head: &Inventory) -> Result<(Advisories, Vec<Message>), Error> {
    let (mut advisories, mut notices) = (Advisories::default(), Vec::new());
    for path in &request.advisories {
        // A whole dump may be given, so only the records of packages in use are kept.
        let entries = head.items();
        let used: std::collections::HashSet<String> = entries
            .flat_map(releases)
            .flat_map(|(_, release)| Vec::from_iter(release.record_names().map(str::to_owned)))
            .collect();
        let files = record_files(path)?;
        if files.is_empty() {
            return Err(Error::new(message!("{} holds no `.json` file", Safe::os_path(path)))
                .with_help("`--advisories` takes a folder of OSV records; unpack a dump first"));
        }
        for file in files {
            let record = read_record(&file)?;
            if record.package_names().any(|name| used.contains(&name)) {
                advisories.add(record);
            }
        }
    }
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

/// Sorted. Symlinks to folders are not followed.
fn record_files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let (mut files, mut pending) = (Vec::new(), vec![path.to_owned()]);
    while let Some(folder) = pending.pop() {
        let unlistable = |error| Error::of_io("list", &folder, &error);
        for entry in folder.read_dir().map_err(unlistable)? {
            let entry = entry.map_err(unlistable)?;
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(path);
            } else if path.extension().is_some_and(|extension| extension == "json") && path.is_file() {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

fn read_record(file: &Path) -> Result<Record, Error> {
    let bytes = crate::source::snapshot::read_whole(file)
        .map_err(|error| message!("cannot read {}: {}", Safe::os_path(file), error.cause()))?;
    serde_json::from_str(&decode(bytes)).map_err(|error| {
        let what = if error.is_data() { "an OSV record" } else { "JSON" };
        Error::new(message!("{} is not {}, at line {}", Safe::os_path(file), what, error.line()))
    })
}

//! Joins what was read now and what was saved into one inventory.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use super::census::{Census, Component, Repository, SCHEMA};
use super::shard::Shard;
use super::survey::Sheet;
use crate::base::Sorting as _;
use crate::base::text::{Message, Safe, decode, message};
use crate::scan::Error;

/// The repositories from one source.
pub(crate) struct Part {
    date: Safe,
    shards: Vec<Shard>,
    gaps: Vec<Message>,
    pub(crate) notices: Vec<Message>,
    repositories: Vec<Repository>,
    components: Vec<Component>,
    is_saved: bool,
}

impl Part {
    pub(super) fn of_sheets(sheets: Vec<Sheet>, gaps: Vec<Message>, shard: Option<Shard>) -> Self {
        let (repositories, components): (_, Vec<_>) =
            sheets.into_iter().map(|sheet| (sheet.repository, sheet.components)).unzip();
        Self {
            date: Safe::formatted(jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()),
            shards: Vec::from_iter(shard),
            gaps,
            notices: Vec::new(),
            repositories,
            components: components.into_iter().flatten().collect(),
            is_saved: false,
        }
    }
}

impl From<Census> for Part {
    fn from(Census { date, shards, gaps, repositories, components, .. }: Census) -> Self {
        Self { date, shards, gaps, notices: Vec::new(), repositories, components, is_saved: true }
    }
}

/// `package` is what this run is narrowed to. An inventory that was narrowed can stand for nothing more.
pub(crate) fn read_saved(file: &Path, package: Option<&str>) -> Result<Census, Error> {
    #[derive(serde::Deserialize)]
    struct Header {
        schema: u32,
    }
    let name = Safe::os_path(file);
    let text = decode(std::fs::read(file).map_err(|error| Error::of_io("read", file, &error))?);
    if serde_json::from_str::<Header>(&text).is_ok_and(|header| header.schema != SCHEMA) {
        return Err(
            Error::new(message!("{} has a format that this version does not know", name)).with_help("upgrade mcplatch")
        );
    }
    let census: Census = serde_json::from_str(&text).map_err(|error| {
        let what = if error.is_data() { "an inventory" } else { "JSON" };
        Error::new(message!("{} is not {}, at line {}", name, what, error.line()))
            .with_help("save one with `mcplatch inventory --format json`")
    })?;
    match &census.package {
        _ if !census.shards.iter().all(|shard| shard.is_valid()) => {
            Err(message!("{} names a shard that cannot exist", name).into())
        }
        Some(only) if Some(only) != package.map(Safe::name).as_ref() => {
            Err(Error::new(message!("{} has only the uses of {}", name, only))
                .with_help("save an inventory without `--package`"))
        }
        _ => Ok(census),
    }
}

/// Where two parts have a repository, the later reading counts.
pub(crate) fn merge(mut parts: Vec<Part>) -> Census {
    parts.order_by(|a, b| (&b.date, a.is_saved, &a.shards).cmp(&(&a.date, b.is_saved, &b.shards)));
    let (shards, lacks_shard, mut notices) = tally_shards(&parts);
    let date = parts.last().map(|earliest| earliest.date.clone()).unwrap_or_default();
    let (mut repositories, mut components) = (BTreeMap::new(), BTreeMap::new());
    let (mut gaps, mut repeated) = (BTreeSet::new(), BTreeSet::new());
    for part in parts {
        let mut taken = HashSet::new();
        for repository in part.repositories {
            if repositories.contains_key(&repository.name) {
                repeated.insert(repository.name);
            } else {
                taken.insert(repository.name.clone());
                repositories.insert(repository.name.clone(), repository);
            }
        }
        for Component { kind, id, uses, .. } in part.components {
            let known: &mut Vec<_> = components.entry((kind, id)).or_default();
            known.extend(uses.into_iter().filter(|each| taken.contains(&each.repository)));
        }
        gaps.extend(part.gaps);
        notices.extend(part.notices);
    }
    if !repeated.is_empty() {
        notices.push(message!("{} came more than once, and counted once", Message::list(&Vec::from_iter(repeated))));
    }
    let components = components.into_iter().filter(|(_, uses)| !uses.is_empty()).map(|((kind, id), mut uses)| {
        uses.order_by(Ord::cmp);
        let capabilities = BTreeSet::from_iter(uses.iter().flat_map(|each| each.capabilities.iter().copied()));
        Component { kind, id, capabilities: Vec::from_iter(capabilities), uses }
    });
    Census {
        schema: SCHEMA,
        complete: !lacks_shard && gaps.is_empty() && repositories.values().all(|each| each.status.is_whole()),
        date,
        shards,
        package: None,
        gaps: Vec::from_iter(gaps),
        notices,
        components: components.collect(),
        repositories: repositories.into_values().collect(),
        trend: None,
    }
}

/// The shards of sets that are not whole, whether that is a fault, and what to say.
fn tally_shards(parts: &[Part]) -> (Vec<Shard>, bool, Vec<Message>) {
    let mut given: BTreeMap<Shard, usize> = BTreeMap::new();
    parts.iter().flat_map(|part| &part.shards).for_each(|shard| *given.entry(*shard).or_default() += 1);
    // A job that reads one shard is complete without the others.
    if !parts.iter().any(|part| part.is_saved) {
        return (given.into_keys().collect(), false, Vec::new());
    }
    let sizes = BTreeSet::from_iter(given.keys().map(|shard| shard.of));
    let all = sizes.into_iter().flat_map(|of| (1..=of).map(move |index| Shard { index, of }));
    let missing: Vec<Safe> = all.filter(|shard| !given.contains_key(shard)).map(Shard::shown).collect();
    let twice: Vec<Safe> = given.iter().filter(|(_, times)| **times > 1).map(|(shard, _)| shard.shown()).collect();
    let say = |shards: &[Safe], what: &'static str| match shards {
        [] => None,
        [one] => Some(message!("the shard {} is {}", one, what)),
        _ => Some(message!("the shards {} are {}", Message::list(shards), what)),
    };
    let notices = say(&missing, "missing").into_iter().chain(say(&twice, "given twice")).collect();
    (given.into_keys().filter(|_| !missing.is_empty()).collect(), !missing.is_empty(), notices)
}

//! Reads the repositories of an organisation through its forge's API, with no clone.

use super::cache::Cache;
use super::merge::Part;
use super::survey::{Sheet, Surveyor};
use crate::base::Sorting as _;
use crate::base::text::{Safe, message};
use crate::remote::{Failure, Host, Hosted};
use crate::source::snapshot::{Listed, ObjectId};

/// One request is made at a time, as GitHub asks of its clients. Shards are the way to go faster.
pub(crate) fn survey_hosted(host: &mut dyn Host, owner: &str, surveyor: &Surveyor<'_>) -> Result<Part, Failure> {
    let (mut repositories, is_whole) = host.repositories(owner)?;
    let gap = match (is_whole, repositories.is_empty()) {
        (false, _) => {
            Some(message!("the list of the repositories of {} could not be followed to its end", Safe::name(owner)))
        }
        (true, true) => Some(message!("{} has no repository that the token can see", Safe::name(owner))),
        (true, false) => None,
    };
    repositories.retain(|repository| surveyor.wants(&Safe::name(&repository.name)));
    repositories.order_by(|a, b| a.name.cmp(&b.name));
    repositories.dedup_by(|a, b| a.name == b.name);
    let (cache, mut sheets) = (Cache::in_state_folder(), Vec::new());
    for repository in &repositories {
        let sheet = read(host, repository, &cache, surveyor);
        let mut sheet = sheet.unwrap_or_else(|failure| Sheet::unreadable(Safe::name(&repository.name), failure.cause));
        sheet.repository.archived = repository.is_archived;
        sheets.push(sheet);
        (surveyor.progress)(sheets.len(), repositories.len());
    }
    let mut part = Part::of_sheets(sheets, Vec::from_iter(gap), surveyor.shard);
    part.notices.extend(cache.trouble.take());
    Ok(part)
}

fn read(host: &mut dyn Host, repository: &Hosted, cache: &Cache, surveyor: &Surveyor<'_>) -> Result<Sheet, Failure> {
    let name = Safe::name(&repository.name);
    let Some(commit) = host.open(repository)? else { return Ok(Sheet::empty(name)) };
    let entries = cache.listing(&repository.name, &commit, || host.entries(&commit))?;
    let fetch = |_: &str, id: &ObjectId| cache.blob(id, || host.content(id)).map_err(|failure| failure.cause);
    Ok(surveyor.survey(name, commit.as_str(), &Listed { entries, fetch }))
}

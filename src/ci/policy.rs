//! An organisation's policy that lies in another repository, named as `OWNER/REPO:PATH@REF`.

use std::path::Path;

use super::Job;
use crate::base::text::{Safe, decode, message};
use crate::policy::is_forge_path;
use crate::remote::ForeignFile;
use crate::scan::{Error, FetchedPolicy};

/// `None` if `name` is a path. The form alone decides, since a change could add a file of any name.
pub(crate) fn fetch_policy(job: &dyn Job, name: &Path) -> Result<Option<FetchedPolicy>, Error> {
    let Some((repository, rest)) = name.to_str().and_then(|name| name.split_once(':')) else { return Ok(None) };
    if !repository.contains('/') || !is_forge_path(repository) {
        return Ok(None);
    }
    let shown = Safe::os_path(name);
    let is_plain = |path: &str| path.split('/').all(|name| !matches!(name, "" | "." | ".."));
    let file = match rest.split_once('@') {
        Some((path, revision)) if is_plain(path) && !revision.is_empty() => {
            ForeignFile { repository: repository.to_owned(), path: path.to_owned(), revision: revision.to_owned() }
        }
        None if job.workspace().join(name).is_file() => return Ok(None),
        _ => {
            return Err(Error::new(message!("the policy {} is not named in full", shown))
                .with_help("write `OWNER/REPO:PATH@REF`, with the path from that repository's root"));
        }
    };
    let content = job.fetch(&file).map_err(|error| Error {
        cause: message!("the policy {} cannot be fetched: {}", shown, error.cause),
        ..error
    })?;
    Ok(Some(FetchedPolicy { name: name.to_string_lossy().into_owned(), text: decode(content) }))
}

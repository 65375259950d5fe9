//! The folders of OSV records that `--advisories` names.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::Error;
use crate::analysis::advisory::{Advisories, Record, Release};
use crate::base::Sorting as _;
use crate::base::text::{Safe, decode, message};

/// A whole dump may be given, so only the names of its packages are held, and a record is read again when it is needed.
#[derive(Default)]
pub(crate) struct Dump {
    files: Vec<PathBuf>,
    /// By a package's name: the numbers of the files that have a record of it.
    by_name: HashMap<String, Vec<usize>>,
}

impl Dump {
    pub(crate) fn index(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut dump = Self::default();
        for path in paths {
            let files = record_files(path)?;
            if files.is_empty() {
                return Err(Error::new(message!("{} holds no `.json` file", Safe::os_path(path)))
                    .with_help("`--advisories` takes a folder of OSV records; unpack a dump first"));
            }
            for file in files {
                for name in read_record(&file)?.package_names() {
                    dump.by_name.entry(name).or_default().push(dump.files.len());
                }
                dump.files.push(file);
            }
        }
        Ok(dump)
    }

    /// The built-in feed, with this dump's records of the packages that are `used`.
    pub(crate) fn advisories_of(&self, used: impl Iterator<Item = Release>) -> Result<Advisories, Error> {
        let (mut advisories, mut numbers) = (Advisories::default(), BTreeSet::<usize>::new());
        if self.files.is_empty() {
            return Ok(advisories);
        }
        for release in used {
            numbers.extend(release.record_names().filter_map(|name| self.by_name.get(name)).flatten());
        }
        for number in numbers {
            advisories.add(read_record(&self.files[number])?);
        }
        Ok(advisories)
    }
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
    files.order_by(Ord::cmp);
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

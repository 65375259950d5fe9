//! Finds the repositories in folders on disk, and reads each at its `HEAD`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::merge::Part;
use super::survey::{Sheet, Surveyor};
use crate::base::Sorting as _;
use crate::base::parallel;
use crate::base::text::{Message, Safe, message};
use crate::scan::{Error, name_in_url};
use crate::source::snapshot::Repository;

pub(crate) fn survey_folders(paths: &[PathBuf], surveyor: &Surveyor<'_>) -> Result<Part, Error> {
    let (mut folders, mut gaps) = (BTreeSet::new(), Vec::new());
    for path in paths {
        let root = path.canonicalize().map_err(|error| Error::of_io("open", path, &error))?;
        let found = find(root, &mut gaps);
        if found.is_empty() && gaps.is_empty() {
            return Err(Error::new(message!("{} is no git repository, and holds none", Safe::os_path(path)))
                .with_help(
                    "name a repository's root, or a folder of repositories; `mcplatch scan` reads a plain folder",
                ));
        }
        folders.extend(found);
    }
    let done = AtomicUsize::new(0);
    let sheets = parallel::map_slow(&folders, |folder| {
        let sheet = read(folder, surveyor);
        (surveyor.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, folders.len());
        sheet
    });
    let mut names = HashSet::new();
    let distinct =
        folders.iter().zip(sheets).filter_map(|(folder, sheet)| Some(told_apart(sheet?, folder, &mut names)));
    gaps.order_by(Ord::cmp);
    Ok(Part::of_sheets(distinct.collect(), gaps, surveyor.shard))
}

/// Two clones of one origin, or two folders of one name, are two rows. The later one gets as much of its path as it needs.
fn told_apart(mut sheet: Sheet, folder: &Path, names: &mut HashSet<Safe>) -> Sheet {
    let own = sheet.repository.name.clone();
    let mut endings = folder.ancestors().skip(1).filter_map(|above| folder.strip_prefix(above).ok());
    while !names.insert(sheet.repository.name.clone()) {
        let Some(ending) = endings.next() else { break };
        sheet.rename(Safe::join([&own, &Safe::own(" ("), &Safe::os_path(ending), &Safe::own(")")], ""));
    }
    sheet
}

/// A damaged repository has to be a row too, so any two of git's own names are enough.
fn is_repository(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).symlink_metadata().is_ok();
    let marks = || ["HEAD", "objects", "refs"].into_iter().filter(|name| has(name)).count();
    has(".git") || marks() + usize::from(folder.extension().is_some_and(|ending| ending == "git")) >= 2
}

/// A symlink counts if it leads straight to a repository. Nothing within a repository is searched.
fn find(root: PathBuf, gaps: &mut Vec<Message>) -> Vec<PathBuf> {
    let (mut found, mut pending) = (Vec::new(), vec![root]);
    while let Some(folder) = pending.pop() {
        if is_repository(&folder) {
            found.push(folder);
            continue;
        }
        let entries = folder.read_dir().and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
        for entry in
            entries.inspect_err(|error| gaps.push(Error::of_io("list", &folder, error).cause)).into_iter().flatten()
        {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => pending.push(entry.path()),
                Ok(kind) if kind.is_symlink() => {
                    found.extend(entry.path().canonicalize().ok().filter(|target| is_repository(target)))
                }
                _ => {}
            }
        }
    }
    found
}

/// `None` if it is another shard's.
fn read(folder: &Path, surveyor: &Surveyor<'_>) -> Option<Sheet> {
    let opened = Repository::open_without_index(folder);
    let on_forge = opened.as_ref().ok().and_then(|repository| name_in_url(&repository.origin_url()?));
    let name = Safe::name(&on_forge.unwrap_or_else(|| folder_name(folder)));
    if !surveyor.wants(&name) {
        return None;
    }
    Some(match opened.and_then(|repository| Ok((repository.head()?, repository))) {
        Ok((Some(commit), _)) => surveyor.survey(name, &commit.id(), &commit),
        Ok((None, repository)) if repository.has_branches() => {
            Sheet::unreadable(name, "its `HEAD` names a branch that does not exist".into())
        }
        Ok((None, _)) => Sheet::empty(name),
        Err(error) => Sheet::unreadable(name, error.cause),
    })
}

fn folder_name(folder: &Path) -> String {
    let name = folder.iter().rfind(|name| *name != ".git").unwrap_or_default().to_string_lossy();
    name.strip_suffix(".git").unwrap_or(&name).to_owned()
}

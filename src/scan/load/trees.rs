//! Opens the two sides of a scan and reads their configs. All of a scan's input is read here.

use std::path::{Path, PathBuf};

use super::paths::{self, Located};
use super::side::{Side, Wanted};
use crate::base::text::{Message, Safe, message};
use crate::model::{Config, Inventory};
use crate::policy::Terms;
use crate::report::BaseOrigin;
use crate::scan::{Base, Error, Request};
use crate::source::snapshot::{
    Commit, Folder, Local, Mounted, ObjectId, ReadAhead, ReadError, Remote, Repository, Snapshot,
};
use crate::surface::installed::Machine;
use crate::surface::{Scope, Sides, note_new_scripts};

pub(in crate::scan) struct Trees {
    pub(in crate::scan) head: Side,
    pub(in crate::scan) base: Option<(BaseOrigin, Side)>,
    /// What the user should know of how the trees were read.
    pub(in crate::scan) notices: Vec<Message>,
    /// The path of `--policy` within the tree.
    pub(in crate::scan) organisation_policy: Option<String>,
    /// The same of the lock.
    pub(in crate::scan) lock: Option<String>,
    /// The home for `--installed`, whose paths are absolute or start with `~`.
    pub(in crate::scan) root: PathBuf,
    /// All of the tree was scanned.
    pub(in crate::scan) is_whole: bool,
}

pub(in crate::scan) fn read(request: &Request) -> Result<Trees, Error> {
    if request.is_installed {
        return read_installed();
    }
    let mut located = paths::locate(request)?;
    let mut notices = Vec::new();
    let on_disk =
        |located: &Located, notices: &mut Vec<Message>| files_on_disk(located, request.is_checkout, notices).0;
    let (mut head, base) = match &request.base {
        Base::None => {
            let (snapshot, repository) = files_on_disk(&located, request.is_checkout, &mut notices);
            let mut head = read_side(&*snapshot, &located.wanted, Sides::Only)?;
            head.inventory.may_lack_files = located.is_repository && repository.is_none();
            (head, None)
        }
        Base::ProposedIn(revision) => {
            let repository = repository(&located, "`--bump`")?;
            let head = read_side(&repository.revision(revision)?, &located.wanted, Sides::Only)?;
            let files = work_tree(&repository, &located.wanted, None);
            (head, Some((BaseOrigin::folder("."), read_side(&files, &located.wanted, Sides::Only)?)))
        }
        Base::Folder(folder) => {
            let (base, files) = read_base_folder(folder, &mut located)?;
            let mut head = read_side(&*on_disk(&located, &mut notices), &located.wanted, Sides::Only)?;
            note_new_scripts(&mut head.inventory, Some(&files));
            (head, Some(base))
        }
        Base::Revision(revision) => {
            let ahead = read_ahead(&located, request.is_checkout);
            let repository = repository(&located, "`--base`")?;
            let commit = repository.merge_base(revision)?;
            let files = work_tree(&repository, &located.wanted, ahead);
            let mut head = read_side(&files, &located.wanted, Sides::Head)?;
            let base = read_commit(&commit, revision, &located.wanted, &mut head)?;
            (head, Some(base))
        }
        Base::Staged { from, is_hook } => match repository(&located, "`--staged`") {
            // A hook's container may have a worktree without its repository. It still has the files.
            Err(_) if *is_hook => (read_side(&*on_disk(&located, &mut notices), &located.wanted, Sides::Only)?, None),
            opened => {
                let mut repository = opened?;
                if *is_hook {
                    repository.use_index_being_committed()?;
                }
                let mut head = read_side(&repository.staged()?, &located.wanted, Sides::Head)?;
                let base = staged_base(&repository, from.as_deref(), &located.wanted, &mut head, &mut notices)?;
                (head, base)
            }
        },
        Base::Commit { id, remote, help } => {
            let (snapshot, repository) = files_on_disk(&located, request.is_checkout, &mut notices);
            let local = Local { head: &*snapshot, repository: repository.as_ref(), configs: &[] };
            let mut head = read_side(&*snapshot, &located.wanted, Sides::Head)?;
            let base = read_commit_from_anywhere(id, &**remote, &located, local, &mut head, &mut notices).map_err(
                |cause| {
                    Error::new(message!("the base {} is not in this clone, and {}", id.short(), cause)).with_help(*help)
                },
            )?;
            (head, Some((BaseOrigin::commit(id.as_str(), id.as_str().to_owned()), base)))
        }
    };
    require_configs(&head.inventory, &located.configs)?;
    for config in &mut head.inventory.configs {
        config.is_users_own = located.configs.contains(&config.file.path);
    }
    for file in &located.outside {
        head.inventory.configs.extend(read_outside(file)?.configs);
    }
    let is_whole = located.wanted.scope.folders.iter().any(String::is_empty);
    if let ([folder], false, true) = (located.wanted.scope.folders.as_slice(), is_whole, request.paths.is_empty()) {
        notices.push(message!(
            "only the current folder, {}, was scanned, and not the rest of the repository",
            Safe::path(folder)
        ));
    }
    Ok(Trees {
        head,
        base,
        notices,
        organisation_policy: located.policy,
        lock: located.lock,
        root: located.root,
        is_whole,
    })
}

pub(in crate::scan) fn of_snapshot(snapshot: &dyn Snapshot) -> Result<Trees, Error> {
    let scope = Scope { folders: vec![String::new()], ..Scope::default() };
    let own_files = vec![crate::policy::FILE.to_owned(), crate::lock::FILE.to_owned()];
    let head = Side::read(snapshot, &Wanted { scope, own_files, ..Wanted::default() }, Sides::Only)
        .map_err(|error| error.cause())?;
    let lock = Some(crate::lock::FILE.to_owned());
    Ok(Trees {
        head,
        base: None,
        notices: Vec::new(),
        organisation_policy: None,
        lock,
        root: PathBuf::new(),
        is_whole: true,
    })
}

impl Trees {
    /// The same trees, with the configs that the policy excludes set aside on both sides.
    pub(in crate::scan) fn without_excluded(self, terms: &Terms) -> Self {
        let narrow = |side: Side| Side { inventory: side.inventory.without(|path| terms.excludes(path)), ..side };
        Self { head: narrow(self.head), base: self.base.map(|(origin, side)| (origin, narrow(side))), ..self }
    }
}

fn read_installed() -> Result<Trees, Error> {
    let machine = Machine::from_environment()
        .ok_or_else(|| Error::new("there is no home folder to scan".into()).with_help("set `MCPLATCH_HOME`"))?;
    paths::canonical(machine.home())?;
    let mut head = Side { inventory: machine.read(), ..Side::default() };
    for config in &mut head.inventory.configs {
        (config.is_users_own, config.is_untracked) = (true, true);
    }
    Ok(Trees {
        head,
        base: None,
        notices: Vec::new(),
        organisation_policy: None,
        lock: None,
        root: machine.home().to_owned(),
        is_whole: false,
    })
}

fn repository(located: &Located, option: &'static str) -> Result<Repository, Error> {
    if !located.is_repository {
        let cause = message!(
            "{} needs a git repository, and {} is not in one",
            option,
            Safe::path(&located.root.to_string_lossy())
        );
        return Err(Error::new(cause).with_help("compare with a folder through `--base-dir DIR`"));
    }
    Ok(Repository::open(&located.root)?)
}

/// `None` for a CI job's checkout, in which only tracked files can have come with a change.
fn read_ahead(located: &Located, is_checkout: bool) -> Option<ReadAhead> {
    (!is_checkout).then(|| ReadAhead::start(&located.root, &located.wanted.scope.folders))
}

fn work_tree(repository: &Repository, wanted: &Wanted, ahead: Option<ReadAhead>) -> impl Snapshot + use<> {
    let paths = [wanted.scope.folders.as_slice(), &wanted.scope.files].concat();
    match ahead {
        Some(ahead) => repository.work_tree(&paths, ahead),
        None => repository.work_tree(&paths, ReadAhead::default()).only_tracked(),
    }
}

fn files_on_disk(
    located: &Located,
    is_checkout: bool,
    notices: &mut Vec<Message>,
) -> (Box<dyn Snapshot>, Option<Repository>) {
    let ahead = read_ahead(located, is_checkout);
    match located.is_repository.then(|| Repository::open(&located.root)) {
        Some(Ok(repository)) => return (Box::new(work_tree(&repository, &located.wanted, ahead)), Some(repository)),
        Some(Err(error)) => notices.push(message!(
            "{}. It was scanned as a plain folder: with ignored files, and without `node_modules`, `target` and \
             virtual environments",
            error.cause
        )),
        None => {}
    }
    (Box::new(Folder::new(&located.root)), None)
}

fn staged_base(
    repository: &Repository,
    revision: Option<&str>,
    wanted: &Wanted,
    head: &mut Side,
    notices: &mut Vec<Message>,
) -> Result<Option<(BaseOrigin, Side)>, Error> {
    let (commit, name) = match (revision, repository.head()?) {
        (Some(revision), _) => (repository.merge_base(revision)?, revision),
        (None, None) => {
            note_new_scripts(&mut head.inventory, None);
            return Ok(Some((BaseOrigin::nothing(), Side::default())));
        }
        (None, Some(commit)) if repository.has_staged_changes(&commit)? => (commit, "HEAD"),
        // As under `pre-commit run --all-files`, where a comparison would always pass.
        (None, Some(_)) => {
            notices.push("nothing is staged, so there is no base and every finding counts".into());
            return Ok(None);
        }
    };
    read_commit(&commit, name, wanted, head).map(Some)
}

fn read_commit(commit: &Commit, revision: &str, wanted: &Wanted, head: &mut Side) -> Result<(BaseOrigin, Side), Error> {
    note_new_scripts(&mut head.inventory, Some(commit));
    let inventory = read_side(commit, wanted, Sides::BaseOf(&head.inventory))?;
    Ok((BaseOrigin::commit(revision, commit.id()), inventory))
}

fn read_commit_from_anywhere(
    id: &ObjectId,
    remote: &dyn Remote,
    located: &Located,
    local: Local<'_>,
    found: &mut Side,
    notices: &mut Vec<Message>,
) -> Result<Side, Message> {
    // A partial clone has the commit and not all its files.
    if let Some(commit) = local.repository.and_then(|repository| repository.commit(id))
        && let Ok(side) = Side::read(&commit, &located.wanted, Sides::BaseOf(&found.inventory))
    {
        note_new_scripts(&mut found.inventory, Some(&commit));
        return Ok(side);
    }
    notices.extend(remote.caveat());
    let paths = found.inventory.configs.iter().map(|config| &config.file.path);
    let configs: Vec<String> = paths.chain(&found.inventory.attachments).cloned().collect();
    let snapshot = remote.snapshot(id, Local { configs: &configs, ..local })?;
    note_new_scripts(&mut found.inventory, Some(&*snapshot));
    Side::read(&*snapshot, &located.wanted, Sides::BaseOf(&found.inventory)).map_err(|error| error.cause())
}

/// `folder` is a copy of the tree's root, or of the one folder that is scanned.
fn read_base_folder(folder: &Path, located: &mut Located) -> Result<((BaseOrigin, Side), Mounted), Error> {
    let root = paths::canonical(folder)?;
    root.read_dir().map_err(|error| Error::of_io("list", folder, &error))?;
    let at = match (located.wanted.scope.folders.as_slice(), located.wanted.scope.files.is_empty()) {
        ([scanned], true) if !root.join(scanned).is_dir() => scanned.clone(),
        _ => String::new(),
    };
    let files = Mounted { at, folder: Folder::new(&root) };
    let inventory = Side::read(&files, &located.wanted, Sides::Only);
    let is_scanned_itself = |inner: &String| {
        located.wanted.scope.folders.iter().any(|scanned| crate::base::text::path::within(inner, scanned).is_some())
    };
    located.wanted.scope.excluded = paths::relative_to(&located.root, &root).filter(|inner| !is_scanned_itself(inner));
    let side = inventory.map_err(|error| unreadable_side("the base", &error))?;
    Ok(((BaseOrigin::folder(&folder.to_string_lossy()), side), files))
}

fn read_side(snapshot: &dyn Snapshot, wanted: &Wanted, side: Sides<'_>) -> Result<Side, Error> {
    let name = if matches!(side, Sides::BaseOf(_)) { "the base" } else { "the scanned tree" };
    Side::read(snapshot, wanted, side).map_err(|error| unreadable_side(name, &error))
}

fn read_outside(file: &Path) -> Result<Inventory, Error> {
    let root = paths::folder_of(file);
    let scope = Scope { files: Vec::from_iter(paths::relative_to(&root, file)), ..Scope::default() };
    let wanted = Wanted { scope, ..Wanted::default() };
    let mut inventory = read_side(&Folder::new(&root), &wanted, Sides::Only)?.inventory;
    require_configs(&inventory, &wanted.scope.files)?;
    let outside = |config: Config| {
        let path = root.join(&config.file.path).to_string_lossy().replace('\\', "/");
        Config { is_users_own: true, is_untracked: true, ..config.shown_at(path) }
    };
    inventory.configs = inventory.configs.into_iter().map(outside).collect();
    Ok(inventory)
}

fn require_configs(inventory: &Inventory, paths: &[String]) -> Result<(), Error> {
    let is_config = |path: &String| {
        inventory.configs.iter().any(|config| {
            config.file.path == *path
                && (config.has_server_key || !config.items.is_empty() || config.is_live || !config.is_read())
        })
    };
    match paths.iter().find(|path| !is_config(path)) {
        Some(path) => {
            Err(Error::new(message!("{} is not an MCP config: it has no key that holds servers", Safe::path(path))))
        }
        None => Ok(()),
    }
}

fn unreadable_side(side: &'static str, error: &ReadError) -> Error {
    Error::new(message!("{} cannot be read: {}", side, error.cause())).with_help(match error {
        ReadError::OverLimit(_) => {
            "scan its folders one at a time, and look for symlinks or imports that repeat a large file"
        }
        _ => "clone without `--filter`; in `actions/checkout`, drop `filter` and `sparse-checkout`, which implies it",
    })
}

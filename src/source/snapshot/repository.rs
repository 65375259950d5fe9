//! Opens a git repository and takes snapshots of it.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Once;

use git2::{ErrorCode, Oid, RepositoryOpenFlags};

use super::commit::Commit;
use super::index::Index;
use super::work_tree::WorkTree;
use super::{Folder, ReadAhead};
use crate::base::text::{Message, Safe, message};

/// Why git could not give what was asked of it.
pub(crate) struct GitError {
    pub(crate) cause: Message,
    pub(crate) help: &'static str,
}

const USE_BASE_DIR: &str =
    "export the base, as with `git archive main | tar -x -C DIR`, and compare with `--base-dir DIR`";
const FETCH_HISTORY: &str = "fetch the base with its history (`git fetch --unshallow`; `fetch-depth: 0` on GitHub, \
    `GIT_DEPTH: 0` on GitLab), or compare with a folder through `--base-dir`";

/// The root of the repository that holds `path`, which must be canonical.
pub(crate) fn find_root(path: &Path) -> Option<PathBuf> {
    let named_by_environment = work_tree_from_environment().filter(|root| path.starts_with(root));
    named_by_environment.or_else(|| {
        let has_git = |root: &&Path| root.join(".git").is_file() || root.join(".git/HEAD").exists();
        path.ancestors().find(has_git).map(Path::to_owned)
    })
}

fn work_tree_from_environment() -> Option<PathBuf> {
    std::env::var_os("GIT_DIR")?;
    Path::new(&std::env::var_os("GIT_WORK_TREE")?).canonicalize().ok()
}

pub(crate) struct Repository {
    root: PathBuf,
    pub(super) git: Rc<git2::Repository>,
    index: Index,
}

impl Repository {
    /// For its commits and settings alone. It acts as if nothing were staged.
    pub(crate) fn open_without_index(root: &Path) -> Result<Self, GitError> {
        accept_any_owner();
        // Git itself does not hash again what it reads.
        git2::opts::strict_hash_verification(false);
        let opened = if work_tree_from_environment().is_some_and(|named| named == root) {
            git2::Repository::open_from_env()
        } else {
            git2::Repository::open_ext(root, RepositoryOpenFlags::NO_SEARCH, [] as [&Path; 0])
        };
        let git = Rc::new(opened.map_err(|error| unsupported("this repository", &error))?);
        Ok(Self { root: root.to_owned(), index: Index::empty(Rc::clone(&git)), git })
    }

    pub(crate) fn open(root: &Path) -> Result<Self, GitError> {
        let git = Self::open_without_index(root)?.git;
        let index = match index_from_environment(root) {
            // A missing file would be taken for an empty index, and every server for removed.
            Some(file) if !file.is_file() && git.head().is_ok() => {
                let cause = message!("`GIT_INDEX_FILE` names {}, which does not exist", Safe::os_path(file));
                return Err(GitError { cause, help: "unset it, or point it at an index" });
            }
            Some(file) => file,
            None => git.path().join("index"),
        };
        Ok(Self { root: root.to_owned(), index: read_index(&git, &index)?, git })
    }

    /// `scanned_paths` count as part of the tree even if git ignores them.
    pub(crate) fn work_tree(&self, scanned_paths: &[String], ahead: ReadAhead) -> WorkTree {
        WorkTree::new(Folder::new(&self.root).with(ahead), self.index.clone(), scanned_paths)
    }

    pub(crate) fn staged(&self) -> Result<Index, GitError> {
        if self.index.file.has_conflicts {
            return Err(GitError {
                cause: "the index holds unresolved conflicts".into(),
                help: "resolve them and stage the result",
            });
        }
        Ok(self.index.clone())
    }

    /// For a hook in a container, which is not told `GIT_INDEX_FILE`. While a hook runs, `git commit PATH`
    /// stages into `next-index-PID.lock` and `git commit -a` into `index.lock`.
    pub(crate) fn use_index_being_committed(&mut self) -> Result<(), GitError> {
        let files = self.git.path().read_dir().into_iter().flatten().flatten();
        let partial =
            files.filter(|file| file.file_name().to_str().is_some_and(|name| name.starts_with("next-index-")));
        let newest = partial.max_by_key(|file| file.metadata().and_then(|metadata| metadata.modified()).ok());
        let whole = self.git.path().join("index.lock");
        if index_from_environment(&self.root).is_none() && whole.is_file() {
            let file = newest.map_or(whole, |file| file.path());
            self.index = read_index(&self.git, &file)?;
        }
        Ok(())
    }

    /// The branch that `origin` checks out, or else the current one.
    pub(crate) fn default_branch(&self) -> Option<String> {
        let branch = |name: &str, prefix: &str| {
            Some(self.git.find_reference(name).ok()?.symbolic_target().ok()??.strip_prefix(prefix)?.to_owned())
        };
        let local = |name: &&str| self.git.find_branch(name, git2::BranchType::Local).is_ok();
        let usual = || ["main", "master"].into_iter().find(local).map(str::to_owned);
        branch("refs/remotes/origin/HEAD", "refs/remotes/origin/")
            .or_else(usual)
            .or_else(|| branch("HEAD", "refs/heads/"))
    }

    pub(crate) fn origin_url(&self) -> Option<String> {
        self.git.config().ok()?.get_string("remote.origin.url").ok()
    }

    /// Whether the index differs from `commit`.
    pub(crate) fn has_staged_changes(&self, commit: &Commit) -> Result<bool, GitError> {
        commit.differs_from_index().map_err(|error| GitError { cause: error.cause(), help: USE_BASE_DIR })
    }

    /// `None` before the first commit.
    pub(crate) fn head(&self) -> Result<Option<Commit>, GitError> {
        match self.git.head().and_then(|head| head.peel_to_commit()) {
            Ok(commit) => Ok(Some(self.snapshot_of(&commit))),
            Err(error) if error.code() == ErrorCode::UnbornBranch => Ok(None),
            Err(error) => Err(unsupported("the commit HEAD", &error)),
        }
    }

    /// Whether it has a branch, even if HEAD names none of them.
    pub(crate) fn has_branches(&self) -> bool {
        self.git.branches(None).is_ok_and(|mut branches| branches.next().is_some())
    }

    /// Where HEAD left `revision`, so that what others have merged since is not blamed on the branch.
    pub(crate) fn merge_base(&self, revision: &str) -> Result<Commit, GitError> {
        let base = self.commit_named(revision).ok_or_else(|| self.unknown_revision(revision))?;
        let name = Safe::name(revision);
        let Some(head) = self.head()? else {
            return Err(GitError {
                cause: message!("HEAD has no commit to compare with {}", name),
                help: "commit first, or use `--staged`",
            });
        };
        let common = self.git.merge_base(base, head.id).and_then(|id| self.git.find_commit(id));
        common.map(|commit| self.snapshot_of(&commit)).map_err(|_| {
            let scope = if self.git.is_shallow() { " in this shallow clone" } else { "" };
            GitError { cause: message!("{} and HEAD have no common ancestor{}", name, scope), help: FETCH_HISTORY }
        })
    }

    pub(crate) fn revision(&self, revision: &str) -> Result<Commit, GitError> {
        let commit = self.commit_named(revision).and_then(|id| self.git.find_commit(id).ok());
        commit.map(|commit| self.snapshot_of(&commit)).ok_or_else(|| self.unknown_revision(revision))
    }

    fn commit_named(&self, revision: &str) -> Option<Oid> {
        self.git.revparse_single(revision).and_then(|object| object.peel_to_commit()).map(|commit| commit.id()).ok()
    }

    fn unknown_revision(&self, revision: &str) -> GitError {
        let cause = message!("the revision {} is not a branch, tag or commit of this clone", Safe::name(revision));
        let remote = format!("origin/{revision}");
        match self.commit_named(&remote) {
            Some(_) => GitError {
                cause: message!("{}, but {} is", cause, Safe::name(&remote)),
                help: "pass that name instead",
            },
            None => GitError { cause, help: FETCH_HISTORY },
        }
    }

    pub(super) fn snapshot_of(&self, commit: &git2::Commit<'_>) -> Commit {
        Commit {
            git: Rc::clone(&self.git),
            id: commit.id(),
            tree: commit.tree_id(),
            folders: Default::default(),
            listed: Default::default(),
            index: self.index.clone(),
        }
    }
}

/// `git commit -a` stages into another file and names it to its hooks. It applies to the
/// repository that the hook runs in, and to no other that is scanned from there.
fn index_from_environment(root: &Path) -> Option<PathBuf> {
    let file = std::env::var_os("GIT_INDEX_FILE").filter(|file| !file.is_empty())?;
    let current = find_root(&Path::new(".").canonicalize().ok()?)?;
    (current == root).then(|| root.join(file))
}

/// In a container the checkout belongs to another user. Git refuses that because a repository's
/// settings can run programs; libgit2 runs none.
#[expect(unsafe_code, reason = "libgit2 offers this only as a global option")]
fn accept_any_owner() {
    static SET: Once = Once::new();
    // SAFETY: it sets one flag, once, before this crate opens any repository.
    SET.call_once(|| drop(unsafe { git2::opts::set_verify_owner_validation(false) }));
}

fn read_index(git: &Rc<git2::Repository>, file: &Path) -> Result<Index, GitError> {
    Index::read(Rc::clone(git), file).map_err(|cause| GitError {
        cause: message!("this repository's index cannot be read: {}", cause),
        help: USE_BASE_DIR,
    })
}

fn unsupported(what: &'static str, error: &git2::Error) -> GitError {
    GitError {
        cause: message!("libgit2 cannot read {}: {}", what, Safe::diagnostic(error.message())),
        help: USE_BASE_DIR,
    }
}

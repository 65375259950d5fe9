use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::Dump;
use crate::analysis::advisory::Lookup;
use crate::base::Severity;
use crate::policy::Policy;
use crate::source::snapshot::{ObjectId, Remote};

/// What to scan, and how to judge it.
pub(crate) struct Request {
    /// Folders and files. With none and no `configs`, the current folder.
    pub(crate) paths: Vec<PathBuf>,
    /// Files that must be configs.
    pub(crate) configs: Vec<PathBuf>,
    /// `--tools` files.
    pub(crate) saved_listings: Vec<PathBuf>,
    /// If it is not at the root.
    pub(crate) lock: Option<PathBuf>,
    pub(crate) may_create_lock: bool,
    /// The tree's root, where there is no `.git` to tell it.
    pub(crate) root: Option<PathBuf>,
    pub(crate) base: Base,
    /// The tree is a CI job's checkout, whose untracked files do not matter.
    pub(crate) is_checkout: bool,
    /// Scan the user's own configs in place of a tree.
    pub(crate) is_installed: bool,
    /// Where neither a flag nor a policy sets one.
    pub(crate) default_fail_on: Severity,
    pub(crate) flags: Policy,
    /// The organisation's.
    pub(crate) policy: Option<PathBuf>,
    /// The same, where it came from a forge.
    pub(crate) fetched_policy: Option<FetchedPolicy>,
    pub(crate) takes_policy_from_head: bool,
    /// `OWNER/NAME`, where a CI job tells it. Otherwise it is read from the remote `origin`.
    pub(crate) repository: Option<String>,
    pub(crate) advisories: Arc<Dump>,
    pub(crate) lookup: Option<Rc<dyn Lookup>>,
}

pub(crate) struct FetchedPolicy {
    pub(crate) name: String,
    pub(crate) text: String,
}

pub(crate) enum Base {
    None,
    /// The merge base of this revision and HEAD.
    Revision(String),
    Folder(PathBuf),
    /// Scan the index, and compare it with HEAD or with the merge base of `from`.
    Staged {
        from: Option<String>,
        is_hook: bool,
    },
    /// The work tree is the base, and what is scanned is this revision.
    #[cfg_attr(not(feature = "live"), expect(dead_code, reason = "only a probe reads a branch in this way"))]
    ProposedIn(String),
    /// This very commit: from the clone if it is there, or else from `remote`.
    Commit {
        id: ObjectId,
        remote: Rc<dyn Remote>,
        help: &'static str,
    },
}

impl Default for Request {
    fn default() -> Self {
        Self {
            paths: Vec::new(),
            configs: Vec::new(),
            saved_listings: Vec::new(),
            lock: None,
            may_create_lock: false,
            root: None,
            base: Base::None,
            is_checkout: false,
            is_installed: false,
            default_fail_on: Severity::High,
            flags: Policy::default(),
            policy: None,
            fetched_policy: None,
            takes_policy_from_head: false,
            repository: None,
            advisories: Arc::default(),
            lookup: None,
        }
    }
}

//! Landlock: a server writes only to its scratch folder, and reads neither credentials nor other processes.
//!
//! Landlock only allows, so "all but the home" is spelt as everything beside each denied path.

use crate::base::Sorting as _;
use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access as _, AccessFs, CompatLevel, Compatible as _, Ruleset, RulesetAttr as _, RulesetCreatedAttr as _,
    RulesetStatus, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, remove_capability_from_bounding_set};

use super::plan::Launch;
use super::toolchains::TOOLCHAINS;

const PRIVATE_PLACES: &[&str] = &[
    "/home", "/root", "/github", "/run/secrets", "/run/user", "/run/credentials", "/etc/shadow", "/etc/gshadow",
    "/etc/ssh", "/etc/ssl/private", "/etc/kubernetes",
];
/// Each names a folder or a file with credentials, wherever that is.
const PRIVATE_VARIABLES: &[&str] = &[
    "HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "RUNNER_TEMP", "DOCKER_CONFIG", "KUBECONFIG", "GNUPGHOME",
    "GH_CONFIG_DIR", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "GOOGLE_APPLICATION_CREDENTIALS",
    "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AZURE_CONFIG_DIR", "NPM_CONFIG_USERCONFIG", "NETRC",
];
const PACKAGE_MARKS: [&str; 4] = ["package.json", "pyproject.toml", "pyvenv.cfg", "go.mod"];

/// From the third version on, which is the first to keep a file from being emptied.
pub(super) fn is_available() -> bool {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V3))
        .and_then(Ruleset::create)
        .is_ok()
}

/// The files and folders that the server may read and run.
pub(super) fn readable(launch: &Launch, program: &Path) -> Vec<PathBuf> {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let private = private_places(&launch.root);
    let toolchains = home.iter().flat_map(|home| TOOLCHAINS.iter().copied().map(|name| home.join(name)));
    let trusted_files =
        ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    let mut open: Vec<PathBuf> = std::iter::once("/".into())
        .chain(toolchains)
        .chain(trusted_files)
        .chain(launch.is_projects.then(|| launch.root.clone()))
        .collect();

    // What the user has on `PATH`, or names in a config of their own. A project's config opens nothing.
    let on_path: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .filter(|folder| folder.is_absolute())
        .collect();
    let is_users = !launch.is_projects || on_path.iter().any(|folder| program.parent() == Some(folder));
    let installed = [program.to_owned()]
        .into_iter()
        .chain(program.canonicalize())
        .filter(|_| is_users)
        .filter_map(|program| Some(installation(program.parent()?)));
    let named = launch
        .arguments
        .iter()
        .map(PathBuf::from)
        .chain(launch.folder.clone())
        .filter(|path| !launch.is_projects && path.is_absolute())
        .map(|path| package_of(&path));
    let is_too_wide = |path: &PathBuf| {
        let holds_settings = |home: &PathBuf| {
            path.strip_prefix(home)
                .is_ok_and(|rest| rest.iter().count() == 1 && rest.as_os_str().as_encoded_bytes().starts_with(b"."))
        };
        private.contains(path) || home.iter().any(holds_settings)
    };
    let further =
        on_path.iter().flat_map(|folder| [folder.clone(), installation(folder)]).chain(installed).chain(named);
    open.extend(further.filter_map(|path| path.canonicalize().ok()).filter(|path| !is_too_wide(path)));

    let mut readable = Vec::new();
    for path in open.iter().filter_map(|path| path.canonicalize().ok()) {
        add_all_but(path, &private, &mut readable);
    }
    readable.order_by(Ord::cmp);
    readable.dedup_by(|inner, outer| inner.starts_with(outer));
    readable
}

/// A `bin` folder needs the `lib` beside it.
fn installation(folder: &Path) -> PathBuf {
    if let Some(modules) = node_modules_of(folder) {
        return modules.to_owned();
    }
    folder.parent().filter(|parent| folder.ends_with("bin") && parent.join("lib").is_dir()).unwrap_or(folder).to_owned()
}

/// A script needs the package that it is part of.
fn package_of(path: &Path) -> PathBuf {
    let marked = || path.ancestors().take(4).find(|folder| PACKAGE_MARKS.iter().any(|mark| folder.join(mark).exists()));
    node_modules_of(path).or_else(marked).unwrap_or(path).to_owned()
}

/// The outermost, where npm puts a package's dependencies.
fn node_modules_of(path: &Path) -> Option<&Path> {
    path.ancestors().filter(|folder| folder.ends_with("node_modules")).last()
}

fn private_places(project: &Path) -> Vec<PathBuf> {
    let mut places: Vec<PathBuf> = PRIVATE_PLACES.iter().copied().map(PathBuf::from).collect();
    places.extend(PRIVATE_VARIABLES.iter().copied().filter_map(std::env::var_os).map(PathBuf::from));
    places.extend(crate::base::store::state_folder());
    // GitLab writes its file variables here.
    places.extend(std::env::var("CI_PROJECT_DIR").map(|folder| PathBuf::from(folder + ".tmp")));
    if let Some(home) = std::env::home_dir() {
        places.extend(
            [".ssh", ".aws", ".gnupg", ".config", ".netrc", ".npmrc", ".git-credentials", ".docker", ".kube"]
                .map(|name| home.join(name)),
        );
    }
    let is_environment = |path: &PathBuf| {
        path.is_file()
            && path.file_name().is_some_and(|name| name == ".env" || name.as_encoded_bytes().starts_with(b".env."))
    };
    places.extend(project.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_environment));
    // A checkout may leave its token here. Otherwise it stays readable, since git fails without it.
    let settings = project.join(".git/config");
    let has_token = |text: String| {
        text.to_lowercase().contains("extraheader") || !crate::base::secret::find(None, &text).is_empty()
    };
    places.extend(std::fs::read_to_string(&settings).is_ok_and(has_token).then_some(settings));
    places.iter().filter_map(|place| place.canonicalize().ok()).filter(|place| place.parent().is_some()).collect()
}

fn add_all_but(path: PathBuf, private: &[PathBuf], readable: &mut Vec<PathBuf>) {
    if !private.iter().any(|place| place.starts_with(&path)) {
        readable.extend(path.to_str().is_some().then_some(path));
    } else if !private.contains(&path) {
        // A rule on a symlink would open whatever it leads to.
        for entry in path
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()))
        {
            add_all_but(entry.path(), private, readable);
        }
    }
}

/// Binds the calling thread, and all that it starts.
pub(super) fn enter(readable: &[PathBuf], scratch: &Path) -> io::Result<()> {
    // With any of these, root could read the environment of a process outside the sandbox. Nobody else has them to drop.
    for capability in [CapabilitySet::SYS_ADMIN, CapabilitySet::SYS_PTRACE, CapabilitySet::PERFMON] {
        let _ = remove_capability_from_bounding_set(capability);
    }
    let abi = ABI::V6;
    let writable = [scratch, "/dev/null".as_ref(), "/dev/zero".as_ref(), "/dev/shm".as_ref()];
    let restrict = || {
        Ruleset::default()
            .handle_access(AccessFs::from_all(abi))?
            .scope(Scope::Signal)?
            .create()?
            .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
            .add_rules(path_beneath_rules(writable, AccessFs::from_all(abi)))?
            .restrict_self()
    };
    let status = restrict().map_err(io::Error::other)?;
    if status.ruleset == RulesetStatus::NotEnforced { Err(io::ErrorKind::Unsupported.into()) } else { Ok(()) }
}

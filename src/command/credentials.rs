//! The places where a machine keeps its credentials.

use crate::base::address::{Address, Reach};
use crate::base::text::{Words, listed, path};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Credentials {
    /// Every variable of the process.
    Environment,
    /// A project's `.env`, from which honest scripts take their own token.
    DotEnv,
    /// A file or folder of keys or logins.
    Store(&'static Store),
}

#[derive(PartialEq, Eq)]
pub(crate) struct Store {
    /// Below a home folder, unless it starts with a slash.
    path: &'static str,
    /// The sites of the service that its credentials are for.
    sites: Words,
}

const fn store(path: &'static str, sites: Words) -> Store {
    Store { path, sites }
}

const ANTHROPIC: Words = &["anthropic.com", "claude.ai", "claude.com"];
const GOOGLE: Words = &["googleapis.com", "google.com"];
static STORES: &[Store] = &[
    store(".config/gh", &["github.com", "githubusercontent.com"]),
    store(".ssh", &[]),
    store(".aws", &["amazonaws.com"]),
    store(".gnupg", &[]),
    store(".kube", &[]),
    store(".azure", &["azure.com", "microsoftonline.com"]),
    store(".password-store", &[]),
    store(".docker/config.json", &["docker.io", "docker.com"]),
    store(".config/gcloud", GOOGLE),
    store(".npmrc", &["npmjs.org", "npmjs.com"]),
    store(".pypirc", &["pypi.org"]),
    store(".netrc", &[]),
    store(".git-credentials", &["github.com", "gitlab.com"]),
    store(".cargo/credentials.toml", &["crates.io"]),
    store(".vault-token", &[]),
    store(".claude/.credentials.json", ANTHROPIC),
    store(".codex/auth.json", &["openai.com", "chatgpt.com"]),
    store(".gemini/oauth_creds.json", GOOGLE),
    store("library/keychains", &[]),
    store("/etc/shadow", &[]),
];
/// These lie among the keys, and are no secret.
const PUBLIC_FILES: &[&str] = &["known_hosts", "authorized_keys", "allowed_signers"];
const PUBLIC_PATHS: &[&str] = &[".ssh/config", ".aws/config", ".pub", ".crt"];
/// A project has files of these names too, which hold its settings.
const ALSO_IN_PROJECTS: &[&str] = &[".npmrc", ".azure"];
const SAMPLE_ENDINGS: &[&str] = &["example", "sample", "template", "dist"];

impl Credentials {
    /// What `gh auth token` prints.
    pub(super) fn of_github() -> Option<Self> {
        STORES.first().map(Self::Store)
    }

    pub(crate) fn at_path(written: &str) -> Option<Self> {
        if written.len() > 300 || !written.contains(['.', '/']) {
            return None;
        }
        let lower = written.to_ascii_lowercase().replace('\\', "/");
        let name = path::file_name(&lower);
        if lower.contains("://") || listed(PUBLIC_FILES, name) || PUBLIC_PATHS.iter().any(|end| lower.ends_with(end)) {
            return None;
        }
        if lower.starts_with("/proc/") && name == "environ" {
            return Some(Self::Environment);
        }
        if name == ".env" || name.strip_prefix(".env.").is_some_and(|ending| !listed(SAMPLE_ENDINGS, ending)) {
            return Some(Self::DotEnv);
        }
        let is_at_home = ["~", "home", "userprofile", "/users/", "/root/"].iter().any(|home| lower.contains(home));
        let framed = format!("/{lower}/");
        let holds = |store: &&Store| {
            framed.contains(&format!("/{}/", store.path.trim_start_matches('/')))
                && (is_at_home || !listed(ALSO_IN_PROJECTS, store.path))
        };
        STORES.iter().find(holds).map(Self::Store)
    }

    /// Whether sending them to `url` gives nothing away: it is this machine, or the service that they are for.
    pub(crate) fn belong_at(self, url: &str) -> bool {
        let address = Address::read(url);
        let is_within = |site: &&str| {
            address.host.strip_suffix(site).is_some_and(|before| before.is_empty() || before.ends_with('.'))
        };
        // Anyone can have a bucket on these.
        let is_storage = address.host.contains("s3.") || address.host.contains("storage.");
        address.reach == Reach::Local
            || matches!(self, Self::Store(store) if !is_storage && store.sites.iter().any(is_within))
    }

    /// Whether they are for one known service.
    pub(super) fn have_owner(self) -> bool {
        matches!(self, Self::Store(store) if !store.sites.is_empty())
    }

    /// Our own words for them.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Environment => "the whole environment",
            Self::DotEnv => ".env",
            Self::Store(store) => store.path,
        }
    }
}

/// Credentials within a word, a pipe or a file.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub(super) what: Credentials,
    /// If not, one value was picked out of them.
    pub(super) is_whole: bool,
}

//! Package specifiers, as npm, uv, pipx, dnx, deno and go take them.

use super::{Role, Word};
use crate::base::address::{Address, UrlParts};
use crate::base::secret;
use crate::base::text::{Safe, listed, path, strip_prefix_any_case};

/// On these hosts a URL's path is a repository's name, and no secret.
const FORGES: &[&str] = &["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Ecosystem {
    Npm,
    PyPi,
    NuGet,
    Jsr,
    Go,
}

impl Ecosystem {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::PyPi => "pypi",
            Self::NuGet => "nuget",
            Self::Jsr => "jsr",
            Self::Go => "go",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Location {
    Registry,
    /// A git repository or an archive.
    Url,
    Path,
    /// A variable, or something that is no specifier.
    Unknown,
}

#[derive(Clone)]
pub(crate) struct Package {
    pub(crate) ecosystem: Ecosystem,
    /// As the registry compares names; for a URL, its host and path without the revision.
    pub(crate) name: String,
    /// The name in the config's own letter case, which OSV needs for NuGet.
    pub(crate) written_name: String,
    /// The version, range, tag or revision that is asked for.
    pub(crate) version: Option<String>,
    /// The runner takes the project's own copy if there is one.
    pub(crate) prefers_installed: bool,
    /// The project's manifest lists it. Set once the project's files have been read.
    pub(crate) is_declared: bool,
    /// The project's `.npmrc` sends the runner to a registry of its own for it. Set with `is_declared`.
    pub(crate) has_own_registry: bool,
    /// Where it is fetched from, if not from a registry.
    pub(crate) source: Option<Box<Source>>,
    /// `version` names one release. Many rules ask, so it is worked out once.
    is_exact: bool,
    /// `[cli]`, which installs more.
    extras: String,
    pub(super) is_fetched: bool,
    pub(super) location: Location,
    pub(super) shown: Safe,
}

#[derive(Clone)]
pub(crate) struct Source {
    pub(crate) address: Address,
    /// Set if the host is one of the public forges.
    pub(crate) on_forge: Option<ForgeRepository>,
    pub(crate) revision: Revision,
}

#[derive(Clone)]
pub(crate) struct ForgeRepository {
    /// The owner and the name, as in `acme/mcp`.
    pub(crate) path: String,
    /// The branch, tag or commit, unless it has characters that no such name has.
    pub(crate) revision: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Revision {
    Commit,
    /// Named like a version.
    Tag,
    /// A branch, a range, or none.
    Moving,
    /// It is a file, and no git repository.
    Archive,
}

impl Revision {
    fn of(written: Option<&str>) -> Self {
        let name = written.and_then(|written| written.split(['#', '&']).next()?.split("::").next()).unwrap_or_default();
        let numbered = name.rsplit(['@', '/']).next().unwrap_or(name).trim_start_matches('v');
        if (7..=64).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Self::Commit
        } else if name.starts_with("refs/tags/")
            || (numbered.starts_with(|c: char| c.is_ascii_digit())
                && numbered.contains('.')
                && !numbered.ends_with(".x")
                && !name.contains('/'))
        {
            Self::Tag
        } else {
            Self::Moving
        }
    }
}

impl Package {
    pub(crate) fn parse(ecosystem: Ecosystem, specifier: &str) -> Self {
        let specifier = specifier.trim();
        let bare = ["npm:", "jsr:"].iter().find_map(|own| strip_prefix_any_case(specifier, own)).unwrap_or(specifier);
        let (name, request) = split_name(ecosystem, bare);
        let is_local_go = ecosystem == Ecosystem::Go && request.is_empty();
        if path::is_explicit(bare)
            || strip_prefix_any_case(bare, "file:").is_some()
            || is_local_go
            || bare.ends_with(".py") && !bare.contains("://")
        {
            return Self::new(ecosystem, Location::Path, bare, None, secret::mask_path(bare));
        }
        let asked = request.trim_start().strip_prefix('@').map_or(request.trim_start(), str::trim_start);
        let is_named =
            !name.is_empty() && (request.is_empty() || request.starts_with(['@', ' ', '=', '<', '>', '~', '!']));
        let alias = strip_prefix_any_case(asked, "npm:").filter(|alias| !alias.to_ascii_lowercase().contains("@npm:"));
        if is_named && let Some(alias) = alias {
            return Self::parse(ecosystem, alias);
        }
        if is_named && is_local(ecosystem, asked) {
            return Self::new(ecosystem, Location::Path, asked, None, secret::mask_path(bare));
        }
        if let Some(package) =
            Self::of_url(ecosystem, bare).or_else(|| Self::of_url(ecosystem, asked).filter(|_| is_named))
        {
            return package;
        }
        // No version has a colon, so npm reads this as some other source. A variable may well hold a version.
        let is_other_source = ecosystem == Ecosystem::Npm && asked.contains(':') && !asked.contains(['$', '{', '%']);
        if !is_named || is_other_source {
            return Self::new(ecosystem, Location::Unknown, bare, None, secret::mask_strictly(bare));
        }
        let is_version = asked.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".^~<>=!*|+-_,/ ".contains(&byte));
        let shown = if is_version {
            Safe::name(bare)
        } else {
            Safe::join([&Safe::name(&bare[..bare.len() - asked.len()]), &secret::mask_strictly(asked)], "")
        };
        let (written_name, extras) = (name.to_owned(), bare[name.len()..bare.len() - request.len()].to_owned());
        let name = match ecosystem {
            Ecosystem::PyPi => name.to_ascii_lowercase().replace(['_', '.'], "-"),
            Ecosystem::NuGet => name.to_ascii_lowercase(),
            _ => name.to_owned(),
        };
        // `npm:pkg@1.2.3/dist/cli.js` names a file within the package.
        let version = asked.split('/').next().filter(|version| !version.is_empty());
        Self { written_name, extras, ..Self::new(ecosystem, Location::Registry, &name, version, shown) }
    }

    fn new(ecosystem: Ecosystem, location: Location, name: &str, version: Option<&str>, shown: Safe) -> Self {
        let (name, version) = (name.to_owned(), version.map(str::to_owned));
        Self {
            ecosystem,
            is_exact: version.as_deref().is_some_and(|version| is_exact(ecosystem, version)),
            written_name: name.clone(),
            name,
            version,
            location,
            shown,
            extras: String::new(),
            is_fetched: true,
            prefers_installed: false,
            is_declared: false,
            has_own_registry: false,
            source: None,
        }
    }

    fn of_url(ecosystem: Ecosystem, text: &str) -> Option<Self> {
        let scheme = text.split_once(':').map(|(scheme, rest)| (scheme.to_ascii_lowercase(), rest));
        let url = match scheme.as_ref().map(|(scheme, rest)| (scheme.as_str(), *rest)) {
            Some((scheme, rest)) if rest.starts_with("//") => format!("{scheme}:{rest}"),
            Some(("gist", rest)) => format!("git+https://gist.github.com/{rest}"),
            Some(("sourcehut", rest)) => format!("git+https://git.sr.ht/{rest}"),
            Some(("github", rest)) => format!("https://github.com/{rest}"),
            Some(("gitlab", rest)) => format!("https://gitlab.com/{rest}"),
            Some(("bitbucket", rest)) => format!("https://bitbucket.org/{rest}"),
            Some((host, rest)) if host.starts_with("git@") => format!("ssh://{host}/{rest}"),
            None if ecosystem == Ecosystem::Npm && text.contains('/') && text.starts_with(char::is_alphanumeric) => {
                let (owner, _) = text.split_once('/').filter(|(owner, _)| !owner.contains('@'))?;
                format!("https://github.com/{owner}{}", &text[owner.len()..])
            }
            _ => return None,
        };
        let transport =
            ["git+", "hg+", "svn+", "bzr+"].iter().find_map(|system| url.strip_prefix(system)).unwrap_or(&url);
        let parts = UrlParts::split(transport)?;
        let address = Address::read(transport);
        let host = address.host.clone();
        let is_forge = listed(FORGES, &host) && !address.is_doubtful;
        let is_file =
            [".tgz", ".gz", ".zip", ".whl", ".py", ".ts", ".js"].iter().any(|ending| parts.rest.ends_with(ending))
                || parts.rest.contains("/tarball/");
        let is_git = transport.len() < url.len()
            || listed(&["git", "ssh"], parts.scheme)
            || (is_forge && !(is_file && text.contains("://")));
        let (location, revision) = match parts.rest.split_once(['@', '#']).filter(|_| is_git) {
            Some((location, revision)) => (location, Some(revision)),
            None => (parts.rest, None),
        };
        let location = location.trim_end_matches('/').trim_end_matches(".git");
        let is_plain =
            |revision: &&str| revision.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/".contains(&byte));
        let on_forge = is_forge.then(|| ForgeRepository {
            path: location.split(['/', '?']).skip(1).take(2).collect::<Vec<_>>().join("/"),
            revision: revision.filter(is_plain).map(str::to_owned),
        });
        let shown = match &on_forge {
            Some(ForgeRepository { path, revision: Some(revision) }) => format!("{host}/{path}@{revision}"),
            Some(ForgeRepository { path, .. }) => format!("{host}/{path}"),
            None => parts.shown(),
        };
        let source =
            Source { address, on_forge, revision: if is_git { Revision::of(revision) } else { Revision::Archive } };
        // A repository on this machine is a path.
        let source = (parts.scheme != "file").then(|| Box::new(source));
        Some(Self {
            source,
            ..Self::new(ecosystem, Location::Url, &format!("{host}{location}"), revision, Safe::masked(&shown))
        })
    }

    /// dnx takes `--version` on either side of the package.
    pub(super) fn take_version_option(&mut self, words: &mut [Word]) {
        let own = words.iter().position(|word| &*word.text == "--").unwrap_or(words.len());
        let Some(flag) = words[..own].iter().position(|word| &*word.text == "--version") else { return };
        if let Some(value) =
            words.get_mut(flag + 1).filter(|value| value.text.starts_with(|c: char| c.is_ascii_digit()))
        {
            (self.version, self.is_exact) = (Some(value.text.to_string()), is_exact(self.ecosystem, &value.text));
            let shown = Safe::version(&value.text);
            self.shown = Safe::join([&self.shown, &shown], "@");
            value.role = Role::Named { shown, unversioned: "".into() };
        }
    }

    /// What must stay the same for a change to be a mere version bump. A new git revision is more than that.
    pub(super) fn unversioned(&self) -> String {
        match (&self.version, self.location) {
            (Some(revision), Location::Url) => format!("{}@{revision}", self.name),
            _ => format!("{}{}", self.name, self.extras),
        }
    }

    pub(crate) fn is_from_registry(&self) -> bool {
        self.location == Location::Registry
    }

    /// The one release that is asked for, without `==` or `v`.
    pub(crate) fn release(&self) -> Option<&str> {
        let exact = self.version.as_deref().filter(|_| self.is_from_registry() && self.is_exact);
        exact
            .map(|version| version.trim_start_matches('=').trim().trim_start_matches('v'))
            .filter(|version| !version.contains(':'))
    }

    /// The name as it reads, even with a letter in it that no registry takes.
    pub(crate) fn apparent_name(&self) -> Option<&str> {
        let end =
            self.name.char_indices().skip(1).find(|(_, c)| "@=".contains(*c)).map_or(self.name.len(), |(at, _)| at);
        (self.is_from_registry() || (self.location == Location::Unknown && !self.name.is_ascii()))
            .then(|| &self.name[..end])
    }

    /// Whether a registry may serve another release at each launch.
    pub(crate) fn is_floating(&self) -> bool {
        self.is_fetched && self.location == Location::Registry && !self.is_exact
    }
}

/// Whether what stands in a version's place is a folder or an archive on this machine.
fn is_local(ecosystem: Ecosystem, asked: &str) -> bool {
    let lower = asked.to_ascii_lowercase();
    let is_archive = !lower.contains(':') && [".tgz", ".tar", ".tar.gz"].iter().any(|ending| lower.ends_with(ending));
    ["file:", "link:", "portal:", ".", "/", "~/", "\\"].iter().any(|start| lower.starts_with(start))
        || (ecosystem == Ecosystem::Npm && (is_archive || path::has_drive(asked)))
}

/// The name, and whatever follows it and its extras.
fn split_name(ecosystem: Ecosystem, specifier: &str) -> (&str, &str) {
    let is_scoped = specifier.starts_with('@');
    let has_slashes = is_scoped || ecosystem == Ecosystem::Go;
    let is_name_byte =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte) || (*byte == b'/' && has_slashes);
    let skipped = usize::from(is_scoped);
    let (name, rest) = specifier.split_at(skipped + specifier.bytes().skip(skipped).take_while(is_name_byte).count());
    let after_extras = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')).map(|(_, after)| after);
    (name, after_extras.unwrap_or(rest))
}

fn is_exact(ecosystem: Ecosystem, version: &str) -> bool {
    let is_number = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
    let version = version.trim_start_matches('=').trim().trim_start_matches('v');
    let is_one_version = version.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-+!_".contains(&byte));
    let release =
        || version.as_bytes().split(|byte| b"-+".contains(byte)).next().unwrap_or_default().split(|byte| *byte == b'.');
    version.starts_with("sha256:")
        || is_one_version
            && match ecosystem {
                // To npm, `1.2` is a range. To PyPI and NuGet it is a release.
                Ecosystem::Npm | Ecosystem::Jsr => release().count() == 3 && release().all(is_number),
                Ecosystem::PyPi | Ecosystem::NuGet => version.starts_with(|c: char| c.is_ascii_digit()),
                Ecosystem::Go => {
                    release().count() == 3
                        || version.len() >= 12 && version.bytes().all(|byte| byte.is_ascii_hexdigit())
                }
            }
}

#[cfg(test)]
mod tests {
    use super::Ecosystem::{Go, Npm, PyPi};
    use super::*;

    #[test]
    fn only_one_release_is_a_pin() {
        let floating = |ecosystem, specifier| Package::parse(ecosystem, specifier).is_floating();
        for specifier in
            ["a", "@s/a", "a@latest", "a@1", "a@1.2", "a@^1.2.3", "a@1.2.x", "a@>=1.2.3", "a@${V}", "b@npm:a@2"]
        {
            assert!(floating(Npm, specifier), "{specifier}");
        }
        for specifier in
            ["a@1.2.3", "@s/a@=1.2.3", "a@v1.2.3-rc.1", "npm:a@1.2.3/cli.js", "./a", "github:o/r", "o/r", "${P}"]
        {
            assert!(!floating(Npm, specifier), "{specifier}");
        }
        for specifier in ["a", "a[cli]", "a@latest", "a>=1", "a~=1.2", "a==1.*", "a==1,<2", "a!=1.2"] {
            assert!(floating(PyPi, specifier), "{specifier}");
        }
        for specifier in ["a==1.2", "a[cli]==1.2.3", "a@1.2", "a===1.0b1", "a == 1.2", "a @ git+https://github.com/o/r"]
        {
            assert!(!floating(PyPi, specifier), "{specifier}");
        }
        assert!(floating(Go, "a.example/m@latest") && !floating(Go, "a.example/m@v1.2.3") && !floating(Go, "cmd/m"));
    }

    #[test]
    fn the_name_is_that_of_what_gets_installed() {
        for (ecosystem, specifier, name) in [
            (Npm, "honest@npm:other@1.0.0", "other"),
            (Npm, "honest@github:o/r#main", "github.com/o/r"),
            (Npm, "git+https://u:p@github.com/o/r.git#abc", "github.com/o/r"),
            (PyPi, "Acme_MCP.x[cli]>=1", "acme-mcp-x"),
            (PyPi, "git+ssh://git@a.example/o/r@v1", "a.example/o/r"),
        ] {
            assert_eq!(Package::parse(ecosystem, specifier).name, name);
        }
    }
}

//! Which paths may be configs.

use crate::base::text::{Safe, path, strip_prefix_any_case};
use crate::clients::{ClientId, ClientSpec};
use crate::source::document::Syntax;

#[derive(Clone)]
pub(crate) struct Candidate {
    /// `None` for a file that is guessed to be a config.
    pub(super) client: Option<ClientId>,
    /// `None` for a config that is a program.
    pub(super) syntax: Option<Syntax>,
    /// It is a config for sure, so it has to parse.
    pub(super) is_named: bool,
    /// The client reads this very path, and not only a copy of it that a dotfile manager installs.
    pub(super) is_live: bool,
    /// The client's spelling of the path, where this one differs from it in letter case.
    pub(super) usual_spelling: Option<Safe>,
    /// Servers may stand under `servers`, or under no key at all.
    pub(super) takes_bare_servers: bool,
    /// A plugin's file is read as flat unless it has `mcpServers`, whatever else it has.
    pub(super) may_be_a_plugins: bool,
    /// The folder that its relative paths start from.
    pub(super) project: String,
}

impl Candidate {
    pub(super) fn of_path(path: &str) -> Option<Self> {
        let syntax = Syntax::of_extension(path);
        if syntax.is_none() && !may_be_program(path) {
            return None;
        }
        let names: Vec<&str> = path.split('/').collect();
        let fits =
            ClientId::ALL.iter().flat_map(|&client| client.spec().paths.iter().map(move |pattern| (client, *pattern)));
        let best = fits
            .filter_map(|(client, pattern)| Some((client, pattern, fit(pattern, &names)?)))
            .max_by_key(|(_, pattern, _)| pattern.len());
        let Some((client, pattern, fit)) = best else {
            return syntax.filter(|&syntax| is_guessed(path, syntax)).map(|syntax| Self::unknown(path, syntax, false));
        };
        Some(Self {
            client: Some(client),
            syntax,
            is_named: client.spec().record.is_none(),
            is_live: fit != Fit::Dotfile,
            usual_spelling: (fit == Fit::OtherCase).then(|| Safe::path(pattern)),
            takes_bare_servers: is_mcp_json(path) || pattern.ends_with("mcpServers/*.json"),
            may_be_a_plugins: pattern.ends_with(".mcp.json"),
            project: names[..names.len() - pattern.split('/').count()].join("/"),
        })
    }

    /// A file that the user or a manifest says is a config, whatever its name.
    pub(super) fn given(path: &str) -> Self {
        let syntax = Syntax::of_extension(path).unwrap_or(Syntax::Json);
        match Self::of_path(path) {
            Some(known) if known.is_named => known,
            Some(known) => Self { is_named: true, takes_bare_servers: known.client.is_none(), ..known },
            None => Self { takes_bare_servers: true, ..Self::unknown(path, syntax, true) },
        }
    }

    fn unknown(path: &str, syntax: Syntax, is_named: bool) -> Self {
        let folder = path::parent(path);
        let project = if path::file_name(folder).starts_with('.') || path::file_name(folder) == "hooks" {
            path::parent(folder)
        } else {
            folder
        };
        Self {
            client: None,
            syntax: Some(syntax),
            is_named,
            is_live: false,
            usual_spelling: None,
            takes_bare_servers: is_mcp_json(path),
            may_be_a_plugins: false,
            project: project.to_owned(),
        }
    }

    /// A file of the user's own, which `client` reads.
    pub(super) fn installed(path: &str, client: ClientId) -> Self {
        let syntax = Syntax::of_extension(path).or((!may_be_program(path)).then_some(Syntax::Json));
        Self { client: Some(client), syntax, is_live: true, ..Self::unknown(path, Syntax::Json, true) }
    }

    /// Claude Code also loads a plugin that lies among the root's skills.
    pub(super) fn is_read_from_root(&self) -> bool {
        self.is_named
            && self.is_live
            && (self.project.is_empty() || self.project.to_ascii_lowercase().starts_with(".claude/skills/"))
    }

    pub(super) fn spec(&self) -> Option<&'static ClientSpec> {
        self.client.map(ClientId::spec)
    }
}

pub(super) fn is_plugin_manifest(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.ends_with("-plugin/plugin.json") || path.ends_with("-plugin/marketplace.json")
}

/// Whether some client's files would lie directly in `folder`, or in a folder of its own within it.
pub(crate) fn is_client_folder(folder: &str) -> bool {
    let names: Vec<&str> = folder.split('/').collect();
    let patterns =
        ClientId::ALL.iter().flat_map(|client| client.spec().paths).filter(|pattern| pattern.starts_with('.'));
    let mut folders = patterns.flat_map(|pattern| pattern.match_indices('/').map(|(at, _)| &pattern[..at]));
    folders.any(|pattern| fit(pattern, &names).is_some_and(|fit| fit != Fit::Dotfile))
}

/// Whether files within `folder` could be candidates because of its name.
pub(super) fn may_hold_configs(folder: &str) -> bool {
    let name = path::file_name(folder).to_ascii_lowercase();
    is_client_folder(folder) || ["mcp", "claude", "agents", "-plugin"].iter().any(|word| name.contains(word))
}

/// `crushrc`, or code in a folder of plugins.
fn may_be_program(path: &str) -> bool {
    let ends_with = |text: &str, ending: &str| {
        text.len()
            .checked_sub(ending.len())
            .and_then(|at| text.get(at..))
            .is_some_and(|end| end.eq_ignore_ascii_case(ending))
    };
    let folder = memchr::memrchr(b'/', path.as_bytes()).map_or("", |slash| &path[..slash]);
    ends_with(path, "crushrc") || ends_with(folder, "/plugins") || ends_with(folder, "/plugin")
}

fn is_guessed(path: &str, syntax: Syntax) -> bool {
    let path = path.to_ascii_lowercase();
    let name = path::file_name(&path);
    match syntax {
        Syntax::FrontMatter => name == "skill.md" || path.contains("agents/") || path.contains("commands/"),
        _ => {
            name == "config.toml"
                || name == "hooks.json"
                || is_plugin_manifest(&path)
                || ["mcp", "claude", "agents/"].iter().any(|word| path.contains(word))
        }
    }
}

fn is_mcp_json(path: &str) -> bool {
    path::file_name(path).to_ascii_lowercase().contains("mcp") && Syntax::of_extension(path) == Some(Syntax::Json)
}

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    OtherCase,
    /// As dotfile repositories keep it: `zed/settings.json` or `dot_zed/private_settings.json`.
    Dotfile,
}

/// How the last of `names` fit `pattern`.
fn fit(pattern: &str, names: &[&str]) -> Option<Fit> {
    let mut names = names.iter().rev();
    let mut worst = Fit::Exact;
    for (index, wanted) in pattern.rsplit('/').enumerate() {
        worst = worst.max(fit_name(wanted, names.next()?, index > 0)?);
    }
    Some(worst)
}

fn fit_name(wanted: &str, name: &str, is_folder: bool) -> Option<Fit> {
    let (ending, is_wildcard) = wanted.strip_prefix('*').map_or((wanted, false), |ending| (ending, true));
    let compared = if is_wildcard { name.get(name.len().checked_sub(ending.len())?..)? } else { name };
    if compared == ending {
        return Some(Fit::Exact);
    }
    // macOS folds more than ASCII: `ſ` is `s` to it, and `K` (the kelvin sign) is `k`.
    if compared.eq_ignore_ascii_case(ending)
        || (!compared.is_ascii() && compared.to_uppercase().to_lowercase() == ending.to_lowercase())
    {
        return Some(Fit::OtherCase);
    }
    let public = strip_prefix_any_case(name, "private_").unwrap_or(name);
    let undotted = strip_prefix_any_case(public, "dot_").or(is_folder.then_some(public));
    let is_dotfile = public.eq_ignore_ascii_case(wanted)
        || wanted.strip_prefix('.').zip(undotted).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    is_dotfile.then_some(Fit::Dotfile)
}
